package source

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/binary"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A stack is what a source's workspaces have in common, apart from the route to them.
type stack struct {
	settings settings.Values
	backend  folder.Backend
	// chosen is the workspace that the user chose in any way, or "".
	chosen string
	// folder has only a Dir if there is no checkout.
	folder   folder.Folder
	checkout bool
	asItIs   bool             // the folder alone says where the state is
	unit     *terragrunt.Unit // nil unless Terragrunt configures it
	applies  folder.Applies   // of this stack, by this process's ancestors
}

// backendFileVariable names the file in which AWX hands over a backend's settings.
const backendFileVariable = "TF_BACKEND_CONFIG_FILE"

// stackAt finds out the backend of a folder, of a URL, or of the settings alone.
func (o *opener) stackAt(ctx context.Context, place Place) (s stack, err error) {
	program := settings.Binary.In(place.Settings)
	switch {
	case isBackendAlone(place.Spec):
		s.backend, err = backendOfSettings(place)
		s.chosen = chosenWorkspace(place.Settings)
	case isURL(place.Spec): // TF_WORKSPACE does not redirect it
		s.backend, s.chosen, err = o.backendAt(place)
		s.chosen = cmp.Or(settings.Workspace.In(place.Settings), s.chosen)
	case !IsStack(place.Location):
		err = notAStack(place.Location)
	case terragrunt.IsUnit(place.Location, program):
		s, err = o.unitStack(ctx, place)
	default:
		s, err = folderStack(place)
	}
	s.settings, s.checkout = place.Settings, place.onDisk()
	if s.checkout {
		s.applies = appliesOf(o.ancestors(), place.Location, program)
	} else {
		s.folder.Dir = s.backend.Dir
	}
	return s, err
}

func backendOfSettings(place Place) (folder.Backend, error) {
	items := settings.BackendConfig.In(place.Settings)
	if file := os.Getenv(backendFileVariable); file != "" && len(items) == 0 {
		items = []string{paths.Absolute(file)}
	}
	values, err := folder.ReadBackendConfig(items)
	return folder.Backend{Type: settings.Backend.In(place.Settings), Values: values, Dir: paths.Absolute(place.Base)}, err
}

// isRecorded reports whether the backend is the one that init recorded.
func (s stack) isRecorded() bool { return s.asItIs && s.folder.Initialised() }

// throughBinary says how Terraform or OpenTofu would read the stack.
func (s stack) throughBinary() binary.Stack {
	private := !s.asItIs || binary.NeedsPrivateInit(s.folder, s.backend)
	return binary.Stack{Program: s.program(), Folder: s.folder, Backend: s.backend, Private: private}
}

// program returns the binary that would read the stack.
func (s stack) program() binary.Program {
	var p binary.Program
	switch chosen := settings.Binary.In(s.settings); {
	case chosen != "" && !terragrunt.IsProgram(chosen):
		p.Names = []string{chosen}
	case s.unit != nil:
		p = terragrunt.Wrapped(s.folder, s.unit.Binary)
	case s.checkout && terragrunt.IsCopy(s.folder.Dir):
		p = terragrunt.Wrapped(s.folder, os.Getenv("TG_CTX_TF_PATH")) // what Terragrunt tells a hook
	default:
		p = binary.For(s.folder)
	}
	p.Forbidden = s.reads(settings.ReadDirect)
	return p
}

// reads reports whether the user asks for a way of reading.
func (s stack) reads(way string) bool { return settings.Read.In(s.settings) == way }

// fingerprint lists what, on this machine, decides which state is read.
func (s stack) fingerprint() []string {
	parts := s.folder.Fingerprint()
	if s.unit != nil {
		parts = s.unit.Fingerprint()
	}
	return append(parts, cloud.Digest(syntax.Literal(s.backend)))
}

// openStack returns the source for the chosen workspace, or one for each that a glob matches.
func (o *opener) openStack(ctx context.Context, place Place) ([]Source, error) {
	s, err := o.stackAt(ctx, place)
	if err != nil {
		return nil, err
	}
	r, err := o.routeTo(s)
	if err != nil {
		return nil, err
	}
	if !place.HasWorkspaceGlob() {
		one, err := o.openWorkspace(ctx, s, r, place, s.chosen)
		return []Source{one}, err
	}
	names, err := matchingWorkspaces(ctx, r, place)
	if err != nil {
		return nil, err
	}
	place.Glob = cmp.Or(place.Glob, new(place.Spec))
	var sources []Source
	for _, name := range names {
		match := place
		match.Spec = place.inWorkspace(name)
		match.Optional = name == backend.DefaultWorkspace && len(names) > 1
		if match.unpicked() {
			continue
		}
		one, err := o.openWorkspace(ctx, s, r, match, name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, one)
	}
	return sources, nil
}

func matchingWorkspaces(ctx context.Context, r route, place Place) ([]string, error) {
	text := settings.Workspace.In(place.Settings)
	pattern, err := glob.Compile(text)
	known := place.listed
	if err == nil && known == nil {
		known, err = r.workspaces(ctx)
	}
	if err != nil {
		return nil, err
	}
	place.seen.addWorkspaces(text, known)
	matches := slices.DeleteFunc(slices.Sorted(slices.Values(known)), func(name string) bool {
		_, matches := pattern.Match(name)
		return !matches || place.excludesWorkspace(name)
	})
	if len(matches) == 0 {
		return nil, diag.New("no workspace matches %s", diag.Quote(text)).Try("%s", diag.Choose(text, known))
	}
	return matches, nil
}

func (o *opener) openWorkspace(ctx context.Context, s stack, r route, place Place, chosen string) (Source, error) {
	if err := s.applies.Check(cmp.Or(chosen, backend.DefaultWorkspace)); err != nil {
		return nil, err
	}
	w, err := r.locate(ctx, chosen)
	if err != nil {
		return nil, err
	}
	place.Workspace, place.Where, place.url = w.name, cmp.Or(w.where, place.Where), w.url
	if _, direct := r.(directRoute); direct && !s.checkout {
		place.Label = w.where
	} else if w.name != backend.DefaultWorkspace {
		place.Label += " (workspace " + diag.Clip(w.name, 100) + ")"
	}
	return stackSource{o, s, r, w, place}, nil
}

// A stackSource is one workspace of a stack.
type stackSource struct {
	opener    *opener
	stack     stack
	route     route
	workspace workspace
	place     Place
}

func (s stackSource) Place() Place { return s.place }

func (s stackSource) Fingerprint() (Fingerprint, bool) { return s.route.fingerprint(s.workspace), true }

func (s stackSource) Read(ctx context.Context, need state.Need) (Reading, error) {
	if _, direct := s.route.(directRoute); !direct {
		done, err := s.opener.takeTurn(ctx)
		if err != nil {
			return Reading{}, err
		}
		defer done()
	}
	reading, err := s.route.read(ctx, s.workspace, need)
	if s.stack.applies.Invoking(s.workspace.name) { // the lock is that of the action which runs us
		reading.Doubts = nil
	}
	if s.stack.unit != nil && s.stack.unit.OnlyTerragrunt == "" {
		reading.How += ", as Terragrunt configures it"
	}
	return reading, err
}

// checkApplied words the error of a binary that found no state, or only a placeholder.
func (s stack) checkApplied(w workspace, st *state.State, err error) error {
	if errors.Is(err, state.ErrNeverApplied) {
		return s.neverApplied(w)
	}
	return checkApplied(st, err)
}

func (s stack) neverApplied(w workspace) diag.Problem {
	return diag.New("there is no state for the workspace %s: the stack was never applied", diag.Quote(w.name)).
		Try("%s%s", state.ErrNeverApplied.Fix, adviseGlob(s.folder.Dir)).OfKind(diag.NoState)
}
