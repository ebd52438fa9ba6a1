package export

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

const (
	hostsName    = "hosts.yml"
	hostVarsDir  = "host_vars"
	groupVarsDir = "group_vars"
	// nestedName is our file inside a folder such as group_vars/all/. Where
	// that folder exists, Ansible ignores group_vars/all.yml.
	nestedName = "tf-inventory.yml"
)

// Dir renders hosts.yml with group_vars and host_vars, for the folder at target.
// Variables that cannot have a file, or that the linter rejects in one, stay in hosts.yml.
func Dir(inv *model.Inventory, target string) (*Export, error) {
	d := &dirBuilder{target: target}
	checkHostNames(inv, &d.problems)
	groupNames := []string{ansible.All}
	for _, g := range inv.Groups {
		if len(g.Vars) > 0 {
			groupNames = append(groupNames, g.Name)
		}
	}
	groupFiles := fileNames(groupNames)
	if len(groupFiles) < len(groupNames) {
		groupFiles = nil // group_vars/all.yml would beat a group's variables in hosts.yml
	}
	hostFiles := fileNames(model.Names(inv.Hosts))
	hosts := hostsFile(hostsName, inv, d.splitter(hostVarsDir, hostFiles), d.splitter(groupVarsDir, groupFiles))
	slices.SortFunc(d.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return &Export{Files: append(d.files, hosts), Sensitive: firstSensitive(inv)}, d.problems.Err()
}

type dirBuilder struct {
	target   string
	files    []File
	problems diag.List
}

// fileNames returns the names that can name a file on any file system: they
// stay inside the folder, and differ from the others by more than case.
func fileNames(names []string) map[string]bool {
	const maxLength = 100
	spellings := map[string]int{}
	for _, name := range names {
		spellings[strings.ToLower(name)]++
	}
	safe := map[string]bool{}
	for _, name := range names {
		// Ansible would read host_vars/a.yml for a host named "a.yml" as well as for "a".
		looksLikeFile := slices.Contains([]string{".yml", ".yaml", ".json"}, path.Ext(name))
		unique := spellings[strings.ToLower(name)] == 1
		if unique && len(name) <= maxLength && spelledWith(name, ".-") && !looksLikeFile {
			safe[name] = true
		}
	}
	return safe
}

func (d *dirBuilder) splitter(dir string, hasFile map[string]bool) inliner {
	existing := map[string]bool{}
	entries, _ := os.ReadDir(filepath.Join(d.target, dir))
	for _, entry := range entries {
		existing[entry.Name()] = true
	}
	return func(owner string, vars model.Vars) (inline model.Vars) {
		if !hasFile[owner] {
			return vars
		}
		var e emitter
		for _, v := range vars {
			if ansible.FitsVarsFile(v.Name) {
				e.vars(0, model.Vars{v})
			} else {
				inline = append(inline, v)
			}
		}
		if e.Len() > 0 {
			d.files = append(d.files, e.file(d.varsPath(dir, owner, existing)))
		}
		return inline
	}
}

// varsPath picks the file that Ansible will read, and that hides none of the user's.
func (d *dirBuilder) varsPath(dir, owner string, existing map[string]bool) string {
	if existing[owner] {
		if info, err := os.Stat(filepath.Join(d.target, dir, owner)); err == nil && info.IsDir() {
			return path.Join(dir, owner, nestedName)
		}
	}
	for _, name := range []string{owner, owner + ".yaml", owner + ".json"} {
		if existing[name] {
			d.problems.Add(diag.New("Ansible reads only one of this file and the %s.yml that tf-inventory would write", owner).
				At(filepath.Join(d.target, dir, name)).
				Try("Move it into a folder %s/, where both files are read.", path.Join(dir, owner)))
		}
	}
	return path.Join(dir, owner+".yml")
}
