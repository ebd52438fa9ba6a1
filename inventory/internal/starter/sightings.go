package starter

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// pointToInventories tells of those that the draft does not use: in an output, or in the working directory.
func pointToInventories(d *draft, inv *model.Inventory, path string) (notes diag.List) {
	for _, s := range d.stacks {
		notes = append(notes, s.UnreadInventories...)
	}
	if slices.ContainsFunc(inv.Hosts, func(h *model.Host) bool { return h.Rendered }) { // what lies here is likely that file
		return notes
	}
	if found := inventoriesBelow("."); len(found) > 0 {
		notes.Add(diag.New("there is an inventory in %s", diag.Few(found)).
			Try("For the same names, groups and variables, remove %s and run init again with --like %s", paths.Shown(path), shellquote.Join(found[0])))
	}
	return notes
}

// inventoriesBelow looks as far as ansible/inventories/prod/hosts, and gives up on a large tree.
func inventoriesBelow(dir string) (found []string) {
	const maxDepth, maxEntries = 3, 2000
	seen := 0
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // what cannot be read is not seen
		seen++
		switch {
		case seen > maxEntries:
			return fs.SkipAll
		case err != nil, path == dir:
		case entry.IsDir() && (holdsOthersFiles(entry.Name()) || strings.Count(filepath.ToSlash(path), "/") >= maxDepth):
			return fs.SkipDir
		case entry.Type().IsRegular() && isInventory(path):
			found = append(found, path)
		}
		return nil
	})
	slices.SortStableFunc(found, func(a, b string) int { return len(filepath.Dir(a)) - len(filepath.Dir(b)) })
	return found
}

func holdsOthersFiles(folder string) bool {
	return folder[0] == '.' || slices.Contains([]string{"roles", "collections", "node_modules", "venv", "group_vars", "host_vars"}, folder)
}

var pluginConfig = lazy.Regexp(`(?m)^plugin: *\S`)

// isInventory is false of a template, which has an ending of its own.
func isInventory(path string) bool {
	extension := filepath.Ext(path)
	if filepath.Base(path)[0] == '.' || !slices.Contains([]string{"", ".ini", ".yml", ".yaml", ".json", ".cfg", ".txt"}, extension) {
		return false
	}
	const maxMiB = 1
	text, err := files.Read(path, maxMiB)
	if err != nil || strings.Contains(string(text), "${") {
		return false
	}
	return strings.HasPrefix(extension, ".y") && pluginConfig().Match(text) || inventorytext.IsInventory(path, string(text))
}
