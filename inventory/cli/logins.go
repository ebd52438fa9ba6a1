package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/check"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// asker returns one for a playbook in basedir.
func (in *invocation) asker(inv *model.Inventory, basedir string) login.Asker {
	return login.Asker{Inventory: inv, Place: in.request.AnsiblePlace(), Basedir: basedir}
}

// ask is [login.Asker.Logins] within the setting timeout.
func (in *invocation) ask(ctx context.Context, a login.Asker, hosts []*model.Host) ([]login.Login, diag.List, error) {
	ctx, cancel := context.WithTimeout(ctx, settings.Timeout.In(in.request.Settings))
	defer cancel()
	return a.Logins(ctx, hosts)
}

// logins returns how to connect to some hosts now. An Ansible that is broken does not keep the user from them.
func (in *invocation) logins(ctx context.Context, inv *model.Inventory, hosts []*model.Host) ([]login.Login, error) {
	logins, notes, err := in.ask(ctx, in.asker(inv, "."), hosts)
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
	start := sync.OnceValues(func() (*ask.Session, error) { return in.asker(inv, ".").Session(ctx) })
	return func(ctx context.Context, host, command string) (ask.Attempt, error) {
		session, err := start()
		if err != nil {
			return ask.Attempt{}, err
		}
		return session.Try(ctx, host, command)
	}
}

// checkLogins returns what is wrong with the logins of each --playbook, or of one in the working directory.
func (in *invocation) checkLogins(ctx context.Context, inv *model.Inventory) (failures, notes diag.List, _ error) {
	var basedirs []string
	for _, path := range playbooks.In(in.flags) {
		basedirs = append(basedirs, filepath.Dir(path))
	}
	if len(basedirs) == 0 {
		basedirs = []string{"."}
	}
	slices.Sort(basedirs)
	for _, basedir := range slices.Compact(basedirs) {
		logins, more, err := in.ask(ctx, in.asker(inv, basedir), inv.Hosts)
		if errors.Is(err, diag.ErrInterrupted) {
			return nil, nil, err
		}
		failures = withNew(failures, diag.From(err), check.Logins(ctx, logins))
		notes = withNew(notes, more)
	}
	return failures, notes, nil
}

// withNew adds those problems that the list lacks.
func withNew(list diag.List, more ...diag.List) diag.List {
	known := len(list)
	for _, problem := range slices.Concat(more...) {
		if !slices.Contains(list[:known], problem) {
			list = append(list, problem)
		}
	}
	return list
}
