package terragrunt

import (
	"cmp"
	"context"
	"os"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// A Unit says how to read a folder of Terragrunt's. If it is [Unit.Storable], its JSON holds all of it.
type Unit struct {
	Dir     string
	Backend folder.Backend
	// OnlyTerragrunt, if set, is the reason why Terragrunt itself must read the state.
	// The backend is then empty, unless it is certain or the local one.
	OnlyTerragrunt string
	// OwnLogin is set if variables of the unit's own bear on the backend. A direct reader cannot take those.
	OwnLogin bool

	Workspace string // the one that the configuration chooses, or ""
	Selected  string // by `workspace select`, or ""
	Binary    string // the one that Terragrunt wraps, or "" for its default
	Copies    []Copy
	// Stamps holds, by path, the [files.Stamp] of the files that all this was drawn from.
	Stamps map[string]string

	encrypting folder.Module // the unit's module, if it encrypts the state
	variables  folder.Env    // what the unit adds to the binary's environment
	unwatched  bool          // it rests on more than Stamps covers
	unrendered error         // why render failed, if it did
}

// Options are what the user asks of a unit, and what is known of its backend.
type Options struct {
	// Program is the Terragrunt that the user chose, or "".
	Program string
	// Items lie on top of the unit's backend, as for [folder.Folder.Declared].
	Items []string
	// HasWorkspace is set if the user names a workspace, or a glob for some.
	HasWorkspace bool
	// PreferTerragrunt has Terragrunt read any unit that it can.
	PreferTerragrunt bool
	// Types are the backends that can be read directly.
	Types []backend.Type
}

// Resolve asks Terragrunt where the state of the unit in dir is.
// Where the configuration does not settle it, an initialised unit is left to Terragrunt, and any other is refused.
func Resolve(ctx context.Context, dir string, options Options) (Unit, error) {
	program, err := Program(dir, options.Program).Path()
	if err != nil {
		return Unit{}, err
	}
	config, err := render(ctx, program, dir)
	if err != nil {
		copies := unrendered(dir).Copies()
		if ctx.Err() != nil || len(copies) == 0 || len(options.Items) > 0 {
			return Unit{}, err
		}
		return Unit{Dir: dir, OnlyTerragrunt: "it cannot render the configuration", Copies: copies, unrendered: err}, nil
	}

	r := resolve(config, options)
	asked := options.HasWorkspace || r.unit.Workspace != "" || os.Getenv("TF_WORKSPACE") != ""
	obstacle := cmp.Or(r.obstacle, r.workspaceObstacle(asked))
	if len(options.Items) > 0 || !r.initialised() {
		return r.unit, refusal(obstacle)
	}
	if err := r.checkRecord(); err != nil {
		return Unit{}, err
	}
	why := r.reasonForTerragrunt(asked)
	if obstacle != nil {
		why = diag.From(obstacle)[0].What
	}
	u := r.unit
	if why == "" {
		return u, nil
	}
	u.OnlyTerragrunt, u.encrypting, u.variables = why, folder.Module{}, nil
	if u.Backend.Type != folder.Local && (obstacle != nil || r.initHadMore()) {
		u.Backend = folder.Backend{}
	}
	return u, nil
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

// Folder returns the unit as a plain folder, with no more than a read of its backend needs.
func (u Unit) Folder() folder.Folder {
	return folder.Folder{Dir: u.Dir, Module: u.encrypting, Env: u.variables, Selected: u.Selected}
}
