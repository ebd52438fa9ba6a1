package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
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

// resolveSettings layers the config file, the variables and the flags.
func (in *invocation) resolveSettings() (err error) {
	if in.path != "" {
		name := "source"
		if isConfig(in.path) {
			name = "config"
		}
		in.given[name] = append([]string{in.path}, in.given[name]...)
	}
	if len(in.given["config"]) > 1 && in.given["config"][0] == in.path {
		return usageError("Keep one of them.", "both PATH and --config name a config")
	}
	home := in.homeDir()
	in.configPath = cmp.Or(in.last("config"), os.Getenv(variable("config")))
	if in.command.name != "init" {
		if in.configPath = cmp.Or(in.configPath, firstExisting(filepath.Join(home, configName), configName)); in.configPath != "" {
			if in.config, err = inventory.ReadConfig(in.configPath); err != nil {
				return err
			}
		}
	}
	in.config.DefaultDir = home
	fromVariables, err := readVariables()
	if err != nil {
		return err
	}
	if text, set := os.LookupEnv(valueVariable); set {
		in.config.Value = append([]byte{}, text...)
	}
	if err := in.applyLayer(fromVariables, variable); err != nil {
		return err
	}
	return in.applyLayer(in.given, func(name string) string { return "--" + name })
}

func (in *invocation) applyLayer(given map[string][]string, shownAs func(string) string) error {
	c := &in.config
	// These two answer one question, so either overrides both.
	if given["output"] != nil || given["from"] != nil {
		c.Outputs, c.From = nil, nil
		for i := range c.Sources {
			c.Sources[i].Outputs, c.Sources[i].From = nil, nil
		}
	}
	for _, s := range settings() {
		values := given[s.name]
		switch {
		case values == nil:
			continue
		case !s.list:
			values = values[len(values)-1:]
		case s.name != "source":
			values = splitList(values)
		default: // a path may hold a comma
			var paths []string
			for _, path := range values {
				if exists(path) {
					paths = append(paths, path)
				} else {
					paths = append(paths, splitList([]string{path})...)
				}
			}
			values = paths
		}
		if failure, ok := errors.AsType[*inventory.Error](s.apply(c, values)); ok {
			for i := range failure.Problems {
				failure.Problems[i].Where = shownAs(s.name)
			}
			return exitError{exitUsage, failure}
		}
	}
	return nil
}

// readVariables returns the settings in the environment. A near miss is an
// error, since ignoring it could mean another environment's hosts.
func readVariables() (map[string][]string, error) {
	given := map[string][]string{}
	known := []string{valueVariable}
	for _, s := range settings() {
		known = append(known, variable(s.name))
		if text := os.Getenv(variable(s.name)); text != "" {
			if err := s.check(variable(s.name), text); err != nil {
				return nil, err
			}
			given[s.name] = []string{text}
		}
	}
	for _, entry := range os.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, variablePrefix) || text == "" || slices.Contains(known, name) {
			continue
		}
		// Short names are all near one another, and may be the user's own.
		if near := nearest(name, known); near != "" && len(name) > len(variablePrefix)+3 {
			return nil, usageError("Did you mean "+near+"?", "%s is not a setting", name)
		}
	}
	return given, nil
}

// homeDir returns the executable's folder as invoked: that of a link, not of its target.
func (in *invocation) homeDir() string {
	path := in.invokedAs
	if filepath.Base(path) == path {
		path, _ = exec.LookPath(path)
	}
	return filepath.Dir(path)
}

func firstExisting(paths ...string) string {
	if i := slices.IndexFunc(paths, exists); i >= 0 {
		return paths[i]
	}
	return ""
}

func isConfig(path string) bool {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() { // a pipe can be read only once
		return false
	}
	if slices.Contains([]string{".yml", ".yaml", executableExtension}, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}
