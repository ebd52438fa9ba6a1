//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// faultyStack is an initialised folder with a remote backend and a stand-in for Terraform,
// since the real one cannot be made to misbehave so. Reading it takes a temporary directory.
func faultyStack(t *testing.T, script string) *sandbox {
	t.Helper()
	s := newSandbox(t, systemPath())
	s.write("main.tf", "terraform {\n  backend \"http\" {}\n}\n")
	s.write(".terraform/terraform.tfstate", `{"version": 3, "backend": {"type": "http", "config": {}}}`)
	s.write("fake", "#!/bin/sh\n[ \"$1\" = workspace ] && echo other && exit\necho $$ >> pids\n"+script+"\n")
	s.write("tmp/.keep", "")
	s.run("chmod", "+x", "fake")
	s.env = append(s.env, "TF_INVENTORY_BINARY=./fake", "TF_WORKSPACE=other", "TMPDIR="+filepath.Join(s.dir, "tmp"))
	return s
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until " + what)
		}
	}
}

func (s *sandbox) pids() []string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "pids"))
	return strings.Fields(string(text))
}

func (s *sandbox) expectCleanFailure(r result, message string) {
	s.Helper()
	if r.status != 1 || r.stdout != "" || !strings.Contains(r.stderr, message) || len(r.stderr) > 5000 {
		s.Errorf("want exit 1 and a short %q, got exit %d\n%.500s%.5000s", message, r.status, r.stdout, r.stderr)
	}
	if entries, _ := os.ReadDir(filepath.Join(s.dir, "tmp")); len(entries) > 1 {
		s.Errorf("left behind: %v", entries)
	}
	for _, text := range s.pids() {
		pid, _ := strconv.Atoi(text)
		eventually(s.T, "process "+text+" ended", func() bool {
			status, err := (&process.Process{Pid: int32(pid)}).Status()
			return err != nil || status[0] == process.Zombie || runtime.GOOS != "linux"
		})
	}
}

const hang = "trap '' INT TERM\nsleep 600 &\necho $! >> pids\nwait"

func TestFaultyTerraform(t *testing.T) {
	const whole = `echo '{"version": 4, "outputs": {"ips": {"value": {"a": "192.0.2.1"}}}}'`
	for name, c := range map[string]struct{ script, timeout, want string }{
		"hangs":                 {hang, "2s", "timed out after 2s"},
		"leaves a child":        {whole + "\nsleep 600 &\necho $! >> pids", "2s", "timed out"},
		"is killed":             {`printf '{"version": 4,'; kill -9 $$`, "1m", "signal: killed"},
		"fails after its state": {whole + "; echo late >&2; exit 1", "1m", "late"},
		"prints garbage":        {"echo '<html>SECRET'", "1m", "not the JSON that Terraform prints"},
		"prints other JSON":     {`echo '{"a": "192.0.2.1"}'`, "1m", "not the JSON that Terraform prints"},
		"stops half-way":        {`printf '{"version": 4,'`, "1m", "truncated"},
		"floods":                {"exec yes", "1m", "not the JSON that Terraform prints"},
		"floods stderr":         {"yes Error: again | head -n 100000 >&2; exit 1", "1m", "Error: again"},
	} {
		t.Run(name, func(t *testing.T) {
			s := faultyStack(t, c.script)
			s.expectCleanFailure(s.try("tf-inventory", "--list", "--allow-empty", "--timeout", c.timeout), c.want)
		})
	}
}

func TestInterrupt(t *testing.T) {
	s := faultyStack(t, hang)
	var stdout, stderr bytes.Buffer
	cmd := s.command("tf-inventory", "--list")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the read began", func() bool { return len(s.pids()) == 2 })
	if err := cmd.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	s.expectCleanFailure(result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}, "interrupted")
}

func TestClosedStdout(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	var stderr bytes.Buffer
	s := newSandbox(t, systemPath())
	cmd := s.command("tf-inventory", repository+"/testdata/demo", "--list")
	cmd.Stdout, cmd.Stderr = writer, &stderr
	_ = cmd.Run()
	s.expectCleanFailure(result{"", stderr.String(), cmd.ProcessState.ExitCode()}, "cannot write to standard output")
}

func manyHosts(n int, note string) string {
	hosts := object{}
	for i := range n {
		hosts[fmt.Sprint("h", i)] = object{"ip": fmt.Sprint("192.0.2.", i+1), "id": note + strconv.Itoa(i), "note": note}
	}
	return encode(hosts)
}

func TestWriteThatFailsMidway(t *testing.T) {
	s := newSandbox(t, systemPath())
	commands := []string{"export yaml --to hosts.yml", "export dir --to static", "snapshot"}
	s.write("o.json", manyHosts(100, "old"))
	for _, command := range commands {
		s.run("sh", "-c", "tf-inventory o.json "+command)
	}
	s.write("o.json", manyHosts(200, "new"))
	const listing = "find . -type d | sort; find . -type f -exec cksum {} + | sort"
	before := s.run("sh", "-c", listing)
	for _, command := range commands {
		s.expectCleanFailure(s.try("sh", "-c", "ulimit -f 2; tf-inventory o.json "+command), "unchanged")
	}
	if after := s.run("sh", "-c", listing); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestParallelSnapshotsLoseNothing(t *testing.T) {
	s := newSandbox(t, systemPath())
	s.write("o.json", manyHosts(24, "id"))
	var wg sync.WaitGroup
	for i := range 24 {
		wg.Go(func() {
			if r := s.try("tf-inventory", "o.json", "snapshot", "--limit", fmt.Sprint("h", i)); r.status != 0 {
				t.Error(r.stderr)
			}
		})
	}
	wg.Wait()
	s.run("tf-inventory", "o.json", "diff")
	if entries, _ := os.ReadDir(s.dir); len(entries) != 3 { // the outputs, the snapshot and the config that names it
		t.Errorf("left behind: %v", entries)
	}
}

func TestReadsRacingAnApply(t *testing.T) {
	need(t, "terraform")
	s := newSandbox(t, systemPath())
	s.write("main.tf", `variable "generation" {}
resource "terraform_data" "node" {
  count            = 30
  input            = "10.0.${var.generation}.${count.index + 1}"
  triggers_replace = var.generation
}
output "ips" { value = { for i, node in terraform_data.node : "h${i}" => node.output } }
`)
	apply := func(generation int) result {
		return s.try("terraform", "apply", "-auto-approve", "-var", fmt.Sprint("generation=", generation%200))
	}
	if r := apply(0); r.status != 0 {
		t.Fatal(r.stderr)
	}
	done := make(chan struct{})
	var applies sync.WaitGroup
	applies.Go(func() {
		for generation := 1; ; generation++ {
			if r := apply(generation); r.status != 0 {
				t.Errorf("a read disturbed the apply: %s", r.stderr)
			}
			select {
			case <-done:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	})
	defer applies.Wait()
	defer close(done)

	complete, refused := 0, 0
	for n := 0; n < 200 || complete == 0 || refused == 0; n++ {
		r := s.try("tf-inventory", "--list", "--allow-empty")
		_, rest, _ := strings.Cut(r.stdout, `"10.0.`)
		generation, _, _ := strings.Cut(rest, ".")
		switch {
		case n == 5000:
			t.Fatalf("the reads did not race: %d complete, %d refused", complete, refused)
		case r.status == 0 && strings.Count(r.stdout, `"10.0.`+generation+".") == 30:
			complete++
		case r.status == 1 && r.stdout == "" && (strings.Contains(r.stderr, "an apply holds the state") || strings.Contains(r.stderr, "keeps changing")):
			refused++
		default:
			t.Fatalf("exit %d\n%s%s", r.status, r.stdout, r.stderr)
		}
	}
}
