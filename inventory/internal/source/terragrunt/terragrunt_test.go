package terragrunt

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBackendArguments(t *testing.T) {
	for backend, c := range map[string]struct{ config, want map[string]any }{
		"s3": {
			map[string]any{
				"bucket": "b", "lock_table": "t", "skip_region_validation": true, "profile": nil,
				"bucket_sse_algorithm": "x", "skip_accesslogging_bucket_acl": true, "dynamodb_table_tags": "x",
			},
			map[string]any{"bucket": "b", "dynamodb_table": "t", "skip_region_validation": true},
		},
		"gcs":     {map[string]any{"bucket": "b", "project": "p", "skip_bucket_creation": true}, map[string]any{"bucket": "b"}},
		"azurerm": {map[string]any{"key": "k", "location": "l", "skip_container_creation": true}, map[string]any{"key": "k"}},
		"oci":     {map[string]any{"location": "l", "lock_table": "t"}, map[string]any{"location": "l", "lock_table": "t"}},
	} {
		if diff := cmp.Diff(c.want, backendArguments(backend, c.config)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", backend, diff)
		}
	}
}

func TestSplitSource(t *testing.T) {
	for source, want := range map[string][2]string{
		"":                                      {"", ""},
		"../modules//app":                       {"../modules", "app"},
		"git::https://host/a.git//app?ref=a//b": {"git::https://host/a.git", "app"},
		"git@host:a.git//app":                   {"git@host:a.git", "app"},
		"tfr:///acme/vpc/aws?version=1":         {"tfr:///acme/vpc/aws", ""},
	} {
		if root, subfolder := splitSource(source); [2]string{root, subfolder} != want {
			t.Errorf("%q: got %q and %q", source, root, subfolder)
		}
	}
}

func parsed(t *testing.T, name, text string) sources {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	from := sources{files: map[string]source{}}
	from.add(dir, name)
	if len(from.files) != 1 {
		t.Fatalf("does not parse: %s", text)
	}
	return from
}

func TestUseOutputs(t *testing.T) {
	for text, want := range map[string]bool{
		`remote_state { config = { key = "a dependency.x.outputs.y" } }`:                      false,
		`remote_state { config = { key = "${dependency.x.outputs.y}/k" } }`:                   true,
		`remote_state = { config = dependency["x"].outputs }`:                                 true,
		"remote_state { config = local.a }\nlocals { a = local.shared.dependency.x.outputs }": true,
		"remote_state { config = local.a }\nlocals { a = local.a }\ninputs = dependency.x":    false,
	} {
		if got := parsed(t, "a.hcl", text).useOutputs("remote_state"); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
	if !parsed(t, "a.hcl.json", `{"remote_state": {"config": {"key": "${dependency.x.outputs.y}"}}}`).useOutputs("remote_state") {
		t.Error("JSON is not looked into")
	}
}

func TestInputUsesOutputs(t *testing.T) {
	for text, want := range map[string]bool{
		`{ a = 1, b = dependency.x.outputs.y }`:            false,
		`{ "a" = dependency.x.outputs.y }`:                 true,
		`merge({ a = 1 }, { b = dependency.x.outputs.y })`: false,
		`merge({ a = 1 }, dependency.x.outputs)`:           true,
		`{ (local.name) = dependency.x.outputs.y }`:        true,
	} {
		if got := parsed(t, "a.hcl", "inputs = "+text).inputUsesOutputs("a"); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestFailureQuotesNothing(t *testing.T) {
	exited := new(exec.ExitError)
	for log, want := range map[string]string{
		"Error: Invalid function argument\n  on /a.hcl line 2:\n 2: a = \"SECRET\"\nwith local.a as \"SECRET\".": "Invalid function argument at /a.hcl:2",
		"2 errors occurred:\n\n* /b.hcl:3,41-49: Invalid index; SECRET is no key.":                               "Invalid index at /b.hcl:3",
		"SECRET": "cannot render",
	} {
		if got := failure(log, exited).Error(); !strings.Contains(got, want) || strings.Contains(got, "SECRET") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if err := failure(`OpenTofu has no command named "render".`, exited); !errors.Is(err, errNoRender) {
		t.Errorf("got %v", err)
	}
}

func TestIsCopyOf(t *testing.T) {
	root := t.TempDir()
	unit, link := filepath.Join(root, "real", "unit"), filepath.Join(root, "link")
	if err := errors.Join(os.MkdirAll(unit, 0o700), os.Symlink("real", link)); err != nil {
		t.Skip(err)
	}
	byLink := filepath.Join(root, "downloads", digest(filepath.Join(link, "unit")), "source")
	if !IsCopyOf(byLink, unit, link) || IsCopyOf(byLink, filepath.Dir(unit), link) {
		t.Error("a copy that was made by way of a link is not told from another unit's")
	}
}
