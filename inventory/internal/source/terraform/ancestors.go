package terraform

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

const stale = "of this very stack, whose state is missing or stale until the apply ends"

var (
	errProvisioner = diag.New("called from a provisioner " + stale).
			Try("Run Ansible after the apply, or " + passHosts).OfKind(diag.Busy)
	errProvider = diag.New("called from an action or a provider " + stale).
			Try("Run Ansible after the apply, or hand the action its inventory. An action can also read the state " +
			"when it runs alone, with no saved plan: terraform apply -invoke=action.TYPE.NAME").OfKind(diag.Busy)
)

// An apply is one of the stack, under which this process runs. Terraform sets no
// variable that would tell, and not every backend shows its lock.
type apply struct {
	backend    Backend
	workspace  string // as the binary calls it
	invokes    bool   // it only runs an action, and changes no resource
	byProvider bool   // we were started by one of its providers
}

func (a apply) refusal() error {
	if a.byProvider {
		return errProvider
	}
	return errProvisioner
}

func (s *Stack) applyOf(workspace string) (apply, bool) {
	for _, a := range s.applies {
		if a.workspace == a.backend.cliName(workspace) {
			return a, true
		}
	}
	return apply{}, false
}

// Invoking reports whether this process runs under an `apply -invoke` of a
// workspace. That holds the lock, but leaves the state current.
func (s *Stack) Invoking(workspace string) bool {
	running, _ := s.applyOf(workspace)
	return running.invokes
}

func (s *Stack) appliedByAncestors(ctx context.Context) []apply {
	const maxDepth = 64
	var applies []apply
	var child program
	pid := int32(os.Getppid())
	for depth := 0; pid > 0 && depth < maxDepth; depth++ {
		ancestor := inspect(ctx, pid)
		if ancestor.isApply(s.options.Binary) && ancestor.runsIn(s.dir) {
			applies = append(applies, ancestor.apply(child))
		}
		child = ancestor
		pid, _ = (&process.Process{Pid: pid}).PpidWithContext(ctx)
	}
	return applies
}

// A program is another process. What cannot be seen of it is empty.
type program struct {
	name   string
	args   []string
	dir    string
	getenv func(string) string
}

// inspect looks closer only at a program that is told to apply.
func inspect(ctx context.Context, pid int32) program {
	// A provisioner inherits the apply's variables, unless it sets its own.
	p := program{getenv: os.Getenv}
	running := &process.Process{Pid: pid}
	words, _ := running.CmdlineSliceWithContext(ctx)
	if len(words) == 0 {
		return p
	}
	p.name, p.args = filepath.Base(words[0]), words[1:]
	if !p.toldToApply() {
		return p
	}
	p.dir, _ = running.CwdWithContext(ctx)
	if environ, err := running.EnvironWithContext(ctx); err == nil {
		env := envMap(environ)
		p.getenv = func(name string) string { return env[name] }
	}
	return p
}

func (p program) toldToApply() bool {
	i := slices.IndexFunc(p.args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	return i >= 0 && (p.args[i] == "apply" || p.args[i] == "destroy")
}

// isApply is false of Terragrunt itself. Its hooks run before Terraform has begun or after it has ended.
func (p program) isApply(binary string) bool {
	wellKnown := strings.HasPrefix(p.name, "terraform") || strings.Contains(p.name, "tofu")
	chosen := p.name == filepath.Base(binary) && !isTerragrunt(binary)
	return (wellKnown || chosen) && p.toldToApply()
}

func (p program) runsIn(dir string) bool {
	return paths.Same(p.dir, dir) || terragrunt.IsCopyOf(p.dir, dir, p.getenv("PWD"))
}

func (p program) invokes() bool {
	more, _ := cliArgs(p.getenv, "apply") // Terraform would not have started
	return len(flagsAmong(slices.Concat(more, p.args), "invoke")) > 0
}

func (p program) apply(child program) apply {
	data := dataDirBy(p.getenv, p.dir)
	recorded := readPointer(data)
	b := Backend{Type: recorded.backend, Values: recorded.values}
	return apply{
		backend:    b,
		workspace:  b.cliName(cmp.Or(p.getenv("TF_WORKSPACE"), selectedWorkspace(data), DefaultWorkspace)),
		invokes:    p.invokes(),
		byProvider: strings.HasPrefix(child.name, "terraform-provider-"),
	}
}
