package adopt

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

const moveToFiles = "Put it in Ansible's group_vars or host_vars, beside the playbook."

// A Comparison tells whether ours can stand in for the other inventory.
type Comparison struct {
	// Differences say why not. More groups and variables of ours are none; more hosts are.
	Differences diag.List
	// Notes are what may matter all the same.
	Notes diag.List

	ours    *model.Inventory
	other   Other
	jumps   []settings.JumpHost
	secrets secrets

	otherOf, ourOf map[*model.Host]*model.Host
}

// Compare compares hosts, groups and variables. jumps are the values that our config has for that setting.
func Compare(ours *model.Inventory, other Other, jumps ...settings.JumpHost) *Comparison {
	c := &Comparison{ours: ours, other: other, jumps: jumps, secrets: secretsOf(ours, other.Inventory), ourOf: map[*model.Host]*model.Host{}}
	// Plays know a host by its name. The match only tells which hosts have another.
	c.otherOf = match(
		slice.Keep(ours.Hosts, func(h *model.Host) bool { return other.Host(h.Name) == nil }),
		slice.Keep(other.Hosts, func(h *model.Host) bool { return ours.Host(h.Name) == nil }))
	for _, h := range ours.Hosts {
		if paired := cmp.Or(other.Host(h.Name), c.otherOf[h]); paired != nil {
			c.otherOf[h], c.ourOf[paired] = paired, h
		}
	}
	c.compareHosts()
	for _, g := range other.Groups {
		c.compareGroup(g)
	}
	c.compareVariables()
	return c
}

func (c *Comparison) differ(fix, format string, args ...any) {
	c.Differences.Add(diag.New(format, args...).At(c.other.Name).Try("%s", fix))
}

func (c *Comparison) compareHosts() {
	var missing, renamed, extra []string
	ignored := diag.Ignoring(c.other.ignore)
	for _, other := range c.other.Hosts {
		switch h := c.ourOf[other]; {
		case h == nil && !ignored(other.Name):
			missing = append(missing, other.Name)
		case h != nil && h.Name != other.Name:
			renamed = append(renamed, other.Name+" is "+h.Name)
		}
	}
	for _, h := range c.ours.Hosts {
		if c.otherOf[h] == nil {
			extra = append(extra, h.Name)
		}
	}
	if len(missing) > 0 {
		fix := "If Terraform does not manage them, keep them in a file, give Ansible both inventories, and add to the config: "
		c.differ(fix+diag.IgnoreLine(missing...), "only it has %s: %s", diag.Count(len(missing), "host"), diag.Join(missing))
	}
	if len(extra) > 0 {
		c.differ("Plays would run on them too. If they should not, set `filter`.", "it lacks %s of ours: %s", diag.Count(len(extra), "host"), diag.Join(extra))
	}
	if len(renamed) > 0 {
		c.differ("Set `hostnames`.", "hosts have other names here: %s", diag.Join(renamed))
	}
}

func (c *Comparison) compareGroup(g *model.Group) {
	const fix = "Set `children`, `groups` or `keyed_groups`."
	if c.ours.Group(g.Name) == nil {
		c.differ(fix, "the group %s is missing", diag.Quote(g.Name))
		return
	}
	var theirs, ours []string // by our names, and only the hosts that both have
	for _, other := range c.other.MembersInOrder(g.Name) {
		if h := c.ourOf[other]; h != nil {
			theirs = append(theirs, h.Name)
		}
	}
	for _, h := range c.ours.MembersInOrder(g.Name) {
		if c.otherOf[h] != nil {
			ours = append(ours, h.Name)
		}
	}
	lacks, adds := without(theirs, ours), without(ours, theirs)
	if len(lacks) > 0 {
		c.differ(fix, "the group %s lacks %s here", diag.Quote(g.Name), diag.Join(lacks))
	}
	if len(adds) > 0 {
		c.differ("Rename the group, or what gives it these hosts: `tf-inventory explain HOST` tells.",
			"the group %s also holds %s here", diag.Quote(g.Name), diag.Join(adds))
	}
	if children := without(g.Children, c.ours.Below(g.Name)); len(children) > 0 {
		c.differ(fix, "the group %s is not the parent of %s here", diag.Quote(g.Name), diag.Join(children))
	}
	// A plugin's order is the cloud's whim.
	if len(lacks)+len(adds) == 0 && !slices.Equal(ours, theirs) && !c.other.asksOutside() {
		c.Notes.Add(diag.New("the group %s has its hosts in another order here: %s", diag.Quote(g.Name), diag.Few(ours)).At(c.other.Name).
			Try("That matters to a play that takes a group's first host, or sets serial."))
	}
}

func without[T comparable](items, others []T) []T {
	drop := make(map[T]bool, len(others))
	for _, item := range others {
		drop[item] = true
	}
	return slice.Keep(items, func(item T) bool { return !drop[item] })
}

// A mismatch is a variable that some hosts do not have as they should.
type mismatch struct {
	hosts    []string
	example  string // of the first
	isSecret bool
}

func (c *Comparison) compareVariables() {
	mismatches := map[string]*mismatch{}
	var byName []string
	for _, h := range c.ours.Hosts {
		other := c.otherOf[h]
		if other == nil {
			continue
		}
		ours, theirs := c.ours.VarsOf(h), slices.Clone(other.Vars)
		ours.SetDefault(model.Var{Name: ansible.HostVar, Value: h.Name})
		if isIP(other.Name) {
			theirs.SetDefault(model.Var{Name: ansible.HostVar, Value: other.Name})
		}
		if theirs.Get(ansible.HostVar, ansible.SSHHostVar) == nil && addressOf(ours, h.Name) != other.Name {
			byName = append(byName, other.Name)
		}
		for _, v := range theirs {
			our := ours.Get(v.Name)
			if c.other.accepts(&v, our) || v.Name == connection.CommonArgsVar && c.sameArgs(h, v, our) {
				continue
			}
			m := cmp.Or(mismatches[v.Name], &mismatch{})
			if m.hosts == nil {
				m.example, m.isSecret = c.contrast(v, our), c.secrets.in(v)
			}
			m.hosts, mismatches[v.Name] = append(m.hosts, h.Name), m
		}
	}
	c.report(mismatches)
	if len(byName) > 0 {
		c.Notes.Add(diag.New("it reaches %s by name, and we by address", diag.Join(byName)).At(c.other.Name).
			Try("If DNS or ~/.ssh/config must have a say, write compose: {ansible_host: name}"))
	}
}

func (c *Comparison) report(mismatches map[string]*mismatch) {
	var fromPlugin []string // a cloud has dozens
	for _, name := range value.Keys(mismatches) {
		m, fix := mismatches[name], "Set it under `vars`, `group_vars` or `compose`, or in Ansible's own group_vars."
		switch {
		case m.isSecret:
			fix = "A secret is never copied. " + moveToFiles
		case ansible.IsHostVar(name):
			fix = "One of the two is out of date, or else set `address`."
		case c.other.asksOutside() && m.example == isMissing:
			fromPlugin = append(fromPlugin, name)
			continue
		}
		c.differ(fix, "%s %s, for %s", diag.Quote(name), m.example, diag.Few(m.hosts))
	}
	fix := "A plugin's value may change, so it is not copied. If a play needs one, set it under `compose`, from `attrs`, or under `vars`."
	if slices.Contains(c.other.Plugins, awsPlugin) {
		fix += " With `live: true`, `live_vars` gives all that aws_ec2 has from EC2."
	}
	if len(fromPlugin) > 0 {
		c.differ(fix, "these variables are missing: %s", strings.Join(fromPlugin, ", "))
	}
}

const awsPlugin = "aws_ec2"

const isMissing = "is missing"

// contrast shows no value if either is a secret.
func (c *Comparison) contrast(theirs model.Var, ours *model.Var) string {
	switch {
	case ours == nil:
		return isMissing
	case c.secrets.in(theirs) || c.secrets.in(*ours):
		return "differs"
	case reflect.DeepEqual(theirs.Value, ours.Value):
		return "holds Jinja that only one of the two has Ansible evaluate"
	}
	const maxShown = 80
	return fmt.Sprintf("is %s there and %s here", diag.Clip(yamlValue(theirs.Value), maxShown), diag.Clip(yamlValue(ours.Value), maxShown))
}

// same reports whether a play would see no difference between two variables. It is false if either is nil.
func same(a, b *model.Var) bool {
	switch {
	case a == nil || b == nil:
		return false
	case a.Trusted != b.Trusted && holdsJinja(a.Value):
		return false
	case a.Name == ansible.PortVar && a.Text() != "":
		return a.Text() == b.Text()
	}
	return reflect.DeepEqual(a.Value, b.Value)
}

// accepts is like [same], but lets ours have more fields than aws_ec2, which drops those that its botocore does not know yet.
func (o Other) accepts(theirs, ours *model.Var) bool {
	if ours == nil || !slices.Contains(o.Plugins, awsPlugin) {
		return same(theirs, ours)
	}
	part := *ours
	part.Value = withFieldsOf(theirs.Value, ours.Value)
	return same(theirs, &part)
}

// withFieldsOf returns v without the fields that a pattern lacks, at any depth.
func withFieldsOf(pattern, v any) any {
	switch v := v.(type) {
	case []any:
		like, _ := pattern.([]any)
		items := slices.Clone(v)
		for i := range min(len(items), len(like)) {
			items[i] = withFieldsOf(like[i], v[i])
		}
		return items
	case map[string]any:
		like, _ := pattern.(map[string]any)
		fields := map[string]any{}
		for name := range like {
			if field, has := v[name]; has {
				fields[name] = withFieldsOf(like[name], field)
			}
		}
		return fields
	}
	return v
}

// sameArgs allows for the options that our settings add, and for a proxy that has become the setting jump.
func (c *Comparison) sameArgs(h *model.Host, theirs model.Var, ours *model.Var) bool {
	hasArgs := func(args string) bool {
		if args == "" {
			return true
		}
		return ours != nil && (ours.Trusted || !theirs.Template()) && strings.HasPrefix(ours.Text()+" ", args+" ")
	}
	if theirs.Value == "" { // as for a jump host, to undo what all the others have
		return h.Route.Kind == model.Direct && (ours == nil || connection.From(model.Vars{*ours}, "").Proxy() == "")
	}
	if theirs.Text() != "" && hasArgs(theirs.Text()) {
		return true
	}
	p, isHop := hopIn(model.Vars{theirs})
	if !isHop || !hasArgs(p.otherArgs) {
		return false
	}
	via := h.Route.Via
	switch {
	case p.Host == h.Address && h.Route.Kind == model.Direct: // it went through itself
		via = h.Name
	case h.Route.Kind != model.Jump:
		return false
	}
	return slices.ContainsFunc(c.jumps, func(jump settings.JumpHost) bool {
		login := connection.Settings{Address: jump.Host}
		if gate := c.ours.Host(via); gate != nil && strings.HasSuffix(via, jump.Host) {
			login = connection.Of(c.ours, gate)
		} else if via != jump.Text {
			return false
		}
		login.User, login.Port = cmp.Or(jump.User, login.User), cmp.Or(jump.Port, login.Port)
		return !jump.None() && p.leadsThrough(login)
	})
}
