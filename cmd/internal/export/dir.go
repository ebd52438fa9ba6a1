package export

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory"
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
func Dir(inv *inventory.Inventory, target string) (*Export, error) {
	d := &dirBuilder{target: target}
	checkHostNames(inv, &d.problems)
	hostNames, groupNames := make([]string, len(inv.Hosts)), []string{"all"}
	for i, h := range inv.Hosts {
		hostNames[i] = h.Name
	}
	for _, g := range inv.Groups {
		if len(g.Vars) > 0 {
			groupNames = append(groupNames, g.Name)
		}
	}
	groupFiles := fileNames(groupNames)
	if len(groupFiles) < len(groupNames) {
		groupFiles = nil // group_vars/all.yml would beat a group's variables in hosts.yml
	}
	hosts := hostsFile(hostsName, inv, d.splitter(hostVarsDir, fileNames(hostNames)), d.splitter(groupVarsDir, groupFiles))
	slices.SortFunc(d.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return &Export{append(d.files, hosts), firstSensitive(inv)}, d.problems.err()
}

type dirBuilder struct {
	target   string
	files    []File
	problems findings
}

var safeFileName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)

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
		if spellings[strings.ToLower(name)] == 1 && len(name) <= maxLength && safeFileName.MatchString(name) && !looksLikeFile {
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
	return func(owner string, vars inventory.Vars) (inline inventory.Vars) {
		if !hasFile[owner] {
			return vars
		}
		var e emitter
		for _, v := range vars {
			if belongsInFile(v.Name) {
				e.vars(0, inventory.Vars{v})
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
			d.problems.add(filepath.Join(d.target, dir, name), "Move it into a folder "+path.Join(dir, owner)+"/, where both files are read.",
				"Ansible reads only one of this file and the %s.yml that tf-inventory would write", owner)
		}
	}
	return path.Join(dir, owner+".yml")
}

var (
	lintedName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	// Ansible's own variables, and ansible_group_priority, which counts only in the inventory itself.
	magicName = regexp.MustCompile(`^(ansible_(check_mode|collection_name|config_file|dependent_role_names|diff_mode|forks|group_priority|` +
		`index_var|inventory_sources|limit|local|loop|loop_var|parent_role_\w+|play_\w+|playbook_python|role_names?|run_tags|` +
		`search_path|skip_tags|verbosity|version)|inventory_\w+|group_names|groups|hostvars|omit|play_hosts|playbook_dir|role_\w+)$`)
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
	return lintedName.MatchString(name) && !magicName.MatchString(name) && !slices.Contains(reservedNames, name)
}
