// Package pattern picks hosts by Ansible's host patterns.
package pattern

import (
	"path"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// Select returns the hosts that patterns pick, as Ansible's --limit would. A
// pattern is the name of a host or group, or a glob; "!" before it excludes, and
// "&" intersects. One that picks by a name that does not exist is an error.
func Select(inv *model.Inventory, patterns []string) ([]*model.Host, error) {
	var problems diag.List
	var picking bool
	picked, dropped := map[*model.Host]bool{}, map[*model.Host]bool{}
	for _, pattern := range patterns {
		narrows := strings.IndexAny(pattern, "!&") == 0 && inv.Host(pattern) == nil
		name := pattern
		if narrows {
			name = pattern[1:]
		}
		matched, err := match(inv, name)
		problems.Add(err)
		picking = picking || !narrows
		for _, h := range inv.Hosts {
			picked[h] = picked[h] || !narrows && matched[h]
			dropped[h] = dropped[h] || narrows && matched[h] == (pattern[0] == '!')
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return slices.DeleteFunc(slices.Clone(inv.Hosts), func(h *model.Host) bool { return picking && !picked[h] || dropped[h] }), nil
}

func match(inv *model.Inventory, pattern string) (map[*model.Host]bool, error) {
	if h := inv.Host(pattern); h != nil {
		return map[*model.Host]bool{h: true}, nil
	}
	matched, known := map[*model.Host]bool{}, false
	for _, group := range append(inv.GroupNames(), ansible.Ungrouped) {
		if group == pattern || !ansible.Implicit(group) && Matches(pattern, group) {
			known = true
			members, _ := inv.Members(group) // it exists
			for _, h := range members {
				matched[h] = true
			}
		}
	}
	for _, h := range inv.Hosts {
		if Matches(pattern, h.Name) {
			matched[h], known = true, true
		}
	}
	if !known {
		names := append(inv.GroupNames(), model.Names(inv.Hosts)...)
		return nil, diag.New("no host or group matches %s", diag.Quote(pattern)).Try("%s", diag.Choose(pattern, names)).OfKind(diag.NotFound)
	}
	return matched, nil
}

// Matches reports whether a name is the pattern, or matches it as a glob.
func Matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name
}
