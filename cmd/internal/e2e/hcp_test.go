//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// login returns the variable that gives Terraform, and us, a token for the mock.
func (m *hcpMock) login(t *testing.T, token string) string {
	path := filepath.Join(t.TempDir(), "cli.tfrc")
	must(t, os.WriteFile(path, fmt.Appendf(nil, "credentials %q { token = %q }", m.host, token), 0o600))
	return "TF_CLI_CONFIG_FILE=" + path
}

// store describes a backend whose workspaces block has this body.
func (m *hcpMock) store(t *testing.T, backend, block string, workspaces ...string) remoteStore {
	return remoteStore{
		backend:    backend,
		arguments:  fmt.Sprintf("hostname = %q\norganization = \"acme\"\nworkspaces {\n%s\n}", m.host, block),
		env:        []string{"SSL_CERT_FILE=" + m.authority.certFile, m.login(t, hcpOwnerToken)},
		secrets:    []string{hcpOwnerToken, hcpOutputsToken, hcpLinkSecret},
		workspaces: workspaces,
		contents:   m.contents,
	}
}

func (m *hcpMock) url(workspace string) string { return "remote://" + m.host + "/acme/" + workspace }

// checkNotCreated deletes a workspace, and reads it from the initialised folder.
func (m *hcpMock) checkNotCreated(s *remoteStack, name string, args ...string) {
	s.Helper()
	m.change(func() { delete(m.workspaces, name) })
	before := m.contents()
	initialised := &reader{sandbox: s.sandbox, secrets: s.remoteStore.secrets, home: s.TempDir()}
	for _, more := range [][]string{nil, {"--output", "web_ips"}, {"--read", "terraform"}, {"--read", "direct"}} {
		initialised.fails("does not exist", slices.Concat(args, more)...)
	}
	if writes := strings.TrimPrefix(m.contents(), before); writes != "" {
		s.Errorf("reading wrote:%s", writes)
	}
}

func hasHosts(t *testing.T, inventory string, hosts ...string) {
	t.Helper()
	for _, host := range hosts {
		if !strings.Contains(inventory, `"`+host+`"`) {
			t.Errorf("%s is not in\n%s", host, inventory)
		}
	}
}

func TestCloudByName(t *testing.T) {
	t.Parallel()
	m := startHCP(t)
	m.add("prod")
	m.add("new")
	store := m.store(t, "cloud", `name = "prod"`, "prod")
	store.url = m.url
	s := applyRemoteStack(t, store)
	s.checkDirectReads()

	r := store.emptyFolder(t)
	prod := []string{"--source", m.url("prod")}
	list := slices.Concat([]string{"--list"}, prod)
	r.fails(`Did you mean "prod"?`, "--source", m.url("prd"))
	r.fails("never applied", "--source", m.url("new"))
	r.fails(`the organization "acne" does not exist`, "--source", "remote://"+m.host+"/acne/prod")
	r.with(m.login(t, "old")).fails("have expired", prod...)
	r.with("TF_CLI_CONFIG_FILE=", "TFE_TOKEN="+hcpOwnerToken).fails("terraform login", prod...)
	r.with("SSL_CERT_FILE="+newAuthority(t).certFile).fails("is not trusted", prod...)
	hasHosts(t, r.with("TF_CLOUD_HOSTNAME=127.0.0.1:1", "TF_CLOUD_ORGANIZATION=other", "TF_WORKSPACE=new").succeeds(list...), "prod-1")

	// The cache.
	cached := slices.Concat(list, []string{"--cache", "1h", "--ignore", "output.db_ips"})
	first := r.succeeds(cached...)
	downloads := m.downloaded()
	if r.succeeds(cached...) != first || m.downloaded() != downloads {
		t.Error("an unchanged state was downloaded again, or gave other hosts")
	}
	s.write("more.tf", "output \"db_ips\" {\nvalue = { db = \"10.0.0.9\" }\nsensitive = true\n}")
	s.apply("prod", 3)
	hasHosts(t, r.succeeds(cached...), "prod-2")

	// The right to read outputs, directly and through Terraform.
	lesser := m.login(t, hcpOutputsToken)
	r.with(lesser).fails("the right to read outputs is enough", cached[1:]...)
	wantIn(t, s.try(lesser, "tf-inventory", "--list").stderr, "the right to read outputs is enough")
	named := []string{"--list", "--strict", "--output", "web_ips", "--output", "db_ips"}
	direct := r.with(lesser).succeeds(slices.Concat(named, prod)...)
	hasHosts(t, direct, "prod-2", "db")
	if through := s.run(slices.Concat([]string{lesser, "tf-inventory"}, named)...); through != direct {
		t.Errorf("directly:\n%s\nthrough Terraform:\n%s", direct, through)
	}

	cachedThrough := []string{"tf-inventory", "--list", "--strict", "--cache", "1h", "--ignore", "output.db_ips"}
	s.run(cachedThrough...)
	release := s.holdLock("prod")
	wantIn(t, s.try(cachedThrough...).stderr, "deploy-bot")
	if got := r.inventory(slices.Concat([]string{"check"}, prod)...); !strings.Contains(got.stdout+got.stderr, "deploy-bot") {
		t.Errorf("check does not name the lock's holder: %+v", got)
	}
	release()
	m.checkNotCreated(s, "prod")
}

func TestCloudByTags(t *testing.T) {
	for name, test := range map[string]struct{ tags, other string }{
		"list":      {`["tier"]`, "db"},
		"key-value": {`{ tier = "web" }`, "tier=db"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := startHCP(t)
			m.add("other", test.other)
			for _, name := range []string{"a", "b", "z"} {
				m.add(name, "tier=web")
			}
			store := m.store(t, "cloud", "tags = "+test.tags, "a", "z")
			s := applyRemoteStack(t, store)
			s.checkDirectReads()
			s.apply("b", 1)

			before := m.contents()
			every := []string{"--list", "--workspace", "*"}
			r := store.freshCheckout(t)
			direct := r.succeeds(every...)
			hasHosts(t, direct, "a-0", "b-0", "z-1")
			if recorded := s.run(slices.Concat([]string{"tf-inventory", "--read", "direct"}, every)...); recorded != direct {
				t.Errorf("from what init recorded:\n%s\nfrom a checkout:\n%s", recorded, direct)
			}
			m.change(func() { m.workspaces["b"].project = "edge" })
			if edge := r.with("TF_CLOUD_PROJECT=edge").succeeds(every...); edge != r.succeeds("--list", "--workspace", "b") {
				t.Errorf("the project of b alone gives:\n%s", edge)
			}
			r.with("TF_CLOUD_PROJECT=egde").fails(`Did you mean "edge"?`, "--workspace", "*")
			// Terraform would drop the filter, and list every project's workspaces.
			if got := s.try(slices.Concat([]string{"TF_CLOUD_PROJECT=egde", "tf-inventory"}, every)...); got.status != 1 {
				t.Errorf("a misspelt project in the initialised folder gives %+v", got)
			}
			r.fails("Choose from: a, b, z.")
			r.fails("does not have the tags", "--workspace", "other")
			// Terraform would add the tags.
			if got := s.try("tf-inventory", "--list", "--workspace", "other"); got.status == 0 || m.contents() != before {
				t.Errorf("got %+v, and the writes:%s", got, strings.TrimPrefix(m.contents(), before))
			}
			m.checkNotCreated(s, "z", "--workspace", "z")
		})
	}
}

func TestCloudFromTheEnvironment(t *testing.T) {
	t.Parallel()
	m := startHCP(t)
	m.add("prod")
	store := m.store(t, "cloud", "", "prod")
	store.arguments = ""
	store.env = append(store.env, "TF_CLOUD_HOSTNAME="+m.host, "TF_CLOUD_ORGANIZATION=acme", "TF_WORKSPACE=prod")
	s := applyRemoteStack(t, store)
	want := s.run("tf-inventory", "--list")
	hasHosts(t, want, "prod-1")
	if got := store.freshCheckout(t).succeeds("--list"); got != want {
		t.Errorf("a checkout gives:\n%s\nthe initialised folder:\n%s", got, want)
	}
	hasHosts(t, store.emptyFolder(t).succeeds("--list", "--backend", "cloud"), "prod-1")
	store.freshCheckout(t).with("TF_WORKSPACE=").fails("TF_WORKSPACE")
	m.checkNotCreated(s, "prod")
}

func TestRemoteBackend(t *testing.T) {
	for name, test := range map[string]struct{ program, block, workspace string }{
		"name":     {"terraform", `name = "app-prod"`, "default"},
		"prefix":   {"terraform", `prefix = "app-"`, "prod"},
		"OpenTofu": {"tofu", `name = "app-prod"`, "default"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := startHCP(t)
			for _, name := range []string{"a", "another-app-prod", "app-prod"} {
				m.add(name)
			}
			store := m.store(t, "remote", test.block, test.workspace)
			store.program = test.program
			s := applyRemoteStack(t, store)
			s.checkDirectReads()
			hasHosts(t, store.freshCheckout(t).succeeds("--list", "--workspace", "*"), test.workspace+"-1")
			outputsAlone := []string{"tf-inventory", "--list", "--strict", "--output", "web_ips", "--workspace", test.workspace, "--binary", test.program}
			hasHosts(t, s.run(slices.Concat([]string{m.login(t, hcpOutputsToken)}, outputsAlone)...), test.workspace+"-1")
			m.checkNotCreated(s, "app-prod", "--workspace", test.workspace, "--binary", test.program)
		})
	}
}
