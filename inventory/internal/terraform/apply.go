package terraform

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const passHosts = `pass the hosts in from the provisioner, which is always fresh:
  environment = {
    TF_INVENTORY_JSON = jsonencode({ for name, node in aws_instance.web : name => node.private_ip })
  }`

var (
	errProvisioner = diag.New("called from a provisioner of this very stack, whose state is missing or stale until the apply ends").
			Try("Run Ansible after the apply, or " + passHosts).OfKind(diag.Busy)
	errApplying = diag.New("an apply holds the state, so its hosts are missing or stale").
			Try("Wait for the apply to end. Inside local-exec, " + passHosts).OfKind(diag.Busy)
	errChanging = diag.New("the state keeps changing while it is read").Try("Wait for Terraform to finish, and run again.").
			OfKind(diag.Busy)
)

// whileQuiet runs read until the local state at path did not change under it.
// Terraform truncates and rewrites the file in place, so a read that overlaps a
// write proves nothing, whether or not it failed.
func whileQuiet(ctx context.Context, path string, read func() (*state.State, error)) (*state.State, error) {
	const attempts, pause = 10, 50 * time.Millisecond
	for range attempts {
		before := Stamp(path)
		if applying(path) {
			return nil, errApplying
		}
		st, err := read()
		if applying(path) {
			return nil, errApplying
		}
		// A lock with a failed read is a write that has begun but not moved on.
		midWrite := err != nil && locked(path)
		if !midWrite && Stamp(path) == before {
			return st, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
	return nil, errChanging
}

// CheckIdle refuses a stack whose local state an apply holds.
func (s *Stack) CheckIdle() error {
	if local := s.localBackend(); local != nil && applying(local.statePath(s.Workspace)) {
		return errApplying
	}
	if !s.Terragrunt() {
		return nil
	}
	return filepath.WalkDir(filepath.Join(s.dir, terragruntCache), func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.Name() == ".terraform", entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Name() == stateName && applying(path):
			return errApplying
		}
		return nil
	})
}

// terragruntCache is where Terragrunt runs Terraform, and so where a local state is.
const terragruntCache = ".terragrunt-cache"

// applying asks the kernel too, because the lock's info file outlives a crash.
func applying(path string) bool {
	dir, name := filepath.Split(path)
	info, _ := os.ReadFile(filepath.Join(dir, "."+strings.TrimPrefix(name, ".")+".lock.info"))
	return bytes.Contains(info, []byte("OperationTypeApply")) && locked(path)
}

// appliedByAncestors returns the workspaces of the stack under whose apply this
// process runs. Terraform sets no variable that would tell, and a remote lock is
// invisible to a read.
func (s *Stack) appliedByAncestors(ctx context.Context) []string {
	const maxDepth = 64
	var workspaces []string
	pid := int32(os.Getppid())
	for depth := 0; pid > 0 && depth < maxDepth; depth++ {
		ancestor := &process.Process{Pid: pid}
		args, _ := ancestor.CmdlineSliceWithContext(ctx)
		if s.isApply(args) && s.isFolderOf(ctx, ancestor) {
			workspaces = append(workspaces, s.workspaceOf(ctx, ancestor))
		}
		pid, _ = ancestor.PpidWithContext(ctx)
	}
	return workspaces
}

func (s *Stack) isApply(args []string) bool {
	if len(args) == 0 {
		return false
	}
	program := filepath.Base(args[0])
	wellKnown := strings.HasPrefix(program, "terraform") || strings.Contains(program, "tofu")
	if !wellKnown && program != filepath.Base(s.options.Binary) {
		return false
	}
	i := slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	return i >= 0 && (args[1+i] == "apply" || args[1+i] == "destroy")
}

func (s *Stack) isFolderOf(ctx context.Context, apply *process.Process) bool {
	theirs, err := apply.CwdWithContext(ctx)
	if err != nil {
		return false
	}
	unit, _, _ := strings.Cut(theirs, string(filepath.Separator)+terragruntCache)
	return sameFile(theirs, s.dir) || sameFile(unit, s.dir)
}

func (s *Stack) workspaceOf(ctx context.Context, apply *process.Process) string {
	// A provisioner inherits the apply's variables, unless it sets its own to
	// read another workspace.
	workspace := os.Getenv("TF_WORKSPACE")
	if environ, err := apply.EnvironWithContext(ctx); err == nil {
		workspace = envMap(environ)["TF_WORKSPACE"]
	}
	return s.Recorded().cliName(cmp.Or(workspace, s.selected, DefaultWorkspace))
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
