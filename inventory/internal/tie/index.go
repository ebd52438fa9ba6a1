package tie

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// maxHolders bounds how many resources may hold a text before it tells nothing
// about any one of them. It also keeps the work linear.
const maxHolders = 16

// A resource is an instance address: its live object, and any deposed ones.
type resource struct {
	*state.Instance
	objects []*state.Instance
	machine *machine.Machine
	keys    []string
	// texts maps each clue of the live object to its attribute; oldTexts has those of the deposed.
	texts, oldTexts map[string]string
	accessory       bool
}

func (r *resource) hasDeposed() bool { return len(r.objects) > 1 || r.Deposed }

// holds returns the attribute in which some object of r has text.
func (r *resource) holds(text string) (attribute string, onlyDeposed bool) {
	if attribute := r.texts[text]; attribute != "" {
		return attribute, false
	}
	return r.oldTexts[text], r.oldTexts[text] != ""
}

type index struct {
	byAddress map[string]*resource
	byID      map[string][]*resource
	byKey     map[string][]*resource
	byText    map[string][]*resource
}

func newIndex(st *state.State, machines []*machine.Machine) *index {
	ix := &index{map[string]*resource{}, map[string][]*resource{}, map[string][]*resource{}, map[string][]*resource{}}
	described := make(map[string]*machine.Machine, len(machines))
	for _, m := range machines {
		described[m.Address] = m
	}
	for _, inst := range st.Instances {
		r := ix.byAddress[inst.Address]
		if r == nil {
			r = &resource{Instance: inst, machine: described[inst.Address]}
			r.accessory = r.machine == nil && (inst.Data || Accessory(inst.Type))
			ix.byAddress[inst.Address] = r
			ix.addKeys(r)
		}
		r.objects = append(r.objects, inst)
		if inst.ID != "" {
			appendOnce(ix.byID, inst.ID, r)
		}
		ix.addTexts(r, inst)
	}
	return ix
}

func (ix *index) addKeys(r *resource) {
	if r.accessory {
		return
	}
	keys := []state.Key{r.Key}
	for _, call := range r.Calls() {
		keys = append(keys, call.Key)
	}
	for _, key := range keys {
		if key.Kind == state.ForEach {
			r.keys = append(r.keys, key.Text)
		}
	}
	if r.Key.Kind == state.NoKey && r.Module == "" {
		r.keys = append(r.keys, r.Name)
	}
	for _, key := range r.keys {
		appendOnce(ix.byKey, key, r)
	}
}

func (ix *index) addTexts(r *resource, inst *state.Instance) {
	texts := &r.texts
	if inst.Deposed {
		texts = &r.oldTexts
	}
	add := func(text, attribute string) {
		if *texts == nil {
			*texts = map[string]string{}
		}
		telling := holdsOwnAddress(attribute) || holdsOwnName(attribute)
		if old := (*texts)[text]; text != "" && (old == "" || telling && !holdsOwnAddress(old) && !holdsOwnName(old)) {
			(*texts)[text] = attribute
			appendOnce(ix.byText, text, r)
		}
	}
	if m := r.machine; m != nil && !inst.Deposed {
		add(m.OwnName, "name")
		for _, c := range m.Addresses {
			add(c.Host, c.Field)
			add(c.String(), c.Field)
		}
	}
	for _, clue := range inst.Clues {
		add(clue.Text, clue.Path)
	}
}

// appendOnce relies on a resource's entries being added one after another.
func appendOnce(index map[string][]*resource, key string, r *resource) {
	if list := index[key]; len(list) == 0 || list[len(list)-1] != r {
		index[key] = append(list, r)
	}
}

// few returns the resources that hold a text, unless they are too many to mean anything.
func few(holders []*resource) []*resource {
	if len(holders) > maxHolders {
		return nil
	}
	return holders
}

// neighbours returns the resources that r is attached to: those whose id or IP
// address it holds, and those that hold its id.
func (ix *index) neighbours(r *resource) []*resource {
	found := slices.Clone(few(ix.byText[r.ID]))
	if len(r.texts) <= 4*maxHolders {
		for text := range r.texts {
			found = append(found, few(ix.byID[text])...)
			if r.accessory && isIP(text) {
				found = append(found, few(ix.byText[text])...)
			}
		}
	}
	return slices.DeleteFunc(found, func(other *resource) bool { return other == r || other.accessory })
}
