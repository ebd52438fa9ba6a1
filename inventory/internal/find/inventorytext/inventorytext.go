// Package inventorytext reads an inventory that the user wrote out, as Ansible
// would: INI, or the layout of its YAML and script inventories.
package inventorytext

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Declaration is hosts and groups in the order in which they were written. Later values win.
type Declaration struct {
	Hosts    []*Host
	Groups   []*model.Group
	Problems diag.List
	// Places is the highest place that a membership has.
	Places int
	// Text is set if it was read from text, where every order is the user's.
	Text bool
	// Unsafe is the position of some Jinja that the text marks as !unsafe, or "".
	Unsafe string

	hosts   map[string]*Host
	groups  map[string]*model.Group
	items   int
	ranged  int                // how much of maxRanged is used
	members map[string][]*Host // of each group, as far as they have places
	// onGroup has the host and the name of each variable that Ansible gives to a group
	// of the host's name, where a later variable of the group replaces it.
	onGroup map[[2]string]bool
}

// A Host is a declared host. Its address, if it has one, is among its variables.
type Host struct {
	Name, Origin string
	Vars         model.Vars
	Groups       []model.Membership
}

// New returns an empty declaration.
func New() *Declaration {
	return &Declaration{
		hosts:   map[string]*Host{},
		groups:  map[string]*model.Group{},
		members: map[string][]*Host{},
		onGroup: map[[2]string]bool{},
	}
}

// Host returns the host with a name, and declares it if need be.
func (d *Declaration) Host(name, origin string) *Host {
	if d.hosts[name] == nil {
		d.hosts[name] = &Host{Name: name, Origin: origin}
		d.Hosts = append(d.Hosts, d.hosts[name])
	}
	return d.hosts[name]
}

// Group returns the group with a name, and declares it if need be.
func (d *Declaration) Group(name, origin string) *model.Group {
	if len(name) > maxNameLength {
		d.Problems.Add(diag.New("a group's name is longer than %d bytes", maxNameLength).At(origin).Try("Shorten it."))
		name = strings.ToValidUTF8(name[:maxNameLength], "")
	}
	if d.groups[name] != nil {
		return d.groups[name]
	}
	if name == "" {
		d.Problems.Add(diag.New("a group's name is empty").At(origin).Try("Give it a name."))
	}
	d.groups[name] = &model.Group{Name: name, Origin: origin}
	d.Groups = append(d.Groups, d.groups[name])
	return d.groups[name]
}

// SetVars reads a map of variables, any part of which may be a secret.
func SetVars(vars *model.Vars, fields any, origin string) {
	for _, v := range varsOf(fields, origin) {
		vars.Set(v)
	}
}

func varsOf(fields any, origin string) []model.Var {
	whole, sensitive := fields.(value.Secret)
	if sensitive {
		fields = whole.Value
	}
	byName, _ := fields.(map[string]any)
	var vars []model.Var
	for _, name := range value.Keys(byName) {
		vars = append(vars, model.NewVar(name, value.HideIf(sensitive, byName[name]), origin))
	}
	return vars
}

var (
	yamlStart = lazy.Regexp(`^(---|%YAML|\{|("[^"]*"|'[^']*'|[^\s=\[]+) *:(\s|$))`)
	iniMarks  = lazy.Regexp(`(?m)^\s*\[[\w.-]+(:\w+)?\]\s*(#.*)?$|\sansible_\w+=`)
)

// LikeYAML reports whether text starts as YAML or JSON does.
func LikeYAML(text string) bool {
	return yamlStart().MatchString(firstLine(text))
}

// firstLine returns the first line that is neither empty nor a comment.
func firstLine(text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && line[0] != ';' {
			return line
		}
	}
	return ""
}

// LikeINI reports whether text has a section or one of Ansible's variables.
func LikeINI(text string) bool { return iniMarks().MatchString(text) }

// addHosts adds to a group the hosts that are written as NAME or NAME:PORT, with or without ranges.
func (d *Declaration) addHosts(g *model.Group, written string, vars []model.Var, origin string, ordered bool) error {
	name, port := splitPort(written)
	names := []string{name}
	if strings.Contains(name, "[") {
		var err error
		names, err = expand(name, maxRanged-d.ranged)
		if err != nil {
			return err
		}
		d.ranged += len(names)
		// Each further host of a range gets all the variables again.
		items := 1
		for _, v := range vars {
			items += itemsIn(v.Value)
		}
		if !d.count((len(names)-1)*items, origin) {
			return nil
		}
	}
	for _, name := range names {
		// Ansible takes a port only from a host's first mention.
		takesPort := port != "" && (d.hosts[name] == nil || !d.Text)
		h := d.Host(name, origin)
		if takesPort { // it goes first, so that a variable wins over it
			h.Vars = slices.Insert(h.Vars, 0, model.Var{Name: ansible.PortVar, Value: json.Number(port), Origin: origin})
		}
		h.Vars = append(h.Vars, vars...)
		if d.Text && d.groups[name] != nil {
			for _, v := range vars {
				d.onGroup[[2]string{name, v.Name}] = true
			}
		}
		d.join(h, g.Name, origin, ordered)
	}
	return nil
}

func (d *Declaration) addGroupVars(g *model.Group, vars ...model.Var) {
	g.Vars = append(g.Vars, vars...)
	for _, v := range vars {
		if d.onGroup[[2]string{g.Name, v.Name}] {
			h := d.hosts[g.Name]
			h.Vars = append(h.Vars, v)
		}
	}
}

// settleVars ends a read. Until then variables are in the order in which they
// were written, since keeping them sorted would cost a pass for each.
func (d *Declaration) settleVars() {
	for _, g := range d.Groups {
		g.Vars = lastOfEachName(g.Vars)
	}
	for _, h := range d.Hosts {
		h.Vars = lastOfEachName(h.Vars)
	}
}

func lastOfEachName(written []model.Var) model.Vars {
	slices.Reverse(written)
	slices.SortStableFunc(written, func(a, b model.Var) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(written, func(a, b model.Var) bool { return a.Name == b.Name })
}
