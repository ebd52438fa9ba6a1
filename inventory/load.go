package inventory

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/parallel"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// Load reads the sources and builds the inventory. If any source fails, so does Load.
// A doubt is an error too, unless the setting strict is off.
func Load(ctx context.Context, r Request) (*Inventory, error) {
	inv, err := Examine(ctx, r)
	if err != nil {
		return nil, err
	}
	if err := r.Strictly(inv.Doubts); err != nil {
		return nil, err
	}
	return inv, nil
}

// Examine is [Load] for a caller that reports the doubts itself.
func Examine(ctx context.Context, r Request) (*Inventory, error) {
	answer, err := r.answer(ctx, asModel)
	if err != nil {
		return nil, err
	}
	return answer.inventory, nil
}

// answer gives the inventory from the cache, in some form, or else builds it.
func (r Request) answer(ctx context.Context, wanted form) (*Answer, error) {
	return WithinTimeout(ctx, r, func(ctx context.Context) (*Answer, error) {
		sources, err := r.Open(ctx)
		if err != nil {
			return nil, err
		}
		memo := r.memo(sources)
		if answer := memo.recall(ctx, wanted); answer != nil {
			return answer, nil
		}
		stacks, readErr := r.readAll(ctx, sources)
		inv, keys, err := r.build(ctx, stacks, readErr)
		memo.keep(inv, stacks, keys)
		if err != nil {
			return nil, err
		}
		return &Answer{Doubts: inv.Doubts, inventory: inv}, nil
	})
}

// A stack is all that is kept of one source's state.
type stack struct {
	found   *rules.Source // nil if nothing sound was found
	login   login.Stack
	version string
}

// readAll reads the sources at the same time, and finds their hosts. With an error it also returns what was sound.
func (r Request) readAll(ctx context.Context, sources []source.Source) ([]stack, error) {
	r.Trace = r.Trace || slices.ContainsFunc(sources, func(s source.Source) bool { return login.Traces(s.Place().Settings) })
	stacks := make([]stack, len(sources))
	err := parallel.Each(len(sources), func(i int) (err error) {
		place := sources[i].Place()
		reading, err := r.Read(ctx, sources[i], r.Need(place))
		stacks[i].version, stacks[i].login = reading.Version, loginsOf(place, reading.State)
		stacks[i].found, err = r.findIn(ctx, place, reading, err)
		return diag.At(place.Label, offerExclusion(place, err))
	})
	if err != nil {
		return stacks, err
	}
	if err := checkGlobs(sources, foundIn(stacks)); err != nil {
		return stacks, err
	}
	return stacks, checkAsked(foundIn(stacks))
}

func foundIn(stacks []stack) (found []*rules.Source) {
	for _, s := range stacks {
		if s.found != nil {
			found = append(found, s.found)
		}
	}
	return found
}

// build runs the rules, adds the logins, and then the doubts: whether two hosts are one endpoint depends on the way to them.
// It runs the rules even after a failure, on what was sound, so that one run reports all.
func (r Request) build(ctx context.Context, stacks []stack, earlier error) (*Inventory, []login.KeyFile, error) {
	if earlier != nil && ctx.Err() != nil {
		return nil, nil, earlier
	}
	set, options := r.Rules, rules.Options{Settings: r.Settings}
	if r.Ledger != nil {
		options.Standings = r.Ledger.Standings
	}
	if earlier != nil { // what is missing now may be missing only because of that
		options.AllowEmpty, set.OutputVars = true, nil
	}
	found := foundIn(stacks)
	inv, err := set.Build(ctx, found, options)
	if problems := slices.Concat(diag.From(earlier), diag.From(err)); len(problems) > 0 {
		return nil, nil, problems
	}
	inv, keys, err := r.withLogins(inv, stacks)
	if err != nil {
		return nil, nil, err
	}
	inv.Doubts = r.doubts(found, inv)
	inv.Notes = slices.Concat(r.Notes, inv.Notes)
	return inv, keys, nil
}
