package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/export"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
)

var (
	to = settings.Flag(settings.Text, settings.Row{
		Flag: "to", Arg: "PATH", Help: "file or folder to write (default: stdout)",
	})
	checkOnly = settings.Flag(settings.Switch, settings.Row{
		Flag: "check", Help: "write nothing; show the difference, exit 3 if stale",
	})
	includeSensitive = settings.Flag(settings.Switch, settings.Row{
		Flag: "include-sensitive", Help: "allow sensitive values, in files private to you",
	})
)

func exportCommand() *command {
	return &command{
		name:     "export",
		operand:  "FORMAT",
		choices:  []string{"yaml", "ini", "ssh-config", "dir"},
		summary:  "write static files: yaml, ini, ssh-config or dir",
		examples: "tf-inventory export yaml --to hosts.yml\ntf-inventory export dir --to inventory --check\ntf-inventory export ssh-config --to ssh.cfg",
		about: `dir is hosts.yml with group_vars/ and host_vars/. It removes its own files
for hosts now gone, and never touches others. A failed run changes nothing.`,
		flags: []*settings.Row{to.Row, checkOnly.Row, includeSensitive.Row},
		run:   runExport,
	}
}

func runExport(ctx context.Context, in *invocation) error {
	target, folder := to.In(in.flags), to.In(in.flags)
	toStdout := target == "" || target == "-"
	if toStdout && (in.operand == "dir" || checkOnly.In(in.flags)) {
		return usage(diag.New("export dir and --check need a path").Try("Add --to PATH."))
	}
	inv, err := in.load(ctx, fresh)
	if err != nil {
		return err
	}
	x, err := map[string]func(*model.Inventory) (*export.Export, error){
		"yaml": export.YAML, "ini": export.INI, "ssh-config": export.SSHConfig,
		"dir": func(inv *model.Inventory) (*export.Export, error) { return export.Dir(inv, target) },
	}[in.operand](inv)
	switch {
	case err != nil:
		return err
	case x.Sensitive != "" && !includeSensitive.In(in.flags):
		return diag.New("%s is sensitive", x.Sensitive).Try("Pass --include-sensitive to write it, in files that only you can read.")
	case toStdout:
		_, err := in.stdout.Write(x.Files[0].Data)
		return err
	case in.operand != "dir":
		folder = filepath.Dir(target)
	}
	changes, err := x.Changes(target)
	switch {
	case err != nil:
		return err
	case !checkOnly.In(in.flags):
		return export.Apply(ctx, folder, changes)
	case len(changes) == 0:
		in.printf("%s is up to date.", target)
		return nil
	}
	in.printChanges(changes)
	return answerNo(diag.New("%s is stale: %s would change", target, diag.Count(len(changes), "file")).Try("Run the same command without --check."))
}

func (in *invocation) printChanges(changes []export.Change) {
	const maxLines = 400
	budget := maxLines
	for _, c := range changes {
		text := c.Path + " differs in its content or permissions; it may hold sensitive values, so the difference is not shown\n"
		if !c.Secret {
			text = udiff.Unified(c.Path, c.Path+" (fresh)", string(c.Old), string(c.New))
		}
		for line := range strings.Lines(text) {
			budget--
			if budget < 0 {
				in.printf("… and more")
				return
			}
			in.printf("%s", strings.TrimRight(line, "\r\n"))
		}
	}
}
