package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
)

var recordNone = settings.Flag(settings.Switch, settings.Row{Flag: "empty", Help: "record no host, so that all are pending"})

func snapshotCommand() *command {
	return &command{
		name:     "snapshot",
		summary:  "record which machines are configured",
		examples: "ansible-playbook -i ./tf-inventory site.yml && tf-inventory snapshot\ntf-inventory snapshot --limit web1",
		about: `Once a snapshot exists, --list has the groups tf_new, tf_recreated and their
parent tf_pending. --limit records some hosts and keeps the other records;
parallel calls lose none.`,
		flags: []*settings.Row{limit.Row, recordNone.Row},
		run:   runSnapshot,
	}
}

func runSnapshot(ctx context.Context, in *invocation) error {
	limited := in.flags.Has(limit.Row)
	if limited && recordNone.In(in.flags) {
		return usage(diag.New("--limit and --empty do not go together").Try("Keep one of them."))
	}
	inv, err := in.load(ctx, traced)
	if err != nil {
		return err
	}
	hosts, err := in.limited(inv)
	if err != nil {
		return err
	}
	if recordNone.In(in.flags) {
		hosts = nil
	}
	err = snapshot.Update(ctx, in.snapshotPath(), in.snapshotScope(), func(ledger *snapshot.Ledger) {
		if !limited {
			ledger.Forget(inv)
		}
		ledger.Mark(inv, hosts)
	})
	if err != nil {
		return err
	}
	in.printf("Recorded %s in %s.", diag.Count(len(hosts), "host"), in.snapshotPath())
	in.noteBlind(slices.DeleteFunc(hosts, func(h *model.Host) bool { return len(h.Tie.IDs) > 0 }))
	return nil
}

func (in *invocation) noteBlind(hosts []*model.Host) {
	if len(hosts) > 0 {
		in.note("a replacement at the same address cannot be seen for %s with no known id, such as %s\n  An id or resource field in the output would settle it.",
			diag.Count(len(hosts), "host"), hosts[0].Name)
	}
}

func (in *invocation) snapshotPath() string {
	if path := settings.Snapshot.In(in.request.Settings); path != "" {
		return path
	}
	return filepath.Join(in.request.Dir(), settings.SnapshotName)
}

// snapshotScope keeps apart the executable configs of one folder, which share the default file.
func (in *invocation) snapshotScope() string {
	if in.request.Settings.Has(settings.Snapshot.Row) || filepath.Ext(in.request.Path) != executableExtension {
		return ""
	}
	return filepath.Base(in.request.Path)
}
