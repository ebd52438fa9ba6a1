package terraform

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
)

// Encrypted reports whether the files or TF_ENCRYPTION configure OpenTofu's encryption.
func (s *Stack) Encrypted() bool { return s.folder.encrypted || os.Getenv("TF_ENCRYPTION") != "" }

// Terragrunt reports whether the stack is read through Terragrunt.
func (s *Stack) Terragrunt() bool {
	if s.options.Binary != "" {
		return strings.HasPrefix(filepath.Base(s.options.Binary), "terragrunt")
	}
	return s.folder.terragrunt
}

// binary returns the absolute path of the program that reads the stack.
func (s *Stack) binary() (string, error) {
	names, why := s.binaryNames()
	either := strings.Join(names, " or ")
	if s.options.OnlyDirect {
		return "", diag.New("--read direct starts no binary, but this state takes %s to read%s", either, why).
			Try("Drop --read direct.")
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	where := "on PATH"
	if strings.ContainsAny(names[0], `/\`) {
		where = "at that path"
	}
	return "", diag.New("no binary to read the stack with: found no %s %s%s", either, where, why).
		Try("Install it, or give its path with --binary or TF_INVENTORY_BINARY.")
}

func (s *Stack) binaryNames() (names []string, why string) {
	locks, _ := os.ReadFile(filepath.Join(s.dir, lockFileName))
	switch {
	case s.options.Binary != "":
		return []string{s.options.Binary}, ""
	case s.folder.terragrunt:
		return []string{"terragrunt"}, ", and the folder has a Terragrunt configuration"
	case s.Encrypted():
		return []string{"tofu"}, ", and the state is encrypted by OpenTofu"
	case s.folder.tofu, bytes.Contains(locks, []byte(`"tofu init"`)), bytes.Contains(locks, []byte("opentofu.org/")):
		return []string{"tofu"}, ", and the folder is an OpenTofu project"
	case bytes.Contains(locks, []byte(`"terraform init"`)):
		return []string{"terraform"}, ", and Terraform wrote the folder's lock file"
	}
	return []string{"terraform", "tofu"}, ""
}
