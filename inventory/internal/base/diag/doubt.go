package diag

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Doubt is a reason to think that an inventory is wrong although it could be
// built. Its Fix gives the line that would mend it; [Unsettled] adds the one that settles it.
type Doubt struct {
	Problem
	// About names what the doubt concerns, best first: the address of a resource,
	// "output.NAME" or a host's name. Ignoring any of them settles it.
	About []string
}

// About makes p a doubt about some things.
func (p Problem) About(names ...string) Doubt { return Doubt{p.OfKind(Doubtful), names} }

// Unsettled returns the doubts that no pattern of the ignore setting settles.
func Unsettled(doubts []Doubt, ignore []string) List {
	ignored := Ignoring(ignore)
	var left List
	for _, d := range doubts {
		if slices.ContainsFunc(d.About, ignored) {
			continue
		}
		if len(d.About) > 0 {
			d.Fix += "\nIf it is as it should be, add to the config: " + IgnoreLine(d.About[0])
		}
		left = append(left, d.Problem)
	}
	return left
}

// Ignoring returns the test of whether a pattern of the ignore setting covers a name.
// Only * and ? are wildcards, since addresses are full of brackets. The address of a
// resource or a module also covers what is inside it.
func Ignoring(patterns []string) func(name string) bool {
	if len(patterns) == 0 {
		return func(string) bool { return false }
	}
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	var choices []string
	for _, pattern := range patterns {
		inside := `(\[.*)?`
		if strings.HasPrefix(pattern, "module.") {
			inside = `([.[].*)?`
		}
		choices = append(choices, wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")))+inside)
	}
	return regexp.MustCompile(`(?s)^(` + strings.Join(choices, "|") + `)$`).MatchString
}

// IgnoreLine returns the line of a config that settles the doubts about some things.
func IgnoreLine(names ...string) string { return "ignore: " + YAMLList(names) }

// YAMLList writes names as a YAML list on one line.
func YAMLList(names []string) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = YAMLWord(name)
	}
	return "[" + strings.Join(words, ", ") + "]"
}

// YAMLWord writes a name so that it can be pasted into a YAML list or map.
func YAMLWord(name string) string {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	}
	if strings.ContainsFunc(name, odd) || strings.EqualFold(name, "null") {
		return "'" + strings.ReplaceAll(name, "'", "''") + "'"
	}
	return name
}
