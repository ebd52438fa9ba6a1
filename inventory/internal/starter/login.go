package starter

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A stack is what one state says about logging in.
type stack struct {
	*find.Catalog
	place   source.Place
	drafted int // its source in the draft, which may be a glob
	keys    keyCandidates
}

// keyCandidates are the values that `key` could have.
type keyCandidates struct{ registered, others []string }

func newStack(place source.Place, drafted int, catalog *find.Catalog, st *state.State) stack {
	s := stack{Catalog: catalog, place: place, drafted: drafted}
	s.keys.registered, s.keys.others = login.KeyCandidates(st)
	return s
}

// A tally counts the hosts that are reached by SSH.
type tally struct{ hosts, withUser, withKey, tied int }

func count(inv *model.Inventory) (s tally) {
	for _, h := range inv.Hosts {
		vars := inv.AnsibleVarsOf(h)
		own := connection.From(vars, h.Address)
		if own.Kind != connection.SSH {
			continue
		}
		s.hosts++
		if vars.Get(ansible.UserVar, ansible.SSHUserVar) != nil {
			s.withUser++
		}
		if own.HasKey {
			s.withKey++
		}
		if len(h.Tie.IDs) > 0 {
			s.tied++
		}
	}
	return s
}

// offerLogins adds to a draft, which is to be saved at path, what the user has not set.
func offerLogins(ctx context.Context, d *draft, inv *model.Inventory, path string) {
	s := count(inv)
	if s.hosts == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, settings.Timeout.In(d.Settings))
	defer cancel()
	own := askAnsible(ctx, inv, path)
	isOpen := d.Like == nil // or else the other inventory has said who logs in, and how
	if isOpen && s.withUser < s.hosts && d.recordsUser() {
		o := offer{Under: "compose", Key: ansible.UserVar, Value: "login_user"}
		o.Why = "would replace some hosts' users"
		if s.withUser == 0 {
			o.Taken, o.Why = true, "as the state records it"
		}
		d.Offers = append(d.Offers, own.yield(o, connection.UserVars()...))
	}
	if isOpen && s.withKey < s.hosts && !d.Settings.Has(settings.Key.Row) {
		d.offerKeys(own)
	}
	if isOpen && !d.Settings.Has(settings.Jump.Row) {
		d.offerJumps()
	}
	if !d.Settings.Has(settings.HostKeys.Row) {
		o := offer{Key: settings.HostKeys.Key, Value: settings.HostKeysPerMachine}
		o.Why = "needs an id in each host's entry"
		if s.tied > 0 {
			o.Taken, o.Why = true, "a new machine may have a new host key"
		}
		if why := own.AgainstPerMachine(ctx, settings.Jump.In(d.Settings)); why != "" {
			o.Taken, o.Why = false, why
		}
		d.Offers = append(d.Offers, own.yield(o))
	}
}

func (d *draft) recordsUser() bool {
	return slices.ContainsFunc(d.stacks, func(s stack) bool {
		return slices.ContainsFunc(s.Hosts, func(h *candidate.Host) bool {
			m := s.MachineOf(h)
			return m != nil && m.LoginUser != ""
		})
	})
}

// common returns what all the stacks of a drafted source have.
func (d *draft) common(drafted int, of func(stack) []string) []string {
	var shared []string
	first := true
	for _, s := range d.stacks {
		if s.drafted != drafted {
			continue
		}
		own := of(s)
		if first {
			shared, first = slices.Clone(own), false
		}
		shared = slices.DeleteFunc(shared, func(text string) bool { return !slices.Contains(own, text) })
	}
	return shared
}

func (d *draft) offerKeys(own ansibleSetup) {
	const maxOffered = 5
	for i := range d.Sources {
		keys := d.common(i, func(s stack) []string { return s.keys.registered })
		o := offer{Key: settings.Key.Key, Why: "one of several that are registered for logins"}
		switch len(keys) {
		case 0:
			keys = d.common(i, func(s stack) []string { return slices.Concat(s.keys.registered, s.keys.others) })
			o.Why = "the state does not show that it is for logins"
		case 1:
			o.Taken, o.Why = true, "saved outside the stack, for you alone"
		}
		for _, key := range keys[:min(len(keys), maxOffered)] {
			o.Value = key
			d.offerTo(i, own.yield(o, connection.KeyVars()...))
		}
	}
}

// offerJumps takes none: whether private addresses can be reached from here is not in the state.
func (d *draft) offerJumps() {
	const why = "if private addresses are out of reach"
	jump := func(name string) offer { return offer{Key: settings.Jump.Key, Value: name, Why: why} }
	if s, h := onlyPublic(d.stacks...); h != nil {
		d.Offers = append(d.Offers, jump(s.place.Fill(d.Sources[s.drafted].Prefix)+h.Name))
		return
	}
	for i := range d.Sources {
		names := d.common(i, func(s stack) []string {
			if _, h := onlyPublic(s); h != nil {
				return []string{h.Name}
			}
			return nil
		})
		if len(names) > 0 {
			d.offerTo(i, jump(names[0]))
		}
	}
}

// onlyPublic returns the one host with a public address, if it stands beside others. Otherwise h is nil.
func onlyPublic(stacks ...stack) (in stack, h *candidate.Host) {
	public, private := 0, 0
	for _, s := range stacks {
		for _, found := range s.Hosts {
			if _, has := s.PublicAddress(found); has {
				in, h = s, found
				public++
			} else if found.NoAddress == "" {
				private++
			}
		}
	}
	if public != 1 || private == 0 {
		return stack{}, nil
	}
	return in, h
}

// An ansibleSetup is Ansible's answer about its own files, or why there is none.
type ansibleSetup struct {
	login.Setup
	err error
}

// askAnsible asks about a run in the working directory, with the config at path.
func askAnsible(ctx context.Context, inv *model.Inventory, path string) ansibleSetup {
	dir := filepath.Dir(path)
	if !paths.Same(dir, ".") && paths.Exists(filepath.Join(dir, "ansible.cfg")) {
		return ansibleSetup{err: errors.New("the ansible.cfg beside this file was not read, since init ran elsewhere")}
	}
	asker := login.Asker{Inventory: inv, Place: ask.Place{Config: path, Dir: dir}}
	setup, err := asker.Setup(ctx)
	return ansibleSetup{setup, err}
}

// yield leaves an offer to the user if Ansible's own files set one of some variables, or may.
func (own ansibleSetup) yield(o offer, names ...string) offer {
	if own.err != nil {
		o.Taken, o.Why = false, "might override Ansible's own settings: "+diag.From(own.err)[0].What
	}
	if where := own.Sets(names...); where != "" {
		o.Taken, o.Why = false, "would hide "+where
	}
	return o
}
