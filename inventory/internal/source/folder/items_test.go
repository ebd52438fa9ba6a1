package folder

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// FuzzBackendFile checks that what is read from a backend file survives being written for a private init.
func FuzzBackendFile(f *testing.F) {
	f.Add("bucket = \"a $${b} %%{c} \\\\b\"\nretries = 3\nencrypt = true\n")
	f.Add("\ufeffextra = { a = [\"\\u0008\", null] }\r\nkey = <<E\nline\nE\n")
	f.Add("inner {\n name = \"n\"\n}\n")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text string) (backend.Values, error) {
			path := filepath.Join(t.TempDir(), "b.tfbackend")
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			return ReadBackendConfig([]string{path})
		}
		first, err := read(text)
		if err != nil {
			return
		}
		var written strings.Builder
		for name, v := range first {
			written.WriteString(name + " = " + syntax.Literal(v) + "\n")
		}
		second, err := read(written.String())
		if err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%#v became %#v, %v, by way of:\n%s", first, second, err, &written)
		}
	})
}
