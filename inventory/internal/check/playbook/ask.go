// Package playbook finds the plays that would run on nothing. Ansible itself
// reads the playbooks, so that imports, templates and patterns mean what they do in a run.
package playbook

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/script"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Question is some playbooks, and the inventory that they are to run on.
type Question struct {
	Playbooks []string
	Inventory *model.Inventory
	// OtherSources are further values for Ansible's -i.
	OtherSources []string
}

// The files that Ansible is given, in a folder that is private to the user.
const (
	scriptFile = "inventory"
	scriptText = "#!/bin/sh\nexec cat \"$0.json\"\n"

	// The probe is listed after the user's playbooks. Its name tells what all sources hold together.
	probeFile = "probe.yml"
	probeText = `- hosts: localhost
  name: "names {{ {'groups': groups | list, 'hosts': groups['all']} | to_json }}"
`
)

// quiet overrides the settings of Ansible's that would hide or disguise what we read.
var quiet = []string{
	"ANSIBLE_HOST_PATTERN_MISMATCH=warning", "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true",
	"ANSIBLE_NOCOLOR=true", "ANSIBLE_FORCE_COLOR=false", "ANSIBLE_VERBOSITY=0", "ANSIBLE_DEBUG=false",
}

// Ask has ansible-playbook list the hosts of each play. No task runs.
func Ask(ctx context.Context, q Question) (*Listing, error) {
	dir, err := os.MkdirTemp("", "tf-inventory-")
	if err == nil {
		defer os.RemoveAll(dir)
		err = writeFiles(dir, q.Inventory)
	}
	if err != nil {
		return nil, diag.New("cannot write the inventory for Ansible: %v", err).Try("Set TMPDIR to a folder that you can write to.")
	}

	args := []string{"--list-hosts", "--inventory=" + filepath.Join(dir, scriptFile)}
	for _, source := range q.OtherSources {
		args = append(args, "--inventory="+source)
	}
	args = slices.Concat(args, []string{"--"}, q.Playbooks, []string{filepath.Join(dir, probeFile)})
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, "ansible-playbook", args...)
	cmd.Env = append(os.Environ(), quiet...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second
	err = cmd.Run()

	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, diag.ErrInterrupted
	case ctx.Err() != nil:
		return nil, diag.New("ansible-playbook did not list the plays in time").OfKind(diag.Stopped).
			Try("Check that it does not wait for a vault password, or raise --timeout.")
	case cmd.ProcessState == nil:
		return nil, diag.New("cannot run ansible-playbook: %v", err).
			Try("Install ansible-core and put it on PATH, or leave out --playbook.")
	case err != nil:
		return parseFailure(stderr.String())
	}
	return parseListing(stdout.String(), stderr.String())
}

func writeFiles(dir string, inv *model.Inventory) error {
	var list bytes.Buffer
	return errors.Join(
		script.List(&list, withoutSecrets(inv)),
		os.WriteFile(filepath.Join(dir, scriptFile+".json"), list.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, scriptFile), []byte(scriptText), 0o700),
		os.WriteFile(filepath.Join(dir, probeFile), []byte(probeText), 0o600),
	)
}

// withoutSecrets keeps the other variables, since another source may build groups from them.
func withoutSecrets(inv *model.Inventory) *model.Inventory {
	public := func(vars model.Vars) model.Vars { return slices.DeleteFunc(slices.Clone(vars), model.Var.Masked) }
	out := *inv
	out.Vars = public(inv.Vars)
	out.Hosts, out.Groups = nil, nil
	for _, h := range inv.Hosts {
		copied := *h
		copied.Vars = public(h.Vars)
		out.Hosts = append(out.Hosts, &copied)
	}
	for _, g := range inv.Groups {
		copied := *g
		copied.Vars = public(g.Vars)
		out.Groups = append(out.Groups, &copied)
	}
	return &out
}
