package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

// A Unit says how to read a folder of Terragrunt's. If it is [Unit.Storable], its JSON holds all of it.
type Unit struct {
	Backend Backend
	// Through is set if Terragrunt itself must read the state, and Why gives the reason.
	// The backend is then empty, unless it is the local one.
	Through bool
	Why     string

	Workspace string // the one that the configuration chooses, or ""
	Selected  string // by `workspace select`, or ""
	Binary    string // the one that Terragrunt wraps, or "" for its default
	Copies    []terragrunt.Copy
	// Stamps holds, by path, the [Stamp] of the files that all this was drawn from.
	Stamps map[string]string

	encrypted  *folder           // the unit's module, if it encrypts the state
	variables  map[string]string // what the unit adds to the binary's environment
	ownLogin   bool              // some of those bear on the backend
	unrendered error             // why render failed, if it did
}

// NeedsBinary reports whether variables of the unit's own bear on the backend. A direct reader cannot take those.
func (u Unit) NeedsBinary() bool { return u.ownLogin }

// Storable reports whether u holds nothing that may be a secret.
func (u Unit) Storable() bool {
	inText := func(text string) bool { return maskCredentials(text) != text }
	values := map[string]any(u.Backend.Values)
	secret := slices.ContainsFunc(value.Keys(values), SecretArgument) || len(secretArguments(values)) > 0 ||
		slices.ContainsFunc(leafTexts(values), inText)
	return !secret && u.encrypted == nil && len(u.variables) == 0 && u.unrendered == nil
}

// Current reports whether the files that u was drawn from are unchanged.
func (u Unit) Current() bool {
	for path, stamp := range u.Stamps {
		if Stamp(path) != stamp {
			return false
		}
	}
	return true
}

func (u Unit) fingerprint() []string {
	return []string{backend.Digest(fmt.Sprint(u.Stamps, u.variables, u.Through))}
}

// Unit asks Terragrunt where the state of a [Stack.Terragrunt] is. Items lie on top of
// its answer, as in [Stack.Declared]. The workspace is the user's setting, which may be a glob.
//
// Where the configuration does not settle it, an initialised unit is left to Terragrunt, and any other is refused.
func (s *Stack) Unit(ctx context.Context, items []string, workspace string) (Unit, error) {
	if s.options.OnlyDirect {
		return Unit{}, diag.New("--read direct starts no binary, but only Terragrunt can tell where this unit's state is").
			Try("Drop --read direct, or give the state's own address as the source.")
	}
	binary, err := s.binary()
	if err != nil {
		return Unit{}, err
	}
	config, err := terragrunt.Render(ctx, binary, s.dir)
	if err != nil {
		copies := copiesOf(terragrunt.Unrendered(s.dir))
		if ctx.Err() != nil || len(copies) == 0 || len(items) > 0 {
			return Unit{}, err
		}
		return Unit{Through: true, Why: "it cannot render the configuration", Copies: copies, unrendered: err}, nil
	}

	r := s.resolve(config, items)
	asked := cmp.Or(workspace, r.unit.Workspace, os.Getenv("TF_WORKSPACE")) != ""
	obstacle := cmp.Or(r.obstacle, r.workspaceObstacle(asked))
	if len(items) > 0 || !r.initialised() {
		return r.unit, refusal(obstacle)
	}
	if err := r.checkRecord(); err != nil {
		return Unit{}, err
	}
	why := r.reasonToDefer(asked)
	if obstacle != nil {
		why = diag.From(obstacle)[0].What
	}
	if why == "" {
		return r.unit, nil
	}
	return r.unit.through(why), nil
}

func (u Unit) through(why string) Unit {
	u.Through, u.Why = true, why
	u.encrypted, u.variables, u.ownLogin = nil, nil, false
	if u.Backend.Type != localType {
		u.Backend = Backend{}
	}
	return u
}

// refusal gives an obstacle the next step that most of them share.
func refusal(obstacle error) error {
	var problems diag.List
	for _, p := range diag.From(obstacle) {
		if p.Fix == "" {
			p = diag.New("only Terragrunt can read this unit, since %s", p.What).
				Try("Run `terragrunt init` in its folder and use no --backend-config, " +
					"or give the state's own address as the source.")
		}
		problems = append(problems, p)
	}
	return problems.Err()
}

// copiesOf also counts the unit's own folder, in which Terragrunt before 1.0 ran a unit that has no source.
func copiesOf(config *terragrunt.Config) []terragrunt.Copy {
	copies := config.Copies()
	if len(copies) == 0 && config.Source == "" && wasUsed(config.Dir, dataDir(config.Dir)) {
		return []terragrunt.Copy{{Dir: config.Dir, Unit: config.Dir}}
	}
	return copies
}

// wasUsed reports whether init or an apply has left in dir what a read needs.
func wasUsed(dir, dataDir string) bool {
	return readPointer(dataDir).backend != "" || Backend{Dir: dir}.hasStates()
}

// hasStates reports whether a local backend holds any.
func (b Backend) hasStates() bool {
	return paths.Exists(b.statePath(DefaultWorkspace)) || paths.Exists(b.workspaceDir())
}

// As returns the stack that reads a unit's state. Unless Terragrunt must do that, it is for [NewPrivate] and [Stack.At].
func (s *Stack) As(u Unit) *Stack {
	other := *s
	other.unit = &u
	other.selected = u.Selected
	switch {
	case u.Through && len(u.Copies) > 0:
		other.dir = u.Copies[0].Unit
	case u.encrypted != nil:
		other.folder = *u.encrypted
	case !u.Through:
		other.folder = folder{}
	}
	return &other
}

// enterUnit returns a session of Terragrunt, which reads the workspace that the unit is in.
// It cannot list the others, and would create one that is missing.
func (s *Stack) enterUnit(ctx context.Context) (*session, error) {
	if s.Workspace != cmp.Or(s.unit.Workspace, s.selected, DefaultWorkspace) {
		const what = "the workspace %s cannot be checked through Terragrunt, which reads this unit since %s"
		return nil, diag.New(what, diag.Quote(s.Workspace), s.unit.Why).
			Try("Give the state's own address as the source, " +
				"or pipe it: terragrunt state pull | tf-inventory --source - --list")
	}
	x, err := s.newSession(ctx, s.dir)
	if err == nil && !errors.Is(s.unit.unrendered, terragrunt.ErrNoRender) {
		x.knownFault = s.unit.unrendered
	}
	return x, err
}
