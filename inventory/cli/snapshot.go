package cli

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
)

const (
	snapshotName        = ".tf-inventory.snapshot.json"
	executableExtension = ".tfinv"
)

func snapshotCommand() *command {
	return &command{
		name:     "snapshot",
		summary:  "record which machines are configured",
		examples: "ansible-playbook -i ./tf-inventory site.yml && tf-inventory snapshot\ntf-inventory snapshot --limit web1",
		about: `Once a snapshot exists, --list has the groups tf_new, tf_recreated and their
parent tf_pending. --limit records some hosts and keeps the other records;
parallel calls lose none.`,
		flags: []flag{limitFlag, {name: "empty", help: "record no host, so that all are pending"}},
		run:   runSnapshot,
	}
}

func runSnapshot(ctx context.Context, in *invocation) error {
	limited := in.given["limit"] != nil
	if limited && in.on("empty") {
		return usageError("Keep one of them.", "--limit and --empty do not go together")
	}
	inv, err := in.load(ctx, traced)
	if err != nil {
		return err
	}
	var hosts []*inventory.Host
	if !in.on("empty") {
		if hosts, err = in.limited(inv); err != nil {
			return err
		}
	}
	err = snapshot.Update(ctx, in.snapshotPath(), func(s *snapshot.Snapshot) {
		if !limited {
			s.Forget(in.view(inv))
		}
		s.Mark(in.view(inv), hosts)
	})
	if err != nil {
		return err
	}
	in.printf("Recorded %s in %s.", count(len(hosts), "host"), in.snapshotPath())
	var blind []*inventory.Host
	for _, h := range hosts {
		if len(h.Machine.IDs) == 0 {
			blind = append(blind, h)
		}
	}
	in.noteBlind(blind)
	return nil
}

func (in *invocation) noteBlind(hosts []*inventory.Host) {
	if len(hosts) > 0 {
		in.note("a replacement at the same address cannot be seen for %s with no known id, such as %s\n  An id or resource field in the output would settle it.",
			count(len(hosts), "host"), hosts[0].Name)
	}
}

func (in *invocation) snapshotPath() string {
	if in.config.Snapshot != "" {
		return in.config.Snapshot
	}
	return filepath.Join(in.config.Dir(), snapshotName)
}

// view keeps apart the executable configs of one folder, which share the default file.
func (in *invocation) view(inv *inventory.Inventory) snapshot.View {
	v := snapshot.View{Inventory: inv}
	if in.config.Snapshot == "" && filepath.Ext(in.configPath) == executableExtension {
		v.Config = filepath.Base(in.configPath)
	}
	return v
}

func addLifecycleGroups(inv *inventory.Inventory, changes snapshot.Changes) error {
	const origin = "the snapshot"
	return cmp.Or(
		inv.AddGroup("tf_new", origin, changes.New),
		inv.AddGroup("tf_recreated", origin, changes.Recreated),
		inv.AddGroup("tf_pending", origin, nil, "tf_new", "tf_recreated"),
	)
}
