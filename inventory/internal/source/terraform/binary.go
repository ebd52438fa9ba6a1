package terraform

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// Encrypted reports whether the files or TF_ENCRYPTION configure OpenTofu's encryption.
func (s *Stack) Encrypted() bool { return s.folder.encrypted || s.getenv("TF_ENCRYPTION") != "" }

// DeclaresEncryption is like [Stack.Encrypted], but goes by the files alone.
func (s *Stack) DeclaresEncryption() bool { return s.folder.encrypted }

// Terragrunt reports whether the stack is a unit that is left to Terragrunt. One that
// [Open] returns is, and cannot be read before [Stack.Unit] and [Stack.As] have settled it.
func (s *Stack) Terragrunt() bool {
	if s.folder.copied || s.unit != nil && !s.unit.Through {
		return false
	}
	if s.options.Binary != "" {
		return isTerragrunt(s.options.Binary)
	}
	return s.folder.terragrunt
}

func isTerragrunt(binary string) bool { return strings.HasPrefix(filepath.Base(binary), "terragrunt") }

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
	wrapped := os.Getenv("TG_CTX_TF_PATH") // what Terragrunt tells a hook
	if s.unit != nil {
		wrapped = s.unit.Binary
	}
	ranByTerragrunt := s.folder.copied || s.unit != nil
	switch {
	case s.options.Binary != "" && isTerragrunt(s.options.Binary) == s.Terragrunt():
		return []string{s.options.Binary}, ""
	case s.Terragrunt():
		return []string{"terragrunt"}, ", and the folder has a Terragrunt configuration"
	case ranByTerragrunt && wrapped != "":
		return []string{wrapped}, ", and Terragrunt is set to run it"
	case s.Encrypted():
		return []string{"tofu"}, ", and the state is encrypted by OpenTofu"
	case s.folder.tofu, bytes.Contains(locks, []byte(`"tofu init"`)), bytes.Contains(locks, []byte("opentofu.org/")):
		return []string{"tofu"}, ", and the folder is an OpenTofu project"
	case bytes.Contains(locks, []byte(`"terraform init"`)):
		return []string{"terraform"}, ", and Terraform wrote the folder's lock file"
	case ranByTerragrunt:
		return []string{"tofu", "terraform"}, ""
	}
	return []string{"terraform", "tofu"}, ""
}
