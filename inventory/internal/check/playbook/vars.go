package playbook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// unusedVars finds the files beside the playbooks that Ansible would pass over in silence.
func (l *Listing) unusedVars(ignore []string) (notes diag.List) {
	var dirs []string
	for _, play := range l.Plays {
		dirs = append(dirs, filepath.Dir(play.Playbook))
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		notes = append(notes, unusedIn(filepath.Join(dir, "group_vars"), "group", l.Groups, ignore)...)
		notes = append(notes, unusedIn(filepath.Join(dir, "host_vars"), "host", slices.Concat(l.Hosts, []string{"localhost"}), ignore)...)
	}
	return notes
}

func unusedIn(dir, noun string, names, ignore []string) (notes diag.List) {
	known := map[string]bool{}
	for _, name := range names {
		known[name] = true
	}
	ignored := diag.Ignoring(ignore)
	entries, _ := os.ReadDir(dir) // most playbooks have no such folder
	for _, entry := range entries {
		file := entry.Name()
		name := file
		if extension := filepath.Ext(file); slices.Contains([]string{".yml", ".yaml", ".json"}, extension) {
			name = strings.TrimSuffix(file, extension)
		}
		hidden := strings.HasPrefix(file, ".") || strings.HasSuffix(file, "~")
		if hidden || known[name] || known[file] || ignored(name) {
			continue
		}
		note := diag.New("its variables reach no host, since there is no %s %s", noun, diag.Quote(name)).At(filepath.Join(dir, file))
		notes.Add(note.Try("%s", diag.Suggest(name, names, "Rename the file, or remove it.")))
	}
	return notes
}
