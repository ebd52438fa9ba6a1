// Package glob matches paths, a bucket's keys and workspaces.
//
// As in a shell, * and ? match within one element and [a-z] matches one of a set.
// An element ** matches any number of elements, and {word} is a * whose text is remembered.
package glob

import (
	"regexp"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
)

// Words are the texts that placeholders stand for.
type Words map[string]string

// A Pattern is a compiled glob. Its elements are separated by slashes.
type Pattern struct {
	text  string
	whole *regexp.Regexp
}

// Placeholder matches a {word}.
var Placeholder = regexp.MustCompile(`\{([A-Za-z_]\w*)\}`)

var wildcard = regexp.MustCompile(Placeholder.String() + `|\*+|\?|\[[!^]?[^\]/]+\]|\\.`)

// Is reports whether text has a wildcard or a placeholder.
func Is(text string) bool { return strings.ContainsAny(text, "*?[") || Placeholder.MatchString(text) }

// Placeholders returns the words in braces.
func Placeholders(text string) []string {
	var words []string
	for _, match := range Placeholder.FindAllStringSubmatch(text, -1) {
		words = append(words, match[1])
	}
	return words
}

// Fill replaces the placeholders in text that words has.
func (words Words) Fill(text string) string {
	return Placeholder.ReplaceAllStringFunc(text, func(placeholder string) string {
		if word, known := words[strings.Trim(placeholder, "{}")]; known {
			return word
		}
		return placeholder
	})
}

// Compile parses a glob.
func Compile(text string) (*Pattern, error) {
	var source strings.Builder
	for element := range strings.SplitSeq(text, "/") {
		if element == "**" {
			source.WriteString(`(?:[^/]*/)*`)
		} else {
			source.WriteString(translate(element) + "/")
		}
	}
	whole, err := regexp.Compile("^" + source.String() + "$")
	if err != nil {
		return nil, diag.New("%s is not a valid glob", diag.Quote(text)).Try("Check what is between its square brackets.").OfKind(diag.Setting)
	}
	return &Pattern{text, whole}, nil
}

func translate(element string) string {
	var source strings.Builder
	end := 0
	for _, at := range wildcard.FindAllStringIndex(element, -1) {
		source.WriteString(regexp.QuoteMeta(element[end:at[0]]))
		end = at[1]
		token := element[at[0]:end]
		switch token[0] {
		case '{':
			source.WriteString("(?P<" + strings.Trim(token, "{}") + ">[^/]*)")
		case '*':
			source.WriteString("[^/]*")
		case '?':
			source.WriteString("[^/]")
		case '[':
			source.WriteString(strings.NewReplacer("[!", "[^/", "[^", "[^/").Replace(token))
		default:
			source.WriteString(regexp.QuoteMeta(token[1:]))
		}
	}
	return source.String() + regexp.QuoteMeta(element[end:])
}

// Match reports whether name matches, and what the placeholders stand for. One that is repeated must stand for the same text.
func (p *Pattern) Match(name string) (Words, bool) {
	match := p.whole.FindStringSubmatch(name + "/")
	if match == nil {
		return nil, false
	}
	words := Words{}
	for i, word := range p.whole.SubexpNames()[1:] {
		if earlier, repeated := words[word]; repeated && earlier != match[i+1] {
			return nil, false
		}
		words[word] = match[i+1]
	}
	return words, true
}

// Covers reports whether the pattern matches name, or a folder above it.
func (p *Pattern) Covers(name string) bool {
	for {
		if _, matches := p.Match(name); matches {
			return true
		}
		slash := strings.LastIndex(name, "/")
		if slash < 0 {
			return false
		}
		name = name[:slash]
	}
}
