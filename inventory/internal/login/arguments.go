package login

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A variable has one value, and --list cannot see the user's. So our options go into ansible_ssh_args alone: people set
// that in ansible.cfg and seldom as a variable, and Ansible gives it to ssh, sftp and scp before all else. ssh obeys the
// first value of an option. A template adds the user's own ssh_args. It gets them from localhost, for which no
// variable of ours covers ansible.cfg, the environment or group_vars/all. [clashes] stop a play where both cannot hold.

const (
	optionsVar = "tf_ssh_options"
	// routeVar lists the host and its jump hosts, the nearest first. With delegate_to, inventory_hostname is another's.
	routeVar = "tf_route"
	// outsider is the host that stands for a jump host that is none. Ansible always has it.
	outsider = "localhost"

	sharedOrigin = "the settings jump, tunnel and host_keys"

	// In `meta: reset_connection`, Ansible 2.17 gives ssh this text unevaluated. So the template is glued to an option
	// that does nothing, and has the word for which Ansible names the socket of the connection.
	argsTemplate = "-o " + connection.IdleOption + "{{' '~tf_ssh_args}}{#ControlPersist#}"
	// The user's ControlPath would stand in for [controlPath].
	joinedArgs = "{{ " + optionsVar + ` }} {{ tf_own_ssh_args | regex_replace('(?i)-o *ControlPath=("[^"]*"|[^ ]+)', '') }}`
)

var (
	portVars    = []string{ansible.SSHPortVar, ansible.PortVar}
	keyFileVars = []string{connection.KeyFileVar, "ansible_private_key_file"}
)

// commonArgs gives options to a host that Ansible takes for localhost, whose ssh_args must stay the user's.
func commonArgs(inherited model.Vars, options []string, origin string, way route) model.Var {
	args := model.Var{Name: connection.CommonArgsVar, Origin: origin, Sensitive: way.sensitive}
	text := way.withLogins(connection.JoinArgs(options), "")
	if theirs := inherited.Get(args.Name); theirs != nil {
		text += " " + theirs.Text()
		args.Sensitive, args.Trusted = args.Sensitive || theirs.Sensitive, theirs.Trusted
	}
	args.Value = text
	return args
}

// argumentVars returns the variables that give ssh, sftp and scp some options, followed by the user's.
func (p *planner) argumentVars(h *model.Host, inherited model.Vars, options []string, origin string, way route) []model.Var {
	if ansible.IsLocalhost(h.Name) {
		return []model.Var{commonArgs(inherited, options, origin, way)}
	}
	p.addsArguments = true
	text := connection.JoinArgs(options)
	ours := model.Var{
		Name: optionsVar, Origin: origin, Sensitive: way.sensitive, Trusted: true,
		Value: way.withLogins(text, `{{ tf_jump_user_%[1]d }}"{{ tf_jump_login_%[1]d | replace('%%', '%%%%') | quote }}"`),
	}
	args := model.Var{
		Name: connection.ArgsVar, Origin: origin, Sensitive: way.sensitive, Trusted: true,
		Value: argsTemplate, Plain: way.withLogins(text, ""),
	}
	if theirs := inherited.Get(args.Name); theirs != nil {
		args.Sensitive = args.Sensitive || theirs.Sensitive
		args.Plain += " " + theirs.Text()
		if connection.NeedsAnsible(*theirs) {
			args.Plain = ""
		}
	}
	guard := model.Var{Name: "ansible_" + guardSetting, Value: "{{ " + guardVar + " }}", Origin: origin, Trusted: true}
	vars := append(p.jumpVars(h, way), ours, args, guard)
	for _, setting := range coveredSettings {
		if theirs := inherited.Get("ansible_" + setting); theirs != nil && theirs.Value != nil {
			kept := *theirs
			kept.Name = "tf_own_" + setting
			vars = append(vars, kept)
		}
	}
	return vars
}

// coveredSettings are those of the ssh plugin whose variables we set. The user's value of each is in tf_own_SETTING.
var coveredSettings = []string{"ssh_args", guardSetting}

// Uncovered returns a copy of inv in which the [coveredSettings] are the user's again.
func Uncovered(inv *model.Inventory) *model.Inventory {
	uncovered := *inv
	uncovered.Hosts = slices.Clone(inv.Hosts)
	for i, h := range inv.Hosts {
		if h.Vars.Get(optionsVar) == nil {
			continue
		}
		copied := *h
		copied.Vars = slices.Clone(h.Vars)
		for _, setting := range coveredSettings {
			copied.Vars = slices.DeleteFunc(copied.Vars, func(v model.Var) bool { return v.Name == "ansible_"+setting })
			if kept := h.Vars.Get("tf_own_" + setting); kept != nil {
				theirs := *kept
				theirs.Name = "ansible_" + setting
				copied.Vars.Set(theirs)
			}
		}
		uncovered.Hosts[i] = &copied
	}
	return &uncovered
}

// jumpVars returns what the templates of [route.withLogins] need to know of a host.
func (p *planner) jumpVars(h *model.Host, way route) []model.Var {
	if len(way.jumps) == 0 {
		return nil
	}
	p.longestChain = max(p.longestChain, len(way.jumps))
	names := []any{h.Name}
	for _, name := range slices.Backward(way.jumps) {
		names = append(names, name)
	}
	return []model.Var{{Name: routeVar, Value: names, Origin: way.origin}}
}

// loginMark holds the place, in the command of a chain's nth jump host, of the login that Ansible has for it.
func loginMark(n int) string { return fmt.Sprintf("@tf-login-%d@", n) }

// withLogins replaces the marks in a text by a template, whose format takes the jump host's depth: 0 for the nearest.
// With no format it removes them.
func (r route) withLogins(text, format string) string {
	for n := range r.jumps {
		if format == "" {
			text = strings.ReplaceAll(text, loginMark(n)+" ", "")
		} else {
			text = strings.ReplaceAll(text, loginMark(n), fmt.Sprintf(format, len(r.jumps)-1-n))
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
		for _, setting := range coveredSettings {
			set("tf_found_"+setting, "{{ "+inForce(setting)+" }}")
			set("tf_own_"+setting, "{{ hostvars.localhost.tf_found_"+setting+" | default('') }}")
		}
		set("tf_ssh_args", "{% if "+optionsVar+" is defined %}"+joinedArgs+"{% endif %}")
		set(clashVar, clashTemplate())
		set(guardVar, guardTemplate())
	}
	if p.longestChain > 0 {
		set("tf_jump_login", jumpLogin)
	}
	for depth := range p.longestChain {
		jump := fmt.Sprintf("%s[%d]", routeVar, depth+1)
		login := "hostvars[" + jump + "].tf_jump_login | default('')"
		for range depth { // each jump host has the command of the one before it in single quotes
			login = `("'" ~ (` + login + ` | replace('%', '%%') | quote) ~ "'")`
		}
		set(fmt.Sprint("tf_jump_login_", depth), "{{ "+login+" }}")
		// No template can see -u or a play's remote_user. Where no variable beats them, they are ssh's %r.
		byThePlay := fmt.Sprintf("%s | default('%[2]s') != '%[2]s' and %s and %s", jump, outsider, hasNoUser(jump), hasNoUser(routeVar+"[0]"))
		set(fmt.Sprint("tf_jump_user_", depth), "{{ '-l%r ' if hostvars is defined and "+byThePlay+" else '' }}")
	}
	return vars
}

func hasNoUser(host string) string {
	return fmt.Sprintf("'%[2]s' not in hostvars[%[1]s] and '%[3]s' not in hostvars[%[1]s]", host, ansible.UserVar, ansible.SSHUserVar)
}

// jumpLogin gives the arguments that log in to a host as Ansible does, for a shell. An outsider gets only the key.
// The address comes last. ssh reads options after it too, and takes the inventory's address for a command that -W does not run.
var jumpLogin = "{{ ([" + firstOf(configured("private_key_file"), keyFileVars...) + "] | select | map('string') | map('expanduser') | " +
	`map('regex_replace', '^|$', '"') | map('regex_replace', '^', '-oIdentityFile=') | list + ` +
	"([] if inventory_hostname == '" + outsider + "' else " + strings.Join([]string{
	argument("-l", firstOf(configured("remote_user"), connection.UserVars()...)),
	argument("-p", firstOf(configured("port"), portVars...)),
	argument("-oConnectTimeout=", firstOf("none", connection.TimeoutVars()...)),
	argument("", firstOf("none", ansible.SSHHostVar, ansible.HostVar)),
}, " + ") + ")) | map('quote') | join(' ') }}"

// argument returns Jinja for a list of one argument, or of none if the value is empty.
func argument(flag, value string) string {
	return "[" + value + "] | select | map('regex_replace', '^', '" + flag + "') | list"
}

// firstOf returns Jinja for the first of some variables that is defined.
func firstOf(otherwise string, names ...string) (jinja string) {
	for _, name := range names {
		jinja += name + " if " + name + " is defined else "
	}
	return jinja + otherwise
}

// configured returns Jinja for a setting of the ssh plugin. The lookup is slow, and does not evaluate a variable.
func configured(setting string) string {
	return "lookup('ansible.builtin.config', '" + setting + "', plugin_type='connection', plugin_name='ssh')"
}

// inForce returns Jinja for a setting of the ssh plugin, wherever it is set.
func inForce(setting string) string {
	return "((" + firstOf(configured(setting), "ansible_"+setting) + ") or '')"
}
