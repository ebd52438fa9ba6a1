// Package lazy keeps work out of start-up, which is most of the time of a small run.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns an expression that is compiled on first use.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
