package stack

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// All returns the reading of each output but the declared inventory, in the order of their names.
func (s *Stack) All() []*output.Output {
	if s.outputs != nil {
		return s.outputs
	}
	s.outputs = []*output.Output{}
	for _, name := range value.Keys(s.Outputs) {
		if name == declared.OutputName {
			continue
		}
		o := s.Reader.Read(name, s.Outputs[name], "")
		o.LikeHosts = o.LikeHosts || o.MayHoldMachines() && s.ListsMachines(o)
		s.outputs = append(s.outputs, o)
	}
	return s.outputs
}

// That returns the outputs for which holds is true.
func (s *Stack) That(holds func(*output.Output) bool) []*output.Output {
	return slice.Keep(s.All(), holds)
}

// Maps returns the outputs that map names to addresses and are not sensitive.
func (s *Stack) Maps() []*output.Output {
	return s.That(func(o *output.Output) bool { return o.MapsNames() && !o.Sensitive })
}

// AboutMachines returns the maps that may tell more about machines, first those that are named like hosts.
func (s *Stack) AboutMachines() []*output.Output {
	var likeHosts, others []*output.Output
	for _, o := range s.Maps() {
		switch {
		case o.LikeHosts:
			likeHosts = append(likeHosts, o)
		case !naming.Holds(o.Name, naming.Reference) || naming.Holds(o.Name, naming.SSH):
			others = append(others, o)
		}
	}
	return append(likeHosts, others...)
}

// ListsMachines reports whether every address of an output is the own one of a resource that looks like a machine.
func (s *Stack) ListsMachines(o *output.Output) bool {
	isMachine := func(entry *candidate.Host) bool {
		host := entry.Given().Host
		isOwn := func(clue state.Clue) bool { return clue.Text == host && IsOwnAddress(clue) }
		return slices.ContainsFunc(s.HoldersOf(host), func(inst *state.Instance) bool {
			return inst.Live() && machine.NamedLikeOne(inst.Type) && slices.ContainsFunc(inst.Clues, isOwn)
		})
	}
	return s.GoesByResources() && len(o.Hosts) > 0 && slice.Every(o.Hosts, isMachine)
}

// ListsServices reports whether every address of an output is that of a database, a gateway or the like.
func (s *Stack) ListsServices(o *output.Output) bool {
	isService := func(inst *state.Instance) bool { return machine.NamedLikeService(inst.Type) }
	mayBeHost := func(entry *candidate.Host) bool {
		a := entry.Given().Address
		forwarded := a.Port != 0 && !address.WellKnown(a.Port)
		return forwarded || entry.HasAnsibleHost() || !slices.ContainsFunc(s.HoldersOf(a.Host), isService)
	}
	return s.GoesByResources() && len(o.Hosts) > 0 && !slices.ContainsFunc(o.Hosts, mayBeHost)
}
