// Package glob matches paths, a bucket's keys and workspaces.
//
// As in a shell, * and ? match within one element, [a-z] matches one of a set, {a,b} one
// of some texts, and a backslash makes the next character plain. An element ** matches
// any number of elements, and {word} is a * whose text is remembered.
package glob

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

// A Pattern is a compiled glob. Its elements are separated by slashes.
type Pattern struct {
	text  string
	whole *regexp.Regexp // matches a name with a slash at its end
	words []string       // one for each of its groups
}

const (
	alternatives = `\{[^{}/]*,[^{}/]*\}`
	set          = `\[[!^]?[^\]/]+\]`
)

var (
	wide     = lazy.Regexp(`\*|` + placeholder + `|` + alternatives)
	wildcard = lazy.Regexp(`(?s)\\.|\*+|\?|` + set + `|` + placeholder + `|` + alternatives)
)

// Is reports whether text has a wildcard or a placeholder.
func Is(text string) bool { return strings.ContainsAny(text, "?[") || Index(text) >= 0 }

// Index returns the position of the first * or braces in text, or -1.
func Index(text string) int {
	if !strings.ContainsAny(text, "*{") {
		return -1
	}
	if at := wide().FindStringIndex(text); at != nil {
		return at[0]
	}
	return -1
}

// Escape makes each of the special characters in text plain.
func Escape(text, special string) string {
	for _, c := range `\` + special {
		text = strings.ReplaceAll(text, string(c), `\`+string(c))
	}
	return text
}

// Compile parses a glob.
func Compile(text string) (*Pattern, error) {
	p := &Pattern{text: text}
	var source strings.Builder
	for element := range strings.SplitSeq(text, "/") {
		if element == "**" {
			source.WriteString(`(?:[^/]*/)*`)
		} else {
			source.WriteString(p.translate(element) + "/")
		}
	}
	for i, word := range p.words {
		if slices.Contains(p.words[:i], word) {
			return nil, diag.New("{%s} is twice in %s", word, diag.Quote(text)).
				Try("Write * in one of the two places.")
		}
	}
	var err error
	p.whole, err = regexp.Compile("^" + source.String() + "$")
	if err != nil {
		return nil, diag.New("%s is not a valid glob", diag.Quote(text)).
			Try("Check what is between its square brackets.")
	}
	return p, nil
}

// translate returns the regular expression for an element, and notes its placeholders.
func (p *Pattern) translate(element string) string {
	var source strings.Builder
	end := 0
	for _, at := range wildcard().FindAllStringIndex(element, -1) {
		source.WriteString(regexp.QuoteMeta(element[end:at[0]]))
		source.WriteString(p.translateWildcard(element[at[0]:at[1]]))
		end = at[1]
	}
	return source.String() + regexp.QuoteMeta(element[end:])
}

func (p *Pattern) translateWildcard(token string) string {
	switch token[0] {
	case '\\':
		return regexp.QuoteMeta(token[1:])
	case '*':
		return "[^/]*"
	case '?':
		return "[^/]"
	}
	inside := token[1 : len(token)-1]
	switch {
	case token[0] == '[' && (inside[0] == '!' || inside[0] == '^'):
		return "[^" + translateSet(inside[1:]) + `\/]`
	case token[0] == '[':
		return "[" + translateSet(inside) + "]"
	case strings.Contains(inside, ","):
		var choices []string
		for choice := range strings.SplitSeq(inside, ",") {
			choices = append(choices, p.translate(strings.TrimSpace(choice)))
		}
		return "(?:" + strings.Join(choices, "|") + ")"
	}
	p.words = append(p.words, inside)
	return "([^/]*?)"
}

// translateSet keeps a hyphen at the end from making a range with what follows it.
func translateSet(members string) string {
	members = regexp.QuoteMeta(members)
	if rest, endsInHyphen := strings.CutSuffix(members, "-"); endsInHyphen {
		return rest + `\-`
	}
	return members
}

// Match reports whether name matches, and what the placeholders stand for. Each takes as little as it can.
func (p *Pattern) Match(name string) (Words, bool) {
	match := p.whole.FindStringSubmatch(name + "/")
	if match == nil {
		return nil, false
	}
	words := Words{}
	for i, word := range p.words {
		words[word] = match[i+1]
	}
	return words, true
}

// Matches reports whether text is a valid glob that matches name.
func Matches(text, name string) bool {
	p, err := Compile(text)
	return err == nil && p.whole.MatchString(name+"/")
}

// Start returns the text that every match begins with.
func (p *Pattern) Start() string {
	if at := wildcard().FindStringIndex(p.text); at != nil {
		return strings.TrimSuffix(p.text[:at[0]], "/") // a/** matches a
	}
	return p.text
}

// UnmatchedChoices returns each choice between braces with which the pattern matches none of the names.
func (p *Pattern) UnmatchedChoices(names []string) []string {
	var unmatched []string
	for _, at := range wildcard().FindAllStringIndex(p.text, -1) {
		token := p.text[at[0]:at[1]]
		if token[0] != '{' || !strings.Contains(token, ",") {
			continue
		}
		for choice := range strings.SplitSeq(token[1:len(token)-1], ",") {
			choice = strings.TrimSpace(choice)
			narrowed, err := Compile(p.text[:at[0]] + choice + p.text[at[1]:])
			if err != nil || !slices.ContainsFunc(names, func(name string) bool { return narrowed.whole.MatchString(name + "/") }) {
				unmatched = append(unmatched, choice)
			}
		}
	}
	return unmatched
}
