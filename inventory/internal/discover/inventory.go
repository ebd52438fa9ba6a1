package discover

import (
	"encoding/json"
	"regexp"
	"slices"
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

const maxInventoryText = 16 << 20

// pattern compiles on first use. Most runs read no text, and start-up is most of their time.
func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	firstLine = pattern(`(?m)^[ \t]*[^\s#;].*`)
	yamlStart = pattern(`^(---|%YAML|\{|("[^"]*"|'[^']*'|[^\s=\[]+) *:(\s|$))`)
	iniMarks  = pattern(`(?m)^\s*\[[\w.-]+(:\w+)?\]\s*(#.*)?$|\sansible_\w+=`)
)

// readInventory reads v if it is a whole inventory: Ansible's YAML or script
// layout as an object or as text, or INI text.
func (o *output) readInventory(v any) bool {
	d := newDeclaration()
	text, isText := v.(string)
	text = strings.TrimPrefix(text, "\uFEFF")
	declares := o.name == inventoryOutput
	switch isYAML := isText && yamlStart().MatchString(strings.TrimSpace(firstLine().FindString(text))); {
	case len(text) > maxInventoryText:
		d.problems.Add(diag.New("%s is text past the limit of 16 MiB", o.origin).Try("Output an object instead of rendering it."))
	case isYAML && (declares || strings.Contains(text, "hosts")):
		root, err := yamlvalue.Parse([]byte(text), "!unsafe")
		if err != nil || root == nil {
			o.problems.Add(diag.At(o.origin, withoutExcerpts(err)))
			return true
		}
		if v = yamlvalue.Value(root); !isLayout(v) {
			o.read(v)
			return true
		}
		d.readLayout(v, o.origin)
	case isText && (declares || iniMarks().MatchString(text)):
		d.readINI(text, o.origin)
	case isLayout(v):
		d.readLayout(v, o.origin)
	default:
		return false
	}
	o.hosts = d.finish(o.name, o.sensitive, o.finder.TrustTemplates)
	o.groups, o.problems = d.groups, d.problems
	return true
}

// withoutExcerpts keeps only the place of a syntax error. The parser's words can
// quote the text, as when it takes a password that starts with "*" for an alias.
func withoutExcerpts(err error) error {
	problems := diag.From(err)
	for i, p := range problems {
		if strings.HasPrefix(p.What, yamlvalue.Invalid) {
			problems[i].What = yamlvalue.Invalid
		}
	}
	return problems.Err()
}

var groupKeys = []string{"hosts", "children", "vars"}

// isLayout reports whether v is a map of groups, each with hosts, children or vars.
func isLayout(v any) bool {
	groups, _ := v.(map[string]any)
	for _, body := range groups {
		fields, _ := body.(map[string]any)
		_, hasHosts := fields["hosts"]
		_, hasChildren := fields["children"]
		if (hasHosts || hasChildren) && firstAddressField(fields) == "" {
			return true
		}
	}
	return false
}

func (d *declaration) readLayout(v any, origin string) {
	groups, _ := v.(map[string]any)
	for _, name := range value.Keys(groups) {
		if name != ansible.Meta {
			d.readGroup(name, groups[name], origin)
		}
	}
	meta, _ := groups[ansible.Meta].(map[string]any)
	hostvars, _ := meta["hostvars"].(map[string]any)
	for _, name := range value.Keys(hostvars) {
		h := d.host(name, origin+", host "+diag.Quote(name))
		setVars(&h.Vars, hostvars[name], h.Origin)
	}
}

func (d *declaration) readGroup(name string, body any, origin string) {
	g := d.group(name, origin+", group "+diag.Quote(name))
	wrong := func(what string, v any) {
		d.problems.Add(diag.New("wrong shape: %s is %s", what, value.Kind(v)).At(g.Origin).Try("Follow the layout of Ansible's YAML inventory."))
	}
	if isList(body) { // a script's shorthand for a group's hosts
		body = map[string]any{"hosts": body}
	}
	fields, ok := body.(map[string]any)
	if !ok && body != nil {
		wrong("the group", body)
	}
	for _, key := range value.Keys(fields) {
		if !slices.Contains(groupKeys, key) {
			d.problems.Add(diag.New("%s is not a key of a group", diag.Quote(key)).At(g.Origin).Try("%s", diag.Choose(key, groupKeys)))
		}
	}
	if vars := fields["vars"]; vars != nil && !isMap(vars) {
		wrong("vars", vars)
	}
	setVars(&g.Vars, fields["vars"], g.Origin)

	hosts, ok := members(fields["hosts"])
	if !ok {
		wrong("hosts", fields["hosts"])
	}
	for _, written := range value.Keys(hosts) {
		h := d.member(g, written, origin+", host "+diag.Quote(written))
		if vars := hosts[written]; vars != nil && !isMap(vars) {
			wrong("the host "+diag.Quote(written), vars)
		}
		setVars(&h.Vars, hosts[written], h.Origin)
	}
	children, ok := members(fields["children"])
	if !ok {
		wrong("children", fields["children"])
	}
	for _, child := range value.Keys(children) {
		g.Children = append(g.Children, child)
		d.readGroup(child, children[child], origin)
	}
}

// members returns a group's hosts or children, which may be a map, a list of names or one name.
func members(v any) (map[string]any, bool) {
	if byName, ok := v.(map[string]any); ok || v == nil {
		return byName, true
	}
	byName := map[string]any{}
	for _, item := range value.Flatten(v) {
		name, ok := item.(string)
		if !ok {
			return nil, false
		}
		byName[name] = nil
	}
	return byName, true
}

var hostRange = pattern(`\[\w*:\w+(:\d+)?\]`)

// member adds a host, written as NAME or NAME:PORT, to a group.
func (d *declaration) member(g *model.Group, written, origin string) *model.Host {
	a, err := address.Parse(written)
	if err != nil && hostRange().MatchString(written) {
		d.problems.Add(diag.New("ranges of hosts, such as web[1:3], are not supported").At(origin).Try("List the hosts with a for expression."))
	}
	if a.Port == 0 {
		a.Host = written
	}
	h := d.host(a.Host, origin)
	if a.Port != 0 {
		h.Vars.SetDefault(model.Var{Name: ansible.PortVar, Value: json.Number(strconv.Itoa(a.Port)), Origin: origin})
	}
	h.Join(model.Membership{Group: g.Name, Origin: origin})
	return h
}
