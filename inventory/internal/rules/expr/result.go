package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// maxSmall is the weight up to which a value is cheap enough to go over for each host.
const maxSmall = 32

// A result is what a part of an expression gives.
type result struct {
	cty.Value
	problems hcl.Diagnostics
	// shared is set if the value is large, wholly known, and the same for other hosts.
	shared *shared
}

// A shared is the identity of a large value, whatever its outermost marks, and
// what has been worked out about it.
type shared struct {
	weight    int
	parts     map[string]*shared
	catalogue *catalogue
}

// share gives a value its identity, or nil if it is too small to need one.
func share(weight int) *shared {
	if weight <= maxSmall {
		return nil
	}
	return &shared{weight: weight, parts: map[string]*shared{}}
}

// part returns the identity of v, which is the element at key.
func (s *shared) part(key, v cty.Value) *shared {
	if s == nil || !v.IsKnown() {
		return nil
	}
	key, _ = key.Unmark()
	name, err := convert.Convert(key, cty.String)
	if err != nil || name.IsNull() {
		return nil
	}
	part := s.parts[name.AsString()]
	if part == nil {
		part = share(weigh(v, s.weight))
	}
	if part != nil {
		s.parts[name.AsString()] = part
	}
	return part
}

// pick returns the result of a step from r to v, its element at key.
func (r result) pick(key, v cty.Value, problems hcl.Diagnostics) result {
	return result{v, slices.Concat(r.problems, problems), r.shared.part(key, v)}
}

func (r result) withMarks(marks ...cty.ValueMarks) result {
	r.Value = r.WithMarks(marks...)
	return r
}

func (r result) whollyKnown() bool { return r.shared != nil || r.IsWhollyKnown() }

// weigh counts the values in v, and long text as several. It gives up past limit.
func weigh(v cty.Value, limit int) int {
	const bytesPerUnit = 16
	v, _ = v.Unmark()
	switch {
	case !v.IsKnown(), v.IsNull():
		return 1
	case v.Type() == cty.String:
		return 1 + len(v.AsString())/bytesPerUnit
	case !v.CanIterateElements():
		return 1
	case v.LengthInt() > limit:
		return limit + 1
	}
	weight := 1
	for _, element := range v.Elements() {
		weight += weigh(element, limit-weight)
		if weight > limit {
			break
		}
	}
	return weight
}

// A memo remembers what one part of an expression made of shared values.
type memo struct {
	meter   *meter
	entries map[string]remembered
	weight  int // of the entries
}

type remembered struct {
	result
	steps int
}

// recall returns the result of compute, which must depend on nothing but inputs.
func (m *memo) recall(inputs []result, compute func() result) result {
	key, repeatable := fingerprint(inputs)
	if !repeatable {
		return compute()
	}
	if known, ok := m.entries[key]; ok {
		m.meter.spent += known.steps // the limit on loops is the same for every host
		return known.result
	}
	before := m.meter.spent
	r := compute()
	steps := m.meter.spent - before

	// Inputs that differ for each host must not fill the memory.
	const entryWeight = 8
	room := m.meter.limit - m.weight
	stoppedByOthers := m.meter.exceeded() && steps <= m.meter.limit
	if room <= 0 || stoppedByOthers {
		return r
	}
	weight := weigh(r.Value, room)
	m.weight += weight + entryWeight*(1+len(r.problems))
	if weight > room {
		return r
	}
	if len(r.problems) == 0 && r.IsWhollyKnown() {
		r.shared = share(weight)
	}
	r.problems = slices.Clip(r.problems) // HCL appends to them
	m.entries[key] = remembered{r, steps}
	return r
}

// fingerprint names shared inputs by their identity, and small ones by their
// content. It fails if none is shared, or if one is neither.
func fingerprint(inputs []result) (string, bool) {
	if !slices.ContainsFunc(inputs, func(r result) bool { return r.shared != nil }) {
		return "", false
	}
	var key strings.Builder
	for _, input := range inputs {
		switch {
		case input.shared != nil:
			fmt.Fprintf(&key, "%p %v\n", input.shared, input.Marks())
		case weigh(input.Value, maxSmall) <= maxSmall:
			fmt.Fprintf(&key, "%#v %q\n", input.Value, input.problems.Error())
		default:
			return "", false
		}
	}
	return key.String(), true
}
