package login

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/parallel"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A host key is learnt once for a team: [AcceptedKeys] gives it to the snapshot, and from there it is pinned in each login.

var keyForm = lazy.Regexp(`^[a-z][a-z0-9@.-]* [A-Za-z0-9+/]+=*$`)

// isHostKey reports whether a text is "TYPE BASE64" and no more, and so means nothing to ssh, printf or a shell.
func isHostKey(text string) bool {
	const maxLength = 4 << 10 // the longest RSA key has under 3,000 characters
	return len(text) <= maxLength && keyForm().MatchString(text)
}

var (
	badRecordedKey = note{
		Where: "host_keys",
		What:  "what the snapshot has for %s is no host key",
		Fix:   "Restore the snapshot, or run `tf-inventory snapshot --forget --limit HOST --host-keys ssh`.",
	}
	noKeyStored = note{
		What: "no host key is recorded for %s, since ssh has stored none for the machine",
		Fix:  "If a task did log in, see that ssh can write its known_hosts.",
	}
)

// pinned returns the ssh options that accept only h's recorded keys. Their alias is a new one, so that
// what ssh stored at first contact has no say.
func (p *planner) pinned(h *model.Host, machine string) []string {
	if slices.ContainsFunc(h.HostKeys, func(key string) bool { return !isHostKey(key) }) {
		p.refused[badRecordedKey] = append(p.refused[badRecordedKey], h.Name)
		return nil
	}
	return connection.PinArgs(digest(append([]string{machine}, h.HostKeys...)...), h.HostKeys)
}

// AcceptedKeys returns, by name, the key that ssh accepted in each of some logins, and those of their jump hosts.
// It connects nowhere. The logins must just have been made: if ssh refused one, the key that it has may be the wrong one.
// Only hosts with a per-machine key that is not recorded yet count. The notes say which of them it could not tell.
func AcceptedKeys(ctx context.Context, inv *model.Inventory, made []Login) (keys map[string][]string, notes diag.List) {
	logins := slices.DeleteFunc(withJumps(inv, made), func(l Login) bool { return l.Host.KeyAlias == "" || l.Kind != connection.SSH })
	if len(logins) == 0 {
		return nil, nil
	}
	if err := connection.CheckPins(ctx); err != nil { // a recorded key would lock this user out
		return nil, diag.From(diag.At("no host key is recorded", err))
	}
	found, failures := make([]string, len(logins)), make([]error, len(logins))
	err := parallel.Each(len(logins), func(i int) error {
		found[i], failures[i] = logins[i].StoredKey(ctx, logins[i].Host.KeyAlias)
		return diag.At("no host key is recorded for "+logins[i].Host.Name, failures[i])
	})
	keys, lacking := map[string][]string{}, map[note][]string{}
	for i, key := range found {
		if name := logins[i].Host.Name; isHostKey(key) {
			keys[name] = []string{key}
		} else if failures[i] == nil {
			lacking[noKeyStored] = append(lacking[noKeyStored], name)
		}
	}
	return keys, slices.Concat(diag.From(err), worded(lacking))
}

// withJumps adds the logins to the jump hosts on the way. These go by the inventory alone, and know nothing of ansible.cfg.
func withJumps(inv *model.Inventory, made []Login) []Login {
	logins := slices.Clone(made)
	seen := map[*model.Host]bool{}
	for _, l := range made {
		seen[l.Host] = true
	}
	for i := 0; i < len(logins); i++ {
		route := logins[i].Host.Route
		if jump := inv.Host(route.Via); route.Kind == model.Jump && jump != nil && !seen[jump] {
			seen[jump] = true
			logins = append(logins, Of(inv, jump, nil))
		}
	}
	return logins
}
