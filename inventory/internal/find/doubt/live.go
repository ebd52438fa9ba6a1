package doubt

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
)

// Live speaks of the hosts that the cloud says are gone, and of the members that are no hosts.
// machineOf returns the machine that a host is or may be, or nil, and whether that is certain.
func Live(s *stack.Stack, hosts []*candidate.Host, machineOf func(*candidate.Host) (*machine.Machine, bool)) Report {
	var r Report
	isHost := map[*machine.Machine]bool{}
	comesAndGoes := map[*machine.Machine]bool{}
	for _, m := range s.GroupMembers() {
		comesAndGoes[m] = true
	}
	for _, h := range hosts {
		m, certain := machineOf(h)
		switch {
		case m.Is(live.Stopped) && h.Machine == nil && hasFormerAddress(s, h, m):
			r.add(diag.New("the host %s has a public address that may be a stranger's by now: %s", diag.Quote(h.Name), m.Live.Report).
				At(candidate.OriginOf(m)).Try("Start the machine, or run `terraform apply`.").About(h.Name))
		case !m.Is(live.Gone):
		case !certain:
			r.add(diag.New("the host %s may be this machine, which is gone: %s", diag.Quote(h.Name), m.Live.Report).At(candidate.OriginOf(m)).
				Try("Run `terraform apply`. An `id` field in the host's entry would settle which machine it is.").About(h.Name))
		case !comesAndGoes[m] && !isHost[m]:
			r.add(diag.New("the state has this machine, but it is gone: %s", m.Live.Report).At(candidate.OriginOf(m)).
				Try("Run `terraform apply` to make it again. If it was made in the last minute, try again.").About(m.Address, h.Name))
		}
		isHost[m] = true
	}
	for _, g := range s.Groups {
		if g.Emptied && !s.AllowsEmpty {
			r.add(diag.New("the cloud has no member of this scaling group, though the state does not say that it is empty").At(g.Address).
				Try("If it was deleted, run `terraform apply`. If it scales to zero by itself, ignore it: its members still count.").
				About(g.Pattern(), g.Address))
		}
		r.membersLeftOut(g, isHost)
	}
	return r
}

// hasFormerAddress reports whether an entry has a public IP address that neither its machine nor anything else in the state has.
// A rendered file keeps one when a refresh finds the machine stopped.
func hasFormerAddress(s *stack.Stack, h *candidate.Host, m *machine.Machine) bool {
	a := address.Address{Host: h.Chosen.Host}
	isPublic := a.IP().IsValid() && address.Classify(a, address.ByRange) == address.Public
	return isPublic && !candidate.HasAddress(m, a) && s.MayBeHost(h)
}

// membersLeftOut lets outputs or files leave out a whole group, but not some of its members.
func (r *Report) membersLeftOut(g *stack.Group, isHost map[*machine.Machine]bool) {
	var missing []string
	someAreHosts := slices.ContainsFunc(slices.Concat(g.Members, g.Former), func(m *machine.Machine) bool { return isHost[m] })
	for _, m := range g.Members {
		if !isHost[m] && m.Is(live.Running) {
			missing = append(missing, m.Identity)
		}
	}
	switch {
	case len(g.Members) == 0:
		r.leaveOut(g.Address, "the cloud says that this scaling group has no members")
	case len(missing) == 0:
	case someAreHosts:
		r.add(diag.New("the hosts include members of this scaling group, but lack %s", diag.Few(missing)).At(g.Address).
			Try("To take the machines and the members as they are now: %s\nOr run `terraform apply`, which lists them again.",
				settings.From.Advise(settings.Machines)).About(g.Pattern(), g.Address))
	default:
		r.leaveOut(g.Address, "its members are taken only with the machines: "+diag.Few(missing))
	}
}
