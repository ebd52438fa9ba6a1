package rules

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
)

// A host is what the rules have made of a candidate so far.
type host struct {
	model.Host
	found  *candidate.Host
	source *Source
	// chosen is zero if noAddress says why.
	chosen    address.Candidate
	noAddress string
	composed  bool // a rule gave the address
	byID      bool // it has none, and its machine's id stands in
	given     int  // how many of its groups it had before any rule ran
	rank      int  // in the order of all hosts
}

func (s *Set) newHost(found *candidate.Host, source *Source) *host {
	h := &host{found: found, source: source, chosen: found.Chosen, noAddress: found.NoAddress}
	h.Name, h.NameOrigin, h.Origin, h.ListedBy = found.Name, found.NameOrigin, found.Origin, found.ListedBy()
	h.Rendered = found.Entry != nil && found.Entry.Rendered
	h.Vouched, h.Changes = found.Vouched != nil, found.Changes
	if m := found.Machine; m != nil {
		h.addDefaults(m, s)
	} else if found.Vouched != nil {
		h.joinStateGroups(found.Vouched)
	}
	for _, v := range found.Vars {
		h.Vars.Set(v)
	}
	h.Groups = append(h.Groups, found.Groups...)
	h.given = len(h.Groups)
	if m := source.Catalog.MachineOf(found); m != nil {
		h.Machine = m.Handle
	}
	if t := source.Catalog.Ties[found]; t != nil {
		h.Tie = &t.Tie
	}
	return h
}

func (h *host) join(m model.Membership) { h.Groups = append(h.Groups, m) }

// applyAll fails only if the run is ended. What else is wrong is among the problems.
func (b *builder) applyAll(ctx context.Context) error {
	b.tallies = tallies{}
	for _, e := range b.hostExpressions() {
		b.tallies[e] = new(tally)
	}
	mayBeEmpty := true
	for _, source := range b.sources {
		mayBeEmpty = mayBeEmpty && b.mayBeEmpty(source)
		if err := b.applierOf(source).apply(ctx, source); err != nil {
			return err
		}
	}
	b.problems = append(b.failures(), b.problems...)
	if len(b.problems)+len(b.hosts) == 0 && b.filtered > 0 && !mayBeEmpty {
		b.problems.Add(diag.New("the filter `%s` removes every host (%d)", diag.Clip(b.Filter.Text, 120), b.filtered).
			At(b.Filter.Where).Try("Correct it. If no hosts is the right answer, pass --allow-empty.").OfKind(diag.Empty))
	}
	return nil
}

// mayBeEmpty is true too of a source that had no hosts, which was judged when it was read.
func (b *builder) mayBeEmpty(source *Source) bool {
	return b.AllowEmpty || source.allowsEmpty() || len(source.Catalog.Hosts) == 0
}

func (a *applier) apply(ctx context.Context, source *Source) error {
	reading := source.Reading
	reading.Prefix, reading.Live = source.Prefix, source.Catalog.Live
	reading.Rule, reading.LeftOut = source.Catalog.Rule, slices.Clone(source.Catalog.LeftOut)
	a.readings = append(a.readings, reading)
	accounted := func() int { return len(a.hosts) + a.filtered + len(a.problems) }
	before, earlierProblems := accounted(), len(a.problems)
	for _, found := range source.Catalog.Hosts {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		h := a.newHost(found, source)
		a.current, h.Source = h, len(a.readings)-1
		for i, m := range h.Groups {
			h.Groups[i] = a.apartFromSources(source, m)
		}
		if a.KeepFacts {
			h.Facts = a.facts()
		}
		if a.keep(h) {
			a.hosts = append(a.hosts, h)
		}
	}
	if accounted() == before && len(a.failures()) == 0 && !a.mayBeEmpty(source) {
		a.problems.Add(noneLeft(source))
	}
	source.Catalog.Advise(a.problems[earlierProblems:])
	return nil
}

func (a *applier) leaveOut(h *host, why string) {
	reading := &a.readings[h.Source]
	reading.LeftOut = append(reading.LeftOut, model.Omission{What: h.Origin, Why: why})
}

// run evaluates e for the current host and hands the result to use. It reports whether both went well.
func (a *applier) run(e *expr.Expr, use func(v any, err error) error) bool {
	err := use(e.Eval(&a.scope))
	if err != nil && (!a.KeepUnreachable || a.current.noAddress == "") {
		a.tallies.fail(e, a.current.Name, err)
	}
	return err == nil
}

// test returns the value of a condition, or otherwise if it fails.
func (a *applier) test(e *expr.Expr, otherwise bool) bool {
	var holds bool
	ok := a.run(e, func(v any, err error) error {
		if err == nil {
			holds, err = expr.Truth(v)
		}
		return err
	})
	return ok && holds || !ok && otherwise
}

func (a *applier) keep(h *host) bool {
	composed := slices.IndexFunc(a.Compose, func(c Named) bool { return c.Name == ansible.HostVar })
	if h.found.Stopped() && h.noAddress != "" && composed < 0 && !a.KeepUnreachable {
		a.missingAddress(h)
		return false
	}
	if a.Filter != nil && !a.test(a.Filter, true) {
		a.filtered++
		a.leaveOut(h, "the filter at "+a.Filter.Where+" is false")
		return false
	}
	if composed >= 0 && !a.composeAddress(h, a.Compose[composed].Expr) {
		return a.KeepUnreachable
	}
	if h.noAddress != "" {
		a.moveJumpHost(h) // it cannot be renamed without an address
	}
	if h.noAddress != "" {
		a.addressByID(h)
	}
	if h.noAddress != "" && !a.KeepUnreachable {
		a.missingAddress(h)
		return false
	}
	a.applyHostnames(h)
	a.moveJumpHost(h)
	for _, c := range a.Compose {
		if c.Name != ansible.HostVar {
			a.compose(h, c)
		}
	}
	for _, g := range a.Groups {
		if a.test(g.Expr, false) {
			h.join(model.Membership{Group: g.Name, Origin: g.Where})
		}
	}
	for i := range a.Keyed {
		a.joinKeyed(h, &a.Keyed[i])
	}
	a.complete(h)
	return true
}

func (a *applier) composeAddress(h *host, e *expr.Expr) bool {
	return a.run(e, func(v any, err error) error {
		if err != nil {
			return err
		}
		v, sensitive := value.Reveal(v)
		if _, isText := v.(string); !isText && v != nil {
			return errors.New("it gives " + value.Kind(v) + ", not an address")
		}
		parsed, err := address.Parse(value.Text(v))
		if parsed == (address.Address{Host: h.chosen.Host}) {
			parsed = h.chosen.Address // the same address keeps its port
		}
		passesOn := slices.ContainsFunc(e.Uses(), func(use expr.Use) bool { return use.Variable == "address" })
		h.composed = err == nil && (parsed != h.chosen.Address || !passesOn)
		h.chosen, h.noAddress = address.Candidate{Address: parsed, Owner: e.Where, Sensitive: sensitive}, ""
		switch {
		case errors.Is(err, address.ErrAbsent):
			h.noAddress = "the ansible_host composed at " + e.Where + " is null or empty"
		case err != nil && sensitive:
			return errors.New("its result is not an IP address or DNS name")
		case err != nil:
			return fmt.Errorf("its result %w", err)
		}
		return nil
	})
}

// applyHostnames takes the first that gives a value.
func (a *applier) applyHostnames(h *host) {
	for i, e := range a.Hostnames {
		var name string
		last := i == len(a.Hostnames)-1
		ok := a.run(e, func(v any, err error) error {
			if !last {
				err = a.tallies.forgive(e, h.Name, err)
			}
			name = value.Text(v)
			return cmp.Or(err, checkName(v, last))
		})
		if !ok {
			return
		}
		if name != "" {
			h.Name, h.NameOrigin = name, e.Where+" ("+diag.Clip(e.Text, 60)+")"
			return
		}
	}
}

func checkName(v any, required bool) error {
	name := value.Text(v)
	switch {
	case value.HasSecret(v):
		return expr.ErrSecretName
	case name == "" && v != nil && v != "":
		return errors.New("it gives " + value.Kind(v) + ", not a name")
	case name == "" && required:
		return diag.New("none of hostnames gives a value").Try("End the list with `name`.")
	case name != "" && ansible.CheckHostName(name) != nil:
		return diag.New("the name %s %v", diag.Quote(name), ansible.CheckHostName(name)).Try("Rename the machine, or clean the name with replace().")
	}
	return nil
}

func (a *applier) compose(h *host, c Named) {
	a.run(c.Expr, func(v any, err error) error {
		if v != nil {
			h.Vars.Set(model.NewVar(c.Name, v, c.Where))
		}
		return err
	})
}

// complete applies the source's settings, and turns the address into variables.
func (a *applier) complete(h *host) {
	source := h.source
	if shared := h.found.SharedName; shared != "" && h.Name == h.found.Name {
		m := model.Membership{Group: source.Prefix + shared, Origin: "a name that several machines share", Derived: true, Spelled: true}
		h.join(a.apartFromSources(source, m))
	}
	if source.Prefix != "" {
		h.Name, h.NameOrigin = source.Prefix+h.Name, h.NameOrigin+", after the source's prefix"
		if err := ansible.CheckHostName(h.Name); err != nil {
			a.problems.Add(diag.New("the name %s %v", diag.Quote(h.Name), err).At(h.Origin).At(source.Label).Try("Change the source's prefix."))
		}
	}
	if source.Name != "" {
		h.join(source.membership())
	}
	h.Address, h.AddressOrigin = h.chosen.Host, h.chosen.Origin()
	routed := len(a.jumpHosts) > 0 || settings.Tunnel.In(source.Settings).Any()
	h.Public = routed && !h.byID && source.Catalog.IsPublic(h.found, h.chosen)
	addressVar := func(name string, v any) model.Var {
		return model.Var{Name: name, Value: v, Origin: h.AddressOrigin, Sensitive: h.chosen.Sensitive}
	}
	reachedByName := h.found.NameIsAddress && h.chosen == h.found.Chosen && h.Name == h.Address
	if h.Address != "" && !reachedByName {
		h.Vars.Set(addressVar(ansible.HostVar, h.Address))
	}
	if h.found.KeepsSSHHost && h.Address != "" {
		h.Vars.SetDefault(addressVar(ansible.SSHHostVar, h.Address))
	}
	if port := h.chosen.Port; port != 0 {
		h.Vars.SetDefault(addressVar(ansible.PortVar, json.Number(strconv.Itoa(port))))
	}
	a.problems.Add(diag.At(source.Label, diag.At(h.Origin, source.admit(h.Vars))))
	for _, v := range source.Vars {
		h.Vars.SetDefault(v)
	}
}
