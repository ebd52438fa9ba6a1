package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// A survey is what the states of a draft say about logging in.
type survey struct {
	stacks []surveyed
	inv    *model.Inventory
	// Of the hosts that are reached by SSH:
	hosts, withUser, withKey, tied int
}

// A surveyed stack has hosts.
type surveyed struct {
	*rules.Source
	drafted int // its source in the draft, which may be a glob
	keys    keyCandidates
}

// keyCandidates are the values that `key` could have.
type keyCandidates struct{ registered, others []string }

// survey reads more of the states than the draft's config, r, needs.
func (r Request) survey(ctx context.Context) (*survey, error) {
	r.logsIn = true
	s := new(survey)
	var all []*rules.Source
	for i, spec := range r.Sources {
		sources, err := source.Open(ctx, []source.Spec{spec}, r.Settings, r.Input)
		if err != nil {
			return nil, err
		}
		for _, opened := range sources {
			found, keys, err := r.surveyOne(ctx, opened)
			if err != nil {
				return nil, err
			}
			all = append(all, found)
			if len(found.Catalog.Hosts) > 0 {
				s.stacks = append(s.stacks, surveyed{found, i, keys})
			}
		}
	}
	inv, err := r.build(ctx, all, nil)
	if err != nil {
		return nil, err
	}
	s.inv = inv
	s.count(inv)
	return s, nil
}

func (r Request) surveyOne(ctx context.Context, s source.Source) (found *rules.Source, keys keyCandidates, err error) {
	need := r.need(s.Place())
	login.RequireCandidates(&need)
	reading, err := read(ctx, s, need)
	if givesNothing(s.Place(), reading, err) {
		return passedOver(s.Place(), "it has no hosts"), keys, nil
	}
	if err != nil {
		return nil, keys, err
	}
	keys.registered, keys.others = login.KeyCandidates(reading.State)
	found, err = r.findIn(s.Place(), reading)
	return found, keys, err
}

func (s *survey) count(inv *model.Inventory) {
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
}

// offerLogins adds to a draft what the user has not set. Ansible's own files are looked for in dirs.
func (s *survey) offerLogins(ctx context.Context, draft *config.Draft, dirs ...string) {
	if s.hosts == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(settings.Timeout.In(draft.Settings), settings.DefaultTimeout))
	defer cancel()
	var own ansibleSetup
	own.Setup, own.err = login.AskSetup(ctx, s.inv, slices.CompactFunc(dirs, paths.Same)...)
	if s.withUser < s.hosts && s.recordsUser() {
		offer := config.Offer{Under: "compose", Key: ansible.UserVar, Value: "login_user"}
		offer.Why = "would replace some hosts' users"
		if s.withUser == 0 {
			offer.Taken, offer.Why = true, "as the state records it"
		}
		draft.Offers = append(draft.Offers, own.yield(offer, connection.UserVars()...))
	}
	if s.withKey < s.hosts && !draft.Settings.Has(settings.Key.Row) {
		s.offerKeys(draft, own)
	}
	if !draft.Settings.Has(settings.Jump.Row) {
		s.offerJumps(draft, own)
	}
	if !draft.Settings.Has(settings.HostKeys.Row) {
		offer := config.Offer{Key: settings.HostKeys.Key, Value: settings.HostKeysPerMachine}
		offer.Why = "needs an id in each host's entry"
		if s.tied > 0 {
			offer.Taken, offer.Why = true, "a new machine may have a new host key"
		}
		if why := own.AgainstPerMachine(ctx, settings.Jump.In(draft.Settings)); why != "" {
			offer.Taken, offer.Why = false, why
		}
		draft.Offers = append(draft.Offers, own.yield(offer))
	}
}

func (s *survey) recordsUser() bool {
	return slices.ContainsFunc(s.stacks, func(stack surveyed) bool {
		return slices.ContainsFunc(stack.Catalog.Hosts, func(h *find.Host) bool {
			m := stack.MachineOf(h)
			return m != nil && m.LoginUser != ""
		})
	})
}

// common returns what all the stacks of a drafted source have.
func (s *survey) common(drafted int, of func(surveyed) []string) []string {
	var shared []string
	first := true
	for _, stack := range s.stacks {
		if stack.drafted != drafted {
			continue
		}
		own := of(stack)
		if first {
			shared, first = slices.Clone(own), false
		}
		shared = slices.DeleteFunc(shared, func(text string) bool { return !slices.Contains(own, text) })
	}
	return shared
}

func (s *survey) offerKeys(draft *config.Draft, own ansibleSetup) {
	const maxOffered = 5
	for i := range draft.Sources {
		keys := s.common(i, func(stack surveyed) []string { return stack.keys.registered })
		offer := config.Offer{Key: settings.Key.Key, Why: "one of several that are registered for logins"}
		switch len(keys) {
		case 0:
			keys = s.common(i, func(stack surveyed) []string { return slices.Concat(stack.keys.registered, stack.keys.others) })
			offer.Why = "the state does not show that it is for logins"
		case 1:
			offer.Taken, offer.Why = true, "saved outside the stack, for you alone"
		}
		for _, key := range keys[:min(len(keys), maxOffered)] {
			offer.Value = key
			draft.OfferTo(i, own.yield(offer, connection.KeyVars()...))
		}
	}
}

// offerJumps takes none: whether private addresses can be reached from here is not in the state.
func (s *survey) offerJumps(draft *config.Draft, own ansibleSetup) {
	why := "if private addresses are out of reach"
	if where := own.Sets(slices.Concat(connection.UserVars(), connection.KeyVars())...); where != "" {
		why += "; it cannot see " + where + ", so set `user` and `key` here too"
	}
	offer := func(name string) config.Offer { return config.Offer{Key: settings.Jump.Key, Value: name, Why: why} }
	if stack, h := onlyPublic(s.stacks...); h != nil {
		draft.Offers = append(draft.Offers, offer(stack.Prefix+h.Name))
		return
	}
	for i := range draft.Sources {
		names := s.common(i, func(stack surveyed) []string {
			if _, h := onlyPublic(stack); h != nil {
				return []string{h.Name}
			}
			return nil
		})
		if len(names) > 0 {
			draft.OfferTo(i, offer(names[0]))
		}
	}
}

// onlyPublic returns the one host with a public address, if it stands beside others. Otherwise h is nil.
func onlyPublic(stacks ...surveyed) (in surveyed, h *find.Host) {
	public, private := 0, 0
	for _, stack := range stacks {
		for _, candidate := range stack.Catalog.Hosts {
			if _, has := stack.PublicAddress(candidate); has {
				in, h = stack, candidate
				public++
			} else if candidate.NoAddress == "" {
				private++
			}
		}
	}
	if public != 1 || private == 0 {
		return surveyed{}, nil
	}
	return in, h
}

// An ansibleSetup is Ansible's answer about its own files, or why there is none.
type ansibleSetup struct {
	login.Setup
	err error
}

// yield leaves an offer to the user if Ansible's own files set one of some variables, or may.
func (own ansibleSetup) yield(offer config.Offer, names ...string) config.Offer {
	if own.err != nil {
		offer.Taken, offer.Why = false, "might override Ansible's own settings: "+diag.From(own.err)[0].What
	}
	if where := own.Sets(names...); where != "" {
		offer.Taken, offer.Why = false, "would hide "+where
	}
	return offer
}
