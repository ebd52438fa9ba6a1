package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// A Row describes a setting, or a flag of one command.
type Row struct {
	Flag   string
	Key    string // in the config, if that is not the flag with underscores
	Arg    string // stands for the value in the help
	Help   string
	Traits Trait
	// Default, if set, is the text of the value that holds where none is given.
	Default string
	// Example, if set, is YAML that init offers in a comment.
	Example string

	Form
	parse func(earlier any, text string) (any, error)
}

// A Trait is something unusual about a setting.
type Trait uint8

// The traits.
const (
	NoKey      Trait = 1 << iota // the config has no key that is read by this row
	OfSource                     // a source can set it for itself
	OfRun                        // it is about the whole run. Any other is read from each source's settings, and so can be OfSource.
	FindsHosts                   // such settings answer one question, so each overrides them all
	Idle                         // it cannot change an inventory, and so is no part of the cache key
)

// Is reports whether the row has a trait.
func (r *Row) Is(trait Trait) bool { return r.Traits&trait != 0 }

// VariablePrefix starts the name of each setting's variable.
const VariablePrefix = "TF_INVENTORY_"

// Variable returns the name of the setting's environment variable.
func (r *Row) Variable() string {
	return VariablePrefix + strings.ToUpper(strings.ReplaceAll(r.Flag, "-", "_"))
}

// A Setting is a row whose value is a T.
type Setting[T any] struct {
	*Row
	fallback T
}

// In returns the setting's value. If it is not set, that is its default, or else zero.
func (s Setting[T]) In(values Values) T {
	if v, given := values[s.Row].value.(T); given {
		return v
	}
	return s.fallback
}

// Flag describes a flag that is neither a variable nor a config key.
func Flag[T any](t Type[T], row Row) Setting[T] {
	row.Form = t.Form
	row.parse = func(earlier any, text string) (any, error) {
		typed, _ := earlier.(T)
		return t.parse(typed, text)
	}
	s := Setting[T]{Row: &row}
	if row.Default != "" {
		var err error
		if s.fallback, err = t.parse(s.fallback, row.Default); err != nil {
			panic(err)
		}
	}
	return s
}

var table []*Row

// Table returns every setting, in the order of their flags.
func Table() []*Row { return table }

func define[T any](t Type[T], row Row) Setting[T] {
	if row.Is(OfRun) && row.Is(OfSource) {
		panic("--" + row.Flag + " is about the whole run, and so cannot be a source's own")
	}
	row.Key = cmp.Or(row.Key, strings.ReplaceAll(row.Flag, "-", "_"))
	s := Flag(t, row)
	table = append(table, s.Row)
	slices.SortFunc(table, func(a, b *Row) int { return strings.Compare(a.Flag, b.Flag) })
	return s
}

// Advise spells a list as a flag, and as a line of the config, since Ansible passes no flags.
func (r *Row) Advise(items ...string) string {
	return fmt.Sprintf("--%s %s (in the config, %s)", r.Flag, strings.Join(items, ","), r.Line(items...))
}

// Line spells a list as a line of the config.
func (r *Row) Line(items ...string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = diag.YAMLWord(item)
	}
	return r.Key + ": [" + strings.Join(words, ", ") + "]"
}
