package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/cache"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// unitStack asks Terragrunt where a unit's state is.
func (o *opener) unitStack(ctx context.Context, place Place) (stack, error) {
	if settings.Read.In(place.Settings) == settings.ReadDirect {
		return stack{}, diag.New("--read direct starts no binary, but only Terragrunt can tell where this unit's state is").
			Try("Drop --read direct, or give the state's own address as the source.")
	}
	unit, err := o.resolveUnit(ctx, place)
	chosen := cmp.Or(settings.Workspace.In(place.Settings), unit.Workspace, os.Getenv("TF_WORKSPACE"), unit.Selected)
	return stack{backend: unit.Backend, folder: unit.Folder(), unit: &unit, chosen: chosen}, err
}

// resolveUnit looks in the cache first, since to ask Terragrunt takes far longer than to read the state.
func (o *opener) resolveUnit(ctx context.Context, place Place) (terragrunt.Unit, error) {
	var entry *cache.Entry
	maxAge := settings.Cache.In(place.Settings)
	if maxAge > 0 {
		key := slices.Concat(terragrunt.Stamps(place.Location), place.Settings.Fingerprint(), settings.Environment())
		entry = cache.For(append(key, "unit", place.Location))
	}
	if entry != nil {
		var unit terragrunt.Unit
		data, found := entry.Get(maxAge)
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if found && decoder.Decode(&unit) == nil && unit.Current() {
			return unit, nil
		}
	}

	done, err := o.takeTurn(ctx)
	if err != nil {
		return terragrunt.Unit{}, err
	}
	defer done()
	unit, err := terragrunt.Resolve(ctx, place.Location, terragrunt.Options{
		Program:          settings.Binary.In(place.Settings),
		Items:            settings.BackendConfig.In(place.Settings),
		HasWorkspace:     place.Settings.Has(settings.Workspace.Row),
		PreferTerragrunt: settings.Read.In(place.Settings) == settings.ReadTerraform,
		Types:            o.backendTypes(),
	})
	if entry != nil && err == nil && unit.Storable() {
		data, _ := json.Marshal(unit) // it holds only what JSON gave
		entry.Put(data)
	}
	return unit, err
}

// A terragruntRoute reads a unit that only Terragrunt can.
type terragruntRoute struct {
	opener *opener
	stack  stack
}

func (r terragruntRoute) workspaces(context.Context) ([]string, error) {
	return nil, diag.New("workspaces cannot be listed through Terragrunt, which reads this unit since %s", r.stack.unit.OnlyTerragrunt).
		Try("Drop the workspace setting, or give the state's own address as the source.")
}

func (r terragruntRoute) locate(ctx context.Context, chosen string) (workspace, error) {
	w, err := workspaceNamed(chosen)
	if err != nil {
		return w, err
	}
	return w, r.stack.unit.CheckIdle(ctx, w.name)
}

func (r terragruntRoute) fingerprint(w workspace) Fingerprint {
	b := r.stack.backend
	if b.Type != folder.Local { // a hook may have a say in what is read
		return Fingerprint{Version: func(context.Context) string { return "" }}
	}
	return Fingerprint{Parts: append(r.stack.fingerprint(), files.Stamp(b.StatePath(w.name))), Slow: true}
}

func (r terragruntRoute) read(ctx context.Context, w workspace, need state.Need) (Reading, error) {
	st, how, err := r.stack.unit.Read(ctx, settings.Binary.In(r.stack.settings), w.name, need)
	status, _ := r.opener.binaryRoute(r.stack).lookAtStore(ctx, w) // only now, since a hook may open the way to it
	return Reading{State: st, How: how, Doubts: status.Doubts()}, r.stack.checkApplied(w, st, err)
}
