//go:build unix

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// What the tests of all remote backends share.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// background starts cmd, and returns once it is ready. The context ends when it exits.
// At the end of the test it is killed, with whatever it started.
func background(t *testing.T, cmd *exec.Cmd, ready func() bool) context.Context {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	running, exited := context.WithCancel(context.Background())
	go func() {
		defer exited()
		_ = cmd.Wait()
	}()
	t.Cleanup(func() {
		if running.Err() == nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
		<-running.Done()
	})
	for deadline := time.Now().Add(3 * time.Minute); !ready(); time.Sleep(20 * time.Millisecond) {
		if running.Err() != nil || time.Now().After(deadline) {
			output, _ := os.ReadFile(log.Name())
			t.Fatalf("%q did not get ready:\n%s", cmd.Args, output)
		}
	}
	return running
}

// startServer runs a program of .tools/storage until the test ends, in a folder of its own. It returns
// once the server listens, with its loopback address. In args, {port} stands for the port that it must use.
// Variables may come before the program, as in a shell.
func startServer(t *testing.T, args ...string) (address string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address = listener.Addr().String()
	must(t, listener.Close())
	_, port, _ := net.SplitHostPort(address)

	var filled []string
	for _, arg := range args {
		filled = append(filled, strings.ReplaceAll(arg, "{port}", port))
	}
	background(t, newSandbox(t, storageDir()+":"+systemPath()).command(filled...), func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return address
}

// A remoteStore describes a backend on a server that the test has started.
type remoteStore struct {
	backend    string   // the label of the backend block, or "cloud"
	arguments  string   // the body of that block
	env        []string // for Terraform and for us
	secrets    []string // what no output and no file of ours may hold
	program    string   // "terraform" unless set
	workspaces []string // "default" and "prod" unless set

	// url, if set, names a workspace's state as a source.
	url func(workspace string) string
	// contents returns a text that changes with every write to the store.
	contents func() string
}

// A remoteStack is an initialised folder, applied in each workspace of a store.
// Workspace W has the hosts W-0 and W-1, in the output web_ips.
type remoteStack struct {
	*sandbox
	remoteStore remoteStore
}

const remoteNodes = `
variable "name" {}
variable "nodes" { default = 2 }
variable "hold" { default = false }

locals {
  # Workspaces that are read together must not share an address.
  network = "10.${parseint(substr(md5(var.name), 0, 2), 16)}.0"
}

resource "terraform_data" "node" {
  count = var.nodes
  input = { name = "${var.name}-${count.index}", ip = "${local.network}.${count.index + 1}" }
}

resource "terraform_data" "hold" {
  count = var.hold ? 1 : 0
  provisioner "local-exec" {
    command = "touch held; while [ -e held ]; do sleep 0.1; done"
  }
}

output "web_ips" {
  value = { for node in terraform_data.node : node.output.name => node.output.ip }
}
`

func (store remoteStore) mainTF() string {
	block := fmt.Sprintf("backend %q", store.backend)
	if store.backend == "cloud" {
		block = "cloud"
	}
	return fmt.Sprintf("terraform {\n%s {\n%s\n}\n}\n%s", block, store.arguments, remoteNodes)
}

func applyRemoteStack(t *testing.T, store remoteStore) *remoteStack {
	t.Helper()
	store.program = cmp.Or(store.program, "terraform")
	if store.workspaces == nil {
		store.workspaces = []string{"default", "prod"}
	}
	need(t, store.program)
	s := &remoteStack{newSandbox(t, systemPath()), store}
	s.env = append(s.env, store.env...)
	s.write("main.tf", store.mainTF())
	s.run("TF_WORKSPACE="+store.workspaces[0], store.program, "init", "-input=false")
	for _, workspace := range store.workspaces {
		s.apply(workspace, 2)
	}
	return s
}

func (s *remoteStack) applyArgs(workspace string, more ...string) []string {
	args := []string{"TF_WORKSPACE=" + workspace, s.remoteStore.program, "apply", "-auto-approve", "-input=false"}
	return slices.Concat(args, []string{"-var=name=" + workspace}, more)
}

// apply gives a workspace that many hosts, and creates it if need be.
func (s *remoteStack) apply(workspace string, nodes int) {
	s.Helper()
	s.run(s.applyArgs(workspace, fmt.Sprint("-var=nodes=", nodes))...)
}

// holdLock starts an apply of two hosts, which keeps the lock until release is called or the test ends.
func (s *remoteStack) holdLock(workspace string) (release func()) {
	s.Helper()
	held := filepath.Join(s.dir, "held")
	args := s.applyArgs(workspace, "-var=hold=true", "-replace=terraform_data.hold[0]")
	running := background(s.T, s.command(args...), func() bool {
		_, err := os.Stat(held)
		return err == nil
	})
	release = sync.OnceFunc(func() {
		must(s.T, os.Remove(held))
		<-running.Done()
	})
	s.Cleanup(release)
	return release
}

// A reader is a folder with a home of its own, and nothing but tf-inventory on its PATH.
type reader struct {
	*sandbox
	secrets []string
	home    string
}

// emptyFolder returns a reader that has the store's variables, and its arguments in store.tfbackend.
func (store remoteStore) emptyFolder(t *testing.T) *reader {
	t.Helper()
	r := store.newReader(t)
	r.write("store.tfbackend", store.arguments)
	return r
}

// freshCheckout returns a reader that has the store's variables, and the stack's code.
func (store remoteStore) freshCheckout(t *testing.T) *reader {
	t.Helper()
	r := store.newReader(t)
	r.write("main.tf", store.mainTF())
	return r
}

func (store remoteStore) newReader(t *testing.T) *reader {
	home := t.TempDir()
	env := slices.Concat(environment(home, filepath.Dir(binary)), store.env)
	return &reader{&sandbox{t, t.TempDir(), env}, store.secrets, home}
}

// flags name the store as the source, in an empty folder.
func (store remoteStore) flags(more ...string) []string {
	return append([]string{"--backend", store.backend, "--backend-config", "store.tfbackend"}, more...)
}

// with returns the same reader with more variables. Later ones win.
func (r *reader) with(variables ...string) *reader {
	return &reader{&sandbox{r.T, r.dir, slices.Concat(r.env, variables)}, r.secrets, r.home}
}

// inventory runs tf-inventory, and checks that no secret is in what it prints or in its cache.
func (r *reader) inventory(args ...string) result {
	r.Helper()
	got := r.try(append([]string{"tf-inventory"}, args...)...)
	written := []string{got.stdout, got.stderr}
	for _, cache := range []string{".cache", "Library/Caches"} {
		_ = filepath.WalkDir(filepath.Join(r.home, cache), func(path string, _ fs.DirEntry, _ error) error {
			content, _ := os.ReadFile(path)
			written = append(written, path, string(content))
			return nil
		})
	}
	for _, secret := range r.secrets {
		if strings.Contains(strings.Join(written, "\n"), secret) {
			r.Errorf("%q: the secret %q is in the output or the cache:\n%s", args, secret, written)
		}
	}
	return got
}

// succeeds returns the stdout of a run that must write nothing to stderr.
func (r *reader) succeeds(args ...string) string {
	r.Helper()
	got := r.inventory(args...)
	if got.status != 0 || got.stderr != "" {
		r.Fatalf("%q: exit %d\n%s", args, got.status, got.stderr)
	}
	return got.stdout
}

// fails checks that --list stops with a message, in spite of --allow-empty.
func (r *reader) fails(want string, args ...string) {
	r.Helper()
	got := r.inventory(append([]string{"--list", "--allow-empty"}, args...)...)
	if got.status == 0 || got.stdout != "" || !strings.Contains(got.stderr, want) {
		r.Errorf("%q: exit %d, want a failure that says %q\n%s%s", args, got.status, want, got.stdout, got.stderr)
	}
}

// checkDirectReads checks that, with no Terraform, an empty folder and a fresh checkout give
// the bytes that Terraform gives in the initialised folder, and that no read changes the store.
func (s *remoteStack) checkDirectReads() {
	s.Helper()
	store := s.remoteStore
	empty, checkout := store.emptyFolder(s.T), store.freshCheckout(s.T)
	before := store.contents()
	for _, workspace := range store.workspaces {
		for _, list := range [][]string{{"--list"}, {"--list", "--output", "web_ips"}} {
			chosen := slices.Concat(list, []string{"--workspace", workspace})
			want := s.run(slices.Concat([]string{"tf-inventory", "--read", "terraform", "--binary", store.program}, chosen)...)
			if !strings.Contains(want, `"`+workspace+`-1"`) {
				s.Fatalf("%q through Terraform lacks the workspace's hosts:\n%s", chosen, want)
			}
			got := map[string]string{
				"an empty folder":  empty.succeeds(store.flags(chosen...)...),
				"a fresh checkout": checkout.succeeds(chosen...),
			}
			if store.url != nil {
				got["the URL"] = empty.succeeds(slices.Concat(list, []string{"--source", store.url(workspace)})...)
			}
			for way, text := range got {
				if text != want {
					s.Errorf("%q from %s:\n%s\nthrough Terraform:\n%s", chosen, way, text, want)
				}
			}
		}
	}
	if entries, _ := os.ReadDir(checkout.dir); len(entries) != 1 {
		s.Errorf("reading left files in the checkout: %v", entries)
	}
	if after := store.contents(); after != before || before == "" {
		s.Errorf("the store held:\n%s\nand after the reads:\n%s", before, after)
	}
}
