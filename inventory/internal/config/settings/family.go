package settings

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// A Family is one value of [Children]: PARENT=GROUP,GROUP.
type Family struct {
	Parent   string
	Children []string
}

var family = Type[Family]{Form{Split: splitFamilies, Pairs: true, Lists: true}, parseFamily}

func splitFamilies(typed string) []string {
	return splitBefore(typed, func(_, next string) bool { return strings.Contains(next, "=") })
}

func parseFamily(_ Family, text string) (Family, error) {
	parent, children, found := strings.Cut(text, "=")
	if !found {
		return Family{}, diag.New("%s does not say which groups it holds", diag.Quote(text)).
			Try("Write site=web,db or, in the config, children: {site: [web, db]}")
	}
	f := Family{strings.TrimSpace(parent), splitAtCommas(children)}
	var problems diag.List
	problems.Add(ansible.CheckGroupName(f.Parent))
	for _, child := range f.Children {
		problems.Add(ansible.CheckGroupName(child))
	}
	switch {
	case f.Parent == ansible.Ungrouped, slices.Contains(f.Children, ansible.Ungrouped):
		problems.Add(diag.New("ungrouped holds the hosts that are in no group, and so has no parent or child").Try("Remove it."))
	case slices.Contains(f.Children, ansible.All):
		problems.Add(diag.New("all holds every group, and so cannot be a child").
			Try("For another group of every host, write groups: {%s: true}", f.Parent))
	}
	return f, problems.Err()
}
