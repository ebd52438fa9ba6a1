package login

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A variable has one value, and --list cannot see the user's. So our options stay out of ssh_args and ssh_common_args,
// which people do set, and go into the extra arguments of ssh, sftp and scp, which few do. A template
// adds the user's own to those. It gets them from localhost, for which no variable of ours covers
// ansible.cfg, the environment, the flags or group_vars/all. [Conflicts] finds what is left.
//
// Ansible 2.17 gives ssh its arguments unevaluated in `meta: reset_connection`. So each
// template in those is glued to an option, and has no space outside quotes.

const (
	optionsVar   = "tf_ssh_options"
	jumpHostsVar = "tf_jump_hosts" // the nearest first
	// outsider is the host that stands for a jump host that is none. Ansible always has it.
	outsider = "localhost"

	sharedOrigin = "the settings jump, tunnel and host_keys"
)

var (
	programs    = []string{"ssh", "sftp", "scp"}
	portVars    = []string{ansible.SSHPortVar, ansible.PortVar}
	keyFileVars = []string{connection.KeyFileVar, "ansible_private_key_file"}
)

// theirsVar names the variable that holds the user's own extra arguments for a program.
func theirsVar(program string) string { return "tf_own_" + program + "_extra_args" }

// argumentVars returns the variables that give ssh, sftp and scp some options, followed by the user's.
func (p *planner) argumentVars(h *model.Host, inherited model.Vars, options []string, origin string, way route) []model.Var {
	p.addsArguments = true
	text := connection.JoinArgs(options)
	ours := model.Var{
		Name: optionsVar, Origin: origin, Sensitive: way.sensitive, Trusted: true,
		Value: way.withLogins(text, `"{{%s|replace('%%','%%%%')|quote}}"`),
	}
	vars := append(p.jumpVars(way), ours)
	for _, program := range programs {
		v := ours
		v.Name = "ansible_" + program + "_extra_args"
		v.Plain = way.withLogins(text, "")
		v.Value = fmt.Sprintf("{{ %s }} {{ %s }}", optionsVar, theirsVar(program))
		if program == "ssh" {
			v.Value = fmt.Sprintf("%s{{' '~%s}}", ours.Value, theirsVar(program))
		}
		theirs := inherited.Get(v.Name)
		if theirs == nil && isLocalhost(h.Name) { // it cannot ask itself
			theirs = &model.Var{Value: "", Origin: origin}
		}
		if theirs != nil && theirs.Value != nil {
			kept := *theirs
			kept.Name = theirsVar(program)
			vars = append(vars, kept)
			v.Sensitive = v.Sensitive || kept.Sensitive
			v.Plain += " " + kept.Text()
			if connection.NeedsAnsible(kept) {
				v.Plain = ""
			}
		}
		vars = append(vars, v)
	}
	return vars
}

func isLocalhost(name string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, name)
}

// jumpVars returns what the templates of [route.withLogins] need to know of a host.
func (p *planner) jumpVars(way route) []model.Var {
	if len(way.jumps) == 0 {
		return nil
	}
	p.longestChain = max(p.longestChain, len(way.jumps))
	var names []any
	for _, name := range slices.Backward(way.jumps) {
		names = append(names, name)
	}
	return []model.Var{{Name: jumpHostsVar, Value: names, Origin: way.origin}}
}

// loginMark holds the place, in the command of a chain's nth jump host, of the user, port and key that Ansible has for it.
func loginMark(n int) string { return fmt.Sprintf("@tf-login-%d@", n) }

func loginVar(depth int) string { return fmt.Sprintf("tf_jump_login_%d", depth) }

// withLogins replaces the marks in a text by a template, whose format takes a variable's name. With no format it removes them.
func (r route) withLogins(text, format string) string {
	for n := range r.jumps {
		if format == "" {
			text = strings.ReplaceAll(text, loginMark(n)+" ", "")
		} else {
			text = strings.ReplaceAll(text, loginMark(n), fmt.Sprintf(format, loginVar(len(r.jumps)-1-n)))
		}
	}
	return text
}

// sharedVars returns the variables of "all" that the hosts' templates refer to.
// In what hostvars gives, hostvars itself may be undefined: hence the defaults.
func (p *planner) sharedVars() (vars model.Vars) {
	set := func(name, template string) {
		vars.Set(model.Var{Name: name, Value: template, Origin: sharedOrigin, Trusted: true})
	}
	if p.addsArguments {
		for _, program := range programs {
			found := "tf_found_" + program + "_extra_args"
			set(found, "{{ "+inForce(program+"_extra_args")+" }}")
			set(theirsVar(program), "{{ hostvars.localhost."+found+" | default('') }}")
		}
	}
	if p.longestChain > 0 {
		set("tf_jump_login", jumpLogin)
	}
	for depth := range p.longestChain {
		login := fmt.Sprintf("hostvars[%s[%d]].tf_jump_login | default('')", jumpHostsVar, depth)
		for range depth { // each jump host has the command of the one before it in single quotes
			login = `("'" ~ (` + login + ` | replace('%', '%%') | quote) ~ "'")`
		}
		set(loginVar(depth), "{{ "+login+" }}")
	}
	return vars
}

// jumpLogin gives the arguments that log in to a host as Ansible does, for a shell. An outsider gets only the key.
var jumpLogin = "{{ (([] if inventory_hostname == '" + outsider + "' else " +
	"[" + firstOf("remote_user", connection.UserVars()...) + "] | select | map('regex_replace', '^', '-l') | list + " +
	"[" + firstOf("port", portVars...) + "] | select | map('regex_replace', '^', '-p') | list) + " +
	"[" + firstOf("private_key_file", keyFileVars...) + "] | select | map('expanduser') | " +
	`map('regex_replace', '^|$', '"') | map('regex_replace', '^', '-oIdentityFile=') | list) | map('quote') | join(' ') }}`

// firstOf returns Jinja for a setting of the ssh plugin. The lookup is slow, and does not evaluate a variable.
func firstOf(setting string, names ...string) (jinja string) {
	for _, name := range names {
		jinja += name + " if " + name + " is defined else "
	}
	return jinja + "lookup('ansible.builtin.config', '" + setting + "', plugin_type='connection', plugin_name='ssh')"
}
