package binary

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/sourcetest"
)

type texts = sourcetest.Files

var block = sourcetest.Block

func TestNoDatabaseIsGuessed(t *testing.T) {
	sourcetest.InFolder(t, nil, "PG_CONN_STR=", "PGHOST=", "PGPORT=", "PGDATABASE=", "PGUSER=", "PGSERVICE=")
	_, err := forReading(folder.Backend{Type: "pg"}, backend.DefaultWorkspace)
	sourcetest.Expect(t, "", err, "error: lacks conn_str")
}

// Terraform crashes on a consul backend with no path.
func TestAMissingArgumentIsNamed(t *testing.T) {
	_, err := forReading(folder.Backend{Type: "consul"}, backend.DefaultWorkspace)
	sourcetest.Expect(t, "", err, "error: lacks path")
}

func TestPrivateBackendBlock(t *testing.T) {
	sourcetest.InFolder(t, nil)
	for _, c := range []struct {
		backend folder.Backend
		want    string
	}{
		{
			folder.Backend{Type: "kubernetes", Values: backend.Values{
				"labels": `{a = "b"}`, "token": `{a = "b"}`, "host": nil, "exec": []any{map[string]any{"args": []any{"x"}}},
			}},
			block(`backend "kubernetes"`, "exec {\nargs = [\"x\"]\n}\nlabels = {\"a\":\"b\"}\ntoken = \"{a = \\\"b\\\"}\""),
		},
		{
			folder.Backend{Type: "cloud", Values: backend.Values{"workspaces": `{name = "n"}`}},
			block("cloud", "workspaces {\nname = \"n\"\n}"),
		},
		{
			folder.Backend{Type: "cos", Values: backend.Values{"assume_role": []any{}, "n": json.Number("1")}},
			block(`backend "cos"`, "n = 1"),
		},
		{folder.Backend{Type: "remote", Values: backend.Values{"workspaces": "SECRET"}}, "error: not one block"},
		{folder.Backend{Type: "pg", Values: backend.Values{"a = 1\nb": "c"}}, "error: not the name of an argument"},
	} {
		written, _, err := privateFiles(folder.Folder{}, c.backend)
		sourcetest.Expect(t, string(written["tf-inventory-backend.tf"]), err, c.want)
	}
}

func TestEncryptionComesAlongAlone(t *testing.T) {
	dir := sourcetest.InFolder(t, texts{
		"a.tf": "terraform {\n required_version = \"0\"\n backend \"pg\" {}\n encryption {\n  a = var.p\n }\n}\n" +
			"variable \"p\" {}\nmodule \"m\" {}\nresource \"a\" \"b\" {}\nlocals { l = 1 }\n",
		"b.tf.json":        `{"terraform": {"required_version": "0"}, "module": {"n": {}}, "locals": {"j": 1}}`,
		"terraform.tfvars": "p = \"a passphrase\"\nundeclared = 1",
	})
	f, err := folder.Read(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	written, secrets, err := privateFiles(f, folder.Backend{Type: "pg"})
	for name, want := range map[string]string{
		"a.tf":                  "terraform {\nencryption {\n  a = var.p\n }\n}\nvariable \"p\" {}\nlocals { l = 1 }\n",
		"b.tf.json":             `{"locals":{"j":1},"terraform":[{"encryption":null}]}`,
		"terraform.tfvars.json": `{"p":"a passphrase"}`,
	} {
		sourcetest.Expect(t, string(written[name]), err, want)
	}
	sourcetest.Expect(t, syntax.Literal(secrets), err, `["a passphrase"]`)
	if _, problems := hclsyntax.ParseConfig(written["a.tf"], "", hcl.InitialPos); problems.HasErrors() {
		t.Error(problems)
	}
}

func TestPrivateFolderKeepsRelativePaths(t *testing.T) {
	hidden := []string{"main.tf", "x.tofu.json", "a.auto.tfvars", "a.tftest.hcl", ".terraform", folder.LockFileName, folder.StateName, folder.StateName + ".d"}
	content := texts{"ca.pem": "top", "live/key": "above", "live/app/certs/own.pem": "own", "live/app/backend.hcl": "hcl"}
	for _, name := range hidden {
		content["live/app/"+name] = ""
	}
	dir := sourcetest.InFolder(t, content)
	if err := os.Symlink("live/app", "link"); err != nil {
		t.Skip(err)
	}
	f, err := makePrivateFolder(filepath.Join(dir, "link"), map[string][]byte{"b.tf": []byte("sslrootcert=../../ca.pem")}, "w")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.remove)
	for path, want := range map[string]string{"../../ca.pem": "top", "../key": "above", "certs/own.pem": "own", "backend.hcl": "hcl"} {
		text, err := os.ReadFile(f.dir + "/" + path)
		sourcetest.Expect(t, string(text), err, want)
	}
	for _, name := range hidden {
		if _, err := os.Lstat(filepath.Join(f.dir, name)); err == nil {
			t.Errorf("%s is visible", name)
		}
	}
}

func TestSecretArgumentsAreMasked(t *testing.T) {
	secrets := folder.Backend{Values: backend.Values{
		"key": "app.tfstate", "secret_suffix": "the-suffix", "http_auth": "user:SECRET", "password": "two SECRET words",
		"exec": map[string]any{"command": "kubelogin", "env": map[string]any{"A": "SECRET-a"}}, "headers": `{X = "SECRET-b"}`,
	}}.Secrets()
	got := plainWords("│ Error: app.tfstate the-suffix kubelogin user:SECRET SECRET-a SECRET-b two SECRET\n│ words", secrets)
	sourcetest.Expect(t, got, nil, "Error: app.tfstate the-suffix kubelogin (sensitive) (sensitive) (sensitive) (sensitive)")
}
