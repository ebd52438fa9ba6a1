package adopt

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// deriveVariables leaves a group's variables with the group, and then gives the hosts what they still lack.
func (d *deriver) deriveVariables() {
	d.groupVars, d.outputVars = map[string][]line{}, map[string][]line{}
	planned := d.other.Without(func(model.Var) bool { return true })
	planned.Vars = d.copyGroupVars(ansible.All, d.other.Vars, d.inFiles.Vars, d.ours.Vars)
	for _, g := range planned.Groups {
		if d.carries(g.Name) {
			g.Vars = d.copyGroupVars(g.Name, d.other.Group(g.Name).Vars, groupVarsIn(d.inFiles, g.Name), groupVarsIn(d.ours, g.Name))
		}
	}
	wanted, got := map[*host]model.Vars{}, map[*host]model.Vars{}
	names := map[string]bool{}
	for _, h := range d.matched {
		inFiles := d.inFiles.Host(h.other.Name)
		layers := slices.Concat(d.ours.VarsOf(h.Host), planned.VarsOf(planned.Host(h.other.Name)), d.inFiles.VarsOf(inFiles),
			h.liveVars(d.liveVars), h.Vars, inFiles.Vars)
		var vars model.Vars
		for _, v := range layers {
			vars.Set(v)
		}
		wanted[h], got[h] = d.withoutHop(h.other.Vars), vars
		for _, v := range wanted[h] {
			names[v.Name] = true
		}
	}
	for _, name := range value.Keys(names) {
		if !d.isDecided(name) && canName(name) {
			d.deriveVariable(name, wanted, got)
		}
	}
}

// isDecided reports whether other rules, or a setting that was given, decide a variable.
func (d *deriver) isDecided(name string) bool {
	return name == ansible.HostVar ||
		d.given.Has(settings.User.Row) && slices.Contains(connection.UserVars(), name) ||
		d.given.Has(settings.Key.Row) && slices.Contains(connection.KeyVars(), name)
}

// outputWith returns the output of the only source that has a variable's text, and will follow when that changes, or "".
func (d *deriver) outputWith(v model.Var) string {
	const shortest = 8 // a shorter one may be the same by chance
	text, _ := v.Value.(string)
	if len(text) < shortest || len(d.ours.Sources) != 1 || ansible.HasJinja(text) || !canName(v.Name) {
		return ""
	}
	outputs := outputsOf(d.hosts[0].Host)
	for _, name := range value.Keys(outputs) {
		if plain, isSensitive := value.Reveal(outputs[name]); plain == text && (isSensitive || !d.secrets.in(v)) {
			return name
		}
	}
	return ""
}

func groupVarsIn(inv *model.Inventory, group string) model.Vars {
	if g := inv.Group(group); g != nil {
		return g.Vars
	}
	return nil
}

func canName(variable string) bool {
	return ansible.IsIdentifier(variable) && ansible.SafeKey(variable)
}

// mayCopy reports whether a value may be written into the config.
func (d *deriver) mayCopy(v model.Var) bool {
	const maxBytes = 1000 // a larger one belongs in group_vars
	text, err := json.Marshal(v.Value)
	isAddress := ansible.IsHostVar(v.Name) && isIP(v.Text())
	return err == nil && len(text) <= maxBytes && canName(v.Name) && !isAddress && !d.secrets.in(v) && ansible.CheckValue(v.Value) == nil
}

// hasInertJinja is true of a value that only compose keeps as text. In vars, Ansible would evaluate it.
func hasInertJinja(v model.Var) bool { return !v.Trusted && holdsJinja(v.Value) }

// copyGroupVars returns the variables that a group will have.
func (d *deriver) copyGroupVars(group string, vars, inFiles, ours model.Vars) (kept model.Vars) {
	for _, v := range d.withoutHop(vars) {
		switch {
		case same(&v, inFiles.Get(v.Name)), d.isDecided(v.Name):
		case same(&v, ours.Get(v.Name)):
			kept.Set(v)
		case d.mayCopy(v) && !hasInertJinja(v), d.outputWith(v) != "":
			kept.Set(v)
			d.addGroupVar(group, v)
		case len(d.members[group]) == 0: // no host will show the difference
			d.Notes.Add(diag.New("%s of the group %s is not carried over", diag.Quote(v.Name), group).Try(moveToFiles))
		}
	}
	return kept
}

var ipv4 = lazy.Regexp(`\b\d+\.\d+\.\d+\.\d+\b`)

func (d *deriver) addGroupVar(group string, v model.Var) {
	if output := d.outputWith(v); output != "" {
		d.outputVars[group] = append(d.outputVars[group], line{text: yamlText(v.Name) + ": " + yamlText(output)})
		return
	}
	text := yamlValue(v.Value)
	d.groupVars[group] = append(d.groupVars[group], line{text: yamlText(v.Name) + ": " + text, remark: d.remarkOnAddress(text)})
}

// remarkOnAddress says so if some text holds the address of a machine, which will not follow it.
func (d *deriver) remarkOnAddress(text string) string {
	for _, found := range ipv4().FindAllString(text, -1) {
		if h := d.addressOf[found]; h != nil {
			return "holds today's address of " + h.finalName
		}
	}
	return ""
}

func (d *deriver) deriveVariable(name string, wanted, got map[*host]model.Vars) {
	isChosen := func(h *host) bool { return !d.reported(h) || strings.HasPrefix(name, "ansible_") }
	mayCopy := func(h *host) bool { return isChosen(h) && d.mayCopy(*wanted[h].Get(name)) }
	g := newGoal(name, mayCopy)
	var onlyInGroups []*host // their values do not survive an expression
	isInherited := false
	for _, h := range d.matched {
		v := wanted[h].Get(name)
		g.settled[h] = v == nil || d.other.accepts(v, got[h].Get(name))
		isInherited = isInherited || got[h].Get(name) != nil
		switch {
		case v == nil:
		case fitsHCL(v.Value) && (!v.Trusted || !holdsJinja(v.Value)):
			g.want[h] = v.Value
		case !g.settled[h]:
			onlyInGroups = append(onlyInGroups, h)
		}
	}
	open := g.open(d.matched)
	if len(open) == 0 {
		return
	}
	g.isSecret = d.secrets.in(*wanted[open[0]].Get(name))
	if f, found := g.fromFacts(d.matched, d.facts); found && len(onlyInGroups) == 0 {
		d.addFormula(composeKey, name, f)
		return
	}
	mayShare := func(h *host) bool {
		v := *wanted[h].Get(name)
		return mayCopy(h) && !hasInertJinja(v) || isChosen(h) && d.outputWith(v) != ""
	}
	if !isInherited && slice.Every(open, mayShare) && d.shareInGroups(name, open, wanted) {
		return
	}
	for _, h := range onlyInGroups {
		if mayShare(h) && len(onlyInGroups) <= maxListed {
			d.giveOwnGroup(h, *wanted[h].Get(name))
		}
		g.settled[h] = true
	}
	d.addFormula(composeKey, name, g.byCases(d.matched, d.facts))
}

// deriveLiveVars sets live_vars if the other inventory has most of the fields of live, as aws_ec2 does with any hostvars_prefix.
func (d *deriver) deriveLiveVars() {
	i := slices.IndexFunc(d.matched, func(h *host) bool { return h.Vouched })
	if i < 0 || d.given.Has(settings.LiveVars.Row) {
		return
	}
	sample := d.matched[i]
	for _, v := range sample.other.Vars {
		names, err := settings.ParseFieldNames(strings.Replace(v.Name, "instance_id", settings.Field, 1))
		ours := sample.liveVars(names)
		shared := slice.Keep(ours, func(our model.Var) bool { return sample.other.Vars.Get(our.Name) != nil })
		if err == nil && 2*len(shared) > len(ours) {
			d.liveVars = names
		}
	}
}

// liveVars returns what the setting would give the host.
func (h *host) liveVars(names settings.FieldNames) (vars model.Vars) {
	fields, _ := h.facts["live"].(map[string]any)
	for field, v := range fields {
		if v != nil && names != "" {
			vars.Set(model.NewVar(names.Of(field), v, ""))
		}
	}
	return vars
}

// shareInGroups gives a variable to the largest groups in which it is constant, if these hold all the hosts that have it.
func (d *deriver) shareInGroups(name string, hosts []*host, wanted map[*host]model.Vars) bool {
	allFirst := append([]string{ansible.All}, without(value.Keys(d.members), []string{ansible.All})...) // it has the next machine too
	groups := slice.Keep(allFirst, func(group string) bool {
		members := d.members[group]
		return len(members) > 0 && slice.Every(members, func(h *host) bool { return same(wanted[members[0]].Get(name), wanted[h].Get(name)) })
	})
	slices.SortStableFunc(groups, func(a, b string) int { return len(d.members[b]) - len(d.members[a]) })
	covered := map[*host]bool{}
	groups = slice.Keep(groups, func(group string) bool {
		adds := false
		for _, h := range d.members[group] {
			adds, covered[h] = adds || !covered[h], true
		}
		return adds
	})
	if len(covered) < len(hosts) || len(groups) > maxListed {
		return false
	}
	for _, group := range groups {
		d.addGroupVar(group, *wanted[d.members[group][0]].Get(name))
	}
	return true
}

// giveOwnGroup is the way to give one host Jinja, which works only in a group's variables.
// The group goes below those that set the variable too, so that it wins.
func (d *deriver) giveOwnGroup(h *host, v model.Var) {
	group, condition := ansible.GroupName("only_"+h.finalName), d.listCondition([]*host{h})
	if condition == "" || d.other.Group(group) != nil || d.ours.Group(group) != nil {
		return
	}
	if d.groupVars[group] == nil && d.outputVars[group] == nil {
		d.addFormula(groupsKey, group, formula{expr: condition, listed: true})
	}
	d.addGroupVar(group, v)
	for _, above := range d.other.GroupsOf(h.other) {
		if above.Vars.Get(v.Name) != nil && d.carries(above.Name) && above.Name != h.finalName {
			d.children[above.Name] = append(d.children[above.Name], group)
		}
	}
}
