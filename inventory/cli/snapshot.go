package cli

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
)

var (
	markMachine = settings.Flag(settings.Text, settings.Row{
		Flag: "machine", Arg: "VALUE", Help: "with --limit HOST: the tf_machine that the play saw",
	})
	recordNone = settings.Flag(settings.Switch, settings.Row{
		Flag: "empty", Help: "record no host, so that all are pending",
	})
	prune = settings.Flag(settings.Switch, settings.Row{
		Flag: "prune", Help: "forget the hosts that are gone, and record nothing",
	})
)

func snapshotCommand() *command {
	return &command{
		name:    "snapshot",
		summary: "record which machines are configured",
		examples: `ansible-playbook -i ./tf-inventory site.yml && tf-inventory snapshot
tf-inventory snapshot --limit web1
tf-inventory snapshot --prune`,
		about: `Once a snapshot exists, --list has the groups tf_new, tf_recreated and their
parent tf_pending, and each host has the variable tf_machine. --limit records
some hosts and keeps the other records; parallel calls lose none. In a play,
add --machine: it records the machine that the play saw, and reads no state.`,
		flags: []*settings.Row{limit.Row, markMachine.Row, recordNone.Row, prune.Row},
		run:   runSnapshot,
	}
}

func runSnapshot(ctx context.Context, in *invocation) error {
	if err := checkSnapshotFlags(in.flags); err != nil {
		return usage(err)
	}
	if in.flags.Has(markMachine.Row) {
		return in.recordMachine(ctx)
	}
	inv, err := in.examine(ctx, recording)
	if err != nil {
		return err
	}
	// --empty vouches for no host, so no doubt need stop it.
	if err := in.request.Strictly(inv.Doubts); err != nil && !recordNone.In(in.flags) {
		return err
	}
	in.warn(inv.Doubts)
	if prune.In(in.flags) {
		return in.pruneSnapshot(ctx, inv)
	}
	return in.recordHosts(ctx, inv)
}

func checkSnapshotFlags(flags settings.Values) error {
	var modes []string
	if flags.Has(limit.Row) {
		modes = append(modes, limit.Flag)
	}
	for _, mode := range []settings.Setting[bool]{recordNone, prune} {
		if mode.In(flags) {
			modes = append(modes, mode.Flag)
		}
	}
	switch {
	case len(modes) > 1:
		return diag.New("--%s and --%s do not go together", modes[0], modes[1]).Try("Keep one of them.")
	case flags.Has(markMachine.Row) && len(limit.In(flags)) != 1:
		return diag.New("--machine is about one host").Try("Name it with --limit HOST, once.")
	}
	return nil
}

func (in *invocation) recordHosts(ctx context.Context, inv *model.Inventory) error {
	hosts, err := in.limited(inv)
	if err != nil {
		return err
	}
	change := func(ledger *snapshot.Ledger) { ledger.MarkAll(inv) }
	switch {
	case recordNone.In(in.flags):
		hosts = nil
		change = func(ledger *snapshot.Ledger) { ledger.Empty(inv) }
	case in.flags.Has(limit.Row):
		change = func(ledger *snapshot.Ledger) { ledger.Mark(inv, hosts) }
	}
	if err := in.nameSnapshot(); err != nil {
		return err
	}
	if err := snapshot.Update(ctx, in.snapshotPath(), in.snapshotScope(), change); err != nil {
		return err
	}
	in.printf("Recorded %s in %s.", diag.Count(len(hosts), "host"), in.snapshotPath())
	blind := slices.DeleteFunc(hosts, func(h *model.Host) bool { return len(h.Tie.IDs) > 0 || h.Tie.Unmanaged })
	in.noteGap(snapshot.NoID, model.Names(blind))
	return nil
}

func (in *invocation) pruneSnapshot(ctx context.Context, inv *model.Inventory) error {
	if in.request.Ledger == nil { // starting one would make every host pending
		in.printf("There is no snapshot at %s, so there is nothing to forget.", in.snapshotPath())
		return nil
	}
	var forgotten []string
	err := snapshot.Update(ctx, in.snapshotPath(), in.snapshotScope(), func(ledger *snapshot.Ledger) {
		forgotten = ledger.Prune(inv)
	})
	if err != nil {
		return err
	}
	in.printf("Forgot %s in %s.", diag.Count(len(forgotten), "host"), in.snapshotPath())
	return nil
}

// recordMachine reads no source. If the machine was replaced meanwhile, the next read finds its successor recreated.
func (in *invocation) recordMachine(ctx context.Context) error {
	name, path, scope := limit.In(in.flags)[0], in.snapshotPath(), in.snapshotScope()
	machine, err := snapshot.ParseMachine(markMachine.In(in.flags))
	switch {
	case err != nil:
		return answerNo(diag.At("--machine", err))
	case machine.Name != name:
		return answerNo(diag.New("--machine stands for the host %s, not for %s", diag.Quote(machine.Name), diag.Quote(name)).
			Try("Give --limit the exact name of the host whose %s it is.", model.MachineVar))
	case scope.Config != "" && scope.Config != machine.Config:
		return answerNo(diag.New("--machine is from another inventory than %s", scope.Config).
			Try("Name the inventory that the play ran with."))
	case !paths.Exists(path): // the value came from a snapshot, so this is the wrong folder
		return diag.New("there is no snapshot at %s to record %s in", path, name).
			Try("Name the play's inventory, as in `tf-inventory prod.tfinv snapshot`, or pass --snapshot.")
	case scope.File != machine.File:
		return diag.New("--machine is from another snapshot than %s", path).
			Try("Name the play's inventory, as in `tf-inventory prod.tfinv snapshot`, or pass --snapshot.")
	}
	scope.Config, scope.Sharer = machine.Config, ""
	if err := snapshot.Update(ctx, path, scope, func(ledger *snapshot.Ledger) { ledger.MarkMachine(machine) }); err != nil {
		return err
	}
	in.printf("Recorded 1 host in %s.", path)
	return nil
}
