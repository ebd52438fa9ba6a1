package binary

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// A Program says which binary is to read a stack, and how it behaves.
type Program struct {
	// Names are looked for in order. Why, if set, gives the reason for them, and completes "found no X on PATH, and …".
	Names []string
	Why   string
	// Forbidden is set if the user wants no binary to be started.
	Forbidden bool

	// Wrapper is set for a program that runs Terraform in its turn.
	Wrapper *Wrapper
}

// A Wrapper is what sets such a program apart. It may also print text of its own.
type Wrapper struct {
	// Env returns the whole environment for the program at a path.
	Env func(ctx context.Context, path string) map[string]string
	// Fault, if set, explains any failure, without quoting what may be a secret.
	Fault error
}

// For returns the program that a folder asks for. If it shows nothing, either will do.
func For(f folder.Folder) Program {
	locks, _ := os.ReadFile(filepath.Join(f.Dir, folder.LockFileName))
	lockedByTofu := bytes.Contains(locks, []byte(`"tofu init"`)) || bytes.Contains(locks, []byte("opentofu.org/"))
	switch {
	case f.Encrypted():
		return Program{Names: []string{"tofu"}, Why: "the state is encrypted by OpenTofu"}
	case f.ForTofu, lockedByTofu, paths.Exists(filepath.Join(f.Dir, ".opentofu-version")):
		return Program{Names: []string{"tofu"}, Why: "the folder is an OpenTofu project"}
	case bytes.Contains(locks, []byte(`"terraform init"`)):
		return Program{Names: []string{"terraform"}, Why: "Terraform wrote the folder's lock file"}
	}
	return Program{Names: []string{"terraform", "tofu"}}
}

// Path returns the absolute path of the first name that is installed.
func (p Program) Path() (string, error) {
	either, why := strings.Join(p.Names, " or "), ""
	if p.Why != "" {
		why = ", and " + p.Why
	}
	if p.Forbidden {
		return "", diag.New("--read direct starts no binary, but this state takes %s to read%s", either, why).
			Try("Drop --read direct.")
	}
	for _, name := range p.Names {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	where := "on PATH"
	if strings.ContainsAny(p.Names[0], `/\`) {
		where = "at that path"
	}
	return "", diag.New("no binary to read the stack with: found no %s %s%s", either, where, why).
		Try("Install it, or give its path with --binary or TF_INVENTORY_BINARY.")
}
