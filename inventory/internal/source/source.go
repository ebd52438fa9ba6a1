// Package source opens the places that hold states. Nothing outside it asks what kind a source is.
//
// A [Spec] is what the user wrote. Its globs are expanded into matches, and each match becomes a [Place]
// with all its settings. A saved file is then ready to be read. For a folder, a URL or a backend alone, a
// stack and a route to it are settled, and each of its workspaces that is asked for is one [Source].
//
// A backend that can be read directly is one package, and one line in [backendTypes].
package source

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/parallel"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Spec is a source as the user wrote it.
type Spec struct {
	// Location is a path, a glob, a URL or "-". It is "" for a backend that the settings describe.
	Location string
	// Base is where relative paths among a backend's arguments start, if it has no folder.
	Base string
	// Name is a group of the source's hosts, and Prefix goes before each host's name.
	Name, Prefix string
	Settings     settings.Values
	Vars         model.Vars
	Exclude      []Exclusion

	// Glob is set for a match of a glob in the location or the workspace. It is the
	// spec that has the glob, and all its matches point to the same one.
	Glob *Spec
	// StrayJSON is set for a JSON file that a glob matched beside folders, and may not have been meant to.
	StrayJSON bool

	words  glob.Words // what the placeholders stand for
	only   string     // if set, the name that the user picked among the matches
	within string     // if set, the narrower glob that the user picked in a bucket
	picked bool       // the user picked some of the matches, in any way
	// oneWorkspace is set if the user picked one in place of the config's glob.
	oneWorkspace bool
	seen         *seen // shared by all the matches of a written source
}

// A Source is one state to read, by a route that is settled.
type Source interface {
	Place() Place
	// Fingerprint returns what decides the result of a read, or false if that cannot be told.
	Fingerprint() (Fingerprint, bool)
	Read(ctx context.Context, need state.Need) (Reading, error)
}

// A Place says where a source is, and how the user wants it read.
type Place struct {
	// Spec has all the settings in force for it, its own over the given ones, and no glob.
	// Its location may hold credentials.
	Spec
	Label     string // for messages
	Where     string // where the state is, for reports
	Workspace string
	// ReadOnce is set for what can be read only once, and so cannot be named in a config.
	ReadOnce bool
	// Optional is set for a workspace that is listed whether or not it was ever used.
	Optional bool

	url    string   // of the state, if that is known
	listed []string // the stack's workspaces, if a bucket's listing has shown them
}

// A Reading is what a read gave.
type Reading struct {
	State  *state.State
	How    string
	Saved  bool // it came from a file or a pipe, and not from where a stack keeps it
	Doubts []diag.Doubt
	// Version is what [Fingerprint.Version] would have said of this very state. It may be set with an error too.
	Version string
}

// A Fingerprint stands for the result of a read.
type Fingerprint struct {
	Parts []string
	Slow  bool // the read is worth caching
	// Version, if set, asks which state the source holds now. It returns "" if it cannot vouch for one.
	Version func(context.Context) string
}

func isStdin(s Spec) bool { return s.Location == stdinLocation }

// isBackendAlone reports whether a source is a backend with no checkout.
func isBackendAlone(s Spec) bool { return s.Location == "" }

func isURL(s Spec) bool { return paths.IsURL(s.Location) }

func isFolder(s Spec) bool { return paths.IsDir(s.Location) }

// onDisk reports whether the location is a path, or a glob for some.
func (s Spec) onDisk() bool { return !isStdin(s) && !isBackendAlone(s) && !isURL(s) }

// Input is what a program hands to its sources.
type Input struct {
	Stdin io.Reader
	// Value, if not nil, is the JSON value of a hosts output, and replaces every source.
	Value []byte
}

// An opener holds what the sources of one run share.
type opener struct {
	Input
	backendTypes func() []backend.Type // they share their sign-ins
	ancestors    func() folder.Applies
	turns        *semaphore.Weighted
}

func newOpener(ctx context.Context, input Input) *opener {
	const maxFoldersAtOnce = 8
	return &opener{
		Input:        input,
		backendTypes: sync.OnceValue(backendTypes),
		ancestors:    sync.OnceValue(func() folder.Applies { return folder.Ancestors(ctx) }),
		turns:        semaphore.NewWeighted(maxFoldersAtOnce),
	}
}

// takeTurn waits until a folder may be read, which may take a process.
func (o *opener) takeTurn(ctx context.Context) (done func(), err error) {
	if o.turns.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { o.turns.Release(1) }, nil
}

// Open returns the sources that specs stand for, in order. It reads no state.
// Their own settings lie over the given ones.
func Open(ctx context.Context, specs []Spec, given settings.Values, input Input) ([]Source, error) {
	if input.Value != nil {
		return openValue(specs, given, input.Value)
	}
	for _, written := range specs {
		if err := checkBackendSettings(written.Settings.Over(given)); err != nil {
			return nil, err
		}
	}
	matches, err := expandAll(specs, given)
	problems := diag.From(err)
	o := newOpener(ctx, input)
	opened := make([][]Source, len(matches))
	problems.Add(parallel.Each(len(matches), func(i int) (err error) {
		place := matches[i].place(given)
		opened[i], err = o.open(ctx, place)
		return diag.At(place.Label, err)
	}))
	if len(problems) > 0 {
		return nil, problems
	}
	sources, err := keepPicked(specs, slices.Concat(opened...))
	if err != nil {
		return nil, err
	}
	return sources, checkSpelling(matches)
}

// expandAll returns the specs with their globs on disk expanded. With an error it returns the others.
func expandAll(specs []Spec, given settings.Values) ([]Spec, error) {
	problems := diag.From(checkStdin(specs))
	var matches []Spec
	for _, written := range specs {
		problems.Add(written.checkPlaceholders(given))
		if written.Glob == nil {
			written.seen = &seen{source: written}
		}
		expanded, err := written.expand()
		problems.Add(err)
		matches = append(matches, slices.DeleteFunc(expanded, Spec.unpicked)...)
	}
	return matches, problems.Err()
}

func (o *opener) open(ctx context.Context, place Place) ([]Source, error) {
	if !isBackendAlone(place.Spec) && place.Settings.Has(settings.Backend.Row) {
		return nil, diag.New("a backend is a source of its own, and does not go with a path or a URL").
			Try("Keep one of them. To complete a folder's backend block, backend_config alone is enough.")
	}
	switch {
	case hasKeyGlob(place.Location) && isURL(place.Spec):
		return o.matchesInBucket(ctx, place)
	case isBackendAlone(place.Spec), isURL(place.Spec), isFolder(place.Spec):
		return o.openStack(ctx, place)
	}
	return o.openSaved(place)
}

// place settles what can be known of a spec without opening it.
func (s Spec) place(given settings.Values) Place {
	s.Settings = s.Settings.Over(given)
	if workspace := settings.Workspace.In(s.Settings); workspace != "" { // it may use the location's words
		s.Settings = s.Settings.With(settings.Workspace.Row, cmp.Or(s.words.Fill(workspace), workspace))
	}
	workspace := cmp.Or(chosenWorkspace(s.Settings), backend.DefaultWorkspace)
	return Place{Spec: s, Label: s.Shown(), Where: s.Shown(), Workspace: workspace}
}

// Shown returns the source as a message may name it.
func (s Spec) Shown() string {
	switch {
	case isStdin(s):
		return stdinLabel
	case isBackendAlone(s):
		return "the " + diag.Clip(settings.Backend.In(s.Settings), 40) + " backend"
	case isURL(s):
		return withoutCredentials(s.Location)
	}
	return paths.Shown(s.Location)
}

func chosenWorkspace(given settings.Values) string {
	return cmp.Or(settings.Workspace.In(given), os.Getenv("TF_WORKSPACE"))
}
