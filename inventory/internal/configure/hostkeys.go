package configure

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// logins returns how the plays connect to some hosts. Where the plan could not tell, it goes by the inventory.
func (j Job) logins(plan *ask.Plan, hosts []*model.Host) (logins []login.Login) {
	for _, h := range hosts {
		if told, connects := plan.Connections[h.Name]; connects {
			logins = append(logins, login.Of(j.Inventory, h, told))
		}
	}
	return logins
}

// acceptedKeys returns the host keys of the machines that Ansible reached, even if a task then failed there.
func (j Job) acceptedKeys(ctx context.Context, account *ask.Account) map[string][]string {
	played, unreachable := map[string]bool{}, map[string]bool{}
	for _, event := range account.Events {
		if event.Batch == nil {
			continue
		}
		for _, name := range event.Batch.Hosts {
			played[name] = true
		}
		for _, name := range event.Batch.Unreachable {
			unreachable[name] = true
		}
	}
	reached := slices.DeleteFunc(slices.Clone(j.Hosts), func(h *model.Host) bool { return !played[h.Name] || unreachable[h.Name] })
	ctx, cancel := context.WithTimeout(ctx, settings.Timeout.In(j.Request.Settings))
	defer cancel()
	keys, notes := login.AcceptedKeys(ctx, j.Inventory, j.logins(account.Plan, reached))
	for _, paragraph := range notes.Paragraphs() {
		j.Note("%s", paragraph)
	}
	return keys
}
