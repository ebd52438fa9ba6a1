// Package find turns a state into candidate hosts: from named outputs, declarations,
// rendered files, machines, or outputs that look like hosts. It then has them doubted,
// and tied to their resources.
//
// It reports what is there, a host with no address included. What to keep is for the rules to decide.
package find

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/doubt"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Options are what bears on the hosts of a state.
type Options struct {
	Settings settings.Values
	Taught   machine.Taught
	// Attributes are those of a machine that the rules read.
	Attributes []string
	// OfGlob is set if only a glob chose the stack. A lack of hosts or of a named output is then no fault.
	OfGlob bool
	// Trace ties every host to its resource, and not only those that could be stale.
	Trace bool
	// Context is what a plan, or the stack's files, add to the evidence for ties.
	Context tie.Context
	// Live is the cloud's answer to [Question], or nil if it was not asked.
	Live *live.Answer
}

// RequireHosts adds to need the declarations that could give hosts. It reports whether resources
// bear on which hosts there are, and so whether [RequireResources] must follow.
func RequireHosts(need *state.Need, o Options) (resources bool) {
	choice := stack.ChoiceOf(o.Settings)
	if choice.Tries(settings.Declared) {
		declared.Require(need)
	}
	if o.Trace {
		machine.RequireBootDisks(need)
	}
	isLive := settings.Live.In(o.Settings)
	if isLive {
		machine.RequireLive(need)
	}
	return choice.GoesByResources() || o.Trace || isLive
}

// RequireResources adds to need what machines, ties and doubts are made of.
func RequireResources(need *state.Need, o Options) {
	machine.Require(need, o.Taught, o.Attributes)
	tie.Require(need)
	tie.SkipStorage(need)
	declared.RequireFiles(need)
}

// Open returns the stack in which [Hosts] would look.
func Open(st *state.State, o Options) (*stack.Stack, error) {
	machines, err := machine.Find(st, o.Taught, o.Attributes)
	if err != nil {
		return nil, err
	}
	s := stack.New(withoutMachinesAttributes(st), machines, o.Settings)
	s.OfGlob = o.OfGlob
	if o.Live != nil {
		s.Learn(o.Live)
	}
	return s, nil
}

// Question returns what a cloud can tell about the machines of st.
func Question(st *state.State, o Options) (live.Question, error) {
	s, err := Open(st, o)
	if err != nil {
		return live.Question{}, err
	}
	return s.Question(), nil
}

// Hosts returns what st holds. With an error it may also return the entries
// that were sound, so that a caller can report their problems in the same run.
func Hosts(st *state.State, o Options) (*Catalog, error) {
	s, err := Open(st, o)
	if err != nil {
		return nil, err
	}
	if o.Trace { // first, so that the state can be freed
		o.Context.BootDisks = machine.BootDisks(st)
	}
	t := take(s)
	c, report := t.Catalog, doubt.Review(t.view())
	c.record(report)
	problems := t.allProblems()
	if settings.AllowEmpty.In(o.Settings) {
		problems = slices.DeleteFunc(problems, isEmpty)
	}
	c.pointToOtherWays(s, report)
	c.pointToInventories(s)
	c.Advise(problems)

	if o.Trace {
		c.Ties = tie.All(s, c.Hosts, o.Context)
	} else {
		c.Ties = tie.Entries(s, c.Hosts, o.Context)
	}
	if o.Live != nil {
		problems.Add(c.update(s, o))
	}
	return c, problems.Err()
}

// Overlooked returns what stands for machines in st, and would be no host.
func Overlooked(st *state.State, o Options) ([]string, error) {
	s, err := Open(st, o)
	if err != nil {
		return nil, err
	}
	return doubt.Overlooked(take(s).view()), nil
}

// withoutMachinesAttributes lets go of most of a state's memory, once the machines are described.
// The disks go too: only some runs read them, and all must come to the same result.
func withoutMachinesAttributes(st *state.State) *state.State {
	light := *st
	light.Instances = slices.DeleteFunc(slices.Clone(st.Instances), func(inst *state.Instance) bool { return inst.Unsearched })
	for i, inst := range light.Instances {
		if machine.Known(inst.Type) && !inst.Data {
			light.Instances[i] = new(*inst)
			light.Instances[i].Attrs = nil
		}
	}
	return &light
}
