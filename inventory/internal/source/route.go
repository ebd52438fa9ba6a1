package source

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/azurerm"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/gcs"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/hcp"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/httpstate"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/s3"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terraform"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// backendTypes lists the backends that can be read directly.
func backendTypes() []backend.Type {
	return []backend.Type{
		s3.Type(),
		gcs.Type(),
		azurerm.Type(),
		httpstate.Type(),
		hcp.Cloud(),
		hcp.Remote(),
	}
}

func (o *opener) backendType(name string) (backend.Type, bool) {
	types := o.backendTypes()
	i := slices.IndexFunc(types, func(t backend.Type) bool { return t.Name == name })
	if i < 0 {
		return backend.Type{}, false
	}
	return types[i], true
}

// A route is the one way in which a stack's workspaces are read. A failure never falls back to another.
type route interface {
	workspaces(ctx context.Context) ([]string, error)
	// at returns the source for a workspace, or for the stack's own choice if that is "".
	at(place Place, workspace string) (Source, error)
}

// routeTo settles how to read a backend without the user's init. The stack is nil if there is no checkout.
func (o *opener) routeTo(b terraform.Backend, stack *terraform.Stack, given settings.Values) (route, error) {
	if err := checkAddress(b); err != nil {
		return nil, err
	}
	t, hasReader := o.backendType(b.Type)
	encrypted := os.Getenv("TF_ENCRYPTION") != "" || stack != nil && stack.Encrypted()
	// The variable may be meant for another stack. If the state is encrypted after all, the read says so.
	if settings.Read.In(given) == settings.ReadDirect && (stack == nil || !stack.DeclaresEncryption()) {
		encrypted = false
	}
	if !hasReader || encrypted || settings.Read.In(given) == settings.ReadTerraform {
		return o.throughBinary(terraform.NewPrivate(b, stack, terraformOptions(given)), b), nil
	}
	store, err := t.Open(b.Values, b.Dir)
	return directRoute{b, store, stack}, err
}

func terraformOptions(given settings.Values) terraform.Options {
	options := terraform.Options{
		Binary:      settings.Binary.In(given),
		NeverDirect: settings.Read.In(given) == settings.ReadTerraform,
		OnlyDirect:  settings.Read.In(given) == settings.ReadDirect,
	}
	if workspace := settings.Workspace.In(given); !glob.Is(workspace) {
		options.Workspace = workspace
	}
	return options
}

// follow returns the source for the chosen workspace, or one for each that a glob matches.
func follow(ctx context.Context, r route, place Place, chosen string) ([]Source, error) {
	text := settings.Workspace.In(place.Settings)
	if !glob.Is(text) {
		s, err := r.at(place, chosen)
		return []Source{s}, err
	}
	pattern, err := glob.Compile(text)
	if err != nil {
		return nil, err
	}
	known := place.listed
	if known == nil {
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
	place.Glob = cmp.Or(place.Glob, new(place.Spec))
	var sources []Source
	for _, name := range matches {
		match := place
		match.Spec = place.inWorkspace(name)
		match.Optional = name == terraform.DefaultWorkspace && len(matches) > 1
		if match.unpicked() {
			continue
		}
		s, err := r.at(match, name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	return sources, nil
}

// in returns the place of one of a stack's workspaces.
func (p Place) in(workspace, chosen string) Place {
	p.Workspace = workspace
	if chosen != "" && chosen != terraform.DefaultWorkspace {
		p.Settings = p.Settings.With(settings.Workspace.Row, chosen)
	}
	if workspace != terraform.DefaultWorkspace {
		p.Label += " (workspace " + diag.Clip(workspace, 100) + ")"
	}
	return p
}

// explainIncomplete adds the next step to a [backend.Incomplete], given the files that might complete the backend.
func explainIncomplete(err error, files []string) error {
	missing, incomplete := errors.AsType[backend.Incomplete](err)
	if !incomplete {
		return err
	}
	fix := "Give what is missing with --backend-config KEY=VALUE or --backend-config FILE, " +
		"as for `terraform init`, or as backend_config in the config."
	if len(files) > 0 {
		fix += " These files are in the folder: " + diag.Join(files) + "."
	}
	return diag.New("%v", missing).Try("%s", fix).OfKind(diag.Setting)
}

// checkApplied refuses the empty state that Terraform leaves in a backend, which would pass for a destroyed stack.
func checkApplied(st *state.State, err error) error {
	if err == nil && st.Placeholder() {
		return diag.New("the state is only the empty one that `init` or `workspace new` writes: the stack was never applied").
			Try("%s", state.ErrNeverApplied.Fix).OfKind(diag.NoState)
	}
	if _, missing := errors.AsType[backend.NoState](err); missing {
		return diag.OfKind(diag.NoState, err)
	}
	return err
}

// alsoTry adds a line to the next step of each problem of err.
func alsoTry(err error, more string) error {
	var problems diag.List
	for _, p := range diag.From(err) {
		problems.Add(p.Try("%s", strings.TrimSpace(p.Fix+"\n"+more)))
	}
	return problems.Err()
}
