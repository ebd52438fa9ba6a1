package cli

import (
	"context"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/snapshot"
)

// listCommand is the one with no name of its own: the interface that Ansible calls.
func listCommand() *command {
	return &command{
		name: "--list or --host",
		flags: []flag{
			{name: "list", help: "print the inventory as Ansible's script JSON"},
			{name: "host", arg: "NAME", help: "print one host's variables"},
		},
		run: runList,
	}
}

func runList(ctx context.Context, in *invocation) error {
	name := in.last("host")
	if in.on("list") && name != "" {
		return usageError("Keep one of them.", "--list and --host do not go together")
	}
	inv, err := in.load(ctx, mayCache)
	if err != nil {
		return err
	}
	if name == "" {
		return inv.WriteJSON(in.stdout)
	}
	h, err := inv.Host(name)
	if err != nil {
		in.printf("{}")
		return exitError{exitNo, err}
	}
	return h.Vars.WriteJSON(in.stdout)
}

// A depth is how closely a command looks at the stack.
type depth int

const (
	mayCache depth = iota
	fresh
	traced
)

// load builds the inventory, with the snapshot's groups once there is a snapshot.
func (in *invocation) load(ctx context.Context, d depth) (*inventory.Inventory, error) {
	inv, _, err := in.loadWithChanges(ctx, d)
	return inv, err
}

// loadWithChanges also returns what has changed since the snapshot, or nil if there is none.
func (in *invocation) loadWithChanges(ctx context.Context, d depth) (*inventory.Inventory, *snapshot.Changes, error) {
	recorded, err := snapshot.Read(in.snapshotPath())
	if err != nil {
		return nil, nil, err
	}
	config := in.config
	if config.Trace = d == traced || recorded != nil; d != mayCache {
		config.Cache = 0
	}
	inv, err := inventory.Load(ctx, config)
	if err != nil || recorded == nil {
		return inv, nil, err
	}
	changes := recorded.Compare(in.view(inv))
	return inv, &changes, addLifecycleGroups(inv, changes)
}

// limited returns the hosts that --limit picks. A name that matches nothing is an
// error, but an empty group is not: tf_pending is empty when all is done.
func (in *invocation) limited(inv *inventory.Inventory) ([]*inventory.Host, error) {
	hosts, err := inv.Select(in.list("limit")...)
	if err != nil {
		return nil, exitError{exitNo, err}
	}
	return hosts, nil
}
