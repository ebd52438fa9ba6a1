package playbook

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// Judge returns what fails a check and what is worth a look. The patterns
// of ignore name the groups and hosts that the plays make for themselves.
func (l *Listing) Judge(ignore []string) (failures, notes diag.List) {
	var missing []diag.Doubt
	for _, term := range l.Unmatched {
		// We make these groups only when a machine is in that state.
		if !slices.Contains([]string{model.Tainted, model.Stopped, model.Windows}, term) {
			missing = append(missing, l.missing(term).About(term))
		}
	}
	if l.OutOfRange != "" {
		missing = append(missing, diag.New("a play names %s, and there are not that many hosts", diag.Quote(l.OutOfRange)).
			Try("Correct the subscript, which counts from 0. Ansible stops there, so no later play was checked.").About())
	}
	for _, play := range l.Plays {
		explained := slices.ContainsFunc(missing, func(d diag.Doubt) bool { return slices.ContainsFunc(d.About, play.names) })
		if play.Hosts == 0 && !explained {
			notes.Add(diag.New("it would run on no host, since none is in %s", diag.Quote(play.Pattern)).At(play.Label()).
				Try("If some should be, `tf-inventory explain` shows each host's groups."))
		}
	}
	return diag.Unsettled(missing, ignore), append(notes, l.unusedVars(ignore)...)
}

func (l *Listing) missing(term string) diag.Problem {
	p := diag.New("no group or host matches %s", diag.Quote(term)).Try("%s", l.remedy(term))
	var labels []string
	for _, play := range l.Plays {
		if play.names(term) {
			labels = append(labels, play.Label())
		}
	}
	if len(labels) > 1 {
		p.What += fmt.Sprintf("; the same goes for %s", diag.Count(len(labels)-1, "later play"))
	}
	if len(labels) > 0 {
		p = p.At(labels[0])
	}
	return p
}

// names reports whether a term stands in the play's pattern, and not merely inside another.
func (p Play) names(term string) bool {
	return regexp.MustCompile(`(^|[\s,:!&])` + regexp.QuoteMeta(strings.ToValidUTF8(term, "?")) + `($|[\s,:[])`).MatchString(p.Pattern)
}

func (l *Listing) remedy(term string) string {
	groups := slices.DeleteFunc(slices.Clone(l.Groups), ansible.Implicit)
	group, host := nearest(term, groups), diag.Nearest(term, l.Hosts)
	choices := "The groups are " + diag.Join(groups) + "."
	switch {
	case term == model.Outdated:
		return "That group comes with a snapshot and the setting `revision`."
	case slices.Contains([]string{model.Pending, model.New, model.Recreated}, term):
		return "That group comes with a snapshot. Start one with `tf-inventory snapshot --empty`."
	case l.OutOfRange != "": // Ansible stopped before it told of its groups
		return "`tf-inventory explain` shows the hosts and their groups."
	case len(groups) == 0 && host == "":
		return "The inventory has no groups. Make that one with `groups` in the config."
	case strings.ContainsAny(term, "*?[~"):
		return "Correct the pattern. `tf-inventory explain` shows the hosts and their groups."
	case group != "":
		return fmt.Sprintf("The nearest group is %s. If that is the one, add to the config: %s", group, childrenLine(term, group))
	case host != "":
		return fmt.Sprintf("The nearest host is %s. If that is the one, correct the play, or name the hosts with `name` in the config.", host)
	}
	return choices + " To give one of them this name too, add to the config: " + childrenLine(term, "GROUP")
}

func childrenLine(parent, child string) string {
	return fmt.Sprintf("children: {%s: [%s]}", diag.YAMLWord(parent), diag.YAMLWord(child))
}

// nearest also knows web for webservers: the longest choice that holds the name, or that the name holds.
func nearest(name string, choices []string) string {
	const shortest = 2
	name = strings.ToLower(name)
	best := ""
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		related := strings.Contains(name, lower) || strings.Contains(lower, name)
		if related && min(len(name), len(choice)) >= shortest && len(choice) > len(best) {
			best = choice
		}
	}
	slip := diag.Within(1, name, choices)
	if len(name) <= shortest {
		return cmp.Or(slip, best) // two edits would make it any other short name
	}
	return cmp.Or(slip, best, diag.Nearest(name, choices))
}
