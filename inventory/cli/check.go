package cli

import (
	"context"

	"github.com/tfinventory/tf-inventory/inventory/internal/check"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
)

var (
	minHosts = settings.Flag(settings.Number, settings.Row{
		Flag: "min-hosts", Arg: "N", Help: "expect at least this many hosts",
	})
	requireHost = settings.Flag(settings.List(settings.Text), settings.Row{
		Flag: "require-host", Arg: "NAME", Help: "expect this host",
	})
	requireGroup = settings.Flag(settings.List(settings.Text), settings.Row{
		Flag: "require-group", Arg: "NAME", Help: "expect this group, with hosts in it",
	})
)

func checkCommand() *command {
	return &command{
		name:     "check",
		summary:  "CI smoke check, with a true exit status",
		examples: "tf-inventory check\ntf-inventory check --min-hosts 3 --require-group web",
		about: `Builds the inventory and exits 3 if an expectation fails, a host is tainted or
deposed, an output disagrees with the resources, two hosts share an address
and port, or a private key is missing or open to others. With --strict, any
doubt fails it too.`,
		flags:   []*settings.Row{minHosts.Row, requireHost.Row, requireGroup.Row},
		formats: []string{asText, asJSON},
		run:     runCheck,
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
	inv, err := in.examine(ctx, traced)
	if err != nil {
		return err
	}
	expected := check.Expectations{MinHosts: minHosts.In(in.flags), Hosts: requireHost.In(in.flags), Groups: requireGroup.In(in.flags)}
	failures := check.Failures(inv, expected, settings.Ignore.In(in.request.Settings))
	ok := len(failures) == 0 && in.request.Strictly(inv) == nil
	report := checkReport{ok, len(inv.Hosts), len(inv.Groups), findings(failures), in.provenanceOf(inv)}

	summary := diag.Count(report.Hosts, "host") + " in " + diag.Count(report.Groups, "group")
	switch {
	case format.In(in.flags) == asJSON:
		err = writeJSON(in.stdout, report)
	case report.OK:
		in.headline(green, "OK", ": %s", summary)
		in.printProvenance(inv, nil)
	default:
		in.headline(red, "FAILED", ": %s", summary)
		in.problemSection(red, "Failures", failures)
		in.printProvenance(inv, failures)
	}
	if err == nil && !report.OK {
		return errNo
	}
	return err
}
