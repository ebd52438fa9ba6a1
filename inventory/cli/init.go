package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/check"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/starter"
)

var like = settings.Flag(settings.Path, settings.Row{
	Flag: "like", Arg: "INVENTORY", Help: "give the same hosts, groups and variables as this one",
})

func initCommand() *command {
	return &command{
		name:     "init",
		summary:  "write a config that fits the state at hand",
		examples: "tf-inventory init\ntf-inventory init ../infra --workspace prod --config prod.tfinv\ntf-inventory init --like hosts.ini",
		about: `Writes ` + settings.ConfigName + `, or the file that --config names, with the settings
given and the other candidate outputs as comments. A *.tfinv file is made
executable. It never overwrites a file.

With --like it asks Ansible for another inventory (a file, folder, script or
plugin's config), writes the rules that give the same, and lists what differs.`,
		flags:        []*settings.Row{like.Row},
		run:          runInit,
		writesConfig: true,
	}
}

func runInit(ctx context.Context, in *invocation) error {
	path := cmp.Or(settings.Config.In(in.request.Settings), settings.ConfigName)
	errExists := diag.New("%s exists already, and init never overwrites", path).Try("Edit it, or name another file with --config.")
	write := writeNew
	if config.IsOnlyForSnapshot(path) { // that is ours, and its line is kept
		made, _ := config.Read(path)
		in.request.Settings, write = in.request.Settings.Over(made.Settings), os.WriteFile
	} else if _, err := os.Lstat(path); err == nil {
		return errExists
	}
	other, err := in.otherInventory(ctx, like.In(in.flags), path)
	if err != nil {
		return err
	}
	draft, err := starter.Draft(ctx, in.request, path, other)
	if err != nil {
		return err
	}
	text, inv := draft.Text, draft.Inventory
	mode := os.FileMode(0o644)
	if strings.EqualFold(filepath.Ext(path), settings.ExecutableExtension) {
		text, mode = append([]byte("#!/usr/bin/env "+program+"\n"), text...), 0o755
	}
	err = write(path, text, mode)
	if errors.Is(err, os.ErrExist) {
		return errExists
	}
	if err != nil {
		return diag.New("cannot write the config: %v", err).Try("Check the disk and the folder's permissions.")
	}
	in.warn(inv.Doubts)
	for _, obstacle := range check.Executable(path) {
		in.note("%v\n  %s", obstacle, obstacle.Fix)
	}
	next := []string{program, path, "explain"}
	if path == settings.ConfigName {
		next = []string{program, "explain"}
	} else if !isConfig(path) {
		next = []string{program, "--config", path, "explain"}
	}
	if len(inv.Doubts) > 0 && settings.Strict.In(in.request.Settings) {
		in.note("Ansible will stop until that is settled, in Terraform or in %s", path)
	}
	in.printf("Wrote %s, which gives %s. See them with `%s`.", path, diag.Count(len(inv.Hosts), "host"), shellquote.Join(next...))
	if other != nil && len(draft.Differences) == 0 {
		in.printf("It has every host, group and variable of %s.", other.Name)
	}
	in.wholeSection(yellow, "Not carried over", draft.Differences)
	in.wholeSection(bold, "Notes", draft.Notes)
	return nil
}

// wholeSection leaves nothing out, since init cannot be run again for the rest.
func (in *invocation) wholeSection(s style, title string, problems diag.List) {
	if len(problems) > 0 {
		in.printf("")
		in.headline(s, title, " (%d):", len(problems))
	}
	for _, paragraph := range problems.Paragraphs() {
		in.printf("  %s", strings.ReplaceAll(paragraph, "\n", "\n  "))
	}
}

// writeNew is like [os.WriteFile], but replaces nothing and leaves nothing half-written.
func writeNew(path string, text []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, writeErr := file.Write(text)
	if err := errors.Join(writeErr, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
