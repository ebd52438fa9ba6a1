//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// builder runs the Go toolchain with the user's own settings and caches.
func builder(t *testing.T) *sandbox {
	t.Helper()
	return &sandbox{t, t.TempDir(), os.Environ()}
}

// expectMainJob runs a shipped binary through Ansible, outside the checkout.
func expectMainJob(t *testing.T, shipped string) {
	t.Helper()
	s := newSandbox(t, systemPath())
	s.run("cp", repository+"/testdata/demo/main.tf", repository+"/testdata/demo/terraform.tfstate", shipped, ".")
	r := s.try("ansible-inventory", "-i", "./tf-inventory", "--list")
	if r.status != 0 || r.stderr != "" || strings.Count(r.stdout, `"ansible_host": "172.18.0.`) != 3 {
		t.Errorf("exit %d\n%s%s", r.status, r.stdout, r.stderr)
	}
}

func TestDistAndInstall(t *testing.T) {
	need(t, "make", "ansible")
	b := builder(t)
	b.run("make", "-C", repository, "dist", "DIST="+b.dir, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	name := "tf-inventory_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	if got, want := b.run("cat", "SHA256SUMS"), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(b.run("cat", name))), name); got != want {
		t.Errorf("SHA256SUMS is %q, want %q", got, want)
	}
	b.run("tar", "-xzf", name)
	expectMainJob(t, filepath.Join(b.dir, "tf-inventory"))

	b.run("make", "-C", repository, "install", "PREFIX="+b.dir)
	expectMainJob(t, filepath.Join(b.dir, "bin/tf-inventory"))
}

func TestGoInstallFromGit(t *testing.T) {
	need(t, "git", "ansible")
	const module, version = "github.com/tfinventory/tf-inventory", "v0.0.1"
	b := builder(t)
	b.run("mkdir", "origin")
	b.run("cp", "-R", repository+"/cmd", repository+"/inventory", repository+"/go.mod", repository+"/go.sum", "origin")
	b.run("sh", "-c", "cd origin && git init -q && git add . && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm test && git tag "+version)

	// A cache of its own keeps this throw-away version out of the user's, which serves the dependencies.
	userCache, err := exec.Command("go", "env", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	b.env = append(b.env, "GOBIN="+b.dir, "CGO_ENABLED=0", "GOFLAGS=-modcacherw -trimpath", "GOMODCACHE="+filepath.Join(b.dir, "modules"),
		"GOPROXY=file://"+strings.TrimSpace(string(userCache))+"/cache/download", "GONOPROXY="+module, "GOSUMDB=off",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+b.dir+"/origin.insteadOf", "GIT_CONFIG_VALUE_0=https://"+module, "GIT_ALLOW_PROTOCOL=file")
	b.run("go", "install", module+"/cmd/tf-inventory@"+version)
	if got := b.run("./tf-inventory", "--version"); !strings.Contains(got, version) {
		t.Errorf("--version prints %q", got)
	}
	expectMainJob(t, filepath.Join(b.dir, "tf-inventory"))
}
