package login

import (
	"context"
	"errors"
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
	hosts []hostSetup
}

type hostSetup struct {
	*model.Host
	all     model.Vars // as Ansible told them, each with the place that sets it
	outside model.Vars // those that are not the inventory's
}

// inVarsFiles ends the origin of a variable that neither the inventory nor ansible.cfg sets.
const inVarsFiles = " in group_vars or host_vars"

// Setup fails unless Ansible has told all, or has nothing to add.
func (a Asker) Setup(ctx context.Context) (setup Setup, err error) {
	var told map[string]*ask.Connection
	if ask.HasSay(a.Place) {
		if told, err = a.connections(ctx, a.Inventory.Hosts); err != nil {
			return Setup{}, err
		}
	}
	for _, h := range a.Inventory.Hosts {
		own := hostSetup{Host: h, all: a.Inventory.AnsibleVarsOf(h)}
		if c := told[h.Name]; c != nil {
			if len(c.Locked) > 0 {
				return Setup{}, errors.New("there is no vault password")
			}
			own.hear(c)
		}
		if connection.From(own.all, h.Address).Kind == connection.SSH {
			setup.hosts = append(setup.hosts, own)
		}
	}
	return setup, nil
}

// hear puts what Ansible told over the inventory's variables.
func (h *hostSetup) hear(told *ask.Connection) {
	for _, v := range told.Variables() {
		ours := h.all.Get(v.Name)
		if ours == nil && told.Vars[v.Name].Origin == "" {
			v.Origin += inVarsFiles
		}
		if ours == nil || ours.Text() != v.Text() {
			h.outside.Set(v)
		}
		h.all.Set(v)
	}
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
	if where := s.Sets(connection.ArgsVar); strings.HasSuffix(where, inVarsFiles) {
		return "might hide " + where
	}
	if len(s.hosts) > maxAsked {
		return "there are too many hosts to ask ssh how it checks each key today"
	}
	for _, h := range s.hosts {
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

// CheckHostKeys fails if ssh keeps host_keys: per-machine from holding: by
// its age, or by its own config for one of the first [maxChecked] logins.
func CheckHostKeys(ctx context.Context, logins []Login) error {
	ctx, cancel := context.WithTimeout(ctx, settings.Timeout.In(nil))
	defer cancel()
	logins = slices.DeleteFunc(slices.Clone(logins), func(l Login) bool { return !hasKeyCheck(l.Host) })
	if slices.ContainsFunc(logins, func(l Login) bool { return len(l.Host.HostKeys) > 0 }) {
		if err := connection.CheckPins(ctx); err != nil {
			return err
		}
	}
	for _, l := range logins[:min(len(logins), maxChecked)] {
		if err := l.CheckKeyStore(ctx); err != nil {
			return diag.At(l.Host.Name, err)
		}
	}
	return nil
}

// hasKeyCheck reports whether our options decide which key h may have.
func hasKeyCheck(h *model.Host) bool {
	v := h.Vars.Get(connection.CheckingVar)
	return v != nil && v.Origin == hostKeysOrigin
}
