package cli

import (
	"context"
	"errors"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// ask is [login.Asker.Logins] within the setting timeout.
func (in *invocation) ask(ctx context.Context, inv *model.Inventory, hosts []*model.Host) ([]login.Login, diag.List, error) {
	ctx, cancel := context.WithTimeout(ctx, settings.Timeout.In(in.request.Settings))
	defer cancel()
	return login.Asker{Inventory: inv, Place: in.request.AnsiblePlace()}.Logins(ctx, hosts)
}

// logins returns how to connect to some hosts now. An Ansible that is broken does not keep the user from them.
func (in *invocation) logins(ctx context.Context, inv *model.Inventory, hosts []*model.Host) ([]login.Login, error) {
	logins, notes, err := in.ask(ctx, inv, hosts)
	if errors.Is(err, diag.ErrInterrupted) {
		return nil, err
	}
	notes.Add(diag.At("going by the inventory alone", err))
	in.noteAll(notes)
	return logins, login.CheckOverrides(logins)
}

func (in *invocation) noteAll(notes diag.List) {
	for _, paragraph := range notes.Paragraphs() {
		in.note("%s", paragraph)
	}
}

// ansibleTries returns a function that has Ansible run a command on a host. Ansible is started only by its first call.
func (in *invocation) ansibleTries(ctx context.Context, inv *model.Inventory) func(context.Context, string, string) (ask.Attempt, error) {
	start := sync.OnceValues(func() (*ask.Session, error) { return ask.NewSession(ctx, in.request.AnsiblePlace(), inv) })
	return func(ctx context.Context, host, command string) (ask.Attempt, error) {
		session, err := start()
		if err != nil {
			return ask.Attempt{}, err
		}
		return session.Try(ctx, host, command)
	}
}
