package login

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

var (
	untied = note{
		Where: "host_keys",
		What: "with no tie to a resource, there is no per-machine key for %s: " +
			"the key is stored by address, and a replacement will be refused",
		Fix: "Give each entry of the output an `id` or a `resource` field.",
	}
	guessedTie = note{
		Where: "host_keys",
		What:  "the resource behind %s is a guess, and a new host key is accepted when that resource is replaced",
		Fix:   "See the guess with `tf-inventory explain HOST`. An `id` field in the output settles it.",
	}
	ownHostKey = note{
		Where: "host_keys",
		What:  "the setting does not apply to %s, whose own variables say how to check host keys",
		Fix:   "To use it, remove ansible_host_key_checking, and the options StrictHostKeyChecking and HostKeyAlias.",
	}
	forgottenHostKey = note{
		Where: "host_keys",
		What:  "the setting protects nothing on %s, whose own variables leave ssh no file to store a key in",
		Fix:   "Remove the option UserKnownHostsFile.",
	}
	libraryHostKey = note{
		Where: "host_keys",
		What:  "the setting does not apply to %s, since paramiko and libssh store a host key by address",
		Fix:   "Use Ansible's ssh plugin where you can.",
	}
)

const (
	acceptNew      = "accept-new"
	hostKeysOrigin = "the host_keys setting"
)

// A keyCheck is how a host's key is made to belong to its machine. It is zero if ssh is left to its own ways.
type keyCheck struct {
	options []string // for ssh
	machine string   // a word that stands for the machine, or ""
	alias   string   // under which ssh stores the key at first contact, or ""
	stores  bool     // ssh is to store the key that it meets first
}

func (p *planner) hostKeyOf(h *model.Host, own connection.Settings) keyCheck {
	if !perMachine(p.stacks[h.Source].Settings) {
		return keyCheck{}
	}
	machine := p.machineOf(h)
	if p.hostsOf[machine] > 1 { // one resource, and perhaps an sshd for each host
		machine = digest(machine, h.Name)
	}
	switch {
	case checksInItsOwnWay(own):
		p.note(ownHostKey, h.Name)
		return keyCheck{machine: machine}
	case len(h.HostKeys) > 0:
		return keyCheck{options: p.pinned(h, machine), machine: machine}
	case storesNoKey(own):
		p.note(forgottenHostKey, h.Name)
	}
	switch {
	case machine == "":
		p.note(untied, h.Name)
		return keyCheck{options: firstContact(), stores: !storesNoKey(own)}
	case !h.Tie.Certain && len(h.Tie.Resources) > 0: // with none, the id is the entry's own
		p.note(guessedTie, h.Name)
	}
	alias := connection.MachineAlias + machine
	return keyCheck{options: append(firstContact(), "-o", "HostKeyAlias="+alias), machine: machine, alias: alias, stores: !storesNoKey(own)}
}

func firstContact() []string { return []string{"-o", "StrictHostKeyChecking=" + acceptNew} }

var forgetsKeys = lazy.Regexp("(?i)" + forgetsKeysPattern)

func storesNoKey(own connection.Settings) bool {
	return forgetsKeys().MatchString("UserKnownHostsFile=" + own.Option("UserKnownHostsFile"))
}

func checksInItsOwnWay(own connection.Settings) bool {
	checking := own.Option("StrictHostKeyChecking")
	return own.Option("HostKeyAlias") != "" || checking != "" && !strings.EqualFold(checking, acceptNew)
}

// machineOf changes when h is replaced or reinstalled, and not when it is renamed or moves.
// The lineage is part of it because ids such as 100 recur in other stacks.
func (p *planner) machineOf(h *model.Host) string {
	if h.Tie == nil || len(h.Tie.IDs) == 0 {
		return ""
	}
	facts := []string{p.inv.Sources[h.Source].Lineage, h.Tie.Installation, strconv.FormatBool(h.Tie.OnDeposed)}
	return digest(append(facts, slices.Sorted(slices.Values(h.Tie.IDs))...)...)
}

func (p *planner) countMachines() {
	p.hostsOf = map[string]int{}
	for _, h := range p.inv.Hosts {
		if machine := p.machineOf(h); machine != "" {
			p.hostsOf[machine]++
		}
	}
}
