package backend

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// A Table sorts every argument of a backend. One that it does not list is
// refused: it might change what is read, or who reads it.
//
// The arguments of a block are written "block.argument", and the block itself is not listed.
type Table struct {
	Honoured   []string
	Irrelevant []string // they bear only on writing a state
}

// Takes reports whether the table lists all of some arguments.
func (t Table) Takes(values Values) bool { return t.check("", values) == nil }

func (t Table) check(backend string, values Values) error {
	var problems diag.List
	known := slices.Concat(t.Honoured, t.Irrelevant)
	for _, name := range cloud.UnknownArguments(values, known) {
		problems.Add(unknownArgument(backend, name, known))
	}
	return problems.Err()
}

func unknownArgument(backend, name string, known []string) error {
	const otherwise = "If the name is right, pass --read terraform, which lets Terraform or OpenTofu do the reading."
	fix := diag.Suggest(name, known, otherwise)
	return diag.New("the %s backend has no argument %s that tf-inventory knows", backend, cloud.ShownName(name)).Try("%s", fix)
}
