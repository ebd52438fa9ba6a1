package folder

import (
	"cmp"
	"io/fs"
	"os"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// Declared returns the backend that the files declare, with items on top as
// [ReadBackendConfig] reads them. What init recorded plays no part. As for
// Terraform, those that the environment gives to init come first. A folder that
// declares no backend has the local one.
func (f Folder) Declared(items []string) (b Backend, err error) {
	var ambient []string
	if f.BackendType() != "" {
		ambient, err = f.InitItems()
	}
	if err != nil {
		return Backend{}, err
	}
	items = slices.Concat(ambient, items)
	b, err = f.DeclaredWith(items)
	return b, cmp.Or(f.CheckChosen(items), err)
}

// DeclaredWith is like [Folder.Declared], but takes no items from the environment, and asks for no choice.
func (f Folder) DeclaredWith(items []string) (Backend, error) {
	b := Backend{Type: f.BackendType(), Values: backend.Values{}, Dir: f.Dir}
	switch {
	case f.problem != nil:
		return Backend{}, f.problem
	case b.Type == StateStore:
		return Backend{}, diag.New("a provider keeps this stack's state (state_store), which only Terraform can read").
			Try("Run `terraform init` in the stack's folder, and drop --backend-config and --read direct.")
	case b.Type == "" && len(items) > 0:
		return Backend{}, diag.New("the folder has no backend block for --backend-config to complete").
			Try("Drop --backend-config, or give --backend TYPE in place of the folder.")
	case b.Type == "":
		b.Type = Local
		return b, nil
	}
	scope := f.newScope()
	if err := scope.addItems(b.Values, items); err != nil {
		return Backend{}, err
	}
	return b, scope.addBody(b.Values, f.Backend.Body)
}

// CheckChosen refuses to go on with no items if there are *.tfbackend files in the folder or just below it.
func (f Folder) CheckChosen(items []string) error {
	if len(items) > 0 || f.Backend == nil {
		return nil
	}
	inside, _ := fs.Glob(os.DirFS(f.Dir), "*.tfbackend")
	below, _ := fs.Glob(os.DirFS(f.Dir), "*/*.tfbackend")
	if len(inside)+len(below) == 0 {
		return nil
	}
	return diag.New("none of the folder's backend files was chosen: %s", diag.Join(slices.Concat(inside, below))).
		Try("Choose one with --backend-config FILE, or with backend_config in the config.")
}

// OwnArguments returns those that the backend block sets, except for any that the error names.
func (f Folder) OwnArguments() (backend.Values, error) {
	values := backend.Values{}
	if f.Backend == nil {
		return values, nil
	}
	err := f.newScope().addBody(values, f.Backend.Body)
	return values, err
}

// InitItems returns each -backend-config that the environment would give to init.
func (f Folder) InitItems() ([]string, error) {
	words, err := cliArgs(f.Env.Get, "init")
	return f.ItemsAmong(words), err
}

// ItemsAmong returns each -backend-config among the arguments of an init in the folder.
func (f Folder) ItemsAmong(words []string) []string {
	var items []string
	for _, item := range FlagValues(words, "backend-config") {
		if NamesFile(item) {
			item = paths.Resolve(f.Dir, item)
		}
		items = append(items, item)
	}
	return items
}
