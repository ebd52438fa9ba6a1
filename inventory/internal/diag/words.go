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

// Nearest returns the choice that typed is likely a slip for, or "".
func Nearest(typed string, choices []string) string {
	typed = strings.ToLower(Clip(typed, maxQuoted))
	best, bestDistance := "", max(2, len(typed)/3)+1
	for _, choice := range choices {
		d := levenshtein.Distance(typed, strings.ToLower(choice), nil)
		if d < bestDistance || d == bestDistance && choice < best {
			best, bestDistance = choice, d
		}
	}
	return best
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
