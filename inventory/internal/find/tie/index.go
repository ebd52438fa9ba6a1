package tie

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// maxSharers bounds how many may share a text before it tells nothing about any
// one of them. It also keeps the work linear.
const maxSharers = 16

// A resource is an instance address with all its objects, or one member of it.
type resource struct {
	*state.Instance                  // the live object, if there is one
	machine         *machine.Machine // nil unless the table describes it
	likeness        Likeness
	isHost          bool // some entry is tied to it
}

func (r *resource) hasInTable(host string) bool {
	return r.machine != nil && slices.ContainsFunc(r.machine.Addresses, func(c address.Candidate) bool { return c.Host == host })
}

// A holding is a text in one attribute of a resource.
type holding struct {
	*resource
	attribute string
	deposed   bool // only an old object has it
	inTable   bool // the table says that it is the machine's own address or name
}

type index struct {
	byAddress map[string]*resource
	byID      map[string][]*resource
	byKey     map[string][]*resource
	byText    map[string][]holding
}

func newIndex(st *stack.Stack) *index {
	const textsEach = 3 // most have a name, an IP address and a DNS name
	ix := &index{
		byAddress: make(map[string]*resource, len(st.Instances)),
		byID:      make(map[string][]*resource, len(st.Instances)),
		byKey:     make(map[string][]*resource, len(st.Instances)),
		byText:    make(map[string][]holding, textsEach*len(st.Instances)),
	}
	machines := slices.Concat(st.Machines, st.GroupMembers())
	if st.Asks(settings.Members) {
		machines = append(machines, st.Members...)
	}
	for _, m := range machines {
		ix.addMachine(m)
	}
	for _, inst := range st.Instances {
		r := ix.byAddress[inst.Address]
		if r == nil {
			r = &resource{Instance: inst, likeness: LikenessOf(inst.Resource)}
			ix.byAddress[inst.Address] = r
			ix.addKeys(r)
		}
		if leadsNowhere(inst) {
			continue
		}
		ix.addID(inst.ID, r)
		for _, clue := range inst.Clues {
			if inst.Deposed || !r.hasInTable(clue.Text) {
				ix.hold(clue.Text, holding{resource: r, attribute: clue.Path, deposed: inst.Deposed})
			}
		}
	}
	return ix
}

func (ix *index) addMachine(m *machine.Machine) {
	r := &resource{Instance: m.Instance, machine: m, likeness: Typed}
	if m.Member == "" {
		ix.byAddress[m.Address] = r
		ix.addKeys(r)
	}
	ix.addID(m.Identity, r)
	ix.hold(m.OwnName, holding{resource: r, attribute: m.NameField, inTable: true})
	for _, c := range m.Addresses {
		own := holding{resource: r, attribute: c.Field, inTable: true}
		ix.hold(c.Host, own)
		if c.Port != 0 {
			ix.hold(c.String(), own)
		}
	}
}

func (ix *index) hold(text string, h holding) {
	if text != "" {
		ix.byText[text] = append(ix.byText[text], h)
	}
}

func (ix *index) addID(id string, r *resource) {
	if id != "" && len(ix.byID[id]) <= maxSharers && !slices.Contains(ix.byID[id], r) {
		ix.byID[id] = append(ix.byID[id], r)
	}
}

// addKeys indexes the for_each keys of a resource and its modules, or the name of a lone one.
func (ix *index) addKeys(r *resource) {
	if r.likeness == Accessory {
		return
	}
	keys := []state.Key{r.Key}
	for _, call := range r.Calls() {
		keys = append(keys, call.Key)
	}
	if r.Key.Kind == state.NoKey && r.Module == "" {
		keys[0] = state.Key{Text: r.Name, Kind: state.ForEach}
	}
	for _, key := range keys {
		if key.Kind == state.ForEach {
			ix.byKey[key.Text] = append(ix.byKey[key.Text], r)
		}
	}
}

// few returns those who share a text, unless they are too many to mean anything.
func few[T any](sharers []T) []T {
	if len(sharers) > maxSharers {
		return nil
	}
	return sharers
}

// neighbours returns what the holder of an address is attached to: the resources that
// hold its id, and those whose id or other IP address it holds.
func (ix *index) neighbours(r *resource, address string) []*resource {
	if len(r.Clues) > 4*maxSharers {
		return nil
	}
	var found []*resource
	add := func(other *resource) {
		if other != r && other.likeness > Helper && !slices.Contains(found, other) {
			found = append(found, other)
		}
	}
	holdings := slices.Clone(few(ix.byText[r.ID]))
	for _, clue := range r.Clues {
		for _, owner := range few(ix.byID[clue.Text]) {
			add(owner)
		}
		if isIP(clue.Text) && clue.Text != address {
			holdings = append(holdings, few(ix.byText[clue.Text])...)
		}
	}
	for _, h := range holdings {
		add(h.resource)
	}
	return found
}
