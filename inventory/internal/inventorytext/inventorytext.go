// Package inventorytext reads an inventory that the user wrote out, as Ansible
// would: INI, or the layout of its YAML and script inventories.
package inventorytext

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/yamlvalue"
)

// MaxBytes is the limit on an inventory's text.
const MaxBytes = 16 << 20

// A Declaration is hosts and groups in the order in which they were written. Later values win.
type Declaration struct {
	Hosts    []*Host
	Groups   []*model.Group
	Problems diag.List

	hosts  map[string]*Host
	groups map[string]*model.Group
}

// A Host is a declared host. Its address, if it has one, is among its variables.
type Host struct {
	Name, Origin string
	Vars         model.Vars
	Groups       []model.Membership
}

// New returns an empty declaration.
func New() *Declaration {
	return &Declaration{hosts: map[string]*Host{}, groups: map[string]*model.Group{}}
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
	whole, sensitive := fields.(value.Secret)
	if sensitive {
		fields = whole.Value
	}
	byName, _ := fields.(map[string]any)
	for _, name := range value.Keys(byName) {
		vars.Set(model.NewVar(name, value.HideIf(sensitive, byName[name]), origin))
	}
}

// pattern compiles on first use. Most runs read no text, and start-up is most of their time.
func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	firstLine = pattern(`(?m)^[ \t]*[^\s#;].*`)
	yamlStart = pattern(`^(---|%YAML|\{|("[^"]*"|'[^']*'|[^\s=\[]+) *:(\s|$))`)
	iniMarks  = pattern(`(?m)^\s*\[[\w.-]+(:\w+)?\]\s*(#.*)?$|\sansible_\w+=`)
	hostRange = pattern(`\[\w*:\w+(:\d+)?\]`)
)

// LikeYAML reports whether text starts as YAML or JSON does.
func LikeYAML(text string) bool {
	return yamlStart().MatchString(strings.TrimSpace(firstLine().FindString(text)))
}

// LikeINI reports whether text has a section or one of Ansible's variables.
func LikeINI(text string) bool { return iniMarks().MatchString(text) }

// ParseYAML returns the value of YAML text. Of a syntax error it keeps only the
// place: the parser's words can quote the text, as when it takes a password that
// starts with "*" for an alias.
func ParseYAML(text string) (any, error) {
	root, err := yamlvalue.Parse([]byte(text), "!unsafe")
	problems := diag.From(err)
	for i, p := range problems {
		if strings.HasPrefix(p.What, yamlvalue.Invalid) {
			problems[i].What = yamlvalue.Invalid
		}
	}
	if err != nil || root == nil {
		return nil, problems.Err()
	}
	return yamlvalue.Value(root), nil
}

// member adds a host, written as NAME or NAME:PORT, to a group.
func (d *Declaration) member(g *model.Group, written, origin string) *Host {
	a, err := address.Parse(written)
	if err != nil && hostRange().MatchString(written) {
		d.Problems.Add(diag.New("ranges of hosts, such as web[1:3], are not supported").At(origin).Try("List the hosts with a for expression."))
	}
	if a.Port == 0 {
		a.Host = written
	}
	h := d.Host(a.Host, origin)
	if a.Port != 0 {
		h.Vars.SetDefault(model.Var{Name: ansible.PortVar, Value: json.Number(strconv.Itoa(a.Port)), Origin: origin})
	}
	h.Groups = append(h.Groups, model.Membership{Group: g.Name, Origin: origin})
	return h
}
