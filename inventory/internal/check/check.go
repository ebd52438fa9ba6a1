// Package check finds what is wrong with an inventory that could be built.
package check

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/tunnel"
)

// Expectations are what the user says that an inventory must hold.
type Expectations struct {
	MinHosts      int
	Hosts, Groups []string
}

// Failures returns all that is wrong with inv but its [Logins]. Its hosts must have been traced.
func Failures(inv *model.Inventory, expected Expectations, ignore []string) diag.List {
	var doubts []diag.Doubt
	for _, f := range findings(inv, ignore) {
		doubts = append(doubts, f.Doubt)
	}
	return slices.Concat(expected.unmet(inv), unfinishedApplies(inv), diag.Unsettled(doubts, nil), missingPrograms(inv))
}

// Logins returns what keeps Ansible from logging in as the inventory means it to.
func Logins(ctx context.Context, logins []login.Login) diag.List {
	return slices.Concat(badKeys(logins), diag.From(login.Conflicts(logins)), diag.From(login.CheckHostKeys(ctx, logins)))
}

func (e Expectations) unmet(inv *model.Inventory) (failures diag.List) {
	const explain = "Run `tf-inventory explain` to see what was found and left out."
	if len(inv.Hosts) < e.MinHosts {
		failures.Add(diag.New("expected at least %s, found %d", diag.Count(e.MinHosts, "host"), len(inv.Hosts)).
			At("--min-hosts").Try(explain))
	}
	for _, name := range e.Hosts {
		if inv.Host(name) == nil {
			failures.Add(inv.NoHost(name).At("--require-host"))
		}
	}
	for _, name := range e.Groups {
		members, err := inv.Members(name)
		if err == nil && len(members) == 0 {
			err = diag.New("the group %q is empty", name).Try(explain)
		}
		failures.Add(diag.At("--require-group", err))
	}
	return failures
}

const applyAgain = "An apply failed part-way or is due. Run `terraform apply`."

func unfinishedApplies(inv *model.Inventory) (failures diag.List) {
	for _, h := range inv.Hosts {
		resources := strings.Join(h.Tie.Resources, " or ")
		if h.Tie.Tainted {
			failures.Add(diag.New("%s is tainted, so the next apply replaces it", resources).At(h.Name).Try(applyAgain))
		}
		if h.Tie.HasDeposed {
			failures.Add(diag.New("%s has a deposed object from an unfinished replacement", resources).
				At(h.Name).Try(applyAgain))
		}
	}
	return failures
}

// missingPrograms looks for those of each tunnel that some host takes.
func missingPrograms(inv *model.Inventory) (failures diag.List) {
	seen := map[string]bool{}
	for _, h := range inv.Hosts {
		if service := h.Route.Service; !seen[service] {
			seen[service] = true
			failures.Add(tunnel.Named(service).CheckPrograms())
		}
	}
	return failures
}

func badKeys(logins []login.Login) (failures diag.List) {
	seen := map[string]bool{}
	for _, l := range logins {
		h, s := l.Host, l.Settings
		if s.Kind == connection.SSH && s.KeyFile != "" && s.Key == "" && !seen[s.KeyFile] {
			seen[s.KeyFile] = true
			failures.Add(diag.At(h.Name, checkKey(s)))
		}
	}
	return failures
}

func checkKey(s connection.Settings) error {
	err := s.CheckKey()
	if err == nil {
		return nil
	}
	// People do put the key itself in this variable.
	secret := s.Sensitive || strings.Contains(s.KeyFile, "PRIVATE KEY")
	p := diag.New("the private key %s %v", value.Mask(secret, s.KeyFile), err)
	if errors.Is(err, connection.ErrKeyTooOpen) {
		return p.Try(`Run chmod 600 on it. If Terraform writes it, set file_permission = "0600".`)
	}
	if errors.Is(err, connection.ErrStrayPercent) {
		return p.Try("Write it as %%%%, or give the path to the key setting.")
	}
	return p.Try("Create it, or correct `key` or ansible_ssh_private_key_file. A relative path starts at the working directory.")
}
