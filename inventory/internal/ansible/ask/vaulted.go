package ask

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// markVaulted makes the variables sensitive that come from an encrypted file, which ansible-inventory prints in the clear.
// It looks in the sources of inv, beside them, and in the working directory.
func markVaulted(ctx context.Context, inv *model.Inventory, sources ...string) error {
	dirs, wholly := []string{"."}, false
	for _, source := range sources {
		if isVarsFolder(source) || !paths.IsDir(source) {
			dirs = append(dirs, filepath.Dir(source))
		} else {
			dirs = append(dirs, source)
		}
		wholly = wholly || !isVarsFolder(source) && len(encryptedAt(source)) > 0
	}
	args := []string{"--inventory=any,", "--playbook-dir=" + os.DevNull}
	files := encryptedVars(inv, VarsFolders(dirs...))
	for _, file := range files {
		args = append(args, "--extra-vars=@"+paths.Absolute(file))
	}
	var vaulted model.Vars
	if len(files) > 0 {
		listed, err := list(ctx, Request{Args: args})
		if err != nil {
			return err
		}
		for _, h := range listed.Hosts {
			vaulted = h.Vars
		}
	}
	mark := func(vars model.Vars) {
		for i, v := range vars {
			vars[i].Sensitive = v.Sensitive || wholly || vaulted.Get(v.Name) != nil
		}
	}
	mark(inv.Vars)
	for _, g := range inv.Groups {
		mark(g.Vars)
	}
	for _, h := range inv.Hosts {
		mark(h.Vars)
	}
	return nil
}

var varsFolderNames = []string{"group_vars", "host_vars"}

func isVarsFolder(path string) bool { return slices.Contains(varsFolderNames, filepath.Base(path)) }

// VarsFolders returns the group_vars and host_vars that there are in some folders. "" is no folder.
func VarsFolders(dirs ...string) (folders []string) {
	for _, dir := range dirs {
		for _, name := range varsFolderNames {
			if folder := filepath.Join(dir, name); dir != "" && paths.IsDir(folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// encryptedVars leaves out the files of other inventories' groups and hosts, which may have another password.
func encryptedVars(inv *model.Inventory, folders []string) (files []string) {
	owners := map[string]bool{"ungrouped": true}
	for _, name := range append(inv.GroupNames(), model.Names(inv.Hosts)...) {
		owners[name] = true
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // what we cannot read, Ansible has not read either
		for _, entry := range entries {
			if name := entry.Name(); owners[name] || owners[strings.TrimSuffix(name, filepath.Ext(name))] {
				files = append(files, encryptedAt(filepath.Join(folder, name))...)
			}
		}
	}
	return files
}

// encryptedAt returns the encrypted files at or below a path, but for those in group_vars and host_vars.
func encryptedAt(path string) (files []string) {
	if !paths.IsDir(path) {
		if isEncrypted(path) {
			return []string{path}
		}
		return nil
	}
	entries, _ := os.ReadDir(path) // links that go in a circle end when the system refuses to follow more
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return isVarsFolder(e.Name()) || e.Name()[0] == '.' })
	for _, entry := range entries {
		files = append(files, encryptedAt(filepath.Join(path, entry.Name()))...)
	}
	return files
}

func isEncrypted(path string) bool {
	const header = "$ANSIBLE_VAULT"
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(header))))
	return string(start) == header
}
