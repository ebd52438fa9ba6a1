package output

import (
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
)

// A Purpose is what an entry with a machine's address is about.
type Purpose int

// The purposes.
const (
	ForLogin   Purpose = iota // the machine itself
	ForService                // something that runs on it
	ForEither                 // its port could be for either, which is a doubt
)

// PurposeOf judges an entry at the address of m, which may be nil.
func (o *Output) PurposeOf(entry *candidate.Host, m *machine.Machine) Purpose {
	given := entry.Given()
	switch {
	case m != nil && !o.LikeHosts && o.describesService(entry) && !candidate.IsCalled(m, entry.Name):
		return ForService
	case o.HasLoginPort(entry), m != nil && candidate.HasAddress(m, given.Address):
		return ForLogin
	case address.WellKnown(given.Port):
		return ForService
	case o.isAboutHosts(), resemblesSSH(given.Port):
		return ForEither
	}
	return ForService
}

// HasLoginPort reports whether an entry's address has no port, or one that is known to be for logging in.
func (o *Output) HasLoginPort(entry *candidate.Host) bool {
	port := entry.Given().Port
	return port == 0 || IsLoginPort(port) || entry.HasAnsibleHost() || naming.Holds(o.Name, naming.SSH)
}

// IsLoginPort is true of SSH's port and of WinRM's.
func IsLoginPort(port int) bool { return port == candidate.SSHPort || port == 5985 || port == 5986 }

func (o *Output) isAboutHosts() bool {
	return naming.HintsAtHosts(o.Name) && !naming.LikeOneHost(o.Name) && !naming.Holds(o.Name, naming.Listener)
}

// resemblesSSH is true of 2222 and 10022. That is enough for a doubt, and for nothing else.
func resemblesSSH(port int) bool { return strings.Contains(strconv.Itoa(port), "22") }

// describesService reports whether an entry is like endpoint = …, DB_HOST = …, primary = { host = …, port = 5432 }
// or, in an output called dns, "www.example.com" = ….
func (o *Output) describesService(entry *candidate.Host) bool {
	key := entry.Name
	port, _ := address.ParsePort(value.Text(entry.Entry.Fields["port"]))
	isRecord := strings.Contains(key, ".") && naming.Holds(o.Name, naming.Route) && naming.Holds(o.Name, naming.Role)
	return naming.LikeField(key) || IsProtocol(key) || strings.HasSuffix(key, "_HOST") || isRecord || address.WellKnown(port)
}

// IsProtocol is true of a key such as ssh or v4.
func IsProtocol(key string) bool { return naming.Without(key, naming.Protocol) == "" }
