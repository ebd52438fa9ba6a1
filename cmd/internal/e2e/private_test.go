//go:build unix

package e2e

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// These tests take backends that have a direct reader through init in a private folder.

// throughTerraform returns a fresh checkout that has Terraform, and is told to use it.
func (store remoteStore) throughTerraform(t *testing.T) *reader {
	t.Helper()
	temp := t.TempDir()
	t.Cleanup(func() {
		if entries, _ := os.ReadDir(temp); len(entries) > 0 {
			t.Errorf("left behind: %v", entries)
		}
	})
	return store.freshCheckout(t).with("PATH="+systemPath(), "TMPDIR="+temp, "TF_INVENTORY_READ=terraform")
}

// checkPrivateRead checks that Terraform gives what the direct reader gives, and writes nothing.
func (store remoteStore) checkPrivateRead(t *testing.T, args ...string) {
	t.Helper()
	before := store.contents()
	private := store.throughTerraform(t)
	list := slices.Concat([]string{"--list"}, args)
	got, want := private.succeeds(list...), store.freshCheckout(t).succeeds(list...)
	if got != want {
		t.Errorf("%q through Terraform:\n%s\ndirectly:\n%s", args, got, want)
	}
	private.fails("mistyped", slices.Concat(args, []string{"--workspace", "mistyped"})...)
	if after := store.contents(); after != before {
		t.Errorf("the store held:\n%s\nand after the reads:\n%s", before, after)
	}
}

func TestPrivateInitOnS3(t *testing.T) {
	t.Parallel()
	server := startMinIO(t)
	store := server.store("app.tfstate", "skip_requesting_account_id = true")
	applyRemoteStack(t, store)
	store.checkPrivateRead(t, "--workspace", "prod", "--backend-config", `endpoints={s3="`+server.url+`"}`)

	store.arguments = `region = "us-east-1"`
	store.throughTerraform(t).fails("wrong or incomplete")
}

// On gcs, init writes an empty state for a workspace that it does not find, even the default one.
func TestPrivateInitOnGCS(t *testing.T) {
	t.Parallel()
	g := startGoogleCloud(t)
	applyRemoteStack(t, g.store)
	g.call(t, http.MethodDelete, "/storage/v1/b/states/o/eu%2Fmy%20app%2Fdefault.tfstate", "")
	before := g.store.contents()
	g.store.checkPrivateRead(t, "--workspace", "prod")
	g.store.checkPrivateRead(t, "--workspace", "p*")
	g.store.throughTerraform(t).fails("default")
	if after := g.store.contents(); after != before || strings.Contains(after, "default") {
		t.Errorf("the store held:\n%s\nand after the reads:\n%s", before, after)
	}
}

func TestPrivateInitOnHCP(t *testing.T) {
	for name, c := range map[string]struct {
		backend, block, workspace string
		args                      []string
	}{
		"cloud by name":    {"cloud", `name = "app-prod"`, "app-prod", nil},
		"cloud by tags":    {"cloud", `tags = ["tier"]`, "app-prod", []string{"--workspace", "*prod"}},
		"remote by name":   {"remote", `name = "app-prod"`, "default", nil},
		"remote by prefix": {"remote", `prefix = "app-"`, "prod", []string{"--workspace", "prod"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := startHCP(t)
			m.add("app-dev", "tier=web")
			m.add("app-prod", "tier=web")
			store := m.store(t, c.backend, c.block, c.workspace)
			applyRemoteStack(t, store)
			store.checkPrivateRead(t, c.args...)
		})
	}
}

func TestPrivateInitThatHangs(t *testing.T) {
	s := faultyStack(t, hang)
	s.write("pids", "") // so that the private folder links to it
	r := s.try("tf-inventory", "--list", "--backend", "consul", "--backend-config", "path=app", "--timeout", "2s")
	s.expectCleanFailure(r, "timed out after 2s")
}

// SIGKILL, as at the end of a CI job's time, goes to the whole process group.
func TestPrivateInitThatIsKilledLeavesNoCredentials(t *testing.T) {
	s := faultyStack(t, "exec sleep 30")
	s.write("pids", "")
	cmd := s.command("tf-inventory", "--list", "--backend", "consul", "--backend-config", "path=app", "--backend-config", "access_token=SECRET")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	eventually(t, "init began", func() bool { return len(s.pids()) == 1 })
	holdsSecret := func() bool { return s.try("grep", "-rq", "SECRET", "tmp").status == 0 }
	if !holdsSecret() {
		t.Error("the token is not where this test looks for it")
	}
	must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
	_ = cmd.Wait()
	eventually(t, "the token was gone", func() bool { return !holdsSecret() })
}
