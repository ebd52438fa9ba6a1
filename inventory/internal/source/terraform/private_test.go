package terraform

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

func stateWith(output string) string {
	return `{"version": 4, "serial": 1, "lineage": "l", "outputs": {"o": {"value": "` + output + `"}}}`
}

func TestLocalBackendNeedsNoBinary(t *testing.T) {
	dir := inFolder(t, files{
		"a.tf":                        block(`backend "local"`, "path = \"own.tfstate\"\nworkspace_dir = \"spaces\""),
		"own.tfstate":                 stateWith("own"),
		"other.tfstate":               stateWith("other"),
		"secret.tfstate":              `{"serial": 1, "lineage": "l", "encrypted_data": "eA==", "encryption_version": "v0"}`,
		"spaces/qa/terraform.tfstate": stateWith("qa"),
	})
	options := Options{OnlyDirect: true}
	s := mustOpen(t, dir, options)
	output := func(st *state.State, _ string, err error) (string, error) {
		if err != nil {
			return "", err
		}
		return value.Text(st.Outputs["o"].Value), nil
	}
	got, err := output(s.Read(t.Context(), state.Need{}))
	expect(t, got, err, "own")
	known, err := s.Workspaces(t.Context())
	expect(t, literal(known), err, `["default","qa"]`)

	for _, c := range []struct{ item, workspace, want string }{
		{"path=other.tfstate", "", "other"},
		{"path=other.tfstate", "qa", "qa"},
		{"path=other.tfstate", "qb", `error: "qb" does not exist`},
		{"path=other.tfstate", "../qa", "error: not a valid workspace name"},
		{"path=none.tfstate", "", "error: never applied"},
		{"path=secret.tfstate", "", "error: takes tofu to read"},
		{"pth=other.tfstate", "", `error: no argument "pth"`},
	} {
		b, err := s.Declared([]string{c.item})
		if err != nil {
			t.Fatal(err)
		}
		got, err := output(readAt(t, NewPrivate(b, s, options), c.workspace))
		expect(t, got, err, c.want)
	}
}

func TestMissingArgumentsAreNamed(t *testing.T) {
	private := NewPrivate(Backend{Type: "oci", Values: backend.Values{"bucket": ""}}, nil, Options{})
	_, _, err := readAt(t, private, "")
	missing, _ := errors.AsType[backend.Incomplete](err)
	if !slices.Equal(missing, []string{"bucket", "namespace"}) {
		t.Errorf("got %v", err)
	}
}

func TestTextStaysTextInHCL(t *testing.T) {
	pieces := []string{"", "$", "%", "{", "}", `"`, `\`, "b", "\n", "\b", "\f", "\x00", "é", "<"}
	var extend func(text string, more int)
	extend = func(text string, more int) {
		if more > 0 {
			for _, piece := range pieces {
				extend(text+piece, more-1)
			}
			return
		}
		v, ok := constant(literal(text))
		if !ok || v.AsString() != text {
			t.Fatalf("%q became %s", text, literal(text))
		}
	}
	extend("", 4)
}

func TestPrivateBackendBlock(t *testing.T) {
	inFolder(t, nil)
	for _, c := range []struct {
		backend Backend
		want    string
	}{
		{
			Backend{Type: "kubernetes", Values: backend.Values{
				"labels": `{a = "b"}`, "token": `{a = "b"}`, "host": nil, "exec": []any{map[string]any{"args": []any{"x"}}},
			}},
			block(`backend "kubernetes"`, "exec {\nargs = [\"x\"]\n}\nlabels = {\"a\":\"b\"}\ntoken = \"{a = \\\"b\\\"}\""),
		},
		{
			Backend{Type: "cloud", Values: backend.Values{"workspaces": `{name = "n"}`}},
			block("cloud", "workspaces {\nname = \"n\"\n}"),
		},
		{
			Backend{Type: "cos", Values: backend.Values{"assume_role": []any{}, "n": json.Number("1")}},
			block(`backend "cos"`, "n = 1"),
		},
		{Backend{Type: "remote", Values: backend.Values{"workspaces": "SECRET"}}, "error: not one block"},
		{Backend{Type: "pg", Values: backend.Values{"a = 1\nb": "c"}}, "error: not the name of an argument"},
	} {
		written, _, err := new(Stack).privateFiles(c.backend)
		expect(t, string(written["tf-inventory-backend.tf"]), err, c.want)
	}
}

func TestEncryptionComesAlongAlone(t *testing.T) {
	dir := inFolder(t, files{
		"a.tf": "terraform {\n required_version = \"0\"\n backend \"pg\" {}\n encryption {\n  a = var.p\n }\n}\n" +
			"variable \"p\" {}\nmodule \"m\" {}\nresource \"a\" \"b\" {}\nlocals { l = 1 }\n",
		"b.tf.json":        `{"terraform": {"required_version": "0"}, "module": {"n": {}}, "locals": {"j": 1}}`,
		"terraform.tfvars": "p = \"a passphrase\"\nundeclared = 1",
	})
	written, secrets, err := mustOpen(t, dir, Options{}).privateFiles(Backend{Type: "pg"})
	for name, want := range map[string]string{
		"a.tf":                  "terraform {\nencryption {\n  a = var.p\n }\n}\nvariable \"p\" {}\nlocals { l = 1 }\n",
		"b.tf.json":             `{"locals":{"j":1},"terraform":[{"encryption":null}]}`,
		"terraform.tfvars.json": `{"p":"a passphrase"}`,
	} {
		expect(t, string(written[name]), err, want)
	}
	expect(t, literal(secrets), err, `["a passphrase"]`)
	if _, problems := hclsyntax.ParseConfig(written["a.tf"], "", hcl.InitialPos); problems.HasErrors() {
		t.Error(problems)
	}
}

func TestPrivateFolderKeepsRelativePaths(t *testing.T) {
	hidden := []string{"main.tf", "x.tofu.json", "a.auto.tfvars", "a.tftest.hcl", ".terraform", lockFileName, stateName, stateName + ".d"}
	content := files{"ca.pem": "top", "live/key": "above", "live/app/certs/own.pem": "own", "live/app/backend.hcl": "hcl"}
	for _, name := range hidden {
		content["live/app/"+name] = ""
	}
	dir := inFolder(t, content)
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
		expect(t, string(text), err, want)
	}
	for _, name := range hidden {
		if _, err := os.Lstat(filepath.Join(f.dir, name)); err == nil {
			t.Errorf("%s is visible", name)
		}
	}
}

func TestSecretArgumentsAreMasked(t *testing.T) {
	secrets := secretArguments(backend.Values{
		"key": "app.tfstate", "secret_suffix": "the-suffix", "http_auth": "user:SECRET", "password": "two SECRET words",
		"exec": map[string]any{"command": "kubelogin", "env": map[string]any{"A": "SECRET-a"}}, "headers": `{X = "SECRET-b"}`,
	})
	got := plainWords("│ Error: app.tfstate the-suffix kubelogin user:SECRET SECRET-a SECRET-b two SECRET\n│ words", secrets)
	expect(t, got, nil, "Error: app.tfstate the-suffix kubelogin (sensitive) (sensitive) (sensitive) (sensitive)")
}

func readAt(t *testing.T, private *Private, workspace string) (*state.State, string, error) {
	t.Helper()
	s, err := private.At(workspace)
	if err != nil {
		return nil, "", err
	}
	return s.Read(t.Context(), state.Need{})
}
