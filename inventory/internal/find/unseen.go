package find

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// unseenMachines returns a doubt for each resource block that stands for machines which are no hosts:
// a scaling group, or a type that is not known and looks like a machine.
func (f *finder) unseenMachines() []diag.Doubt {
	var doubts []diag.Doubt
	for _, block := range blocks(f.groupsAtLarge()) {
		doubts = append(doubts, f.doubtGroup(block))
	}
	for _, block := range blocks(f.strangers()) {
		doubts = append(doubts, f.doubtStranger(block))
	}
	return doubts
}

// blockOf returns the address of a resource block, as a pattern of the ignore setting that covers all its instances.
func blockOf(r *state.Resource) string { return withoutKeys(r.InstanceAddress(state.Key{})) }

var instanceKey = lazy.Regexp(`\[(\d+|"(?:[^"\\]|\\.)*")\]`)

func withoutKeys(resourceAddress string) string {
	if !strings.Contains(resourceAddress, "[") {
		return resourceAddress
	}
	return strings.TrimSuffix(instanceKey().ReplaceAllLiteralString(resourceAddress, "[*]"), "[*]")
}

// blocks sorts instances by their resource block.
func blocks(instances []*state.Instance) [][]*state.Instance {
	byBlock := map[string][]*state.Instance{}
	for _, inst := range instances {
		block := blockOf(inst.Resource)
		byBlock[block] = append(byBlock[block], inst)
	}
	var sorted [][]*state.Instance
	for _, block := range value.Keys(byBlock) {
		sorted = append(sorted, byBlock[block])
	}
	return sorted
}

// isHost reports whether some host or machine that was taken has an address.
func (f *finder) isHost(host string) bool {
	if f.gave(settings.Machines, settings.Members) {
		if _, known := f.locator.byAddress[address.Address{Host: host}]; known {
			return true
		}
	}
	return f.entryAddresses[host]
}

// groupsAtLarge returns the scaling groups that have members which are not known to be hosts.
func (f *finder) groupsAtLarge() []*state.Instance {
	if f.state.Format == state.Planned {
		return nil // guard judges the change of a group whether or not its members are hosts
	}
	var groups []*state.Instance
	isMachine := f.machineTypes()
	for _, inst := range f.state.Instances {
		g, isGroup := machine.ScalingGroup(inst.Type)
		switch {
		case !isGroup, !inst.Live(), isMachine(inst.Type), g.Empty(inst):
		case g.Kubernetes:
			f.catalog.leaveOut(inst.Address, "its nodes belong to a managed Kubernetes cluster")
		default:
			groups = append(groups, inst)
		}
	}
	f.listings = f.listingsOf(groups)
	return keep(groups, func(group *state.Instance) bool {
		return !f.ignored(group.Address) && (f.lacksMembers(group) || slices.ContainsFunc(f.listings[group], f.isLeftOut))
	})
}

// lacksMembers reports whether the state lists fewer members of a group than that has.
func (f *finder) lacksMembers(group *state.Instance) bool {
	g, _ := machine.ScalingGroup(group.Type)
	return len(f.listings[group]) < max(1, g.Size(group))
}

func (f *finder) isLeftOut(member *machine.Machine) bool {
	return !f.asks(settings.Members) &&
		!slices.ContainsFunc(member.Addresses, func(c address.Candidate) bool { return f.isHost(c.Host) })
}

func (f *finder) doubtGroup(block []*state.Instance) diag.Doubt {
	where := blockOf(block[0].Resource)
	g, _ := machine.ScalingGroup(block[0].Type)
	from := f.fromWith(settings.Members)
	unlisted := keep(block, f.lacksMembers)
	hasListing := func(group *state.Instance) bool {
		_, has := f.listings[group]
		return has
	}
	snippets := func() string { return strings.ReplaceAll(snippetsFor(g, unlisted), "\n", "\n  ") }
	p := diag.New("it is a scaling group, and its members are not in the state").At(where)
	switch {
	case g.DataSource == "":
		p = p.Try("No data source lists them. Give Ansible the cloud's own inventory plugin as a second inventory.")
	case len(unlisted) == 0:
		f.offerKind(settings.Members)
		p.What = "it is a scaling group, and its members, which a data source lists, are not hosts"
		p = p.Try("To take them in: %s", from)
	case hasListing(unlisted[0]):
		p.What = "it is a scaling group, and not all its members are in the state: a data source lists " +
			strconv.Itoa(len(f.listings[unlisted[0]]))
		p = p.Try("Check that there is one like this, and run `terraform apply` while they are up:\n  %s\n"+
			"Then take them in: %s", snippets(), from)
	default:
		p = p.Try("Add this beside it, and run `terraform apply` while they are up:\n  %s\nThen take them in: %s",
			snippets(), from)
	}
	return p.About(where)
}

// snippetsFor returns the data sources for the groups of one block.
// Those in other instances of its module are the same.
func snippetsFor(g machine.Group, groups []*state.Instance) string {
	const maxShown = 5
	groups = keep(groups, func(group *state.Instance) bool { return group.Module == groups[0].Module })
	var snippets []string
	for _, group := range groups[:min(len(groups), maxShown)] {
		snippets = append(snippets, g.Snippet(group))
	}
	if len(groups) > maxShown {
		snippets = append(snippets, "# and likewise for "+diag.Count(len(groups)-maxShown, "other"))
	}
	return strings.Join(snippets, "\n")
}
