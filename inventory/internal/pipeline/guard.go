package pipeline

import (
	"context"
	"errors"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/guard"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Verdict is what a plan would do to the hosts that exist before it.
type Verdict struct {
	// Inventory holds the hosts that were judged, those that are stopped or have no address too.
	*model.Inventory
	Impacts    []Impact // of the affected hosts alone, sorted by name
	Incomplete bool     // the plan leaves changes for later, as with -target
}

// An Impact is what a plan would or might do to a host.
type Impact struct {
	guard.Impact
	Host   string
	Groups []string // all that hold the host, sorted
}

// Guard judges a plan. It finds hosts as [Load] does, but in the plan: it reads no state.
func Guard(ctx context.Context, r Request, planPath string) (*Verdict, error) {
	r.Trace = true
	return bounded(ctx, r, func(ctx context.Context) (*Verdict, error) {
		verdict, err := r.guard(ctx, planPath)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			// No backend is involved, so the usual advice would mislead.
			late := diag.From(context.Cause(ctx))[0].OfKind(diag.Stopped)
			return nil, late.Try("Check that whatever writes the plan has finished, or raise --timeout.")
		}
		return verdict, err
	})
}

func (r Request) guard(ctx context.Context, planPath string) (*Verdict, error) {
	saved, err := source.OpenPlan(r.specs(), r.Settings, r.Input, planPath)
	if err != nil {
		return nil, err
	}
	need := r.need(saved.Place)
	tie.Require(&need) // with the storage this time
	guard.Require(&need)
	p, err := saved.Read(ctx, need)
	if err != nil {
		return nil, diag.OfKind(diag.Source, diag.At(saved.Label, err))
	}
	return r.judge(ctx, saved.Place, p)
}

func (r Request) judge(ctx context.Context, place source.Place, p *state.Plan) (*Verdict, error) {
	graph := guard.NewGraph(p)
	found, err := r.find(place, p.Before, tie.Context{Feeds: graph.Feeds, Moved: p.Moved})
	if err != nil {
		return r.judgeWithoutHosts(place, p, graph, err)
	}
	set, options := r.Rules, rules.Options{Settings: r.Settings, KeepUnreachable: true}
	set.OutputVars = nil // they may name other stacks' outputs, and bear on no name or group
	if len(r.Sources) > 1 || !guard.Deletes(p) {
		options.Settings = options.Settings.With(settings.AllowEmpty.Row, "true")
	}
	inv, err := set.Build(ctx, []*rules.Source{found}, options)
	if err != nil {
		return nil, err
	}

	verdict := &Verdict{Inventory: inv, Incomplete: p.Incomplete}
	judge := guard.NewJudge(p, graph, r.Machines, found.Ties)
	ties, leftOut := tiesOf(inv, found)
	for i, h := range inv.Hosts {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if impact, affected := judge.Impact(ties[i]); affected {
			verdict.Impacts = append(verdict.Impacts, Impact{impact, h.Name, groupNames(inv.GroupsOf(h))})
		}
	}
	r.Doubts = slices.Concat(r.Doubts, judge.Doubts(ties, leftOut))
	inv.Doubts = r.doubts([]*rules.Source{found}, inv)
	return verdict, nil
}

// judgeWithoutHosts fails for the reason that no hosts were found, unless that is to be expected.
func (r Request) judgeWithoutHosts(place source.Place, p *state.Plan, graph *guard.Graph, reason error) (*Verdict, error) {
	doubts := guard.NewJudge(p, graph, r.Machines, nil).Doubts(nil, nil)
	empty := diag.IsEmpty(reason) || r.hasOnlyScalingGroups(place, p.Before)
	// A stack has no hosts before its first plan, or before the plan that adds its output.
	tooEarly := !guard.Deletes(p) && (empty || len(p.NewOutputs) > 0)
	saidByDoubts := empty && len(doubts) > 0
	if !tooEarly && !saidByDoubts {
		return nil, diag.At(place.Label, reason)
	}
	r.Doubts = slices.Concat(r.Doubts, doubts)
	inv := new(model.Inventory)
	inv.Doubts = r.doubts(nil, inv)
	return &Verdict{Inventory: inv, Incomplete: p.Incomplete}, nil
}

// hasOnlyScalingGroups reports whether st would simply have no hosts, were its scaling groups ignored.
func (r Request) hasOnlyScalingGroups(place source.Place, st *state.State) bool {
	groups := map[string]bool{}
	for _, inst := range st.Instances {
		if _, isGroup := machine.ScalingGroup(inst.Type); isGroup {
			groups["*"+inst.Type+".*"] = true
		}
	}
	ignore := slices.Concat(settings.Ignore.In(place.Settings), value.Keys(groups))
	place.Settings = place.Settings.With(settings.Ignore.Row, ignore...)
	_, err := r.find(place, st, tie.Context{})
	return diag.IsEmpty(err)
}

// tiesOf returns the tie of each host of inv, and those of the hosts that the rules left out, with their names.
func tiesOf(inv *model.Inventory, found *rules.Source) (kept []*tie.Tie, leftOut map[*tie.Tie]string) {
	whole := make(map[*model.Tie]*tie.Tie, len(found.Ties))
	leftOut = make(map[*tie.Tie]string, len(found.Ties))
	for h, t := range found.Ties {
		whole[&t.Tie], leftOut[t] = t, h.Name
	}
	for _, h := range inv.Hosts {
		kept = append(kept, whole[h.Tie])
		delete(leftOut, whole[h.Tie])
	}
	return kept, leftOut
}

func groupNames(groups []*model.Group) []string {
	names := make([]string, len(groups))
	for i, g := range groups {
		names[i] = g.Name
	}
	slices.Sort(names)
	return names
}
