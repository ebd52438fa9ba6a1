package rules

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
)

func (a *applier) missingAddress(h *host) {
	switch {
	case h.found.Stopped():
		a.leaveOut(h, "it is stopped, and "+h.noAddress)
	case settings.MissingAddress.In(h.source.Settings) == settings.MissingSkips:
		a.leaveOut(h, h.noAddress)
	default:
		ways := append(a.waysToReach(h), "To leave such hosts out: --missing-address skip")
		a.problems.Add(diag.New("the host %s cannot be reached: %s", diag.Quote(h.Name), h.noAddress).
			At(h.Origin).At(h.source.Label).Try("%s", strings.Join(ways, "\n")))
	}
}

// waysToReach says what could give a host an address. A refresh is among them only where it can help.
func (a *applier) waysToReach(h *host) []string {
	const refresh = "If the machine has an address by now, run `terraform apply -refresh-only`."
	order := address.Order(settings.Address.In(h.source.Settings))
	m := h.found.Machine
	other := otherAddress(h.found)
	var ways []string
	switch {
	case h.noAddress != h.found.NoAddress:
		return []string{"Correct the expression, or let it fall back on `address`."}
	case other.Kind == address.Published:
		return []string{"It publishes port 22, which --address published takes. " +
			"To add that to the order: --address " + order.Then(other.Kind)}
	case other.Host != "":
		return []string{"To accept the address that it has: --address " + order.Then(other.Kind)}
	case h.Vouched && (m == nil || !m.HiddenAddress):
		return []string{"If the machine is starting, try again. To reach it at another kind of address, set `address`."}
	case m == nil && h.found.Leased:
		ways = append(ways, "Give the machine a static address, or output the one that its guest agent reports.")
	case m == nil, m.Lack.Cause == machine.NotRefreshed:
		return []string{refresh}
	case m.HiddenAddress:
		return []string{"Name the attribute that holds it in the config, as in: " +
			"compose: {ansible_host: attrs.private_ip}"}
	default:
		ways = append(ways, m.Lack.Remedy)
	}
	if len(h.found.NameAsAddress()) > 0 {
		ways = append(ways, "If DNS knows its name, --address name takes that. "+
			"To add that to the order: --address "+order.Then(address.Name))
	}
	return ways
}

// otherAddress returns an address of the host that the order did not accept, or the zero candidate.
func otherAddress(h *candidate.Host) address.Candidate {
	var candidates []address.Candidate
	if h.Machine != nil {
		candidates = h.Machine.Addresses
	} else {
		candidates = h.Entry.Addresses
	}
	if c, ok := address.Order(nil).Choose(candidates); ok {
		return c
	}
	return address.First(candidates, address.Published)
}

// noneLeft is the problem of a source whose hosts were all left out.
func noneLeft(source *Source) diag.Problem {
	hosts := source.Catalog.Hosts
	fix := "Start the machines, then run `terraform apply -refresh-only`."
	if source.Catalog.Live != nil {
		fix = "Start the machines."
	}
	if !slice.Every(hosts, (*candidate.Host).Stopped) {
		fix = "To see what each one lacks: --missing-address error."
	}
	return diag.New("no host is left: all %d are stopped or have no address", len(hosts)).At(source.Label).
		Try("%s If no hosts is the right answer, pass --allow-empty.", fix).OfKind(diag.Empty)
}
