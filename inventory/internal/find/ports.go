package find

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
)

// An entry with a machine's address and a port may be that machine, a service on it, or another
// host to which it forwards. This file tells which.

const sshPort = 22

var winRMPorts = []int{5985, 5986}

// isService reports whether an entry is about something that runs on a machine, and not
// about the machine: its port is not SSH's, or its key is a word such as "endpoint".
func (o *output) isService(entry *Host, m *machine.Machine) bool {
	if m != nil && !o.likeHosts && o.describesService(entry) && !isCalled(m, entry.Name) {
		return true
	}
	given := entry.given()
	switch {
	case given.Port == 0, isHostVar(given.Field), naming.Says(o.name, "ssh"), m != nil && machineHas(m, given.Address):
		return false
	case address.WellKnown(given.Port):
		return true
	case strings.Contains(strconv.Itoa(given.Port), "22"), slices.Contains(winRMPorts, given.Port):
		return false
	}
	return !naming.HintsAtHosts(o.name) || naming.LikeOneHost(o.name) || naming.Holds(o.name, naming.Listener)
}

// describesService reports whether an entry is like endpoint = …, DB_HOST = …, primary = { host = …, port = 5432 }
// or, in an output called dns, "www.example.com" = ….
func (o *output) describesService(entry *Host) bool {
	key := entry.Name
	port, _ := address.ParsePort(value.Text(entry.Entry.Fields["port"]))
	isRecord := naming.Says(o.name, "dns") && strings.Contains(key, ".")
	return naming.LikeField(key) || isProtocol(key) || strings.HasSuffix(key, "_HOST") || isRecord || address.WellKnown(port)
}

func isProtocol(key string) bool { return naming.Without(key, naming.Protocol) == "" }

func sshPortOf(entry *Host) int { return cmp.Or(portOf(entry, entry.given()), sshPort) }

// mayBeForwarded reports whether an entry at the address of m has a port and a name that m does not know of.
func mayBeForwarded(entry *Host, m *machine.Machine) bool {
	at := address.Address{Host: entry.given().Host, Port: sshPortOf(entry)}
	if at.Port == sshPort || slices.Contains(winRMPorts, at.Port) || machineHas(m, at) || isCalled(m, entry.Name) {
		return false
	}
	id, resource := value.Text(entry.Entry.Fields["id"]), value.Text(entry.Entry.Fields["resource"])
	return resource != m.Address && (id == "" || id != m.ID && id != m.Identity)
}

// forwardedEntries returns those that are other hosts behind a machine: its address
// has several SSH ports under several names, so they cannot all be that machine.
func (f *finder) forwardedEntries() map[*Host]bool {
	informants := f.informants()
	hasPort := func(o *output) bool {
		return slices.ContainsFunc(o.hosts, func(entry *Host) bool { return sshPortOf(entry) != sshPort })
	}
	if !slices.ContainsFunc(informants, hasPort) {
		return nil
	}
	logins := map[*machine.Machine][]*Host{}
	for _, o := range informants {
		for _, entry := range o.hosts {
			if m := f.locator.at(entry); m != nil && !o.isService(entry, m) && f.locator.rival(entry, m) == nil {
				logins[m] = append(logins[m], entry)
			}
		}
	}
	forwarded := map[*Host]bool{}
	for m, entries := range logins {
		otherName := func(entry *Host) bool { return entry.Name != entries[0].Name }
		otherPort := func(entry *Host) bool { return sshPortOf(entry) != sshPortOf(entries[0]) }
		if slices.ContainsFunc(entries, otherName) && slices.ContainsFunc(entries, otherPort) {
			for _, entry := range entries {
				forwarded[entry] = mayBeForwarded(entry, m)
			}
		}
	}
	return forwarded
}
