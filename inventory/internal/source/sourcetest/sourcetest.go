// Package sourcetest helps to test the packages that read folders.
package sourcetest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// Files holds texts by their path.
type Files map[string]string

// InFolder writes files into a new working directory, and clears what would redirect a read.
func InFolder(t *testing.T, content Files, environ ...string) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	for name, text := range content {
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644))
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"TF_WORKSPACE", "TF_DATA_DIR", "TF_ENCRYPTION", "TF_CLI_ARGS", "TF_CLI_ARGS_init"} {
		t.Setenv(name, "")
	}
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		t.Setenv(name, text)
	}
	return dir
}

// Block writes a block inside a terraform block.
func Block(header, body string) string { return "terraform {\n" + header + " {\n" + body + "\n}\n}\n" }

// S3 writes an s3 backend with these arguments.
func S3(body string) string { return Block(`backend "s3"`, body) }

// Expect compares a result with want, which is a part of the message if it starts with "error: ".
func Expect(t *testing.T, got string, err error, want string) {
	t.Helper()
	message, wantError := strings.CutPrefix(want, "error: ")
	switch {
	case err == nil && got != want:
		t.Errorf("got %s, want %s", got, want)
	case err == nil:
	case !wantError, !strings.Contains(err.Error(), message), diag.From(err)[0].Fix == "":
		t.Errorf("got the error %#v, want %s", diag.From(err), want)
	case strings.Contains(err.Error(), "SECRET"):
		t.Errorf("the message has a secret: %v", err)
	}
}
