package cli

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A depth is how closely a command looks at the stack.
type depth int

const (
	mayCache depth = iota
	fresh
	traced
	recording   // traced, by the command that makes the snapshot, and so does not miss it
	configuring // traced, with a snapshot that is blank unless one exists or is named
)

// load builds an inventory to act on. It fails on a doubt or, with --strict=false, warns of it.
func (in *invocation) load(ctx context.Context, d depth) (*model.Inventory, error) {
	if err := in.prepare(ctx, d); err != nil {
		return nil, err
	}
	inv, err := inventory.Load(ctx, in.request)
	if err != nil {
		return nil, err
	}
	in.warn(inv.Doubts)
	return inv, nil
}

func (in *invocation) warn(doubts diag.List) {
	const maxShown = 20
	for _, paragraph := range doubts[:min(len(doubts), maxShown)].Paragraphs() {
		in.note("doubt: %s", paragraph)
	}
	if len(doubts) > maxShown {
		in.note("… and %d more; `tf-inventory check --format json` lists all doubts", len(doubts)-maxShown)
	}
}

// examine builds the inventory. The caller reports its doubts.
func (in *invocation) examine(ctx context.Context, d depth) (*model.Inventory, error) {
	if err := in.prepare(ctx, d); err != nil {
		return nil, err
	}
	return inventory.Examine(ctx, in.request)
}

// prepare completes the request, with the snapshot once there is one.
func (in *invocation) prepare(ctx context.Context, d depth) (err error) {
	in.request.Trace = d >= traced
	in.request.MayCache = d == mayCache
	ifMissing := map[depth]inventory.IfMissing{recording: inventory.GoOn, configuring: inventory.FailIfNamed}
	in.snapshot, err = in.request.ReadSnapshot(ctx, ifMissing[d])
	return err
}

// limited returns the hosts that --limit picks. A name that matches nothing is an
// error, but an empty group is not: tf_pending is empty when all is done.
func (in *invocation) limited(inv *model.Inventory) ([]*model.Host, error) {
	selection, err := inventory.Limit(inv, limit.In(in.flags))
	problems := diag.From(diag.At("--limit", err))
	switch {
	case slices.ContainsFunc(problems, func(p diag.Problem) bool { return p.Kind == diag.Malformed }):
		return nil, usage(problems)
	case len(problems) > 0:
		return nil, answerNo(problems)
	}
	for _, paragraph := range selection.Notes.Paragraphs() {
		in.note("--limit: %s", paragraph)
	}
	return selection.Hosts, nil
}
