package find

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/doubt"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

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
		return slice.Every(v, isBlank)
	case map[string]any:
		return len(v) == 0
	}
	return value.Text(v) == ""
}

// passOver forgives a match of a glob for what it lacks, unless it is destroyed, and returns the problems that remain.
// If what it lacks is all hosts, what might be some becomes a doubt.
func (t *taking) passOver() diag.List {
	s := t.stack
	if len(t.Hosts) == 0 && Blank(s.State) {
		if len(t.lacking) > 0 {
			return diag.From(nothingAtAll(s.State))
		}
		return t.Problems
	}
	reasons := slices.Concat(t.lacking, slice.Keep(t.Problems, isEmpty))
	if len(t.suspects) > 0 {
		reasons.Add(diag.New("found no hosts: it has only what the doubts are about").OfKind(diag.Empty))
	}
	problems := slices.DeleteFunc(t.Problems, isEmpty)
	if len(t.Hosts)+len(problems) > 0 || len(reasons) == 0 {
		return problems
	}
	t.Rule, t.PassedOver = "none, so it is passed over", reasons
	t.LeaveOut("the stack", "passed over: "+reasons[0].What)
	t.Doubts = append(t.Doubts, t.suspects...)
	if s.IsOpen() || len(t.suspects) == 0 {
		t.Doubts = append(t.Doubts, doubt.PassedOver(s)...)
	}
	if s.IsOpen() {
		t.leaveOutUnguessed()
	}
	return nil
}
