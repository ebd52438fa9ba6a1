package source

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/binary"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A stack is what a source's workspaces have in common, apart from the route to them.
type stack struct {
	settings settings.Values
	// chosen is the workspace that the user chose in any way, or "".
	chosen string
	// folder has only a Dir if there is no checkout.
	folder   folder.Folder
	checkout bool
	unit     *terragrunt.Unit // nil unless Terragrunt configures it
	applies  folder.Applies   // of this stack, by this process's ancestors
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

// fingerprint lists what, on this machine, decides which state of a backend is read.
func (s stack) fingerprint(b folder.Backend) []string {
	parts := s.folder.Fingerprint()
	if s.unit != nil {
		parts = s.unit.Fingerprint()
	}
	return append(parts, cloud.Digest(syntax.Literal(b)))
}

// open returns the source for the chosen workspace, or one for each that a glob matches.
func (s stack) open(ctx context.Context, r route, place Place) ([]Source, error) {
	if !place.HasWorkspaceGlob() {
		one, err := s.openWorkspace(ctx, r, place, s.chosen)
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
		one, err := s.openWorkspace(ctx, r, match, name)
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

func (s stack) openWorkspace(ctx context.Context, r route, place Place, chosen string) (Source, error) {
	if err := s.applies.Check(cmp.Or(chosen, backend.DefaultWorkspace)); err != nil {
		return nil, err
	}
	w, where, err := r.locate(ctx, chosen)
	if err != nil {
		return nil, err
	}
	place.Workspace, place.Where = w.name, cmp.Or(where, place.Where)
	if _, direct := r.(directRoute); direct && !s.checkout {
		place.Label = where
	} else if w.name != backend.DefaultWorkspace {
		place.Label += " (workspace " + diag.Clip(w.name, 100) + ")"
	}
	return stackSource{s, r, w, place}, nil
}

// A stackSource is one workspace of a stack.
type stackSource struct {
	stack     stack
	route     route
	workspace workspace
	place     Place
}

func (s stackSource) Place() Place { return s.place }

func (s stackSource) Fingerprint() (Fingerprint, bool) { return s.route.fingerprint(s.workspace), true }

func (s stackSource) Read(ctx context.Context, need state.Need) (Reading, error) {
	reading, err := s.route.read(ctx, s.workspace, need)
	if s.stack.applies.Invoking(s.workspace.name) { // the lock is that of the action which runs us
		reading.Doubts = nil
	}
	if s.stack.unit != nil && s.stack.unit.OnlyTerragrunt == "" {
		reading.How += ", as Terragrunt configures it"
	}
	return reading, s.stack.explainIncomplete(err)
}

// explainIncomplete adds the next step to a [backend.Incomplete].
func (s stack) explainIncomplete(err error) error {
	missing, incomplete := errors.AsType[backend.Incomplete](err)
	if !incomplete {
		return err
	}
	fix := "Give what is missing with --backend-config KEY=VALUE or --backend-config FILE, " +
		"as for `terraform init`, or as backend_config in the config."
	if s.checkout && len(s.folder.BackendFiles()) > 0 {
		fix += " These files are in the folder: " + diag.Join(s.folder.BackendFiles()) + "."
	}
	return diag.New("%v", missing).Try("%s", fix).OfKind(diag.Setting)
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
