package login

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

const (
	removeTheirs = "Remove the proxy or the other connection from ansible.cfg, group_vars, host_vars or -e, or move it to the config."
	moveExtra    = "Set those arguments as ansible_ssh_common_args, which is left to you, or move the variable to the config."
)

var (
	tunnelOverridden = note{
		Where: "tunnel",
		What:  "Ansible's own settings would take %s past the tunnel",
		Fix:   removeTheirs + "\nTo do without the tunnel for a group or a host, add NAME=none to the setting.",
	}
	jumpOverridden = note{
		Where: "jump",
		What:  "Ansible's own settings would take %s past the jump host",
		Fix:   removeTheirs,
	}
	pinOverridden = note{
		Where: "host_keys",
		What:  "Ansible's own settings would skip the check of the recorded key of %s",
		Fix:   "Remove the host key options or the other connection from ansible.cfg, group_vars, host_vars or -e.",
	}
)

// A conflict is a setting of ours and one of Ansible's, of which only one holds.
type conflict struct {
	note
	// unsafe is set if a login would lack its tunnel or the check of its host key.
	unsafe bool
}

func (l Login) conflicts(inv *model.Inventory) (found []conflict) {
	ours := connection.Of(inv, l.Host)
	if l.told == nil || !l.Kind.HasEndpoint() || l.EndpointErr != nil {
		return nil
	}
	guarded := l.Host.Route.Service != "" || hasKeyCheck(l.Host)
	for _, name := range l.told.Hidden {
		found = append(found, conflict{note: note{
			What: "our ssh options would hide the " + name + " that Ansible's own settings give %s", Fix: moveExtra,
		}})
	}
	if len(l.told.Replaced) > 0 {
		return append(found, conflict{unsafe: guarded, note: note{
			What: "Ansible's own " + diag.Join(l.told.Replaced) + " would replace the jump, tunnel and host key options of %s", Fix: moveExtra,
		}})
	}
	switch way := l.Host.Route; {
	case l.Route == way:
	case way.Service != "":
		found = append(found, conflict{tunnelOverridden, true})
	case way.Kind == model.Jump:
		found = append(found, conflict{jumpOverridden, false})
	}
	if n, beaten := l.beatsHostKeys(ours); beaten {
		found = append(found, conflict{n, true})
	}
	return found
}

// beatsHostKeys reports whether ssh would obey other options than those of host_keys: per-machine.
func (l Login) beatsHostKeys(ours connection.Settings) (_ note, beaten bool) {
	if !hasKeyCheck(l.Host) {
		return note{}, false
	}
	differs := func(option string) bool { return ours.EndpointErr == nil && l.Option(option) != ours.Option(option) }
	if len(l.Host.HostKeys) > 0 {
		return pinOverridden, slices.ContainsFunc([]string{"StrictHostKeyChecking", "HostKeyAlias", "KnownHostsCommand"}, differs)
	}
	if l.Library || l.Kind != connection.SSH {
		return note{Where: "host_keys", What: "the setting cannot hold for %s, to which Ansible's own settings give another connection",
			Fix: "Move ansible_connection to the config."}, true
	}
	if !connection.Off(l.Option("StrictHostKeyChecking")) && !storesNoKey(l.Settings) && !differs("HostKeyAlias") {
		return note{}, false
	}
	where := strings.ReplaceAll(l.whereSet("StrictHostKeyChecking", "UserKnownHostsFile", "HostKeyAlias"), "%", "%%")
	return note{What: fmt.Sprintf(cannotHold, where) + " on %s", Fix: makeItHold + "."}, true
}

// Conflicts fails if Ansible's own settings and our ssh options do not all hold in some logins.
func Conflicts(inv *model.Inventory, logins []Login) error {
	return conflictsOf(inv, logins, func(conflict) bool { return true })
}

// CheckOverrides fails if Ansible, by its own settings, would make a login without its tunnel or the check of its host key.
func CheckOverrides(inv *model.Inventory, logins []Login) error {
	return conflictsOf(inv, logins, func(c conflict) bool { return c.unsafe })
}

func conflictsOf(inv *model.Inventory, logins []Login, counts func(conflict) bool) error {
	hosts := map[note][]string{}
	for _, l := range logins {
		for _, c := range l.conflicts(inv) {
			if counts(c) {
				hosts[c.note] = append(hosts[c.note], l.Host.Name)
			}
		}
	}
	return worded(hosts).Err()
}
