package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/connection"
)

func checkCommand() *command {
	return &command{
		name:     "check",
		summary:  "CI smoke check, with a true exit status",
		examples: "tf-inventory check\ntf-inventory check --min-hosts 3 --require-group web",
		about: `Builds the inventory and exits 3 if an expectation fails, a host is tainted or
deposed, an output disagrees with the resources, two hosts share an address
and port, or a private key is missing or open to others.`,
		flags: []flag{
			{name: "min-hosts", arg: "N", help: "expect at least this many hosts"},
			{name: "require-host", arg: "NAME", help: "expect this host", list: true},
			{name: "require-group", arg: "NAME", help: "expect this group, with hosts in it", list: true},
			formatFlag(),
		},
		run: runCheck,
	}
}

type checkReport struct {
	OK       bool      `json:"ok"`
	Hosts    int       `json:"hosts"`
	Groups   int       `json:"groups"`
	Failures []finding `json:"failures"`
	provenance
}

func runCheck(ctx context.Context, in *invocation) error {
	minHosts := 0
	if text := in.last("min-hosts"); text != "" {
		var err error
		if minHosts, err = strconv.Atoi(text); err != nil || minHosts < 0 {
			return usageError("Give a whole number.", "--min-hosts: %q is not a number of hosts", text)
		}
	}
	inv, err := in.load(ctx, traced)
	if err != nil {
		return err
	}
	c := &checker{inv: inv}
	c.expectations(minHosts, in.list("require-host"), in.list("require-group"))
	c.machines()
	c.connections()
	report := checkReport{len(c.failures) == 0, len(inv.Hosts), len(inv.Groups), findings(c.failures), provenanceOf(inv)}

	summary := count(report.Hosts, "host") + " in " + count(report.Groups, "group")
	switch {
	case in.last("format") == "json":
		err = writeJSON(in.stdout, report)
	case report.OK:
		in.headline(green, "OK", ": %s", summary)
		in.printProvenance(report.provenance)
	default:
		in.headline(red, "FAILED", ": %s", summary)
		in.section(red, "Failures", findingLines(report.Failures))
		in.printProvenance(report.provenance)
	}
	if err == nil && !report.OK {
		return errNo
	}
	return err
}

type checker struct {
	inv      *inventory.Inventory
	failures []inventory.Problem
}

func (c *checker) fail(where, fix, format string, args ...any) {
	c.failures = append(c.failures, inventory.Problem{Where: where, What: fmt.Sprintf(format, args...), Fix: fix})
}

// failed records err under a flag's name, and reports whether there was one.
func (c *checker) failed(flag string, err error) bool {
	failure, ok := errors.AsType[*inventory.Error](err)
	if ok {
		c.fail(flag, failure.Problems[0].Fix, "%s", failure.Problems[0].What)
	}
	return ok
}

func (c *checker) expectations(minHosts int, hosts, groups []string) {
	const explain = "Run `tf-inventory explain` to see what was found and left out."
	if len(c.inv.Hosts) < minHosts {
		c.fail("--min-hosts", explain, "expected at least %s, found %d", count(minHosts, "host"), len(c.inv.Hosts))
	}
	for _, name := range hosts {
		_, err := c.inv.Host(name)
		c.failed("--require-host", err)
	}
	for _, name := range groups {
		if members, err := c.inv.Members(name); !c.failed("--require-group", err) && len(members) == 0 {
			c.fail("--require-group", explain, "the group %q is empty", name)
		}
	}
}

func (c *checker) machines() {
	const apply = "An apply failed part-way or is due. Run `terraform apply`."
	for _, h := range c.inv.Hosts {
		resources := strings.Join(h.Machine.Resources, " or ")
		if h.Machine.Tainted {
			c.fail(h.Name, apply, "%s is tainted, so the next apply replaces it", resources)
		}
		if h.Machine.Deposed {
			c.fail(h.Name, apply, "%s has a deposed object from an unfinished replacement", resources)
		}
		if h.Machine.Stale != "" {
			c.fail(h.Name, apply+` If no resource stands behind the host, give its entry resource = "none".`,
				"an output is stale and disagrees with the resources: %s", h.Machine.Stale)
		}
	}
}

func (c *checker) connections() {
	type route struct{ jump, endpoint string }
	type occupant struct {
		name      string
		sensitive bool
	}
	occupants, keys := map[route]occupant{}, map[string]bool{}
	for _, h := range c.inv.Hosts {
		s := connection.Of(c.inv, h)
		if s.Kind == connection.Other {
			continue
		}
		r := route{s.Jump(), strings.ToLower(s.Endpoint())}
		if first, taken := occupants[r]; taken && s.EndpointErr == nil {
			c.fail(h.Name, "Plays would run on that machine twice. Remove one of the hosts, or pick other addresses with --address.",
				"it has the same address and port as %s: %s", first.name, mask(s.Sensitive || first.sensitive, r.endpoint))
		} else if s.EndpointErr == nil {
			occupants[r] = occupant{h.Name, s.Sensitive}
		}
		if s.Kind == connection.SSH && s.KeyFile != "" && !keys[s.KeyFile] {
			keys[s.KeyFile] = true
			c.key(h, s)
		}
	}
}

func (c *checker) key(h *inventory.Host, s connection.Settings) {
	err := connection.CheckKey(s.KeyPath())
	if err == nil {
		return
	}
	fix := "Create it, or correct ansible_ssh_private_key_file. A relative path starts at the working directory."
	if errors.Is(err, connection.ErrKeyTooOpen) {
		fix = `Run chmod 600 on it. If Terraform writes it, set file_permission = "0600".`
	}
	// People do put the key itself in this variable.
	c.fail(h.Name, fix, "the private key %s %v", mask(s.Sensitive || strings.Contains(s.KeyFile, "PRIVATE KEY"), s.KeyFile), err)
}

func mask(sensitive bool, text string) string {
	if sensitive {
		return masked
	}
	return text
}
