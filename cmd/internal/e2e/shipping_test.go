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

// expectWheelServes installs a wheel in a fresh environment, and has Ansible find it through a config's first line.
func expectWheelServes(t *testing.T, wheel string) {
	t.Helper()
	s := newSandbox(t, systemPath())
	s.run("python3", "-m", "venv", "venv")
	s.run("venv/bin/pip", "install", "--no-index", "--disable-pip-version-check", wheel)
	s.write("o.json", `{"hosts": {"value": {"here": {"ip": "192.0.2.1", "ansible_connection": "local"}}}}`)
	s.write("hosts.tfinv", "#!/usr/bin/env tf-inventory\nsources: [o.json]\n")
	const ping = `chmod +x hosts.tfinv; PATH=$PWD/venv/bin:$PATH; command -v tf-inventory; ansible all -i hosts.tfinv -m ping`
	if out := s.run("sh", "-c", ping); !strings.Contains(out, "/venv/bin/tf-inventory") || !strings.Contains(out, "here | SUCCESS") {
		t.Errorf("got:\n%s", out)
	}
}

func TestDistAndInstall(t *testing.T) {
	need(t, "make", "ansible")
	b := builder(t)
	b.run("make", "-C", repository, "dist", "DIST="+b.dir, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	name := "tf-inventory_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	wheel := strings.TrimSpace(b.run("sh", "-c", "echo *.whl"))
	sum := func(name string) string {
		return fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(b.run("cat", name))), name)
	}
	if got, want := b.run("cat", "SHA256SUMS"), sum(name)+sum(wheel); got != want {
		t.Errorf("SHA256SUMS is %q, want %q", got, want)
	}
	expectWheelServes(t, filepath.Join(b.dir, wheel))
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
