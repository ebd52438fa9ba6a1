package login

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// Each host that ssh is asked about takes a process or more. To turn host_keys on takes an answer for
// every host. A check looks for a line of ssh's config, which as a rule is for many.
const maxAsked, maxChecked = 500, 50

// A Setup is what Ansible's own files say about logging in to the SSH hosts of an inventory.
// Our settings become variables of each host, which beat most of that.
type Setup struct {
	hosts []hostSetup // once for each folder that Ansible may run in
}

type hostSetup struct {
	*model.Host
	outside model.Vars // from ansible.cfg, the environment, group_vars and host_vars
	all     model.Vars // those and the inventory's
}

// AskSetup asks Ansible what it would read if it ran in each of some folders.
func AskSetup(ctx context.Context, inv *model.Inventory, dirs ...string) (Setup, error) {
	var setup Setup
	for _, dir := range dirs {
		configured, err := ask.SSHSettings(ctx, dir)
		if err != nil {
			return Setup{}, err
		}
		inFiles, err := ask.FileVars(ctx, dir, inv)
		if err != nil {
			return Setup{}, err
		}
		for _, h := range inv.Hosts {
			all := layered(configured, inv.AnsibleVarsOf(h), inFiles[h.Name])
			if connection.From(all, h.Address).Kind == connection.SSH {
				setup.hosts = append(setup.hosts, hostSetup{h, layered(configured, inFiles[h.Name]), all})
			}
		}
	}
	return setup, nil
}

// layered returns the variables of all layers, of which the last wins.
func layered(layers ...model.Vars) (vars model.Vars) {
	for _, v := range slices.Concat(layers...) {
		vars.Set(v)
	}
	return vars
}

// Sets says where Ansible's own files give some host one of the variables, or returns "".
func (s Setup) Sets(names ...string) string {
	for _, h := range s.hosts {
		if v := h.outside.Get(names...); v != nil && v.Value != "" {
			return v.Origin
		}
	}
	return ""
}

// AgainstPerMachine says why host_keys: per-machine would be weaker than what the user has,
// or would not work with it. It returns "" only if ssh has told, for each host, that it is not so.
func (s Setup) AgainstPerMachine(ctx context.Context, jump settings.JumpHost) string {
	if where := s.Sets(connection.CommonArgsVar); where != "" {
		return "would hide " + where
	}
	if len(s.hosts) > maxAsked {
		return "there are too many hosts to ask ssh how it checks each key today"
	}
	for _, h := range s.hosts {
		if where := turnsChecksOff(h.outside); where != "" {
			return where + " turns the check of host keys off"
		}
		// A rule counts even where Ansible is told to skip the check, since ssh by itself obeys it.
		checking := layered(h.all, model.Vars{{Name: connection.CheckingVar, Value: true}})
		if err := againstPerMachine(ctx, h.Name, connection.From(checking, h.Address)); err != nil {
			return err.Error()
		}
	}
	if jump.None() {
		return ""
	}
	if err := againstPerMachine(ctx, jump.Host, connection.Settings{Address: jump.Host, User: jump.User, Port: jump.Port}); err != nil {
		return err.Error()
	}
	return ""
}

func againstPerMachine(ctx context.Context, name string, own connection.Settings) error {
	if own.EndpointErr != nil {
		return fmt.Errorf("cannot tell how ssh checks the key of %s: %s", name, diag.From(own.EndpointErr)[0].What)
	}
	trust, err := own.Trust(ctx)
	if err != nil {
		return err
	}
	rule, err := trust.StricterRule(ctx)
	switch {
	case err != nil:
		return err
	case rule != "":
		return fmt.Errorf("would be weaker than %s, for %s", rule, name)
	case trust.Forgets():
		return fmt.Errorf("ssh stores no key for %s, by its UserKnownHostsFile", name)
	}
	return nil
}

// CheckHostKeys fails if something outside the inventory keeps host_keys: per-machine from holding: Ansible's
// settings, and ssh's own config for the first [maxChecked] hosts. Where Ansible cannot say, a play will.
func CheckHostKeys(ctx context.Context, inv *model.Inventory) error {
	if inv.Vars.Get(argumentsTest.Name) == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, settings.Timeout.In(nil))
	defer cancel()
	if slices.ContainsFunc(inv.Hosts, func(h *model.Host) bool { return len(h.HostKeys) > 0 }) {
		if err := connection.CheckPins(ctx); err != nil {
			return err
		}
	}
	configured, _ := ask.SSHSettings(ctx, ".")
	checked := 0
	for _, h := range inv.Hosts {
		if v := h.Vars.Get(connection.CheckingVar); v == nil || v.Origin != hostKeysOrigin {
			continue
		}
		vars := layered(configured, inv.AnsibleVarsOf(h))
		if where := turnsChecksOff(vars); where != "" {
			return diag.New(cannotHold, where).Try(makeItHold + ".")
		}
		checked++
		if checked > maxChecked {
			continue
		}
		if err := connection.From(vars, h.Address).CheckKeyStore(ctx); err != nil {
			return diag.At(h.Name, err)
		}
	}
	return nil
}

const keepOurOptions = "Move ansible_connection and ssh's arguments from host_vars, group_vars, ansible.cfg or -e to `vars` in the config."

var (
	tunnelOverridden = note{
		Where: "tunnel",
		What:  "Ansible's own settings would take %s past the tunnel",
		Fix:   keepOurOptions + "\nTo do without the tunnel for a group or a host, add NAME=none to the setting.",
	}
	pinOverridden = note{
		Where: "host_keys",
		What:  "Ansible's own settings would skip the check of the recorded key of %s",
		Fix:   keepOurOptions,
	}
)

// CheckOverrides fails if Ansible, by settings outside the inventory, would make a login without its tunnel or its recorded key.
func CheckOverrides(inv *model.Inventory, logins []Login) error {
	overridden := map[note][]string{}
	for _, l := range logins {
		ours := connection.Of(inv, l.Host)
		if !l.Kind.HasEndpoint() || l.EndpointErr != nil || ours.EndpointErr != nil {
			continue
		}
		if ours.Route.Service != "" && l.Proxy() != ours.Proxy() {
			overridden[tunnelOverridden] = append(overridden[tunnelOverridden], l.Host.Name)
		}
		if alias := ours.Option("HostKeyAlias"); strings.HasPrefix(alias, connection.PinnedAlias) && l.Option("HostKeyAlias") != alias {
			overridden[pinOverridden] = append(overridden[pinOverridden], l.Host.Name)
		}
	}
	return worded(overridden).Err()
}
