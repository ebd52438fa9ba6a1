package inventory

import (
	"context"
	"errors"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/guard"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Guard judges a plan. It finds hosts as [Load] does, but in the plan: it reads no state.
func Guard(ctx context.Context, r Request, planPath string) (*guard.Verdict, error) {
	r.Trace = true
	return WithinTimeout(ctx, r, func(ctx context.Context) (*guard.Verdict, error) {
		verdict, err := r.guard(ctx, planPath)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) && !r.asksCloud() {
			// No backend is involved, so the usual advice would mislead.
			late := diag.From(context.Cause(ctx))[0]
			return nil, late.Try("Check that whatever writes the plan has finished, or raise --timeout.")
		}
		return verdict, err
	})
}

func (r Request) guard(ctx context.Context, planPath string) (*guard.Verdict, error) {
	saved, err := source.OpenPlan(r.specs(), r.Settings, r.Input, planPath)
	if err != nil {
		return nil, err
	}
	need := r.Need(saved.Place)
	tie.Require(&need) // with the storage this time
	guard.Require(&need)
	p, err := saved.Read(ctx, need)
	if err != nil {
		return nil, diag.At(saved.Label, err)
	}
	return r.judge(ctx, saved.Place, p)
}

func (r Request) judge(ctx context.Context, place source.Place, p *state.Plan) (*guard.Verdict, error) {
	graph := guard.NewGraph(p)
	options := r.FindOptions(place)
	options.Context = tie.Context{Feeds: graph.Feeds, Moved: p.Moved}
	var err error
	if options.Live, err = r.Ask(ctx, place, p.Before); err != nil {
		return nil, diag.At(place.Label, err)
	}
	catalog, err := find.Hosts(p.Before, options)
	if err != nil {
		return r.judgeWithoutHosts(ctx, p, graph, diag.At(place.Label, err))
	}
	found := newSource(place, source.Reading{State: p.Before})
	found.Catalog = catalog
	sources := []*rules.Source{found}
	set := r.Rules
	set.OutputVars = nil // they may name other stacks' outputs, and bear on no name or group
	judge := guard.NewJudge(p, graph, r.Machines, catalog.Ties)
	// The filter may be meant for another source, and a harmless plan needs no host to pass.
	allowEmpty := len(r.Sources) > 1 || judge.Harmless()
	inv, err := set.Build(ctx, sources, rules.Options{Settings: r.Settings, AllowEmpty: allowEmpty, KeepUnreachable: true})
	if err != nil {
		return nil, err
	}
	inv.Doubts = r.doubts(sources, inv, guard.Unreadable(p)...)
	return judge.Verdict(ctx, inv)
}

// judgeWithoutHosts fails for the reason that no hosts were found, unless that is to be expected.
func (r Request) judgeWithoutHosts(ctx context.Context, p *state.Plan, graph *guard.Graph, reason error) (*guard.Verdict, error) {
	inv := new(model.Inventory)
	inv.Doubts = r.doubts(nil, inv)
	judge := guard.NewJudge(p, graph, r.Machines, nil)
	verdict, err := judge.Verdict(ctx, inv)
	if err != nil {
		return nil, err
	}
	empty := diag.IsEmpty(reason)
	// A stack has no hosts before its first plan, or before the plan that adds its output.
	tooEarly := judge.Harmless() && (empty || len(p.NewOutputs) > 0)
	judgedOtherwise := empty && (len(verdict.Losses) > 0 || guard.DefersMembers(p))
	if !tooEarly && !judgedOtherwise {
		return nil, reason
	}
	return verdict, nil
}
