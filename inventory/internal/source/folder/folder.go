// Package folder tells what a stack's folder declares, reads a local state, and sees whether an apply is running.
//
// It starts no process, takes no lock, and writes nothing.
package folder

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
)

// The names of Terraform's own files.
const (
	StateName      = "terraform.tfstate"
	WorkspacesName = StateName + ".d"
	LockFileName   = ".terraform.lock.hcl"
	// SelectionName is the file in the data directory that `workspace select` writes.
	SelectionName = "environment"
)

// A Folder is a root module, and what Terraform has left beside it. One with only a Dir declares nothing.
type Folder struct {
	Dir string
	Module
	Env Env

	Record   Record
	Selected string // by `workspace select`, or ""
	// FoundEncrypted is set by whoever finds that the state is encrypted, although nothing here says so.
	FoundEncrypted bool
}

// Read looks at dir, an absolute path. It sees the files that the program would, or that OpenTofu would for "".
func Read(dir, program string) (Folder, error) {
	code, err := FilesIn(dir)
	if err != nil {
		return Folder{}, diag.New("cannot list the folder: %v", errors.Unwrap(err)).Try("Check its permissions.")
	}
	f := Folder{Dir: dir, Module: code.Load(program)}
	f.Record, f.Selected = ReadRecord(f.DataDir()), Selected(f.DataDir())
	return f, nil
}

// DataDir returns where init keeps its files.
func (f Folder) DataDir() string { return dataDir(f.Dir, f.Env.Get) }

func dataDir(dir string, getenv func(string) string) string {
	return paths.Resolve(dir, cmp.Or(getenv("TF_DATA_DIR"), ".terraform"))
}

// Selected returns the workspace that `workspace select` wrote in a data directory, or "".
func Selected(dataDir string) string {
	name, _ := os.ReadFile(filepath.Join(dataDir, SelectionName))
	return strings.TrimSpace(string(name))
}

// Encrypted reports whether OpenTofu encrypts the state.
func (f Folder) Encrypted() bool {
	return len(f.Encryption) > 0 || f.Env.Get("TF_ENCRYPTION") != "" || f.FoundEncrypted
}

// Fingerprint lists what, in the folder, decides which state is read.
func (f Folder) Fingerprint() []string {
	code := files.Stamps(f.Dir, ".tf", ".tf.json", ".tofu", ".tofu.json", ".tfvars", ".tfvars.json", ".hcl")
	return append(code, files.Stamp(filepath.Join(f.DataDir(), StateName)))
}

// An Env holds the variables that lie over this process's own.
type Env map[string]string

// ParseEnv takes entries of the form NAME=TEXT.
func ParseEnv(environ []string) Env {
	env := make(Env, len(environ))
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		if name != "" {
			env[name] = text
		}
	}
	return env
}

// Lookup is like [os.LookupEnv].
func (e Env) Lookup(name string) (string, bool) {
	if text, set := e[name]; set {
		return text, true
	}
	return os.LookupEnv(name)
}

// Get is like [os.Getenv].
func (e Env) Get(name string) string {
	text, _ := e.Lookup(name)
	return text
}
