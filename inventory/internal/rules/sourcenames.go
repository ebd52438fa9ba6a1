package rules

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// sourceNames keeps the group that a source's name gives apart from those that other sources derive.
// Else aws_instance.staging would put a host of production where a play for staging finds it.
type sourceNames struct {
	read       map[string]bool // as Ansible accepts them
	configured map[string]bool // likewise, whether or not they are read
	notes      diag.List
	noted      map[string]bool
}

func (s *Set) sourceNames(sources []*Source) *sourceNames {
	n := &sourceNames{read: map[string]bool{}, configured: map[string]bool{}, noted: map[string]bool{}}
	for _, source := range sources {
		if source.hasGroup() {
			n.read[ansible.GroupName(source.Name)] = true
		}
	}
	for _, name := range s.SourceNames {
		n.configured[ansible.GroupName(name)] = true
	}
	return n
}

// hasGroup reports whether the source's name is a group. That of one which may be empty always is.
func (s *Source) hasGroup() bool {
	return s.Name != "" && (s.Catalog.PassedOver == nil || s.allowsEmpty())
}

// derived returns the name for a group that is derived from a source's state.
func (n *sourceNames) derived(source *Source, group, origin string) string {
	if len(n.read)+len(n.configured) == 0 {
		return group
	}
	// A source with no name may be a saved copy of a configured one.
	taken := func(name string) bool { return n.read[name] || n.configured[name] && source.Name != "" }
	plain := ansible.GroupName(group)
	if !taken(plain) || source.Name != "" && plain == ansible.GroupName(source.Name) {
		return group
	}
	name := plain
	for taken(name) {
		name += clashSuffix
	}
	if !n.noted[plain] {
		n.noted[plain] = true
		n.notes.Add(diag.New("the group %s is a source's name, so this one is named %s", plain, name).
			At(origin).At(source.Label).Try("Use that name in plays, or rename the source."))
	}
	return name
}
