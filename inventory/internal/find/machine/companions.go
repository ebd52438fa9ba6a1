package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// An index finds companions by the value of an attribute, in constant time.
type index struct {
	byType map[string][]*state.Instance
	byKey  map[indexKey]map[string][]found
}

type indexKey struct {
	resourceType string
	on           path
}

// A found is a value, the map and the instance that hold it, and the port met on the way.
type found struct {
	value  any
	holder map[string]any
	owner  *state.Instance
	port   string
	before *state.Instance // where the hop to the owner began
}

// newIndex leaves out deposed objects, whose addresses are no longer in use.
func newIndex(st *state.State) *index {
	return indexOf(slices.DeleteFunc(slices.Clone(st.Instances), func(inst *state.Instance) bool { return inst.Deposed }))
}

func indexOf(instances []*state.Instance) *index {
	ix := &index{byType: map[string][]*state.Instance{}, byKey: map[indexKey]map[string][]found{}}
	for _, inst := range instances {
		ix.byType[inst.Type] = append(ix.byType[inst.Type], inst)
	}
	return ix
}

// lookup ignores case, as Azure does in its ids, and the difference between a
// number and its digits.
func (ix *index) lookup(resourceType string, on path, text string) []found {
	key := indexKey{resourceType, on}
	entries, built := ix.byKey[key]
	if !built {
		entries = map[string][]found{}
		for _, inst := range ix.byType[resourceType] {
			on.walk(inst.Attrs, func(v any, holder map[string]any) {
				if text := strings.ToLower(value.Text(v)); text != "" {
					entries[text] = append(entries[text], found{holder: holder, owner: inst})
				}
			})
		}
		ix.byKey[key] = entries
	}
	return entries[strings.ToLower(text)]
}

// walk visits each value at p, starting from a machine.
func (ix *index) walk(machine *state.Instance, p place, portField string, visit func(found)) {
	ix.follow(found{owner: machine}, p.hops, portField, func(end found) {
		p.path.walk(end.owner.Attrs, func(v any, holder map[string]any) {
			f := found{value: v, holder: holder, owner: end.owner, port: end.port}
			if f.port == "" && portField != "" {
				f.port = value.Text(holder[portField])
			}
			visit(f)
		})
	})
}

func (ix *index) follow(start found, hops []hop, portField string, visit func(found)) {
	if len(hops) == 0 {
		visit(start)
		return
	}
	h := hops[0]
	for _, resourceType := range h.types {
		if len(ix.byType[resourceType]) == 0 {
			continue
		}
		h.from.walk(start.owner.Attrs, func(key any, holder map[string]any) {
			text := value.Text(key)
			// Machines on two networks can share a private address, and then
			// it does not say whose the companion is.
			if text == "" || h.unique && ix.shared(start.owner, h.from, text) {
				return
			}
			if h.chosenBy != "" && !strings.EqualFold(value.Text(holder["name"]), value.Text(start.before.Attrs[h.chosenBy])) {
				return
			}
			for _, next := range ix.lookup(resourceType, h.on, text) {
				if ix.admits(h, holder, next) {
					next.before = start.owner
					next.port = cmp.Or(start.port, value.Text(next.holder[portField]))
					ix.follow(next, hops[1:], portField, visit)
				}
			}
		})
	}
}

// admits reports whether h may lead from a key in holder to next, which has that key.
func (ix *index) admits(h hop, holder map[string]any, next found) bool {
	here, there := value.Text(holder[h.same]), value.Text(next.holder[h.same])
	switch {
	case h.same != "" && here != "" && there != "" && here != there,
		h.association != nil && ix.moved(next.owner, h.association),
		h.only != nil && !h.only.holds(next.owner, ix):
		return false
	}
	return true
}

// shared reports whether another machine of the same type has text at p.
func (ix *index) shared(machine *state.Instance, p path, text string) bool {
	return slices.ContainsFunc(ix.lookup(machine.Type, p, text), func(f found) bool {
		return f.owner != machine && f.owner.Live()
	})
}

// moved reports whether an association binds inst to another target than the one that inst names.
func (ix *index) moved(inst *state.Instance, a *association) (moved bool) {
	ix.follow(found{owner: inst}, []hop{a.hop}, "", func(f found) {
		target := paths{a.target}.first(f.owner.Attrs)
		moved = moved || target != "" && target != paths{a.ownTarget}.first(inst.Attrs)
	})
	return moved
}
