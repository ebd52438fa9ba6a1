package ansible

import (
	"slices"
	"strings"
)

// keywords are the names that Ansible warns about, in vars/reserved.py of 2.17 or 2.20:
// the keywords of plays, roles, blocks and tasks, and then Jinja's globals.
var keywords = []string{
	"action", "always", "any_errors_fatal", "args", "async", "async_val", "become", "become_exe",
	"become_flags", "become_method", "become_user", "block", "changed_when", "check_mode", "collections",
	"connection", "debugger", "delay", "delegate_facts", "delegate_to", "diff", "environment", "fact_path",
	"failed_when", "force_handlers", "gather_facts", "gather_subset", "gather_timeout", "handlers", "hosts",
	"ignore_errors", "ignore_unreachable", "local_action", "loop", "loop_control", "loop_with",
	"max_fail_percentage", "module_defaults", "name", "no_log", "notify", "order", "poll", "port",
	"post_tasks", "pre_tasks", "register", "remote_user", "rescue", "retries", "roles", "run_once", "serial",
	"strategy", "tags", "tasks", "throttle", "timeout", "until", "validate_argspec", "vars", "vars_files",
	"vars_prompt", "when", "with_",

	"cycler", "dict", "joiner", "lipsum", "lookup", "namespace", "now", "q", "query", "range", "undef",
}

// magicVars are set by Ansible, over the inventory's value.
var magicVars = []string{
	"ansible_check_mode", "ansible_collection_name", "ansible_config_file", "ansible_dependent_role_names",
	"ansible_diff_mode", "ansible_forks", "ansible_index_var", "ansible_inventory_sources", "ansible_limit",
	"ansible_loop", "ansible_loop_var", "ansible_parent_role_names", "ansible_parent_role_paths",
	"ansible_play_batch", "ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_name",
	"ansible_play_role_names", "ansible_playbook_python", "ansible_role_name", "ansible_role_names",
	"ansible_run_tags", "ansible_search_path", "ansible_skip_tags", "ansible_verbosity", "ansible_version",
	"group_names", "groups", "hostvars", "inventory_hostname", "inventory_hostname_short", "omit",
	"play_hosts", "playbook_dir", "role_name", "role_names", "role_path",
}

// IsReserved reports whether Ansible warns about, or overrides, a variable of this name.
func IsReserved(name string) bool {
	return slices.Contains(keywords, name) || slices.Contains(magicVars, name)
}

// Beyond the reserved names, these are kept out of variables files.
var (
	// Python's keywords, which ansible-lint refuses, and a few words that are close to a keyword.
	inlineNames = []string{
		"and", "as", "assert", "await", "break", "class", "continue", "def", "del", "elif", "else", "except",
		"finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal", "not", "or",
		"pass", "raise", "return", "try", "while", "with", "yield",

		"true", "false", "none", "listen", "private", "role",
	}
	// The linter calls these families read-only, and a group's priority counts only in the inventory itself.
	inlinePrefixes = []string{
		"ansible_local", "ansible_parent_role_", "ansible_play", "inventory_", "ansible_group_priority",
	}
)

// FitsVarsFile reports whether a variable of this name is sure to work, and to pass ansible-lint,
// in group_vars or host_vars. A change of the answer makes users' exports stale.
func FitsVarsFile(name string) bool {
	if !IsIdentifier(name) || name != strings.ToLower(name) {
		return false
	}
	if slices.Contains(keywords, name) || slices.Contains(inlineNames, name) {
		return false
	}
	startsName := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return !slices.ContainsFunc(magicVars, startsName) && !slices.ContainsFunc(inlinePrefixes, startsName)
}
