package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/export"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

var (
	to = settings.Flag(settings.Path, settings.Row{
		Flag: "to", Arg: "PATH", Help: "file or folder to write (default: stdout)",
	})
	checkOnly = settings.Flag(settings.Switch, settings.Row{
		Flag: "check", Help: "write nothing; show the difference, exit 3 if stale",
	})
	includeSensitive = settings.Flag(settings.Switch, settings.Row{
		Flag: "include-sensitive", Help: "allow sensitive values, in files private to you",
	})
	force = settings.Flag(settings.Switch, settings.Row{
		Flag: "force", Help: "replace a file that tf-inventory did not write",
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
for hosts now gone. Without --force, no format replaces a file that is not
empty and that tf-inventory did not write. A failed run changes nothing.`,
		flags: []*settings.Row{to.Row, checkOnly.Row, includeSensitive.Row, force.Row},
		run:   runExport,
	}
}

func runExport(ctx context.Context, in *invocation) error {
	target, checks := to.In(in.flags), checkOnly.In(in.flags)
	toStdout := target == "" || target == "-"
	if toStdout && (in.operand == "dir" || checks) {
		return usage(diag.New("export dir and --check need a path").Try("Add --to PATH."))
	}
	if !toStdout && !checks { // first, so that no failure leaves a killed run's secrets lying
		if err := export.ClearAbandoned(in.exportFolder()); err != nil {
			return err
		}
	}
	in.request.Exported = true
	inv, err := in.load(ctx, fresh)
	if err != nil {
		return err
	}
	if checks {
		return in.checkExport(ctx, inv)
	}
	x, err := in.render(ctx, inv)
	if err != nil {
		return err
	}
	in.noteAll(x.Notes)
	if toStdout {
		_, err := in.stdout.Write(x.Files[0].Data)
		return err
	}
	changes, err := x.Changes(target, force.In(in.flags))
	if err != nil {
		return err
	}
	return export.Apply(ctx, in.exportFolder(), changes)
}

func (in *invocation) exportFolder() string {
	if in.operand == "dir" {
		return to.In(in.flags)
	}
	return filepath.Dir(to.In(in.flags))
}

func (in *invocation) render(ctx context.Context, inv *model.Inventory) (*export.Export, error) {
	formats := map[string]func(*model.Inventory) (*export.Export, error){
		"yaml": export.YAML, "ini": export.INI,
		"ssh-config": func(inv *model.Inventory) (*export.Export, error) { return in.sshConfig(ctx, inv) },
		"dir":        func(inv *model.Inventory) (*export.Export, error) { return export.Dir(inv, to.In(in.flags)) },
	}
	x, err := formats[in.operand](inv)
	if err == nil && x.Sensitive != "" && !includeSensitive.In(in.flags) {
		err = diag.New("%s is sensitive", x.Sensitive).
			Try("Pass --include-sensitive to write it, in files that only you can read.")
	}
	return x, err
}

func (in *invocation) sshConfig(ctx context.Context, inv *model.Inventory) (*export.Export, error) {
	logins, notes, err := in.ask(ctx, inv, inv.HostsInOrder())
	if err != nil {
		return nil, err
	}
	in.noteAll(notes)
	if err := login.CheckOverrides(logins); err != nil {
		return nil, err
	}
	return export.SSHConfig(logins)
}

func (in *invocation) checkExport(ctx context.Context, inv *model.Inventory) error {
	target := to.In(in.flags)
	stale, err := in.staleFiles(ctx, inv)
	if err != nil {
		return err
	}
	var problems diag.List
	if len(stale) > 0 {
		in.printChanges(stale)
		problems.Add(diag.New("%s is stale: %s would change", target, diag.Count(len(stale), "file")).Try("Run the same command without --check."))
	}
	for _, folder := range export.Abandoned(in.exportFolder()) {
		problems.Add(diag.New("an export was killed half-way, and left this folder, which may hold secrets").At(folder).
			Try("Delete it, or run the same command without --check."))
	}
	if len(problems) == 0 {
		in.printf("%s is up to date.", target)
	}
	return answerNo(problems.Err())
}

func (in *invocation) staleFiles(ctx context.Context, inv *model.Inventory) ([]export.Change, error) {
	x, err := in.render(ctx, inv)
	if err != nil {
		return nil, err
	}
	// A single file of the user's is merely not the export. In a folder, it is in the way.
	changes, err := x.Changes(to.In(in.flags), force.In(in.flags) || in.operand != "dir")
	return slices.DeleteFunc(changes, func(c export.Change) bool { return c.Cosmetic }), err
}

func (in *invocation) printChanges(changes []export.Change) {
	const maxLines = 400
	budget := maxLines
	for _, c := range changes {
		for line := range strings.Lines(c.Difference()) {
			budget--
			if budget < 0 {
				in.printf("… and more")
				return
			}
			in.printf("%s", strings.TrimRight(line, "\r\n"))
		}
	}
}
