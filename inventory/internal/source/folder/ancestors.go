package folder

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const stale = "of this very stack, whose state is missing or stale until the apply ends"

var (
	errProvisioner = diag.New("called from a provisioner " + stale).
			Try("Run Ansible after the apply, or " + passHosts)
	errProvider = diag.New("called from an action or a provider " + stale).
			Try("Run Ansible after the apply, or hand the action its inventory. An action can also read the state " +
			"when it runs alone, with no saved plan: terraform apply -invoke=action.TYPE.NAME")
)

// An Apply is one under which this process runs. Terraform sets no
// variable that would tell, and not every backend shows its lock.
type Apply struct {
	Program string
	Dir     string
	PWD     string // as its own environment has it

	backend    Backend
	workspace  string // as the binary calls it
	invokes    bool   // it only runs an action, and changes no resource
	byProvider bool   // we were started by one of its providers
}

// Applies are some of this process's ancestors.
type Applies []Apply

// Ancestors returns those that were told to apply or destroy, whatever the program and the folder.
func Ancestors(ctx context.Context) Applies {
	const maxDepth = 64
	var applies Applies
	var child program
	pid := int32(os.Getppid())
	for depth := 0; pid > 0 && depth < maxDepth; depth++ {
		ancestor := inspect(ctx, pid)
		if ancestor.toldToApply() {
			applies = append(applies, ancestor.apply(child))
		}
		child = ancestor
		pid, _ = (&process.Process{Pid: pid}).PpidWithContext(ctx)
	}
	return applies
}

// Check refuses a workspace that one of a stack's applies is changing.
func (all Applies) Check(workspace string) error {
	running, found := all.of(workspace)
	switch {
	case !found, running.invokes:
		return nil
	case running.byProvider:
		return errProvider
	}
	return errProvisioner
}

// Invoking reports whether one of a stack's applies is an `apply -invoke` of a
// workspace. That holds the lock, but leaves the state current.
func (all Applies) Invoking(workspace string) bool {
	running, _ := all.of(workspace)
	return running.invokes
}

func (all Applies) of(workspace string) (Apply, bool) {
	for _, a := range all {
		if a.workspace == a.backend.CLIName(workspace) {
			return a, true
		}
	}
	return Apply{}, false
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
		env := ParseEnv(environ)
		p.getenv = func(name string) string { return env[name] }
	}
	return p
}

func (p program) toldToApply() bool {
	i := slices.IndexFunc(p.args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	return i >= 0 && (p.args[i] == "apply" || p.args[i] == "destroy")
}

func (p program) invokes() bool {
	more, _ := cliArgs(p.getenv, "apply") // Terraform would not have started
	return len(flagsAmong(slices.Concat(more, p.args), "invoke")) > 0
}

func (p program) apply(child program) Apply {
	data := dataDir(p.dir, p.getenv)
	recorded := Folder{Record: ReadRecord(data)}.Recorded()
	return Apply{
		Program:    p.name,
		Dir:        p.dir,
		PWD:        p.getenv("PWD"),
		backend:    recorded,
		workspace:  recorded.CLIName(cmp.Or(p.getenv("TF_WORKSPACE"), Selected(data), backend.DefaultWorkspace)),
		invokes:    p.invokes(),
		byProvider: strings.HasPrefix(child.name, "terraform-provider-"),
	}
}
