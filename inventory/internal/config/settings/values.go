package settings

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
)

// Values are the settings that were given in one place, or in several laid over
// one another. Each is valid.
type Values map[*Row]given

type given struct {
	value any
	texts []string
}

// Add sets a value, or adds an item to a list. It is for building v: a copy shares its lists.
func (v Values) Add(row *Row, text string) error {
	earlier := v[row]
	parsed, err := row.parse(earlier.value, text)
	if err != nil {
		return err
	}
	if row.Split == nil {
		earlier.texts = nil
	}
	v[row] = given{parsed, append(earlier.texts, text)}
	return nil
}

// AddFlag is like Add, for what was typed after a flag.
func (v Values) AddFlag(row *Row, typed string) error {
	if row.Split == nil || row.Pairs {
		return v.addAll(row, "--"+row.Flag, typed)
	}
	return v.addAll(row, "--"+row.Flag, row.Split(typed)...)
}

func (v Values) addVariable(row *Row, typed string) error {
	if row.Split == nil {
		return v.addAll(row, row.Variable(), typed)
	}
	return v.addAll(row, row.Variable(), splitVariable(row, typed)...)
}

func (v Values) addAll(row *Row, name string, items ...string) error {
	// An unset shell variable must not quietly select the default.
	if len(items) == 0 || items[0] == "" {
		return diag.New("%s is empty", name).Try("Give it a value, or leave it out.")
	}
	var problems diag.List
	for _, item := range items {
		if row.IsPath != nil && row.IsPath(item) { // no shell expands it in a variable, or after --flag=
			item = paths.Home(item)
		}
		problems.Add(v.Add(row, item))
	}
	return diag.At(name, problems.Err())
}

// With returns v with a setting replaced by texts that are known to be valid, or unset if there are none.
func (v Values) With(row *Row, texts ...string) Values {
	changed := Values{}
	maps.Copy(changed, v)
	delete(changed, row)
	for _, text := range texts {
		if err := changed.Add(row, text); err != nil {
			panic(err)
		}
	}
	return changed
}

// Has reports whether a setting is given.
func (v Values) Has(row *Row) bool { return v[row].texts != nil }

// Texts returns a setting as it was written: its one text, or the items of a list.
func (v Values) Texts(row *Row) []string { return slices.Clip(v[row].texts) }

// Over returns v, and what it leaves of the values below it.
func (v Values) Over(below Values) Values {
	layered := below.Unless(v)
	maps.Copy(layered, v)
	return layered
}

// Completing returns v with the items of backend_config in below put before its own. Were they
// replaced, one added argument would drop the file that chooses the environment.
func (v Values) Completing(below Values) Values {
	if !v.Has(BackendConfig.Row) {
		return v
	}
	return v.With(BackendConfig.Row, slices.Concat(below.Texts(BackendConfig.Row), v.Texts(BackendConfig.Row))...)
}

// Unless returns the values that above does not override.
func (v Values) Unless(above Values) Values {
	findsHosts := slices.ContainsFunc(table, func(row *Row) bool { return row.Is(FindsHosts) && above.Has(row) })
	left := Values{}
	for row, g := range v {
		overridden := above.Has(row) || findsHosts && row.Is(FindsHosts)
		if !overridden {
			left[row] = g
		}
	}
	return left
}

// Kinds returns the kinds of hosts that the user asks for. To name a file is to ask for files.
func (v Values) Kinds() []string {
	if v.Has(Rendered.Row) {
		return append(slices.Clip(From.In(v)), Files)
	}
	return From.In(v)
}

// Check refuses values, given in one place, that do not go together.
func (v Values) Check() error {
	for _, kind := range v.Kinds() {
		if v.Has(Output.Row) && kind != Outputs {
			return diag.New("named outputs are the only source of hosts, so `from: %s` cannot apply", kind).
				Try("Keep one of the two settings.")
		}
	}
	return nil
}

// Fingerprint lists the values that bear on an inventory.
func (v Values) Fingerprint() []string {
	var parts []string
	for _, row := range table {
		if v.Has(row) && !row.Is(Idle) {
			parts = append(parts, fmt.Sprintf("%s %q", row.Flag, v.Texts(row)))
		}
	}
	return parts
}
