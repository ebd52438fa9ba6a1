package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
)

var listUnsure = settings.Flag(settings.Switch, settings.Row{
	Flag: "unsure", Help: "also list the hosts that it cannot vouch for",
})

func diffCommand() *command {
	return &command{
		name:     "diff",
		summary:  "show what is new, recreated, moved or gone",
		examples: "tf-inventory diff\ntf-inventory diff --unsure --format json",
		about: `Compares the hosts with the snapshot, and exits 3 if anything differs. A
machine replaced at the same address is recreated; the same machine at a new
address has moved. A host whose replacement could go unseen gets a note, and
counts as no difference. With --revision, a host recorded with another is
outdated.`,
		flags:   []*settings.Row{listUnsure.Row},
		formats: []string{asText, asJSON},
		run:     runDiff,
	}
}

type diffReport struct {
	New       []string `json:"new"`
	Recreated []string `json:"recreated"`
	Outdated  []string `json:"outdated,omitzero"` // nil unless there is a revision
	Moved     []string `json:"moved"`
	Gone      []string `json:"gone"`
	Unsure    []string `json:"unsure,omitzero"` // nil unless it was asked for
}

func runDiff(ctx context.Context, in *invocation) error {
	inv, err := in.load(ctx, traced)
	if err != nil {
		return err
	}
	if !in.snapshot.Exists() {
		in.note("there is no snapshot at %s, so every host is new\n  %s",
			in.snapshot, "Run `tf-inventory snapshot` once they are configured.")
	}
	report := in.compare(inv, in.snapshot.Ledger().Compare(inv))
	changes := slices.Concat(labelled("new", report.New), labelled("recreated", report.Recreated),
		labelled("outdated", report.Outdated), labelled("moved", report.Moved), labelled("gone", report.Gone))
	if format.In(in.flags) == asJSON {
		err = writeJSON(in.stdout, report)
	} else {
		if len(changes) == 0 {
			in.printf("No change since the snapshot: %s.", diag.Count(len(inv.Hosts), "host"))
		}
		in.table(nil, slices.Concat(changes, labelled("unsure", report.Unsure)))
	}
	if err == nil && len(changes) > 0 {
		return errNo
	}
	return err
}

// compare sorts the hosts into a report, and notes what that cannot show.
func (in *invocation) compare(inv *model.Inventory, comparison *snapshot.Comparison) diffReport {
	byStatus, byGap := map[snapshot.Status][]*model.Host{}, map[snapshot.Gap][]string{}
	var unsure, outdated []*model.Host
	for _, h := range inv.Hosts {
		verdict := comparison.Verdict(h)
		byStatus[verdict.Status] = append(byStatus[verdict.Status], h)
		if verdict.Outdated {
			outdated = append(outdated, h)
		}
		if verdict.Gap != snapshot.NoGap {
			byGap[verdict.Gap] = append(byGap[verdict.Gap], h.Name)
			unsure = append(unsure, h)
		}
	}
	if comparison.FormerConfig != "" {
		in.note("the records of %s are used, since it no longer exists and had these machines\n  %s",
			comparison.FormerConfig, "If this config is not that one renamed, run `tf-inventory snapshot --empty` with it.")
	}
	for _, gap := range slices.Sorted(maps.Keys(byGap)) {
		in.noteGap(gap, byGap[gap])
	}
	report := diffReport{
		New:       model.Names(byStatus[snapshot.New]),
		Recreated: model.Names(byStatus[snapshot.Recreated]),
		Moved:     model.Names(byStatus[snapshot.Moved]),
		Gone:      comparison.Gone(),
	}
	if in.request.Settings.Has(settings.Revision.Row) {
		report.Outdated = model.Names(outdated)
	}
	if listUnsure.In(in.flags) {
		report.Unsure = model.Names(unsure)
	}
	return report
}

func labelled(label string, names []string) (rows [][]string) {
	for _, name := range names {
		rows = append(rows, []string{label, name})
	}
	return rows
}

// noteGap names the hosts whose replacement could go unseen, for one reason.
func (in *invocation) noteGap(gap snapshot.Gap, names []string) {
	if len(names) == 0 {
		return
	}
	const addID = "An id or resource field in the output would settle it."
	hosts, list := diag.Count(len(names), "host"), diag.Join(names)
	switch gap {
	case snapshot.NoID:
		in.note("a replacement at the same address cannot be seen for %s with no known id: %s\n  %s", hosts, list, addID)
	case snapshot.GuessedTie:
		in.note("cannot vouch for %s whose resource is only inferred: %s\n  %s", hosts, list, addID)
	case snapshot.ThinRecord:
		in.note("cannot vouch for %s whose record says less than the state does: %s\n  %s", hosts, list,
			"If they are configured, record them again with `tf-inventory snapshot --limit`.")
	case snapshot.NoGap:
	}
}
