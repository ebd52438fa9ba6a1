package find

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// HostsOfMatch is like [Hosts], for a stack that only a glob chose. It guesses less, and
// takes a lack of hosts or of a named output for no fault, unless the stack is destroyed.
func HostsOfMatch(st *state.State, machines []*machine.Machine, given settings.Values) (*Catalog, error) {
	f := newFinder(st, given)
	f.ofGlob = true
	return f.hosts(machines)
}

// Blank reports whether st has no resources, and no output with anything in it.
func Blank(st *state.State) bool {
	for _, out := range st.Outputs {
		if !isBlank(out.Value) {
			return false
		}
	}
	return st.Managed == 0
}

func isBlank(v any) bool {
	switch v := v.(type) {
	case []any:
		return every(v, isBlank)
	case map[string]any:
		return len(v) == 0
	}
	return value.Text(v) == ""
}

// passOver forgives a match for what it lacks. If that is all hosts, what might be some becomes a doubt.
func (f *finder) passOver() {
	if len(f.catalog.Hosts) == 0 && Blank(f.state) {
		if len(f.lacking) > 0 {
			f.problems = diag.From(nothingAtAll(f.state))
		}
		return
	}
	reasons := slices.Concat(f.lacking, keep(f.problems, isEmpty))
	f.problems = slices.DeleteFunc(f.problems, isEmpty)
	if len(f.catalog.Hosts)+len(f.problems) > 0 || len(reasons) == 0 {
		return
	}
	f.catalog.PassedOver, f.catalog.Doubts = reasons, append(f.catalog.Doubts, f.suspects...)
	f.rules = []string{"none, so it is passed over"}
	why := strings.TrimPrefix(reasons[0].What, "found no hosts: ")
	f.catalog.leaveOut("the stack", "passed over, since "+why)
	if len(f.named)+len(f.from) > 0 {
		f.doubtUnasked()
		return
	}
	for _, o := range f.outputsThat(func(o *output) bool { return o.holdsAddresses() && !o.Sensitive }) {
		f.catalog.leaveOut(o.origin, "under a glob it is read only if --output names it")
	}
	for _, file := range addressesOf(f.renderedInventories()) {
		f.addDoubt(diag.New("the stack has no hosts, but it renders an inventory").At(file).
			Try("To take it, list the stack by itself, with `from: files`.").About(file))
	}
}

// doubtUnasked speaks of a match that lacks what the user asked for, and yet has machines.
func (f *finder) doubtUnasked() {
	var blocks []string
	for _, m := range f.machines {
		if !m.Template && !f.ignored(m.Address) {
			blocks = append(blocks, blockOf(m.Resource))
		}
	}
	if len(blocks) == 0 || len(f.suspects) > 0 {
		return
	}
	f.addDoubt(diag.New("the stack is passed over since it lacks what `outputs` or `from` asks for, "+
		"but it has machines: %s", few(model.Distinct(blocks))).
		Try("Add what it has to that setting, or add the stack to the glob's `exclude`.").About())
}

func isEmpty(p diag.Problem) bool { return p.Kind == diag.Empty }
