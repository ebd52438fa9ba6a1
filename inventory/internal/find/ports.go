package find

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
)

// An entry with a machine's address and a port may be that machine, a service on it, or another
// host to which it forwards. This file tells which.

const sshPort = 22

var winRMPorts = []int{5985, 5986}

// A purpose is what an entry with a machine's address is about.
type purpose int

const (
	forLogin   purpose = iota // the machine itself
	forService                // something that runs on it
	unclear                   // its port could be either's, which is a doubt
)

// purposeOf judges an entry at the address of m, which may be nil.
func (o *output) purposeOf(entry *Host, m *machine.Machine) purpose {
	given := entry.given()
	switch {
	case m != nil && !o.likeHosts && o.describesService(entry) && !isCalled(m, entry.Name):
		return forService
	case o.hasLoginPort(entry), m != nil && machineHas(m, given.Address):
		return forLogin
	case address.WellKnown(given.Port):
		return forService
	case o.isAboutHosts(), resemblesSSH(given.Port):
		return unclear
	}
	return forService
}

// hasLoginPort reports whether an entry's address has no port, or one that is known to be for logging in.
func (o *output) hasLoginPort(entry *Host) bool {
	given := entry.given()
	usual := given.Port == 0 || given.Port == sshPort || slices.Contains(winRMPorts, given.Port)
	return usual || isHostVar(given.Field) || naming.Says(o.name, "ssh")
}

func (o *output) isAboutHosts() bool {
	return naming.HintsAtHosts(o.name) && !naming.LikeOneHost(o.name) && !naming.Holds(o.name, naming.Listener)
}

// resemblesSSH is true of 2222 and 10022. That is enough for a doubt, and for nothing else.
func resemblesSSH(port int) bool { return strings.Contains(strconv.Itoa(port), "22") }

const givePort = "If it is for logging in, put the word ssh in the output's name, or give the port as " + ansible.PortVar + "."

// doubtPorts speaks of the entries that were not applied to a machine, for want of knowing what their port is for.
func (f *finder) doubtPorts() (doubts []diag.Doubt) {
	for _, o := range f.informants() {
		var entries []string
		for _, entry := range o.hosts {
			m := cmp.Or(f.locator.at(entry), f.unreachableNamesake(entry))
			if m != nil && !o.taken && !f.ignored(entry.Name) && o.purposeOf(entry, m) == unclear {
				entries = append(entries, show(entry))
			}
		}
		if len(entries) > 0 {
			doubts = append(doubts, diag.New("it has a port that may be for logging in, or a service's: %s", few(entries)).
				At(o.origin).Try("%s\nTo take the hosts from it alone: %s", givePort, adviseSetting(settings.Output.Row, o.name)).
				About(o.about()))
		}
	}
	return doubts
}

// unreachableNamesake returns the machine that has an entry's name and no address, or nil.
func (f *finder) unreachableNamesake(entry *Host) *machine.Machine {
	if m := f.locator.called(entry.Entry.Name); m != nil && f.lacksAddress(m) {
		return m
	}
	return nil
}

// doubtGuessedPorts speaks of a guessed output whose ports may be those of services.
func (f *finder) doubtGuessedPorts(o *output) {
	var entries []string
	for _, entry := range o.hosts {
		likely := o.hasLoginPort(entry) || o.hintsAtHosts() && !address.WellKnown(entry.given().Port)
		if !likely {
			entries = append(entries, show(entry))
		}
	}
	if len(entries) > 0 {
		f.addDoubt(diag.New("it is taken for the hosts, but its ports may be those of services: %s", few(entries)).
			At(o.origin).Try("%s", givePort).About(o.about()))
	}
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
			if m := f.locator.at(entry); m != nil && o.purposeOf(entry, m) != forService && f.locator.rival(entry, m) == nil {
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
