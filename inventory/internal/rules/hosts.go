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
	*model.Host
	found  *candidate.Host
	source *Source
	// chosen is zero if noAddress says why.
	chosen    address.Candidate
	noAddress string
	composed  bool // a rule gave the address
	byID      bool // it has none, and its machine's id stands in
}

func newHost(found *candidate.Host, source *Source) *host {
	h := &host{found: found, source: source, chosen: found.Chosen, noAddress: found.NoAddress}
	h.Host = &model.Host{Name: found.Name, NameOrigin: found.NameOrigin, Origin: found.Origin, ListedBy: found.ListedBy()}
	h.Rendered = found.Entry != nil && found.Entry.Rendered
	if m := found.Machine; m != nil {
		h.Vars, h.Groups = machineVars(m), machineGroups(m)
	} else if found.Vouched != nil {
		h.Groups = stateGroups(found.Vouched)
	}
	h.Vouched, h.Changes = found.Vouched != nil, found.Changes
	for _, v := range found.Vars {
		h.Vars.Set(v)
	}
	h.Groups = append(h.Groups, found.Groups...)
	if m := source.Catalog.MachineOf(found); m != nil {
		h.Machine = m.Handle
	}
	if t := source.Catalog.Ties[found]; t != nil {
		h.Tie = &t.Tie
	}
	return h
}

func (h *host) join(m model.Membership) { h.Groups = append(h.Groups, m) }

func (h *host) stopped() bool { return h.found.Stopped() }

// An applier runs the rules on the hosts of one source after another.
type applier struct {
	*Set
	Options
	*view
	names     *sourceNames
	kept      []*host
	readings  []model.Reading
	parents   map[string]map[string]string // of keyed groups: parent, child, origin
	jumpHosts map[string]bool
	// needsAddress are the hosts that no tunnel reaches, as far as that is known.
	needsAddress map[*candidate.Host]bool
	filtered     int
	tallies      tallies
	problems     diag.List
}

func (a *applier) applyAll(ctx context.Context, sources []*Source) error {
	a.jumpHosts = jumpHostNames(sources, a.Settings)
	found, allAllowEmpty := 0, true
	for _, source := range sources {
		found += len(source.Catalog.Hosts)
		allAllowEmpty = allAllowEmpty && (a.allowsEmpty(source) || len(source.Catalog.Hosts) == 0)
		if err := a.apply(ctx, source); err != nil {
			return err
		}
	}
	problems := append(a.tallies.problems(), a.problems...)
	if len(problems) == 0 && len(a.kept) == 0 && a.filtered > 0 && !allAllowEmpty {
		return diag.New("the filter `%s` removes every host (%d of %d)", diag.Clip(a.Filter.Text, 120), a.filtered, found).
			At(a.Filter.Where).Try("Correct it. If no hosts is the right answer, pass --allow-empty.").OfKind(diag.Empty)
	}
	return problems.Err()
}

func (a *applier) apply(ctx context.Context, source *Source) error {
	reading := source.Reading
	reading.Prefix = source.Prefix
	reading.Rule, reading.LeftOut = source.Catalog.Rule, slices.Clone(source.Catalog.LeftOut)
	reading.Live = source.Catalog.Live
	a.readings = append(a.readings, reading)
	a.view = newView(source)
	accounted := func() int { return len(a.kept) + a.filtered + len(a.problems) }
	before, earlierProblems := accounted(), len(a.problems)
	for _, found := range source.Catalog.Hosts {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		a.host = newHost(found, source)
		a.host.Source = len(a.readings) - 1
		for i, m := range a.host.Groups {
			if m.Derived {
				a.host.Groups[i].Group = a.names.derived(source, m.Group, m.Origin)
			}
		}
		if a.KeepFacts {
			a.host.Facts = a.facts()
		}
		if a.keep(a.host) {
			a.kept = append(a.kept, a.host)
		}
	}
	allLeftOut := len(source.Catalog.Hosts) > 0 && accounted() == before && len(a.tallies.problems()) == 0
	if allLeftOut && !a.allowsEmpty(source) {
		a.problems.Add(noneLeft(source))
	}
	source.Catalog.Advise(a.problems[earlierProblems:])
	return nil
}

func (a *applier) allowsEmpty(source *Source) bool {
	return a.AllowEmpty || source.allowsEmpty()
}

func (a *applier) leaveOut(h *host, why string) {
	reading := &a.readings[h.Source]
	reading.LeftOut = append(reading.LeftOut, model.Omission{What: h.Origin, Why: why})
}

// run evaluates e for the current host and hands the result to use. It reports whether both went well.
func (a *applier) run(e *expr.Expr, use func(v any, err error) error) bool {
	err := use(e.Eval(&a.Scope))
	if err != nil && (!a.KeepUnreachable || a.host.noAddress == "") {
		a.tallies.fail(e, a.host.Name, err)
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
	if h.stopped() && h.noAddress != "" && composed < 0 && !a.KeepUnreachable {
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
	a.rename(h)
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
	a.finish(h)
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

// rename takes the first of hostnames that gives a value.
func (a *applier) rename(h *host) {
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

// finish applies the source's settings, and turns the address into variables.
func (a *applier) finish(h *host) {
	source := h.source
	if shared := h.found.SharedName; shared != "" && h.Name == h.found.Name {
		const origin = "a name that several machines share"
		group := a.names.derived(source, source.Prefix+shared, origin)
		h.join(model.Membership{Group: group, Origin: origin, Derived: true, Spelled: true})
	}
	if source.Prefix != "" {
		h.Name, h.NameOrigin = source.Prefix+h.Name, h.NameOrigin+", after the source's prefix"
	}
	if source.Name != "" {
		h.join(model.Membership{Group: source.Name, Origin: "the source's name", Derived: true})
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
	var problems diag.List
	if err := ansible.CheckHostName(h.Name); err != nil {
		problems.Add(diag.New("the name %s %v", diag.Quote(h.Name), err).Try("Change the source's prefix."))
	}
	problems.Add(admit(h.Vars, source.trustsTemplates()))
	a.problems.Add(diag.At(source.Label, diag.At(h.Origin, problems.Err())))
	for _, v := range source.Vars {
		h.Vars.SetDefault(v)
	}
}
