package cli

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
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
	forget = settings.Flag(settings.Switch, settings.Row{
		Flag: "forget", Help: "with --limit: forget their records and host keys",
	})
	importFile = settings.Flag(settings.Path, settings.Row{
		Flag: "import", Arg: "FILE", Help: "start the snapshot as a copy of this one",
	})
	prune = settings.Flag(settings.Switch, settings.Row{
		Flag: "prune", Help: "forget the hosts that are gone, and record nothing",
	})
)

func snapshotCommand() *command {
	return &command{
		name:    "snapshot",
		summary: "record which machines are configured",
		examples: `tf-inventory snapshot --empty
tf-inventory snapshot --limit web1
tf-inventory snapshot --prune`,
		about: `Once a snapshot exists, --list has the groups tf_new, tf_recreated and their
parent tf_pending, and each host has the variable tf_machine. --limit records
some hosts and keeps the other records; parallel calls lose none. In a play,
add --machine: it records the machine that the play saw, and reads no state.`,
		flags: []*settings.Row{limit.Row, markMachine.Row, forget.Row, recordNone.Row, prune.Row, importFile.Row},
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
	if in.flags.Has(importFile.Row) {
		return in.importSnapshot(ctx)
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
	if prune.In(in.flags) || forget.In(in.flags) {
		return in.forgetHosts(ctx, inv)
	}
	return in.recordHosts(ctx, inv)
}

func checkSnapshotFlags(flags settings.Values) error {
	var modes []string
	for _, mode := range []*settings.Row{limit.Row, importFile.Row} {
		if flags.Has(mode) {
			modes = append(modes, mode.Flag)
		}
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
	case forget.In(flags) && flags.Has(markMachine.Row):
		return diag.New("--forget and --machine do not go together").Try("Keep one of them.")
	case forget.In(flags) && !flags.Has(limit.Row):
		return diag.New("--forget needs to know which hosts").Try("Name them with --limit.")
	}
	return nil
}

func (in *invocation) recordHosts(ctx context.Context, inv *model.Inventory) error {
	hosts, err := in.limited(inv)
	if err != nil {
		return err
	}
	var overtaken []string
	change := func(ledger *snapshot.Ledger) { overtaken = ledger.MarkAll(inv) }
	switch {
	case recordNone.In(in.flags):
		hosts = nil
		change = func(ledger *snapshot.Ledger) { ledger.Empty(inv) }
	case in.flags.Has(limit.Row):
		change = func(ledger *snapshot.Ledger) { overtaken = ledger.Mark(inv, hosts) }
	}
	if err := in.snapshot.Update(ctx, change); err != nil {
		return err
	}
	in.sayRecorded(len(hosts)-len(overtaken), overtaken)
	blind := slices.DeleteFunc(hosts, func(h *model.Host) bool { return len(h.Tie.IDs) > 0 || h.Tie.Unmanaged })
	in.noteGap(snapshot.NoID, model.Names(blind))
	return nil
}

// sayRecorded reports a write to the snapshot.
func (in *invocation) sayRecorded(count int, overtaken []string) {
	if path := in.snapshot.NamedIn; path != "" {
		in.printf("Named the snapshot in %s, so that a run stops if it is lost. Keep or commit both files.", path)
	}
	in.printf("Recorded %s in %s.", diag.Count(count, "host"), in.snapshot)
	if len(overtaken) > 0 {
		in.note("not recorded, since the snapshot has a newer machine: %s\n  %s", diag.Join(overtaken),
			"It is from a later state than this run read. To go back to an earlier one, first run `snapshot --forget --limit HOST`.")
	}
}

// forgetHosts carries out --prune or --forget.
func (in *invocation) forgetHosts(ctx context.Context, inv *model.Inventory) error {
	if !in.snapshot.Exists() { // starting one would make every host pending
		in.printf("There is no snapshot at %s, so there is nothing to forget.", in.snapshot)
		return nil
	}
	hosts, err := in.limited(inv)
	if err != nil {
		return err
	}
	forgotten := model.Names(hosts)
	if prune.In(in.flags) {
		forgotten, err = in.snapshot.Prune(ctx, inv)
	} else {
		err = in.snapshot.Forget(ctx, inv, hosts)
	}
	if err != nil {
		return err
	}
	in.printf("Forgot %s in %s.", diag.Count(len(forgotten), "host"), in.snapshot)
	return nil
}

// recordMachine reads no state.
func (in *invocation) recordMachine(ctx context.Context) error {
	name := limit.In(in.flags)[0]
	machine, err := snapshot.ParseMachine(markMachine.In(in.flags))
	switch {
	case err != nil:
		return answerNo(diag.At("--machine", err))
	case machine.Name != name:
		return answerNo(diag.New("--machine stands for the host %s, not for %s", diag.Quote(machine.Name), diag.Quote(name)).
			Try("Give --limit the exact name of the host whose %s it is.", model.MachineVar))
	}
	if err := in.prepare(ctx, recording); err != nil {
		return err
	}
	if err := in.snapshot.CheckConfig(machine); err != nil {
		return answerNo(err)
	}
	if in.flags.Has(settings.Revision.Row) {
		machine.Revision = settings.Revision.In(in.flags)
	}
	recorded, err := in.snapshot.RecordMachine(ctx, machine)
	switch {
	case err != nil:
		return err
	case recorded:
		in.sayRecorded(1, nil)
	default:
		in.sayRecorded(0, []string{name})
	}
	return nil
}

// importSnapshot reads no state.
func (in *invocation) importSnapshot(ctx context.Context) error {
	if err := in.prepare(ctx, recording); err != nil {
		return err
	}
	count, err := in.snapshot.Import(ctx, importFile.In(in.flags))
	if err != nil {
		return err
	}
	in.printf("Copied %s to %s.", diag.Count(count, "record"), in.snapshot)
	return nil
}
