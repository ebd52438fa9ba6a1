// Package terraform reads a stack without ever changing it.
//
// It is the only importer of terraform-exec. It never selects or creates a
// workspace, takes a lock, or writes into the stack's folder. Where init is
// needed, it runs in a temporary one: see [Private].
package terraform

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const stateName = "terraform.tfstate"

// Options say how to read a folder. The zero value follows what the folder shows.
type Options struct {
	Workspace   string
	Binary      string
	NeverDirect bool // go through Terraform even for local state
	OnlyDirect  bool // fail rather than start a binary
}

// A Stack is one workspace of a Terraform folder. It is safe for concurrent use.
type Stack struct {
	Workspace string

	dir      string
	dataDir  string
	selected string  // by `workspace select`, or ""
	applies  []apply // of this stack, by this process's ancestors
	options  Options
	folder   folder
	pointer  pointer
	pinned   *Backend // if set, it is read whatever the folder and the pointer say
	unit     *Unit    // set by [Stack.As]
}

// Open looks at dir, an absolute path, but starts no process. It refuses a
// stack that is being applied by one of this process's ancestors.
func Open(ctx context.Context, dir string, options Options) (*Stack, error) {
	s, err := open(dir, options)
	if err != nil {
		return nil, err
	}
	s.applies = s.appliedByAncestors(ctx)
	if s.Terragrunt() && s.Chosen() == "" { // only its configuration can tell the workspace
		s.Workspace = DefaultWorkspace
		return s, nil
	}
	return s.At(s.Chosen())
}

func open(dir string, options Options) (*Stack, error) {
	if !IsStack(dir) {
		return nil, notAStack(dir)
	}
	folder, err := readFolder(dir, options.Binary)
	if err != nil {
		return nil, err
	}
	s := &Stack{dir: dir, options: options, dataDir: dataDir(dir), folder: folder}
	if !s.Terragrunt() { // a unit's are in its copy
		s.pointer = readPointer(s.dataDir)
		s.selected = selectedWorkspace(s.dataDir)
	}
	return s, nil
}

func dataDir(dir string) string { return dataDirBy(os.Getenv, dir) }

func dataDirBy(getenv func(string) string, dir string) string {
	return paths.Resolve(dir, cmp.Or(getenv("TF_DATA_DIR"), ".terraform"))
}

// IsStack reports whether dir holds Terraform files or a local state.
func IsStack(dir string) bool {
	if !paths.IsDir(dir) { // opening a pipe would wait for its writer
		return false
	}
	folder, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0) // unsorted: it may be the executable's folder, with thousands
	return slices.ContainsFunc(names, func(name string) bool {
		return isConfigFile(name) || name == stateName || name == workspacesName || slices.Contains(terragruntFiles, name)
	})
}

func notAStack(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return diag.New("cannot list the folder: %v", errors.Unwrap(err)).Try("Check the path and its permissions.")
	}
	if paths.Exists(filepath.Join(dir, terragruntStack)) {
		const fix = "Run `terragrunt stack generate` there, and give the units as the source: %s. " +
			"Under a wider glob, also add this folder to exclude, or that file if the glob starts here."
		return diag.New("the folder's %s only describes units, each of which has a state of its own", terragruntStack).
			Try(fix, filepath.Join(dir, ".terragrunt-stack", "**"))
	}
	var below []string
	for _, entry := range entries[:min(len(entries), 200)] {
		if entry.IsDir() && entry.Name()[0] != '.' && IsStack(filepath.Join(dir, entry.Name())) {
			below = append(below, entry.Name())
		}
	}
	fix := "Run from the stack's folder, or name it with --source or TF_INVENTORY_SOURCE."
	if len(below) > 0 {
		fix += " These subfolders hold Terraform files: " + diag.Join(below) + "."
	}
	fix += adviseGlob(dir)
	return diag.New("not a Terraform folder: it has no *.tf, *.tofu, terragrunt.hcl or terraform.tfstate").Try("%s", fix)
}

// Read returns the stack's state, and says how it was read.
func (s *Stack) Read(ctx context.Context, need state.Need) (st *state.State, how string, err error) {
	if local := s.localBackend(); local != nil {
		return s.readLocal(ctx, *local, need)
	}
	st, how, err = s.readThroughBinary(ctx, need)
	if errors.Is(err, state.ErrNeverApplied) {
		err = s.neverApplied()
	}
	return st, how, cmp.Or(s.CheckIdle(), err)
}

func (s *Stack) neverApplied() diag.Problem {
	return diag.New("there is no state for the workspace %s: the stack was never applied", diag.Quote(s.Workspace)).
		Try("%s%s", state.ErrNeverApplied.Fix, adviseGlob(s.dir)).OfKind(diag.NoState)
}

// adviseGlob returns a sentence for a folder that has Terragrunt units not far below it, or "".
func adviseGlob(dir string) string {
	for _, below := range []string{"*/", "*/*/", "*/*/*/"} {
		units, _ := fs.Glob(os.DirFS(dir), below+terragruntFiles[0]) // the pattern is valid
		if slices.ContainsFunc(units, func(unit string) bool { return !strings.HasPrefix(unit, ".") }) {
			return " To read the units below it, give the source '" + filepath.Join(dir, "**") + "'."
		}
	}
	return ""
}

// Fingerprint lists what, on this machine, decides the result of a read.
func (s *Stack) Fingerprint() []string {
	parts := []string{s.Workspace, s.folder.digest, s.pointer.digest}
	parts = append(parts, stamps(s.dir, ".tfvars", ".tfvars.json", ".hcl")...)
	if s.unit != nil || s.Terragrunt() {
		parts = append(parts, stampsAbove(s.dir)...)
	}
	if s.unit != nil {
		parts = append(parts, s.unit.fingerprint()...)
	}
	if s.pinned != nil {
		parts = append(parts, backend.Digest(literal(s.pinned)))
	}
	if path := s.localState(); path != "" {
		parts = append(parts, Stamp(path))
	}
	return parts
}

// stampsAbove covers a unit's includes and the data that they read, which live in the folders above it.
func stampsAbove(dir string) []string {
	var all []string
	endings := []string{".hcl", ".json", ".yaml", ".yml", ".tfvars"}
	for below := ""; dir != below; dir, below = filepath.Dir(dir), dir {
		all = append(all, stamps(dir, endings...)...)
		if paths.Exists(filepath.Join(dir, ".git")) {
			endings = []string{".hcl"} // other files outside the repository change for other reasons
		}
	}
	return all
}

// stamps returns the [Stamp] of each file in dir whose name has one of the endings.
func stamps(dir string, endings ...string) []string {
	var all []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(entry.Name(), ending) }) {
			all = append(all, Stamp(filepath.Join(dir, entry.Name())))
		}
	}
	return all
}
