package playbook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
)

// Judge returns what fails a check and what is worth a look, given the config's settings and its key groups.
// The setting ignore names the groups and hosts that the plays make for themselves.
func (l *Listing) Judge(inv *model.Inventory, given settings.Values, groups []rules.Named) (failures, notes diag.List) {
	ignore := settings.Ignore.In(given)
	ignored := diag.Ignoring(ignore)
	var missing []diag.Doubt
	var guesses []guess
	lastGuessed := 0
	for _, term := range l.Unmatched {
		// We make these groups only when a machine is in that state.
		if slices.Contains([]string{model.Tainted, model.Stopped, model.Windows}, term) {
			continue
		}
		g := guessAt(term, inv)
		if g.found() && !ignored(term) {
			guesses, lastGuessed = append(guesses, g), len(missing)
		}
		missing = append(missing, l.missing(term).Try("%s", l.remedy(g)).About(term))
	}
	if len(guesses) > 0 {
		missing[lastGuessed].Fix += pasteable(guesses, settings.Children.In(given), groups)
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
	p := diag.New("no group or host matches %s", diag.Quote(term))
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

func (l *Listing) remedy(g guess) string {
	groups := slices.DeleteFunc(slices.Clone(l.Groups), ansible.Implicit)
	host := diag.Nearest(g.term, l.Hosts)
	switch {
	case g.found():
		return "It may mean " + g.String() + "."
	case g.term == model.Outdated:
		return "That group comes with a snapshot and the setting `revision`."
	case comesWithSnapshot(g.term):
		return "That group comes with a snapshot. Start one with `tf-inventory snapshot --empty`."
	case strings.ContainsAny(g.term, "*?[~"):
		return "Correct the pattern. `tf-inventory explain` shows the hosts and their groups."
	case host != "":
		return fmt.Sprintf("The nearest host is %s. If that is the one, correct the play, or name the hosts with `hostnames` in the config.", host)
	case len(groups) == 0:
		return "The inventory has no groups. Make that one with `groups` in the config."
	}
	return "The groups are " + diag.Join(groups) + ". Make that one of some of them with `children` in the config, or by a rule with `groups`."
}

func comesWithSnapshot(term string) bool {
	return slices.Contains([]string{model.Pending, model.New, model.Recreated, model.Outdated}, term)
}
