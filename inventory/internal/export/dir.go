package export

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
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
	hosts := hostsFile(hostsName, inv, d.splitter(hostVarsDir, fileNames(model.Names(inv.Hosts))), d.splitter(groupVarsDir, groupFiles))
	slices.SortFunc(d.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return &Export{append(d.files, hosts), firstSensitive(inv)}, d.problems.Err()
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
		if spellings[strings.ToLower(name)] == 1 && len(name) <= maxLength && spelledWith(name, ".-") && !looksLikeFile {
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
			if belongsInFile(v.Name) {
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
			d.problems.Add(diag.New("Ansible reads only one of this file and the %s.yml that tf-inventory would write", owner).At(filepath.Join(d.target, dir, name)).
				Try("Move it into a folder %s/, where both files are read.", path.Join(dir, owner)))
		}
	}
	return path.Join(dir, owner+".yml")
}

var (
	// How Ansible's own variables start, and ansible_group_priority, which counts only in the inventory itself.
	magicNames = strings.Fields(`ansible_check_mode ansible_collection_name ansible_config_file ansible_dependent_role_names
		ansible_diff_mode ansible_forks ansible_group_priority ansible_index_var ansible_inventory_sources ansible_limit ansible_local
		ansible_loop ansible_parent_role_ ansible_play ansible_role_name ansible_run_tags ansible_search_path ansible_skip_tags
		ansible_verbosity ansible_version inventory_ group_names groups hostvars omit play_hosts playbook_dir role_name role_path`)
	// The keywords of plays and tasks, Jinja's globals, and Python's keywords.
	reservedNames = strings.Fields(`action always any_errors_fatal args async async_val become become_exe become_flags become_method
		become_user block changed_when check_mode collections connection debugger delay delegate_facts delegate_to diff environment
		fact_path failed_when force_handlers gather_facts gather_subset gather_timeout handlers hosts ignore_errors ignore_unreachable
		listen local_action loop loop_control loop_with max_fail_percentage module_defaults name no_log notify order poll port post_tasks
		pre_tasks private register remote_user rescue retries role roles run_once serial strategy tags tasks throttle timeout until
		validate_argspec vars vars_files vars_prompt when with_ cycler dict joiner lipsum lookup namespace now q query range undef
		and as assert await break class continue def del elif else except finally for from global if import in is lambda nonlocal
		not or pass raise return try while with yield true false none`)
)

func belongsInFile(name string) bool {
	lowerCase := strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_0123456789") == "" && strings.IndexAny(name, "0123456789") != 0
	return lowerCase && !slices.Contains(reservedNames, name) &&
		!slices.ContainsFunc(magicNames, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
