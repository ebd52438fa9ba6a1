package backend

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// A Table sorts every argument of a backend. One that it does not list is
// refused: it might change what is read, or who reads it.
//
// The arguments of a block are written "block.argument", and the block itself is not listed.
type Table struct {
	Honoured   []string
	Irrelevant []string // they bear only on writing
}

func (t Table) check(backend string, values Values) error {
	var problems diag.List
	known := slices.Concat(t.Honoured, t.Irrelevant)
	for _, name := range argumentNames(values, "", known) {
		if !slices.Contains(known, name) {
			problems.Add(unknownArgument(backend, name, known))
		}
	}
	return problems.Err()
}

func unknownArgument(backend, name string, known []string) error {
	const otherwise = "If the name is right, pass --read terraform, which lets Terraform or OpenTofu do the reading."
	fix := diag.Suggest(name, known, otherwise)
	shown := diag.Quote(name)
	if len(name) > 20 && name != strings.ToLower(name) { // a key in base64 ends in "=", and passes for KEY=
		shown = value.Masked
	}
	return diag.New("the %s backend has no argument %s that tf-inventory knows", backend, shown).Try("%s", fix)
}

// argumentNames lists what is set, and goes into the blocks among the known names.
func argumentNames(values Values, prefix string, known []string) []string {
	var names []string
	for _, key := range value.Keys(values) {
		name := prefix + key
		isBlock := slices.ContainsFunc(known, func(other string) bool { return strings.HasPrefix(other, name+".") })
		switch {
		case values[key] == nil:
		case isBlock:
			fields, _ := cloud.BlockFields(values[key])
			names = append(names, argumentNames(fields, name+".", known)...)
		default:
			names = append(names, name)
		}
	}
	return names
}
