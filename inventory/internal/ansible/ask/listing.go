package ask

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/parallel"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// Listing returns the inventory at path as a play in the working directory would see it. A host has every variable
// that it gets, and a group those that were written for it. What comes from a vault is sensitive.
// The plugins are those that compute the inventory, such as aws_ec2 or script. A plain file has none.
func Listing(ctx context.Context, path string) (inv *model.Inventory, plugins []string, err error) {
	if _, err := os.Stat(path); err != nil {
		return nil, nil, diag.New("cannot read the inventory: %v", err).Try("Name a file, a folder or a plugin's config.")
	}
	source := "--inventory=" + paths.Absolute(path)
	questions := []Request{{Args: []string{source, "--export"}}, {Args: []string{source}}}
	lists := make([]listing, len(questions))
	err = parallel.Each(len(questions), func(i int) (err error) {
		lists[i], err = list(ctx, questions[i])
		return err
	})
	if err != nil {
		return nil, nil, unreadable(path, diag.From(err)[0])
	}
	inv = lists[0].Inventory
	if len(inv.Hosts) == 0 {
		return nil, nil, unreadable(path, diag.New("Ansible finds no host in it"))
	}
	if !slices.Equal(model.Names(inv.Hosts), model.Names(lists[1].Hosts)) {
		return nil, nil, unreadable(path, diag.New("Ansible read it twice, and found other hosts the second time"))
	}
	for i, h := range inv.Hosts {
		h.Vars = lists[1].Hosts[i].Vars
	}
	if err := markVaulted(ctx, inv, path); err != nil {
		return nil, nil, unreadable(path, diag.From(err)[0])
	}
	return inv, lists[0].plugins, nil
}

func unreadable(path string, cause diag.Problem) error {
	if cause.Fix != "" {
		return cause.At(path)
	}
	return cause.At(path).Try("To see why, run: ansible-inventory --graph -i %s", path)
}

// Resolved returns inv with every variable that Ansible gives each host, also from group_vars and host_vars.
// Those are looked for in the working directory and, unless it is "", in beside.
func Resolved(ctx context.Context, inv *model.Inventory, beside string) (*model.Inventory, error) {
	listed, err := listOurs(ctx, inv, beside)
	if err != nil {
		return nil, err
	}
	resolved := *inv
	resolved.Hosts = nil
	for _, h := range inv.Hosts {
		seen := listed.Host(h.Name)
		if seen == nil {
			return nil, diag.New("Ansible does not list the host %s", diag.Quote(h.Name)).Try("Check `enable_plugins` in ansible.cfg.")
		}
		for _, own := range inv.VarsOf(h) {
			if v := seen.Vars.Get(own.Name); v != nil && own.Sensitive {
				v.Sensitive = true
			}
		}
		copied := *h
		copied.Vars = seen.Vars
		resolved.Hosts = append(resolved.Hosts, &copied)
	}
	return &resolved, nil
}

// InFiles returns the hosts and groups of inv with no other variables than those that
// group_vars and host_vars have for each. They are looked for as by [Resolved].
func InFiles(ctx context.Context, inv *model.Inventory, beside string) (*model.Inventory, error) {
	bare := inv.Without(func(model.Var) bool { return true })
	if len(VarsFolders(".", beside)) == 0 {
		return bare, nil
	}
	return listOurs(ctx, bare, beside, "--export")
}

func listOurs(ctx context.Context, inv *model.Inventory, beside string, args ...string) (*model.Inventory, error) {
	source := os.DevNull // beside which there are no group_vars
	if beside != "" {
		source = paths.Absolute(filepath.Join(beside, "tf-inventory"))
	}
	listed, err := list(ctx, Request{Args: append(args, "--inventory="+source), Inventory: inv, Sources: []string{source}})
	if err != nil {
		return nil, err
	}
	return listed.Inventory, markVaulted(ctx, listed.Inventory, VarsFolders(beside)...)
}

// A listing is one answer of ansible-inventory --list.
type listing struct {
	*model.Inventory
	plugins []string
}

func list(ctx context.Context, r Request) (listing, error) {
	answer, err := r.ask(ctx, "ansible-inventory", "--list", "-vvv", "--playbook-dir=.")
	switch {
	case errors.Is(err, ErrNotInstalled):
		return listing{}, diag.New("%v", err).Try("Install it: only Ansible can say what an inventory means.")
	case errors.Is(err, ErrNoAnswer):
		return listing{}, diag.New("%v", err).Try("Raise --timeout.")
	case err != nil:
		return listing{}, err
	}
	// The warning is not repeated, since it may quote a secret.
	if regexp.MustCompile(`(?m)^\[WARNING\]:[ *]+(Skipping|(Unable|Failed) to parse)`).MatchString(answer.stderr) {
		return listing{}, diag.New("Ansible skips a part of the inventory")
	}
	remarks, text := "", answer.stdout
	if start := strings.LastIndex(text, "\n{\n"); start >= 0 {
		remarks, text = text[:start], text[start:]
	}
	document, err := value.ParseJSON([]byte(text))
	groups, isMap := document.(map[string]any)
	if err != nil || !isMap {
		return listing{}, diag.New("what ansible-inventory printed is not JSON, as when a value is .nan or .inf")
	}
	listed := listing{Inventory: inventoryOf(groups)}
	plugin := regexp.MustCompile(`Using inventory plugin '(?:[^']*\.)?(\w+)'|inventory source with (script) plugin`)
	for _, match := range plugin.FindAllStringSubmatch(remarks+answer.stderr, -1) {
		listed.plugins = append(listed.plugins, match[1]+match[2])
	}
	return listed, nil
}

func field(v any, name string) any {
	fields, _ := v.(map[string]any)
	return fields[name]
}

func inventoryOf(document map[string]any) *model.Inventory {
	hosts, groups := map[string]*model.Host{}, map[string]*model.Group{}
	group := func(name string) *model.Group { // an empty one is listed only as a child
		if groups[name] == nil {
			groups[name] = &model.Group{Name: name}
		}
		return groups[name]
	}
	hostVars := field(document[ansible.Meta], "hostvars")
	delete(document, ansible.Meta)
	for _, name := range value.Keys(document) {
		g, body := group(name), document[name]
		g.Hosts, g.Children, g.Vars = value.Texts(field(body, "hosts")), value.Texts(field(body, "children")), varsOf(field(body, "vars"))
		for _, child := range g.Children {
			if below := group(child); name != ansible.All {
				below.Parents = append(below.Parents, name)
			}
		}
		for _, host := range g.Hosts {
			if hosts[host] == nil {
				hosts[host] = &model.Host{Name: host, Vars: varsOf(field(hostVars, host))}
			}
			if !ansible.Implicit(name) {
				hosts[host].Groups = append(hosts[host].Groups, model.Membership{Group: name})
			}
		}
	}
	inv := &model.Inventory{Vars: group(ansible.All).Vars}
	for _, name := range value.Keys(hosts) {
		inv.Hosts = append(inv.Hosts, hosts[name])
	}
	for _, name := range value.Keys(groups) {
		if !ansible.Implicit(name) {
			inv.Groups = append(inv.Groups, groups[name])
		}
	}
	return inv
}

func varsOf(listed any) (vars model.Vars) {
	fields, _ := listed.(map[string]any)
	for _, name := range value.Keys(fields) {
		var found marks
		v := model.Var{Name: name, Value: found.without(fields[name])}
		if found.unsafeJinja && found.liveJinja { // no flag can say that, so the marks stay
			v.Value = fields[name]
		}
		v.Trusted, v.Sensitive = !found.unsafeJinja, found.vault
		vars = append(vars, v)
	}
	return vars
}

// marks are what Ansible says of the strings in a value.
type marks struct{ vault, unsafeJinja, liveJinja bool }

// without returns v without the wrappers of unsafe strings, and notes what it meets.
func (m *marks) without(v any) any {
	switch v := v.(type) {
	case string:
		m.liveJinja = m.liveJinja || ansible.HasJinja(v)
	case []any:
		items := slices.Clone(v)
		for i, item := range v {
			items[i] = m.without(item)
		}
		return items
	case map[string]any:
		if text, isUnsafe := v["__ansible_unsafe"].(string); isUnsafe {
			m.unsafeJinja = m.unsafeJinja || ansible.HasJinja(text)
			return text
		}
		m.vault = m.vault || v["__ansible_vault"] != nil
		fields := maps.Clone(v)
		for name, field := range v {
			fields[name] = m.without(field)
		}
		return fields
	}
	return v
}
