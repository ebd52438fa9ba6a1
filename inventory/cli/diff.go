package cli

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
)

func diffCommand() *command {
	return &command{
		name:     "diff",
		summary:  "show what is new, recreated, moved or gone",
		examples: "tf-inventory diff\ntf-inventory diff --format json",
		about: `Compares the hosts with the snapshot, and exits 3 if anything differs. A
machine replaced at the same address is recreated; the same machine at a new
address has moved.`,
		formats: []string{asText, asJSON},
		run:     runDiff,
	}
}

type diffReport struct {
	New       []string `json:"new"`
	Recreated []string `json:"recreated"`
	Moved     []string `json:"moved"`
	Gone      []string `json:"gone"`
}

func runDiff(ctx context.Context, in *invocation) error {
	inv, err := in.load(ctx, traced)
	if err != nil {
		return err
	}
	ledger := in.request.Ledger
	if ledger == nil {
		ledger = snapshot.Blank(in.snapshotScope())
		in.note("there is no snapshot at %s, so every host is new\n  Run `tf-inventory snapshot` once they are configured.", in.snapshotPath())
	}
	changed := map[snapshot.Status][]*model.Host{}
	for _, h := range inv.Hosts {
		status := ledger.Status(inv.Sources[h.Source], h)
		changed[status] = append(changed[status], h)
	}
	in.noteBlind(changed[snapshot.Blind])
	report := diffReport{
		New:       model.Names(changed[snapshot.New]),
		Recreated: model.Names(changed[snapshot.Recreated]),
		Moved:     model.Names(changed[snapshot.Moved]),
		Gone:      append([]string{}, ledger.Gone(inv)...),
	}
	rows := slices.Concat(labelled("new", report.New), labelled("recreated", report.Recreated), labelled("moved", report.Moved), labelled("gone", report.Gone))
	switch {
	case format.In(in.flags) == asJSON:
		err = writeJSON(in.stdout, report)
	case len(rows) == 0:
		in.printf("No change since the snapshot: %s.", diag.Count(len(inv.Hosts), "host"))
	default:
		in.table(nil, rows)
	}
	if err == nil && len(rows) > 0 {
		return errNo
	}
	return err
}

func labelled(label string, names []string) (rows [][]string) {
	for _, name := range names {
		rows = append(rows, []string{label, name})
	}
	return rows
}
