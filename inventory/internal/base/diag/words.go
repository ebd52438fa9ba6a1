package diag

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
)

const (
	maxQuoted = 100
	maxListed = 12
)

// Clip shortens s to at most n characters and an ellipsis.
func Clip(s string, n int) string {
	for i := range s {
		if n == 0 {
			return s[:i] + "…"
		}
		n--
	}
	return s
}

// Quote renders a user's name for a message: short, and free of control codes.
func Quote(name string) string {
	return strconv.Quote(Clip(name, maxQuoted))
}

// Join lists names in order for a message, and counts those that do not fit.
func Join(names []string) string {
	shown := slices.Sorted(slices.Values(names))[:min(len(names), maxListed)]
	for i, name := range shown {
		shown[i] = Clip(name, maxQuoted)
	}
	list := strings.Join(shown, ", ")
	if more := len(names) - len(shown); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

// Count puts a number before a noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Nearest returns the choice that typed is likely a slip for, or "".
func Nearest(typed string, choices []string) string {
	return Within(max(2, min(len(typed), maxQuoted)/3), typed, choices)
}

// Within returns the choice that the fewest edits make of typed, if it takes no
// more than limit, or "". The start of a choice is always within the limit.
func Within(limit int, typed string, choices []string) string {
	const shortestStart = 4
	typed = strings.ToLower(Clip(typed, maxQuoted))
	nearest, fewest := "", limit+1
	for _, choice := range slices.Sorted(slices.Values(choices)) {
		lower := strings.ToLower(choice)
		edits := levenshtein.Distance(typed, lower, nil)
		if len(typed) >= shortestStart && strings.HasPrefix(lower, typed) {
			edits = min(edits, limit)
		}
		// Swapped letters count as two edits, so among equals the same length wins.
		swapped := edits == fewest && nearest != "" && len(nearest) != len(typed) && len(choice) == len(typed)
		if edits < fewest || swapped {
			nearest, fewest = choice, edits
		}
	}
	return nearest
}

// Suggest is the next step after a wrong word: the nearest choice if there is one, and then the rest.
func Suggest(typed string, choices []string, rest string) string {
	if near := Nearest(typed, choices); near != "" {
		return strings.TrimSpace("Did you mean " + near + "? " + rest)
	}
	return rest
}

// Choose is the next step after a wrong name: the nearest choice, and the rest.
func Choose(typed string, choices []string) string {
	if len(choices) == 0 {
		return "There are none to choose from."
	}
	if near := Nearest(typed, choices); near != "" {
		return fmt.Sprintf("Did you mean %s? Choose from: %s.", Quote(near), Join(choices))
	}
	return fmt.Sprintf("Choose from: %s.", Join(choices))
}

// Few lists the first items in their order, and counts the rest.
func Few(items []string) string {
	const maxShown = 4
	list := Clip(strings.Join(items[:min(len(items), maxShown)], ", "), 600)
	if len(items) > maxShown {
		list += fmt.Sprintf(" and %d more", len(items)-maxShown)
	}
	return list
}
