package cli

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory"
)

const (
	variablePrefix = "TF_INVENTORY_"
	valueVariable  = variablePrefix + "JSON"
	configName     = ".tf-inventory.yml"
)

// A setting is a flag that is also a variable and a config key, which win in that order.
type setting struct {
	flag
	apply func(c *inventory.Config, values []string) error
}

func variable(flagName string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(flagName, "-", "_"))
}

func settings() []setting {
	type config = inventory.Config
	return []setting{
		{flag{name: "source", arg: "PATH", help: "Terraform folder, saved file, or -", list: true}, many(setSources)},
		{flag{name: "output", arg: "NAME", help: "take hosts from these outputs only (globs)", list: true},
			many(func(c *config, v []string) { c.Outputs = v })},
		{flag{name: "from", arg: "KIND", help: "where hosts come from", choices: []string{"declared", "machines", "outputs"}, list: true},
			many(func(c *config, v []string) { c.From = v })},
		{flag{name: "workspace", arg: "NAME", help: "read this workspace without selecting it"}, one(setWorkspace)},
		{flag{name: "binary", arg: "PROGRAM", help: "terraform, tofu, terragrunt or a path"}, one(setBinary)},
		{flag{name: "read", arg: "WAY", help: "how a local state is read", choices: []string{"auto", "terraform"}},
			one(func(c *config, v string) { c.AlwaysTerraform = v == "terraform" })},
		{flag{name: "user", arg: "NAME", help: "ansible_user for each host that sets none"}, one(func(c *config, v string) { c.User = v })},
		{flag{name: "address", arg: "ORDER", help: "public, private, ipv6, published, network:NAME, CIDR", list: true},
			many(func(c *config, v []string) { c.Address = v })},
		{flag{name: "missing-address", arg: "WAY", help: "for a host with no address", choices: []string{"error", "skip"}},
			one(func(c *config, v string) { c.SkipMissing = v == "skip" })},
		{flag{name: "allow-empty", help: "accept a stack that is destroyed or has no hosts"}, toggle(func(c *config) *bool { return &c.AllowEmpty })},
		{flag{name: "trust-templates", help: "let Ansible evaluate Jinja in Terraform's values"}, toggle(func(c *config) *bool { return &c.TrustTemplates })},
		{flag{name: "timeout", arg: "TIME", help: "bound on reading the sources (default 2m)"}, func(c *config, v []string) (err error) {
			c.Timeout, err = parseDuration(v[0])
			return err
		}},
		{flag{name: "cache", arg: "TIME", help: "reuse a remote read this long (--list, --host)"}, func(c *config, v []string) (err error) {
			if c.Cache = 0; !slices.Contains([]string{"off", "0", "0s"}, v[0]) {
				c.Cache, err = parseDuration(v[0])
			}
			return err
		}},
		{flag{name: "on-error", arg: "WAY", help: "how --list fails", choices: []string{"auto", "abort", "exit"}},
			one(func(c *config, v string) { c.OnError = v })},
		{flag{name: "config", arg: "FILE", help: "config file (default " + configName + ")"}, one(func(*config, string) {})}, // read first
		{flag{name: "snapshot", arg: "FILE", help: "snapshot file (default " + snapshotName + ")"}, one(func(c *config, v string) { c.Snapshot = v })},
	}
}

func many(set func(*inventory.Config, []string)) func(*inventory.Config, []string) error {
	return func(c *inventory.Config, values []string) error {
		set(c, values)
		return c.Validate()
	}
}

func one(set func(*inventory.Config, string)) func(*inventory.Config, []string) error {
	return many(func(c *inventory.Config, values []string) { set(c, values[0]) })
}

func toggle(field func(*inventory.Config) *bool) func(*inventory.Config, []string) error {
	return one(func(c *inventory.Config, text string) { *field(c), _ = strconv.ParseBool(text) })
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, problem("Give it a unit, as in 30s or 5m.", "%q is not a length of time", text)
	}
	return d, nil
}

// setSources replaces the sources. One that the config has, by name or by path, keeps its settings.
func setSources(c *inventory.Config, paths []string) {
	var sources []inventory.Source
	for _, path := range paths {
		absolute, _ := filepath.Abs(path)
		matches := slices.DeleteFunc(slices.Clone(c.Sources), func(s inventory.Source) bool {
			matched, _ := filepath.Match(s.Path, absolute)
			return s.Name != path && s.Path != absolute && !matched
		})
		for i := range matches {
			if matches[i].Name != path {
				matches[i].Path = absolute
			}
		}
		if len(matches) == 0 {
			matches = []inventory.Source{{Path: path}}
		}
		sources = append(sources, matches...)
	}
	c.Sources = sources
}

// setWorkspace overrides every source. Where the config lists several workspaces
// of one folder, it picks among them rather than make them all the same.
func setWorkspace(c *inventory.Config, name string) {
	all := slices.Clone(c.Sources)
	c.Workspace, c.Sources = name, slices.DeleteFunc(c.Sources, func(s inventory.Source) bool {
		return s.Workspace != name && slices.ContainsFunc(all, func(other inventory.Source) bool { return other.Path == s.Path && other.Workspace == name })
	})
	for i := range c.Sources {
		c.Sources[i].Workspace = ""
	}
}

func setBinary(c *inventory.Config, name string) {
	c.Binary = name
	for i := range c.Sources {
		c.Sources[i].Binary = ""
	}
}
