// Package terraform reads a stack's folder without ever changing the stack.
//
// It is the only importer of terraform-exec. It never runs init, selects or
// creates a workspace, takes a lock, or writes into the folder.
package terraform

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// DefaultWorkspace is the workspace that every stack has.
const DefaultWorkspace = "default"

const stateName = "terraform.tfstate"

// Options say how to read a folder. The zero value follows what the folder shows.
type Options struct {
	Workspace   string
	Binary      string
	NeverDirect bool // go through Terraform even for local state
}

// A Stack is one workspace of a Terraform folder.
type Stack struct {
	Workspace string

	dir      string
	dataDir  string
	selected string // the workspace that Terraform would use by itself
	options  Options
	folder   folder
	pointer  pointer
}

// Open looks at dir, an absolute path, but starts no process. It refuses a
// stack that is being applied by one of this process's ancestors.
func Open(ctx context.Context, dir string, options Options) (*Stack, error) {
	s, err := open(dir, options)
	if err != nil {
		return nil, err
	}
	if url.PathEscape(s.Workspace) != s.Workspace || strings.Trim(s.Workspace, ".") == "" {
		return nil, diag.New("%s is not a valid workspace name", diag.Quote(s.Workspace)).Try("Run `terraform workspace list` for the names.")
	}
	if s.appliedByAncestor(ctx) {
		return nil, errProvisioner
	}
	return s, nil
}

func open(dir string, options Options) (*Stack, error) {
	if !IsStack(dir) {
		return nil, notAStack(dir)
	}
	folder, err := readFolder(dir)
	if err != nil {
		return nil, err
	}
	s := &Stack{dir: dir, options: options, dataDir: dataDir(dir), folder: folder}
	s.pointer = readPointer(s.dataDir)
	s.selected = selectedWorkspace(s.dataDir)
	s.Workspace = cmp.Or(options.Workspace, os.Getenv("TF_WORKSPACE"), s.selected)
	return s, nil
}

func dataDir(dir string) string {
	return inDir(dir, cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"))
}

func inDir(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func selectedWorkspace(dataDir string) string {
	name, _ := os.ReadFile(filepath.Join(dataDir, "environment"))
	return cmp.Or(strings.TrimSpace(string(name)), DefaultWorkspace)
}

// IsStack reports whether dir holds Terraform files or a local state.
func IsStack(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		name := entry.Name()
		return isConfigFile(name) || name == stateName || name == stateName+".d" || slices.Contains(terragruntFiles, name)
	})
}

func notAStack(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return diag.New("cannot list the folder: %v", errors.Unwrap(err)).Try("Check the path and its permissions.")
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
	return diag.New("not a Terraform folder: it has no *.tf, *.tofu, terragrunt.hcl or terraform.tfstate").Try("%s", fix)
}

// Read returns the stack's state, and says how it was read.
func (s *Stack) Read(ctx context.Context, need state.Need) (st *state.State, how string, err error) {
	path, local := s.localPath()
	if local {
		if err := s.checkLocalWorkspace(); err != nil {
			return nil, "", err
		}
	}
	read := func() (*state.State, error) {
		if s.Direct() {
			how = "the local state file, read directly"
			st, err := readLocal(ctx, path, need)
			if !errors.Is(err, state.ErrEncrypted) {
				return st, err
			}
			s.folder.encrypted = true
		}
		st, how, err = s.readThroughBinary(ctx, need)
		return st, err
	}
	if local {
		st, err = whileQuiet(ctx, path, read)
	} else {
		st, err = read()
		err = cmp.Or(s.CheckIdle(), err)
	}
	if errors.Is(err, state.ErrNeverApplied) {
		err = s.neverApplied(path)
	}
	return st, how, err
}

func (s *Stack) neverApplied(path string) error {
	p := diag.New("there is no state for the workspace %s: the stack was never applied", diag.Quote(s.Workspace)).
		Try("%s", state.ErrNeverApplied.Fix)
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		p.What = filepath.Base(path) + " is empty: the stack was never applied, or a write was cut short"
		p.Fix = "Run `terraform apply` if the stack is new. Otherwise restore the state, for which " + filepath.Base(path) + ".backup may serve."
	}
	others := slices.DeleteFunc(s.localWorkspaces(), func(name string) bool { return name == s.Workspace })
	if path != "" && len(others) > 0 {
		p.Fix += " Other workspaces, for --workspace: " + diag.Join(others) + "."
	}
	return p
}

func (s *Stack) unknownWorkspace(known []string) error {
	return diag.New("the workspace %s does not exist", diag.Quote(s.Workspace)).Try("%s", diag.Choose(s.Workspace, known))
}

// Fingerprint lists what, on this machine, decides the result of a read.
func (s *Stack) Fingerprint() []string {
	parts := []string{s.Workspace, s.folder.digest, s.pointer.digest}
	for _, pattern := range []string{"*.tfvars", "*.tfvars.json", "*.hcl"} {
		names, _ := fs.Glob(os.DirFS(s.dir), pattern)
		for _, name := range names {
			parts = append(parts, Stamp(filepath.Join(s.dir, name)))
		}
	}
	if s.usesTerragrunt() { // its includes live in the folders above
		for dir := s.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			names, _ := fs.Glob(os.DirFS(filepath.Dir(dir)), "*.hcl")
			for _, name := range names {
				parts = append(parts, Stamp(filepath.Join(filepath.Dir(dir), name)))
			}
		}
	}
	if path, local := s.localPath(); local {
		parts = append(parts, Stamp(path))
	}
	return parts
}
