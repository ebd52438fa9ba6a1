package pipeline

import (
	"context"
	"maps"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/plan"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/tie"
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
	plan.Impact
	Host   string
	Groups []string // all that hold the host, sorted
}

// Guard judges a plan. It finds hosts as [Load] does, but in the plan: it reads no state.
func Guard(ctx context.Context, r Request, planPath string) (*Verdict, error) {
	r.Trace = true
	return bounded(ctx, r, func(ctx context.Context) (*Verdict, error) {
		saved, err := source.OpenPlan(r.specs(), r.Settings, r.Input, planPath)
		if err != nil {
			return nil, err
		}
		p, err := saved.Read(ctx, r.need(saved.Place))
		if err != nil {
			return nil, diag.OfKind(diag.Source, diag.At(saved.Label, err))
		}
		return r.judge(ctx, saved.Place, p)
	})
}

func (r Request) judge(ctx context.Context, place source.Place, p *state.Plan) (*Verdict, error) {
	verdict := &Verdict{Inventory: new(model.Inventory), Incomplete: p.Incomplete}
	graph := plan.NewGraph(p)
	found, err := r.find(place, p.Before, tie.Context{Feeds: graph.Feeds, Moved: p.Moved})
	// A stack has no hosts before its first plan, or before the plan that adds its output.
	if err != nil && !plan.Deletes(p) && (diag.IsEmpty(err) || len(p.NewOutputs) > 0) {
		return verdict, nil
	}
	if err != nil {
		return nil, diag.At(place.Label, err)
	}

	set, options := r.Rules, rules.Options{Settings: r.Settings, KeepUnreachable: true}
	set.OutputVars = nil // they may name other stacks' outputs, and bear on no name or group
	if len(r.Sources) > 1 || !plan.Deletes(p) {
		options.Settings = options.Settings.With(settings.AllowEmpty.Row, "true")
	}
	verdict.Inventory, err = set.Build(ctx, []*rules.Source{found}, options)
	if err != nil {
		return nil, err
	}
	verdict.Doubts = r.doubts([]*rules.Source{found}, verdict.Inventory)
	judge := plan.NewJudge(p, graph, maps.Values(found.Ties))
	for _, h := range verdict.Hosts {
		if impact, affected := judge.Impact(h.Tie); affected {
			verdict.Impacts = append(verdict.Impacts, Impact{impact, h.Name, groupNames(verdict.GroupsOf(h))})
		}
	}
	return verdict, nil
}

func groupNames(groups []*model.Group) []string {
	names := make([]string, len(groups))
	for i, g := range groups {
		names[i] = g.Name
	}
	slices.Sort(names)
	return names
}
