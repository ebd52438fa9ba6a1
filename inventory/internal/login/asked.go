package login

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Login is a host, and how Ansible connects to it.
type Login struct {
	Host *model.Host
	connection.Settings

	conflict conflict
}

// Of returns the login to h as Ansible told it or, with nil, as the inventory has it.
func Of(inv *model.Inventory, h *model.Host, told *ask.Connection) Login {
	ours := connection.Of(inv, h)
	if told == nil {
		return Login{Host: h, Settings: ours}
	}
	s := connection.From(told.Variables(), h.Name)
	s.Sensitive = s.Sensitive || ours.Sensitive
	found, sameWay := conflictOf(h, ours, s, told)
	if sameWay {
		s.Route = cmp.Or(h.Route, s.Route)
	}
	return Login{h, s, found}
}

// An Asker finds out how Ansible connects to the hosts of an inventory.
type Asker struct {
	Inventory *model.Inventory
	Place     ask.Place
}

// connections returns those of some hosts, as for a playbook in the working directory.
func (a Asker) connections(ctx context.Context, hosts []*model.Host) (map[string]*ask.Connection, error) {
	session, err := ask.NewSession(ctx, a.Place, a.Inventory)
	if err != nil {
		return nil, err
	}
	plan, err := session.Plan(ctx, nil, model.Names(hosts))
	if err != nil {
		return nil, err
	}
	return plan.Connections, nil
}

// Logins returns one for each host. They go by the inventory alone if Ansible has nothing to
// add or is not installed, and also with an error. The notes say what else Ansible might have known.
func (a Asker) Logins(ctx context.Context, hosts []*model.Host) (logins []Login, notes diag.List, err error) {
	logins, _ = Told(a.Inventory, hosts, nil)
	unclear := func(l Login) bool { return l.LoginErr != nil }
	if len(hosts) == 0 || !ask.HasSay(a.Place) && !slices.ContainsFunc(logins, unclear) {
		return logins, nil, nil
	}
	told, err := a.connections(ctx, hosts)
	failure, _ := errors.AsType[ask.Failure](err)
	switch {
	case errors.Is(err, ask.ErrNotInstalled):
		return logins, nil, nil
	case errors.Is(err, diag.ErrInterrupted):
		return logins, nil, err
	case strings.Contains(strings.ToLower(failure.Cause), "vault password"):
		return logins, diag.From(diag.New("Ansible's own settings are left out: %v", failure).Try(giveVaultPassword)), nil
	case err != nil:
		return logins, nil, diag.New("cannot ask Ansible how it connects: %v", err).
			Try("See that `ansible-inventory --list` works here. If Ansible only needs longer, raise --timeout.")
	}
	logins, notes = Told(a.Inventory, hosts, told)
	return logins, notes, nil
}

// Told returns the login to each host by Ansible's answer, and a note of the files that it could not decrypt.
func Told(inv *model.Inventory, hosts []*model.Host, told map[string]*ask.Connection) (logins []Login, notes diag.List) {
	var locked []string
	for _, h := range hosts {
		logins = append(logins, Of(inv, h, told[h.Name]))
		if c := told[h.Name]; c != nil && len(c.Locked) > len(locked) { // the list only grows
			locked = c.Locked
		}
	}
	for i, path := range locked {
		locked[i] = paths.Relative(".", path)
	}
	if len(locked) > 0 {
		notes.Add(diag.New("with no vault password, connections go without %s", diag.Join(locked)).Try(giveVaultPassword))
	}
	return logins, notes
}

const giveVaultPassword = "If they need that, set ANSIBLE_VAULT_PASSWORD_FILE, or vault_password_file in ansible.cfg."
