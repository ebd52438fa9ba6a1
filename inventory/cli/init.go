package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/tfinventory/tf-inventory/inventory"
)

func initCommand() *command {
	return &command{
		name:     "init",
		summary:  "write a config that fits the state at hand",
		examples: "tf-inventory init\ntf-inventory init ../infra --workspace prod --config prod.tfinv",
		about: `Writes ` + configName + `, or the file that --config names, with the settings
given and the other candidate outputs as comments. A *.tfinv file is made
executable. It never overwrites a file.`,
		run: runInit,
	}
}

func runInit(ctx context.Context, in *invocation) error {
	path := cmp.Or(in.configPath, configName)
	errExists := problem("Edit it, or name another file with --config.", "%s exists already, and init never overwrites", path)
	if _, err := os.Lstat(path); err == nil {
		return errExists
	}
	text, inv, err := inventory.Starter(ctx, in.config, path)
	if err != nil {
		return err
	}
	mode := os.FileMode(0o644)
	if filepath.Ext(path) == executableExtension {
		text, mode = append([]byte("#!/usr/bin/env "+program+"\n"), text...), 0o755
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, os.ErrExist) {
		return errExists
	}
	if err == nil {
		_, err = file.Write(text)
		if err = errors.Join(err, file.Close()); err != nil {
			_ = os.Remove(path) // it is ours, and half-written
		}
	}
	if err != nil {
		return problem("Check the disk and the folder's permissions.", "cannot write the config: %v", err)
	}
	in.printf("Wrote %s, which gives %s. See them with `tf-inventory explain`.", path, count(len(inv.Hosts), "host"))
	return nil
}
