// Package source opens the places that hold states. Nothing outside it asks what kind a source is.
//
// A kind of source is one file, and one line in [kinds].
package source

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
)

// A Spec is a source as the user wrote it.
type Spec struct {
	Location string
	// Name is a group of the source's hosts, and Prefix goes before each host's name.
	Name, Prefix string
	Settings     settings.Values
	Vars         model.Vars
}

// A Source is one state to read.
type Source interface {
	Place() Place
	// Fingerprint returns what decides the result of a read, or false if that cannot be told.
	Fingerprint() (Fingerprint, bool)
	// Read returns the state, and says how it was obtained.
	Read(ctx context.Context, need state.Need) (st *state.State, how string, err error)
}

// A Place says where a source is, and how the user wants it read.
type Place struct {
	// Spec has the settings in force, and no glob or placeholder.
	Spec
	Label     string // for messages
	Workspace string
	// Passing is set for what can be read only once, and so cannot be named in a config.
	Passing bool
}

// A Fingerprint stands for the result of a read.
type Fingerprint struct {
	Parts []string
	Slow  bool // the read is worth caching
}

// A kind is a sort of source.
type kind struct {
	claims func(Spec) bool
	onDisk bool // its location is a path or a glob
	open   func(context.Context, Place, Input) (Source, error)
}

// kinds lists the sorts of source. The first that claims a spec opens it.
func kinds() []kind {
	return []kind{
		{claims: isStdin, open: openStdin},
		{claims: isFolder, open: openFolder, onDisk: true},
		{claims: func(Spec) bool { return true }, open: openFile, onDisk: true},
	}
}

func (s Spec) kind() kind {
	all := kinds()
	return all[slices.IndexFunc(all, func(k kind) bool { return k.claims(s) })]
}

// Input is what a program hands to its sources.
type Input struct {
	Stdin io.Reader
	// Value, if not nil, is the JSON value of a hosts output, and replaces every source.
	Value []byte
}

// Open returns the sources that specs stand for, in order, having made every
// check that needs no process. Their own settings lie over the given ones.
func Open(ctx context.Context, specs []Spec, given settings.Values, input Input) ([]Source, error) {
	if input.Value != nil {
		spec, _ := ForFolder(specs, given, ".")
		return []Source{openValue(spec.place(given), input.Value)}, nil
	}
	var sources []Source
	var problems diag.List
	problems.Add(checkStdin(specs))
	for _, written := range specs {
		expanded, err := written.expand()
		problems.Add(err)
		for _, spec := range expanded {
			s, err := spec.kind().open(ctx, spec.place(given), input)
			problems.Add(err)
			sources = append(sources, s)
		}
	}
	if len(problems) > 0 {
		return nil, diag.OfKind(diag.Source, problems)
	}
	return sources, nil
}

// place settles what can be known of a spec without opening it.
func (s Spec) place(given settings.Values) Place {
	s.Settings = s.Settings.Over(given)
	s.Name = strings.ReplaceAll(s.Name, "{folder}", s.folderName())
	s.Prefix = strings.ReplaceAll(s.Prefix, "{folder}", s.folderName())
	return Place{Spec: s, Label: s.Location, Workspace: cmp.Or(chosenWorkspace(s.Settings), terraform.DefaultWorkspace)}
}

func chosenWorkspace(given settings.Values) string {
	return cmp.Or(settings.Workspace.In(given), os.Getenv("TF_WORKSPACE"))
}

// folderName is the last element of the location that tells a stack from others.
func (s Spec) folderName() string {
	name := strings.TrimSuffix(filepath.Base(s.Location), ".tfstate")
	if name == "terraform" && !isFolder(s) {
		return filepath.Base(filepath.Dir(s.Location))
	}
	return name
}
