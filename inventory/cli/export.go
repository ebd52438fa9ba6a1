package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/export"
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
		flags: []flag{
			{name: "to", arg: "PATH", help: "file or folder to write (default: stdout)"},
			{name: "check", help: "write nothing; show the difference, exit 3 if stale"},
			{name: "include-sensitive", help: "allow sensitive values, in files private to you"},
		},
		run: runExport,
	}
}

func runExport(ctx context.Context, in *invocation) error {
	target, folder := in.last("to"), in.last("to")
	toStdout := target == "" || target == "-"
	if toStdout && (in.operand == "dir" || in.on("check")) {
		return usageError("Add --to PATH.", "export dir and --check need a path")
	}
	inv, err := in.load(ctx, fresh)
	if err != nil {
		return err
	}
	x, err := map[string]func(*inventory.Inventory) (*export.Export, error){
		"yaml": export.YAML, "ini": export.INI, "ssh-config": export.SSHConfig,
		"dir": func(inv *inventory.Inventory) (*export.Export, error) { return export.Dir(inv, target) },
	}[in.operand](inv)
	switch {
	case err != nil:
		return err
	case x.Sensitive != "" && !in.on("include-sensitive"):
		return problem("Pass --include-sensitive to write it, in files that only you can read.", "%s is sensitive", x.Sensitive)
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
	case !in.on("check"):
		return export.Apply(ctx, folder, changes)
	case len(changes) == 0:
		in.printf("%s is up to date.", target)
		return nil
	}
	in.printChanges(changes)
	return exitError{exitNo, problem("Run the same command without --check.", "%s is stale: %s would change", target, count(len(changes), "file"))}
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
			if budget--; budget < 0 {
				in.printf("… and more")
				return
			}
			in.printf("%s", strings.TrimRight(line, "\r\n"))
		}
	}
}
