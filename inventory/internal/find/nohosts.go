package find

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/doubt"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// This file says why there are no hosts. Only a problem of the kind [diag.Empty] is forgiven by
// --allow-empty, so that kind is for when nothing that the user has not settled looks like hosts.

const (
	allowEmpty     = "If no hosts is the right answer, pass --allow-empty."
	checkResources = "Check the resources behind it, and run `terraform apply`. " + allowEmpty
)

func isEmpty(p diag.Problem) bool { return p.Kind == diag.Empty }

func nothingAtAll(st *state.State) error {
	p := diag.New("the state is empty: the stack was destroyed, or holds no resources and no outputs")
	switch st.Format {
	case state.Outputs:
		p = diag.New("there are no outputs: the stack was destroyed or never applied, " +
			"or they were saved from the wrong folder")
	case state.Show:
		p = diag.New("the state is empty: the stack was destroyed or never applied, " +
			"or it was saved from the wrong folder")
	}
	return p.Try("Run `terraform apply`, or check the workspace. " + allowEmpty).OfKind(diag.Empty)
}

func noneOfKind(s *stack.Stack, kind, what string) error {
	if !s.HasResources() {
		return diag.New("--from %s needs resources, but the input holds only outputs", kind).
			Try("Read the stack's folder or its state instead.")
	}
	return diag.New("%s", what).Try("Drop --from %s to look elsewhere. %s", kind, allowEmpty).OfKind(diag.Empty)
}

func noMembers(groups []*stack.Group) error {
	var addresses []string
	for _, g := range groups {
		addresses = append(addresses, g.Address)
	}
	return diag.New("found no hosts: the cloud says that there are no members in %s", diag.Few(addresses)).OfKind(diag.Empty).
		Try("Scale out. If the hosts are in an output, name it with --output. " + allowEmpty)
}

// unseen returns the doubts about machines that are no hosts.
func (t *taking) unseen(v *stack.View) []diag.Doubt {
	report := doubt.Unseen(v)
	t.LeftOut = append(t.LeftOut, report.LeftOut...)
	return report.Doubts
}

func (t *taking) noMachines() {
	s := t.stack
	if len(t.Kinds) == 0 {
		t.suspects = t.unseen(t.view())
	}
	switch {
	case len(t.suspects) > 0:
	case s.Asks(settings.Machines):
		t.Problems.Add(noneOfKind(s, settings.Machines, "the state has no machine of a known type"))
	default:
		t.Problems.Add(noneOfKind(s, settings.Members, "no data source in the state lists machines"))
	}
}

// noHosts is the last word on a state.
func (t *taking) noHosts() {
	v := t.view()
	if v.IsOpen() {
		t.suspects = t.unseen(v)
	}
	t.suspects = append(t.suspects, doubt.Unguessed(v)...)
	if len(t.suspects) == 0 {
		t.Problems.Add(whyNoHosts(v))
	}
}

func whyNoHosts(v *stack.View) error {
	for _, o := range v.All() {
		meantForHosts := o.LikeHosts && o.Group != o.Name && !o.Sensitive && !v.Ignored(o.About())
		if meantForHosts && len(o.Problems) > 0 {
			return o.Problems
		}
		if meantForHosts && len(o.Entries()) == 0 {
			return emptyOutput(o)
		}
	}
	noOutput := "no output maps names to addresses"
	if v.OfGlob {
		noOutput = "no output is named like hosts and maps names to addresses"
	}
	p := diag.New("found no hosts: %s", noOutput)
	if v.HasResources() && v.IsOpen() {
		p = diag.New("found no hosts: none is declared, no resource is a known type of machine (%d looked at), and %s", v.Managed, noOutput)
	}
	return p.Try("%s", strings.Join(append(lastResorts(v), allowEmpty), "\n")).OfKind(diag.Empty)
}

// lastResorts are the ways to hosts that nothing speaks for.
func lastResorts(v *stack.View) []string {
	var ways []string
	if len(v.Members) > 0 {
		ways = append(ways, "Data sources list machines that the stack does not manage. To take them: --from members")
	}
	if slices.ContainsFunc(v.All(), (*output.Output).HoldsAddresses) {
		return append(ways, doubt.AdviseOutputs(v))
	}
	ways = append(ways, "Add an output that maps names to addresses, or describe your resource type under `machines` in the config.")
	if len(v.All()) > 0 {
		ways = append(ways, "The outputs are: "+diag.Join(output.Names(v.All()))+".")
	}
	return ways
}

// allProblems makes an error of what may be hosts where there are none, unless the stack is a match of a glob, which may pass it over.
func (t *taking) allProblems() diag.List {
	if t.stack.OfGlob {
		return t.passOver()
	}
	if len(t.suspects) == 0 {
		return t.Problems
	}
	problems := t.Problems
	var names []string
	for _, d := range t.suspects {
		problems.Add(diag.New("found no hosts: %v", d.Problem).Try("%s", d.Fix))
		names = append(names, d.About...)
	}
	last := &problems[len(problems)-1]
	last.Fix += "\nIf no hosts is the right answer, pass --allow-empty and add to the config: " + diag.IgnoreLine(names...)
	return problems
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
