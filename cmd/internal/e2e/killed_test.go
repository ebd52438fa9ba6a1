//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestExportThatIsKilled(t *testing.T) {
	s := newSandbox(t, systemPath())
	staged := func() []string {
		paths, _ := filepath.Glob(filepath.Join(s.dir, "out", ".tf-inventory-*", "new*"))
		return paths
	}
	export := []string{"tf-inventory", "o.json", "export", "dir", "--to", "out"}

	// The run is stopped once it has staged a file. If it ends first, another is tried.
	for attempt := 0; len(staged()) == 0; attempt++ {
		if attempt == 50 {
			t.Fatal("no run was caught with staged files")
		}
		s.write("o.json", manyHosts(250, fmt.Sprint("attempt", attempt)))
		cmd := s.command(export...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for len(staged()) == 0 && len(ended) == 0 {
			time.Sleep(100 * time.Microsecond)
		}
		_ = cmd.Process.Signal(syscall.SIGSTOP)
		s.run("tf-inventory", "o.json", "export", "ini", "--to", "out/beside.ini")
		_ = cmd.Process.Kill()
		<-ended
	}

	r := s.try(append(export, "--check")...)
	if r.status != 3 || !strings.Contains(r.stderr, "killed half-way") {
		t.Errorf("--check: exit %d\n%s", r.status, r.stderr)
	}
	s.run(export...)
	s.run(append(export, "--check")...)
	if left := staged(); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}
