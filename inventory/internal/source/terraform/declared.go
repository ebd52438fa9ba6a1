package terraform

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// A Backend says where a stack's states are.
type Backend struct {
	// Type is the label of the backend block, or "cloud".
	Type   string
	Values backend.Values
	// Dir is where relative paths among the values start.
	Dir string
}

// Unchosen is the error for a folder with *.tfbackend files of which none was chosen.
type Unchosen struct{ diag.Problem }

// Unwrap returns the problem to report.
func (e Unchosen) Unwrap() error { return e.Problem }

// Declared returns the backend that the files declare, with items on top as
// [ReadBackendConfig] reads them. What init recorded plays no part. As for
// Terraform, those that the environment gives to init come first. A folder that
// declares no backend has the local one.
//
// With an [Unchosen] error, the backend is still returned, as far as the files give it.
func (s *Stack) Declared(items []string) (b Backend, err error) {
	var ambient []string
	if s.folder.backendType() != "" {
		ambient, err = s.initItems()
	}
	if err != nil {
		return Backend{}, err
	}
	return s.declaredWith(slices.Concat(ambient, items))
}

// declaredWith is like [Stack.Declared], but takes no items from the environment.
func (s *Stack) declaredWith(items []string) (Backend, error) {
	b := Backend{Type: s.folder.backendType(), Values: backend.Values{}, Dir: s.dir}
	switch {
	case s.Terragrunt():
		return Backend{}, diag.New("Terragrunt configures this folder's backend, so its files do not say where the state is").
			Try("Give the state's own address as the source.")
	case s.folder.problem != nil:
		return Backend{}, s.folder.problem
	case b.Type == stateStore:
		return Backend{}, diag.New("a provider keeps this stack's state (state_store), which only Terraform can read").
			Try("Run `terraform init` in the stack's folder, and drop --backend-config and --read direct.")
	case b.Type == "" && len(items) > 0:
		return Backend{}, diag.New("the folder has no backend block for --backend-config to complete").
			Try("Drop --backend-config, or give --backend TYPE in place of the folder.")
	case b.Type == "":
		b.Type = localType
		return b, nil
	}
	scope := s.newScope()
	if err := scope.addItems(b.Values, items); err != nil {
		return Backend{}, err
	}
	unresolved := scope.addBody(b.Values, s.folder.backend.Body)
	if len(items) > 0 {
		return b, unresolved
	}
	files := s.BackendFiles()
	if len(files) == 0 {
		return b, unresolved
	}
	return b, Unchosen{diag.New("none of the folder's backend files was chosen: %s", diag.Join(files)).
		Try("Choose one with --backend-config FILE, or with backend_config in the config.")}
}

// ownArguments returns those that the backend block sets, except for any that the error names.
func (s *Stack) ownArguments() (backend.Values, error) {
	values := backend.Values{}
	if s.folder.backend == nil {
		return values, nil
	}
	err := s.newScope().addBody(values, s.folder.backend.Body)
	return values, err
}

// initItems returns each -backend-config that the environment would give to init.
func (s *Stack) initItems() ([]string, error) {
	flags, err := s.initFlags("backend-config")
	return s.asItems(flags), err
}

func (s *Stack) asItems(flags []flag) []string {
	var items []string
	for _, flag := range flags {
		item := flag.value
		if NamesFile(item) {
			item = paths.Resolve(s.dir, item)
		}
		items = append(items, item)
	}
	return items
}

// BackendFiles lists the *.tfbackend files in the folder and just below it, relative to it.
func (s *Stack) BackendFiles() []string {
	inside, _ := fs.Glob(os.DirFS(s.dir), "*.tfbackend")
	below, _ := fs.Glob(os.DirFS(s.dir), "*/*.tfbackend")
	files := slices.Concat(inside, below)
	for i, file := range files {
		files[i] = filepath.FromSlash(file)
	}
	return files
}
