package doubt

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
)

const refreshOutputs = "If it is wrong, correct it in Terraform. If it is stale, run `terraform apply -refresh-only`."

// swappedEntries speaks of the hosts that have one machine's name and another's address.
func (r *Report) swappedEntries(v *stack.View) {
	swaps := map[string][]string{} // by what lists them
	for _, h := range v.Set.Hosts {
		if h.Machine != nil || v.Ignored(h.Name) || v.Ignored(h.Origin) {
			continue
		}
		if swap := swapAt(v, h, v.At(h)); swap != "" {
			swaps[h.ListedBy()] = append(swaps[h.ListedBy()], swap)
		}
	}
	for _, listedBy := range value.Keys(swaps) {
		where := listedBy
		if name, isOutput := strings.CutPrefix(listedBy, candidate.OutputPrefix); isOutput {
			where = "output " + name
		}
		r.add(diag.New("it disagrees with the machines: %s", diag.Few(swaps[listedBy])).At(where).Try(refreshOutputs).About(listedBy))
	}
}

// swapAt says how an entry has the address of m and another machine's name, if it does. m may be nil.
func swapAt(v *stack.View, entry *candidate.Host, m *machine.Machine) string {
	// A port of its own may well be forwarded to the machine that the entry names.
	if m == nil || v.Rival(entry, m) == nil || entry.Port() != candidate.SSHPort && !candidate.HasAddress(m, entry.Given().Address) {
		return ""
	}
	return diag.Quote(entry.Name) + " has the address of " + candidate.OriginOf(m)
}

const givePort = "If it is for logging in, put the word ssh in the output's name, or give the port as " + ansible.PortVar + "."

// unclearPorts speaks of the entries that were not applied to a machine, for want of knowing what their port is for.
func (r *Report) unclearPorts(v *stack.View) {
	for _, o := range v.AboutMachines() {
		var entries []string
		for _, entry := range o.Hosts {
			if entry.Given().Port == 0 || v.Ignored(entry.Name) {
				continue
			}
			m := v.At(entry)
			if named := v.Called(entry.Entry.Name); m == nil && named != nil && v.LacksAddress(named) {
				m = named
			}
			if m != nil && o.PurposeOf(entry, m) == output.ForEither {
				entries = append(entries, entry.Summary())
			}
		}
		if len(entries) == 0 {
			continue
		}
		p := diag.New("it has a port that may be for logging in, or a service's: %s", diag.Few(entries)).At(o.Origin).
			Try("%s\nTo take the hosts from it alone: %s", givePort, settings.Output.Advise(o.Name))
		r.add(p.About(o.About()))
		r.Instead = p.Error() + "\n" + p.Fix
	}
}

// guess speaks of guessed outputs that may hold something else than hosts.
func (r *Report) guess(v *stack.View) {
	guessed := v.That(func(o *output.Output) bool { return o.Guessed })
	for _, o := range guessed {
		var entries []string
		for _, entry := range o.Hosts {
			likely := o.HasLoginPort(entry) || o.HintsAtHosts() && !address.WellKnown(entry.Given().Port)
			if !likely {
				entries = append(entries, entry.Summary())
			}
		}
		if len(entries) > 0 {
			r.add(diag.New("it is taken for the hosts, but its ports may be those of services: %s", diag.Few(entries)).
				At(o.Origin).Try("%s", givePort).About(o.About()))
		}
	}
	if len(guessed) == 1 && guessed[0].SpeaksOfOthers() && !v.ListsMachines(guessed[0]) {
		o := guessed[0]
		r.add(diag.New("it is the only output that maps names to addresses, but its name or keys suggest something other than hosts").
			At(o.Origin).Try("If they are the hosts, name it: %s", settings.Output.Advise(o.Name)).About(o.About()))
	}
}
