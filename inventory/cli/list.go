package cli

import (
	"context"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/script"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

var (
	list = settings.Flag(settings.Switch, settings.Row{Flag: "list", Help: "print the inventory as Ansible's script JSON"})
	host = settings.Flag(settings.Text, settings.Row{Flag: "host", Arg: "NAME", Help: "print one host's variables"})
)

// listCommand is the one with no name of its own: the interface that Ansible calls.
func listCommand() *command {
	return &command{name: "--list or --host", flags: []*settings.Row{list.Row, host.Row}, run: runList}
}

func runList(ctx context.Context, in *invocation) error {
	name := host.In(in.flags)
	if list.In(in.flags) && name != "" {
		return usage(diag.New("--list and --host do not go together").Try("Keep one of them."))
	}
	if name == "" {
		return printList(ctx, in)
	}
	inv, err := in.load(ctx, mayCache)
	if err != nil {
		return err
	}
	h := inv.Host(name)
	if h == nil {
		in.printf("{}")
		return answerNo(inv.NoHost(name))
	}
	return script.Host(in.stdout, h.Vars)
}

func printList(ctx context.Context, in *invocation) error {
	if err := in.prepare(ctx, mayCache); err != nil {
		return err
	}
	answer, err := inventory.List(ctx, in.request)
	if err != nil {
		return err
	}
	in.warn(answer.Doubts)
	return answer.Print(in.stdout)
}
