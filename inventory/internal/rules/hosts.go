package rules

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/expr"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// An applier runs the rules on the hosts of one source after another.
type applier struct {
	*Set
	Options
	*view
	tallies  tallies
	problems diag.List
	parents  map[string]map[string]string // of keyed groups: parent, child, origin
	filtered int
}

// applyAll runs the rules on each source's catalog, in place.
func (s *Set) applyAll(ctx context.Context, sources []*Source, options Options) (parents map[string]map[string]string, err error) {
	a := &applier{Set: s, Options: options, parents: map[string]map[string]string{}}
	var found, kept int
	for _, source := range sources {
		a.view = newView(source)
		before, filteredBefore, problemsBefore := len(source.Catalog.Hosts), a.filtered, len(a.problems)
		source.Catalog.Hosts = slices.DeleteFunc(source.Catalog.Hosts, func(h *model.Host) bool {
			a.host = h
			return ctx.Err() != nil || !a.keep(h)
		})
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		found, kept = found+before, kept+len(source.Catalog.Hosts)
		sound := len(a.problems) == problemsBefore && len(a.tallies.problems()) == 0
		if sound && before > 0 && len(source.Catalog.Hosts) == 0 && a.filtered == filteredBefore && !options.AllowEmpty {
			a.problems.Add(diag.New("no host is left: all %d are stopped or have no address", before).At(source.Label).
				Try("Start the machines, then run `terraform apply -refresh-only`. If no hosts is the right answer, pass --allow-empty.").AsEmpty())
		}
	}
	problems := append(a.tallies.problems(), a.problems...)
	if len(problems) == 0 && kept == 0 && a.filtered > 0 && !options.AllowEmpty {
		problems.Add(diag.New("the filter `%s` removes every host (%d of %d)", diag.Clip(s.Filter.Text, 120), a.filtered, found).At(s.Filter.Where).
			Try("Correct it. If no hosts is the right answer, pass --allow-empty.").AsEmpty())
	}
	return a.parents, problems.Err()
}

// run evaluates e for the current host and hands the result to use. It reports whether both went well.
func (a *applier) run(e *expr.Expr, use func(v any, err error) error) bool {
	err := use(e.Eval(&a.Scope))
	if err != nil && (!a.KeepUnreachable || a.host.NoAddress == "") {
		a.tallies.fail(e, a.host.Name, err)
	}
	return err == nil
}

func (a *applier) holds(e *expr.Expr) (holds, ok bool) {
	ok = a.run(e, func(v any, err error) error {
		if err == nil {
			holds, err = truth(v)
		}
		return err
	})
	return holds, ok
}

func (a *applier) keep(h *model.Host) bool {
	composed := slices.IndexFunc(a.Compose, func(c Named) bool { return c.Name == ansible.HostVar })
	stopped := h.Machine != nil && h.Machine.Stopped
	if stopped && h.NoAddress != "" && composed < 0 && !a.KeepUnreachable {
		return a.missingAddress(h, stopped)
	}
	if a.Filter != nil {
		if holds, ok := a.holds(a.Filter); ok && !holds {
			a.filtered++
			a.source.Catalog.LeaveOut(h.Origin, "the filter at "+a.Filter.Where+" is false")
			return false
		}
	}
	if composed >= 0 && !a.run(a.Compose[composed].Expr, func(v any, err error) error { return a.setAddress(a.Compose[composed].Expr, v, err) }) {
		return a.KeepUnreachable
	}
	if h.NoAddress != "" && !a.KeepUnreachable {
		return a.missingAddress(h, stopped)
	}
	a.rename(h)
	for _, c := range a.Compose {
		if c.Name != ansible.HostVar {
			a.compose(h, c)
		}
	}
	for _, g := range a.Groups {
		if holds, _ := a.holds(g.Expr); holds {
			h.Join(model.Membership{Group: g.Name, Origin: g.Where})
		}
	}
	for i := range a.Keyed {
		a.joinKeyed(h, &a.Keyed[i])
	}
	a.finish(h)
	return true
}

func (a *applier) missingAddress(h *model.Host, stopped bool) (keep bool) {
	switch {
	case stopped:
		a.source.Catalog.LeaveOut(h.Origin, "it is stopped, and "+h.NoAddress)
	case a.SkipMissing:
		a.source.Catalog.LeaveOut(h.Origin, h.NoAddress)
	default:
		fix := "Run `terraform apply -refresh-only` if the machine has an address by now, or leave such hosts out with --missing-address skip."
		if h.Machine != nil && len(h.Machine.Addresses) > 0 {
			fix = "Widen --address, or leave such hosts out with --missing-address skip."
		}
		a.problems.Add(diag.New("the host %s cannot be reached: %s", diag.Quote(h.Name), h.NoAddress).At(h.Origin).At(a.source.Label).Try("%s", fix))
	}
	return false
}

func (a *applier) setAddress(e *expr.Expr, v any, err error) error {
	if err != nil {
		return err
	}
	h := a.host
	v, h.Sensitive = value.Reveal(v)
	if _, isText := v.(string); !isText && v != nil {
		return errors.New("it gives " + value.Kind(v) + ", not an address")
	}
	parsed, err := address.Parse(value.Text(v))
	if parsed == (address.Address{Host: h.Address.Host}) {
		parsed = h.Address // the same address keeps its port
	}
	h.Address, h.AddressOrigin, h.NoAddress, h.NameIsAddress = parsed, e.Where, "", false
	switch {
	case errors.Is(err, address.ErrAbsent):
		h.NoAddress = "the ansible_host composed at " + e.Where + " is null or empty"
	case err != nil && h.Sensitive:
		return errors.New("its result is not an IP address or DNS name")
	case err != nil:
		return fmt.Errorf("its result %w", err)
	}
	return nil
}

// rename takes the first of hostnames that gives a value.
func (a *applier) rename(h *model.Host) {
	for i, e := range a.Hostnames {
		var name string
		ok := a.run(e, func(v any, err error) error {
			last := i == len(a.Hostnames)-1
			if !last {
				err = a.tallies.forgive(e, h.Name, err)
			}
			switch name = value.Text(v); {
			case err != nil:
				return err
			case value.HasSecret(v):
				return errSecretName
			case name == "" && v != nil && v != "":
				return errors.New("it gives " + value.Kind(v) + ", not a name")
			case name == "" && last:
				return diag.New("none of hostnames gives a value").Try("End the list with `name`.")
			case name != "" && ansible.CheckHostName(name) != nil:
				return diag.New("the name %s %v", diag.Quote(name), ansible.CheckHostName(name)).Try("Rename the machine, or clean the name with replace().")
			}
			return nil
		})
		if ok && name != "" {
			h.Name, h.NameOrigin = name, e.Where+" ("+diag.Clip(e.Text, 60)+")"
		}
		if !ok || name != "" {
			return
		}
	}
}

func (a *applier) compose(h *model.Host, c Named) {
	a.run(c.Expr, func(v any, err error) error {
		if v != nil {
			plain, sensitive := value.Reveal(v)
			h.Vars.Set(model.Var{Name: c.Name, Value: plain, Origin: c.Where, Sensitive: sensitive})
		}
		return err
	})
}

// finish applies the source's settings, and turns the address into variables.
func (a *applier) finish(h *model.Host) {
	source := a.source
	if source.Prefix != "" {
		h.Name, h.NameOrigin = source.Prefix+h.Name, h.NameOrigin+", after the source's prefix"
	}
	if source.Name != "" {
		h.Join(model.Membership{Group: source.Name, Origin: "the source's name", Derived: true})
	}
	if h.NameIsAddress && h.Name != h.Address.Host {
		h.NameIsAddress = false
	}
	if h.Address.Host != "" && !h.NameIsAddress {
		h.Vars.Set(model.Var{Name: ansible.HostVar, Value: h.Address.Host, Origin: h.AddressOrigin, Sensitive: h.Sensitive})
	}
	if port := h.Address.Port; port != 0 {
		h.Vars.SetDefault(model.Var{Name: ansible.PortVar, Value: json.Number(strconv.Itoa(port)), Origin: h.AddressOrigin, Sensitive: h.Sensitive})
	}
	var problems diag.List
	if err := ansible.CheckHostName(h.Name); err != nil {
		problems.Add(diag.New("the name %s %v", diag.Quote(h.Name), err).Try("Change the source's prefix."))
	}
	problems.Add(checkVars(h.Vars, a.TrustTemplates))
	if len(problems) > 0 {
		a.problems.Add(diag.At(source.Label, diag.At(h.Origin, problems)))
	}
	for _, v := range source.Vars {
		h.Vars.SetDefault(v)
	}
}

// checkVars refuses what cannot be passed on as plain data, and sets the flags
// of variables whose values come from Terraform.
func checkVars(vars model.Vars, trustTemplates bool) error {
	var problems diag.List
	for i := range vars {
		v := &vars[i]
		v.Trusted = trustTemplates
		v.Sensitive = v.Sensitive || ansible.IsPassword(v.Name) && (!trustTemplates || !ansible.HasJinja(value.Text(v.Value)))
		if v.Name == "" || !ansible.SafeKey(v.Name) {
			problems.Add(diag.New("a variable's name is empty, holds Jinja or starts with __ansible_").Try("Rename it."))
		} else if err := ansible.CheckKeys(v.Value); err != nil {
			problems.Add(diag.At("variable "+diag.Quote(v.Name), err))
		}
		text := value.Text(v.Value)
		if trustTemplates && ansible.HasJinja(text) {
			continue
		}
		switch v.Name {
		case ansible.PortVar, "ansible_ssh_port":
			if _, ok := address.ParsePort(text); !ok {
				problems.Add(diag.New("%s is not a number from 1 to 65535", v.Name).Try("Correct it, or leave it out."))
			}
		case ansible.HostVar, "ansible_ssh_host": // a group or a rule can set the address too
			if strings.HasPrefix(strings.TrimSpace(text), "-") {
				problems.Add(diag.New(`%s starts with "-", which ssh would read as an option`, v.Name).Try("Correct it, or leave it out."))
			}
		}
	}
	return problems.Err()
}
