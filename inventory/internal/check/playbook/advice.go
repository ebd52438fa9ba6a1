package playbook

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
)

// pasteable returns the lines of a config that make every guess come true.
// A key may stand only once in it, so each line repeats the entries that its key has now.
func pasteable(guesses []guess, families []settings.Family, groups []rules.Named) string {
	byGroups, byHosts := line{key: settings.Children.Key, noun: "groups"}, line{key: "groups", noun: "hosts"}
	for _, family := range families {
		byGroups.present = append(byGroups.present, childrenEntry(family.Parent, family.Children))
	}
	for _, group := range groups {
		byHosts.present = append(byHosts.present, groupsEntry(group.Name, group.Text))
	}
	for _, g := range guesses {
		if len(g.groups) > 0 {
			byGroups.added = append(byGroups.added, childrenEntry(g.term, g.groups))
		}
		if len(g.hosts) > 0 {
			byHosts.added = append(byHosts.added, groupsEntry(g.term, namedLike(g.hosts)))
		}
	}
	return byGroups.advice() + byHosts.advice()
}

// A line is a key of the config and its entries, in YAML.
type line struct {
	key, noun      string
	present, added []string
}

func (l line) advice() string {
	if len(l.added) == 0 {
		return ""
	}
	how := "add to the config"
	if len(l.present) > 0 {
		how = "replace the config's `" + l.key + "` by"
	}
	entries := strings.Join(slices.Concat(l.present, l.added), ", ")
	return fmt.Sprintf("\nIf the %s named here and above are right, %s: %s: {%s}", l.noun, how, l.key, entries)
}

func childrenEntry(parent string, children []string) string {
	return diag.YAMLWord(parent) + ": " + diag.YAMLList(children)
}

func groupsEntry(group, expression string) string {
	if strings.Contains(expression, "\n") { // only double quotes keep it on one line
		return diag.YAMLWord(group) + ": " + strconv.Quote(expression)
	}
	return diag.YAMLWord(group) + ": " + diag.YAMLWord(expression)
}

var digits = lazy.Regexp(`[0-9]+`)

// namedLike returns a rule that holds for the hosts, and for the next that is numbered like them.
func namedLike(hosts []string) string {
	var forms []string
	for _, name := range hosts {
		forms = append(forms, digits().ReplaceAllString(regexp.QuoteMeta(name), "[0-9]+"))
	}
	return fmt.Sprintf("can(regex(%q, name))", "^("+strings.Join(model.Distinct(forms), "|")+")$")
}
