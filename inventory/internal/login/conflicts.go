package login

import (
	"fmt"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A conflict is a setting of ours and one of Ansible's, of which only one would hold. It is zero if there is none.
type conflict struct {
	note
	// harmless is set if a login still has its tunnel and the check of its host key.
	harmless bool
}

const (
	// holdsVar lists what a host's options are to decide: holdsProxy, holdsKey or both.
	holdsVar, holdsProxy, holdsKey = "tf_ssh_decides", "proxy", "host_key"

	clashVar = "tf_ssh_clash" // the name of the first of the [clashes] that a host has, or ""
	guardVar = "tf_ssh_guard"
	// guardSetting carries the guard, which must outlast a replaced ansible_ssh_args.
	// Ansible evaluates each of the plugin's variables before it connects, and few people set this one.
	guardSetting = "scp_executable"

	forgetsKeysPattern = `UserKnownHostsFile[^a-z]+(dev/null|none($|[^a-z_.-]))` // for Go and Python alike
	asCommonArgs       = "Set those arguments as ansible_ssh_common_args, or move the variable to the config."
)

// clashes are the conflicts that a play can see. Each test is Jinja, in which `theirs` are the user's ssh arguments.
var clashes = []struct {
	name, test string
	note
}{
	{
		"replaced", configured("ssh_args") + " is not match('-o " + connection.IdleOption + "')",
		note{What: "your ansible_ssh_args would replace the jump, tunnel and host key options of %s", Fix: asCommonArgs},
	},
	{
		"proxy", "'" + holdsProxy + "' in " + holdsVar + " and theirs is search('(?i)Proxy(Command|Jump)| -J')",
		note{
			What: "your ssh arguments name a proxy for %s, and so does jump or tunnel",
			Fix:  "Remove yours from ansible.cfg, group_vars, host_vars, the play or -e, or move it to the config, where it wins.",
		},
	},
	{
		"forgets", "'" + holdsKey + "' in " + holdsVar + " and theirs is search('(?i)" + forgetsKeysPattern + "')",
		note{
			What: "host_keys: per-machine cannot hold for %s, since your ssh arguments leave ssh no file to store a key in",
			Fix:  "Remove UserKnownHostsFile from ansible.cfg, group_vars, host_vars, the play or -e, or set host_keys: ssh.",
		},
	},
	{
		"stricter", "'" + holdsKey + "' in " + holdsVar + " and theirs is search('(?i)HostKeyAlias|StrictHostKeyChecking[^a-z]+(yes|true)')",
		note{
			What: "host_keys: per-machine would accept a new key for %s, which your HostKeyAlias or StrictHostKeyChecking forbids",
			Fix:  "Remove that option from ansible.cfg, group_vars, host_vars, the play or -e, or set host_keys: ssh.",
		},
	},
}

// clashTemplate leaves out the text of a ProxyCommand, up to its next quote: those options are another host's.
func clashTemplate() string {
	theirs := []string{"''", "tf_own_ssh_args"}
	for _, setting := range []string{"ssh_common_args", "ssh_extra_args", "sftp_extra_args", "scp_extra_args"} {
		theirs = append(theirs, inForce(setting))
	}
	steps := []string{
		"{% set theirs = [" + strings.Join(theirs, ", ") + `] | join(' ') | regex_replace('(?i)ProxyCommand..[^"' ~ "']*", 'ProxyCommand') %}`,
		"{% if " + optionsVar + " is not defined %}",
	}
	for _, clash := range clashes {
		steps = append(steps, "{% elif "+clash.test+" %}"+clash.name)
	}
	return strings.Join(steps, "") + "{% endif %}"
}

// guardTemplate gives the user's own value of [guardSetting], or fails the task.
func guardTemplate() string {
	var messages []string
	for _, clash := range clashes {
		messages = append(messages, fmt.Sprintf("'%s': '%s. %s'", clash.name, fmt.Sprintf(clash.What, "this host"), clash.Fix))
	}
	return fmt.Sprintf("{{ undef(hint={%s}[%s]) if hostvars is defined and %[2]s else tf_own_%s }}", strings.Join(messages, ", "), clashVar, guardSetting)
}

// The conflicts that only Ansible's answer shows.
var (
	hiddenArgs      = note{What: "our ssh options would hide the ansible_ssh_args that a group gives %s", Fix: asCommonArgs}
	otherConnection = note{
		What: "jump, tunnel and host_keys cannot hold for %s, to which Ansible's own settings give another connection or proxy",
		Fix:  "Move ansible_connection, or the proxy of paramiko or libssh, to the config.",
	}
)

// conflictOf compares the inventory's settings for h with those that Ansible told. It also reports whether they take the same way.
func conflictOf(h *model.Host, ours, theirs connection.Settings, told *ask.Connection) (_ conflict, sameWay bool) {
	if !theirs.Kind.HasEndpoint() || h.Route.Kind == model.Direct && !hasKeyCheck(h) {
		return conflict{}, false
	}
	if theirs.Kind != connection.SSH || theirs.Library != ours.Library || told.OtherProxy {
		return conflict{otherConnection, h.Route.Service == "" && !hasKeyCheck(h)}, false
	}
	for _, clash := range clashes {
		if clash.name == told.Clash {
			return conflict{note: clash.note}, false
		}
	}
	if told.HidesArgs {
		return conflict{hiddenArgs, true}, true
	}
	return conflict{}, true
}

// Conflicts fails if Ansible's own settings and our ssh options do not all hold in some logins.
func Conflicts(logins []Login) error { return conflictsIn(logins, true) }

// CheckOverrides is like [Conflicts], but passes over those with which a login can safely be tried.
func CheckOverrides(logins []Login) error { return conflictsIn(logins, false) }

func conflictsIn(logins []Login, evenHarmless bool) error {
	hosts := map[note][]string{}
	for _, l := range logins {
		if c := l.conflict; c.What != "" && (evenHarmless || !c.harmless) {
			hosts[c.note] = append(hosts[c.note], l.Host.Name)
		}
	}
	return worded(hosts).Err()
}
