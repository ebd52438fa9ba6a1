package cli

import (
	"context"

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
		flags: []flag{formatFlag()},
		run:   runDiff,
	}
}

type diffReport struct {
	New       []string `json:"new"`
	Recreated []string `json:"recreated"`
	Moved     []string `json:"moved"`
	Gone      []string `json:"gone"`
}

func runDiff(ctx context.Context, in *invocation) error {
	inv, changes, err := in.loadWithChanges(ctx, traced)
	if err != nil {
		return err
	}
	if changes == nil {
		changes = &snapshot.Changes{New: inv.Hosts}
		in.note("there is no snapshot at %s, so every host is new\n  Run `tf-inventory snapshot` once they are configured.", in.snapshotPath())
	}
	in.noteBlind(changes.Blind)
	report := diffReport{hostNames(changes.New), hostNames(changes.Recreated), hostNames(changes.Moved), append([]string{}, changes.Gone...)}
	var rows [][]string
	for i, names := range [][]string{report.New, report.Recreated, report.Moved, report.Gone} {
		for _, name := range names {
			rows = append(rows, []string{[]string{"new", "recreated", "moved", "gone"}[i], name})
		}
	}
	switch {
	case in.last("format") == "json":
		err = writeJSON(in.stdout, report)
	case len(rows) == 0:
		in.printf("No change since the snapshot: %s.", count(len(inv.Hosts), "host"))
	default:
		in.table(nil, rows)
	}
	if err == nil && len(rows) > 0 {
		return errNo
	}
	return err
}
