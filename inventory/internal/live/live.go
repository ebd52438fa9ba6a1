// Package live is what a cloud is asked about a stack, and what it answers. Both are plain data:
// the state says which machines are the stack's, and the cloud how they are now.
package live

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Question is about the machines of one state.
type Question struct {
	Machines []model.Machine
	Groups   []Group
}

// A Group is a scaling group, whose members the cloud marks with a tag.
type Group struct {
	Account, Region string // "" if the state does not say
	Tag, Value      string
}

// An Answer is whole: it has each machine and each group of its questions.
type Answer struct {
	// Machines are found by the handles in the question.
	Machines map[model.Machine]*Machine
	// Members are sorted by id. None is [Gone].
	Members map[Group][]*Machine
	// Asked says, for a report, who answered.
	Asked []string
}

// A Machine is how a machine is now.
type Machine struct {
	Handle model.Machine // with what the state lacked of it
	Status Status
	// Report says in the cloud's words what the status is, as in "EC2 says that i-0abc is terminated".
	Report    string
	Addresses []address.Candidate
	Tags      map[string]any
	Zone      string
	Windows   bool
	// Facts are the value of live in an expression.
	Facts map[string]any
}

// A Status is whether a machine is there, and up.
type Status int

// The statuses. A machine on its way to one has it already.
const (
	Running Status = iota
	Stopped
	Gone
)

// The fields of the DNS names among a machine's addresses.
const (
	PublicName  = "public_dns_name"
	PrivateName = "private_dns_name"
)
