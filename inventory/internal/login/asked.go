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
	var vars model.Vars
	for name, setting := range told.Vars {
		v := model.Var{Name: name, Value: setting.Value, Sensitive: setting.Secret}
		if setting.Unknown != "" {
			v.Value = connection.Unknown(setting.Unknown)
		}
		vars.Set(v)
	}
	s := connection.From(vars, h.Name)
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
	// Basedir is the folder of the playbook.
	Basedir string
}

// Session starts Ansible.
func (a Asker) Session(ctx context.Context) (*ask.Session, error) {
	return ask.NewSession(ctx, a.Place, a.Inventory, a.Basedir)
}

// Logins returns one for each host. They go by the inventory alone if Ansible has nothing to
// add or is not installed, and also with an error. The notes say what else Ansible might have known.
func (a Asker) Logins(ctx context.Context, hosts []*model.Host) (logins []Login, notes diag.List, err error) {
	for _, h := range hosts {
		logins = append(logins, Of(a.Inventory, h, nil))
	}
	unclear := func(l Login) bool { return l.LoginErr != nil }
	if len(hosts) == 0 || !ask.HasSay(a.Place, a.Basedir) && !slices.ContainsFunc(logins, unclear) {
		return logins, nil, nil
	}
	var told map[string]*ask.Connection
	session, err := a.Session(ctx)
	if err == nil {
		told, err = session.Connections(ctx, model.Names(hosts))
	}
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
	var locked []string
	for i, h := range hosts {
		logins[i] = Of(a.Inventory, h, told[h.Name])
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
	return logins, notes, nil
}

const giveVaultPassword = "If they need that, set ANSIBLE_VAULT_PASSWORD_FILE, or vault_password_file in ansible.cfg."
