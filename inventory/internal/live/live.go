// Package live is what a cloud is asked about a stack, and what it answers. Both are plain data,
// and the same for every cloud: the state says which machines are the stack's, and the cloud how they are now.
package live

import (
	"context"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Question is about the machines of one state.
type Question struct {
	Machines []model.Machine
	Groups   []Group
}

// About returns the part of q that is about one kind of machine.
func (q Question) About(kind model.MachineKind) Question {
	return Question{
		Machines: slice.Keep(q.Machines, func(m model.Machine) bool { return m.Kind == kind }),
		Groups:   slice.Keep(q.Groups, func(g Group) bool { return g.Kind == kind }),
	}
}

// A Cloud runs one kind of machine.
type Cloud interface {
	Kind() model.MachineKind
	// ArgumentNames lists what the setting live_config may say about who asks, and where.
	ArgumentNames() []string
	// Ask adds to an answer all that a question is about, or fails. It asks nothing for an empty one.
	Ask(ctx context.Context, arguments map[string]any, q Question, answer *Answer) error
}

// A Group is a scaling group, whose members the cloud marks with a tag.
type Group struct {
	Kind            model.MachineKind // of its members
	Account, Region string            // "" if the state does not say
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

// NewAnswer returns an empty answer.
func NewAnswer() *Answer {
	return &Answer{Machines: map[model.Machine]*Machine{}, Members: map[Group][]*Machine{}}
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
