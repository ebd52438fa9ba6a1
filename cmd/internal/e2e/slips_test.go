//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// expectNoSecret runs a command that must fail, with a message that lacks "hunter".
func (s *sandbox) expectNoSecret(args ...string) {
	s.Helper()
	r := s.try(args...)
	if r.status == 0 || r.stderr == "" || strings.Contains(r.stdout+r.stderr, "hunter") {
		s.Errorf("%q: exit %d\n%s%s", args, r.status, r.stdout, r.stderr)
	}
}

func TestMistypedURLShowsNoPassword(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, systemPath())
	for _, typed := range []string{
		`"http://u:hunter2@127.0.0.1:1/x"`, `'http://127.0.0.1:1/x?sig=hunter2'`, `<http://u:hunter2@127.0.0.1:1/x>`,
		"http:/u:hunter2@127.0.0.1:1/x", "http//u:hunter2@127.0.0.1:1/x", "u:hunter2@127.0.0.1:1/x.yml",
		"http:///u:hunter2@127.0.0.1:1/x", "http://u:hunter2/x", "http://127.0.0.1:1/hunter2@127.0.0.1:1/x",
		"u:hunter,hunter,hunter@127.0.0.1:1/x", "u:hunter?hunter[z-a]@127.0.0.1:1/x", "http:/127.0.0.1:1/x?a=b@hunter2",
		"htp://u:hunter2@127.0.0.1:1/x", "https//hunter2@127.0.0.1:1/x", "hunter2@127.0.0.1:1/x", "hunter2:x@127.0.0.1:1/x",
		`"http://hunter2@127.0.0.1:1/x"`, "http:hunter2@127.0.0.1:1/x",
	} {
		s.write("c.yml", fmt.Sprintf("sources: [%q]", typed))
		s.expectNoSecret("tf-inventory", "c.yml", "--list")
		s.expectNoSecret("tf-inventory", "--list", "--source", typed)
		s.expectNoSecret("tf-inventory", typed, "check")
		s.expectNoSecret("tf-inventory", typed)
		s.expectNoSecret("tf-inventory", "explain", typed)
		s.expectNoSecret("tf-inventory", "guard", typed)
		s.expectNoSecret("tf-inventory", "init", typed)
		s.expectNoSecret("env", "TF_INVENTORY_SOURCE="+typed, "tf-inventory", "--list")
		s.expectNoSecret("env", "TF_STATE="+typed, "tf-inventory", "--list")
		s.expectNoSecret("env", "TF_HTTP_ADDRESS="+typed, "tf-inventory", "--list", "--backend", "http")
		s.expectNoSecret("tf-inventory", "--list", "--backend", "http", "--backend-config", "address="+typed)
		s.expectNoSecret("tf-inventory", "--list", "--backend", typed)
	}
}

func TestURLInTheWrongPlaceShowsNoPassword(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, systemPath())
	s.write("terraform.tfstate", `{"web_ips": {"value": {"web1": "192.0.2.1"}}}`)
	for _, before := range []string{"init --like", "check --same-as", "check --playbook", "explain .", "--host", "--list --output"} {
		s.expectNoSecret(strings.Fields("tf-inventory " + before + " http://u:hunter2@127.0.0.1:1/x")...)
	}
}

func TestBareBackendConfigIsNotShown(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, systemPath())
	s.write("stack/main.tf", "terraform {\n  backend \"http\" {}\n}\n")
	for _, typed := range []string{"hunter2", "a/hunter2+x", "hunter2==", "Ahunter2=", "password:hunter2", "password hunter2"} {
		s.write("c.yml", fmt.Sprintf("sources: [{path: stack, backend_config: [%q]}]", typed))
		s.expectNoSecret("tf-inventory", "c.yml", "--list")
		s.expectNoSecret("tf-inventory", "--list", "--backend", "http", "--backend-config", typed)
		s.expectNoSecret("env", "TF_INVENTORY_BACKEND_CONFIG="+typed, "tf-inventory", "stack", "--list")
		s.expectNoSecret("env", "TF_CLI_ARGS_init=-backend-config='"+typed+"'", "tf-inventory", "stack", "--list")
	}
}

func TestValueCutOffByASpaceIsNotShown(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, systemPath())
	for _, command := range []string{"", "--list", "check", "stack check", "explain", "guard"} {
		for _, slip := range []string{
			"--backend-config password hunter2", "--backend-config password= hunter2", "--backend-config=password= hunter2",
			"--backend-config password = hunter2", "--backend-config password =hunter2", "--backend-config password= -hunter2",
			"--backend-config secret_key= a/hunter2+x", "--live-config secret_key= hunter2",
		} {
			s.expectNoSecret(strings.Fields("tf-inventory " + command + " " + slip)...)
		}
	}
	s.expectNoSecret("tf-inventory", "--list", "--backend-config", "password=correct", "hunter")

	// What follows an item in its own right still counts.
	s.write("stacks/a/terraform.tfstate", `{"web_ips": {"value": ["192.0.2.1"]}}`)
	for _, words := range []string{"prefix= stacks/a check", "password= stacks/* --list", "password=x explain stacks/a", "prefix= -h"} {
		r := s.try(strings.Fields("tf-inventory --backend-config " + words)...)
		if strings.Contains(r.stderr, "the word after") {
			t.Errorf("%s: %s", words, r.stderr)
		}
	}
}
