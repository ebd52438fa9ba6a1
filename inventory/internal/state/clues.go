package state

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A Clue is a short text among an instance's attributes that could be a host's name, address
// or id. Clues are compared and never shown, so sensitive values give them too.
type Clue struct {
	Path, Text string
	// IsAddress is set if the text is an IP address or a name with dots.
	IsAddress bool
}

// textClues returns the clues in all attributes.
func textClues(attrs map[string]any) []Clue {
	var clues []Clue
	eachWord(make([]string, 0, 8), attrs, func(path []string, word string) {
		clues = appendClues(clues, path, word, addressIn(word))
	})
	return sortClues(clues)
}

// addressClues returns the IP addresses in some attributes.
func addressClues(attrs map[string]any, names []string) []Clue {
	var clues []Clue
	visit := func(path []string, word string) {
		if !startsLikeIP(word) {
			return
		}
		if a := addressIn(word); a.IP().IsValid() {
			clues = appendClues(clues, path, word, a)
		}
	}
	path := make([]string, 0, 8)
	for _, name := range names {
		eachWord(append(path, name), attrs[name], visit)
	}
	return sortClues(clues)
}

// appendClues adds a word or, if it is the address a, that with and without its port.
func appendClues(clues []Clue, path []string, word string, a address.Address) []Clue {
	attribute := strings.Join(path, ".")
	clues = append(clues, Clue{attribute, cmp.Or(a.Host, word), a.Host != ""})
	if a.Port != 0 {
		clues = append(clues, Clue{attribute, a.String(), true})
	}
	return clues
}

func sortClues(clues []Clue) []Clue {
	slices.SortFunc(clues, func(a, b Clue) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Text, b.Text))
	})
	return slices.Clip(slices.Compact(clues))
}

// eachWord visits the strings in v that are short and hold no space.
func eachWord(path []string, v any, visit func(path []string, word string)) {
	const maxLength = 255
	switch v := v.(type) {
	case value.Secret:
		eachWord(path, v.Value, visit)
	case []any:
		for _, item := range v {
			eachWord(path, item, visit)
		}
	case map[string]any:
		for key, field := range v {
			eachWord(append(path, key), field, visit)
		}
	case string:
		word := strings.TrimSpace(v)
		if word != "" && len(word) <= maxLength && !strings.Contains(word, " ") && !strings.Contains(word, "\n") {
			visit(path, word)
		}
	}
}

func addressIn(word string) address.Address {
	if !mayBeAddress(word) {
		return address.Address{}
	}
	a, _ := address.Parse(word)
	return a
}

// mayBeAddress is a quick test that most other words fail.
func mayBeAddress(word string) bool {
	dots, colons := 0, 0
	for i := range len(word) {
		switch c := word[i]; {
		case c == '.':
			dots++
		case c == ':' && dots+colons == 0 && i > len("[fe80"): // as in a time of day, after its date
			return false
		case c == ':':
			colons++
		case c <= ' ', c == ',', colons > 0 && dots == 0 && c > 'f':
			return false
		}
	}
	return dots > 0 || colons > 1
}

func startsLikeIP(word string) bool {
	const longestGroup = len("[fe80:")
	return '0' <= word[0] && word[0] <= '9' || strings.Contains(word[:min(len(word), longestGroup)], ":")
}
