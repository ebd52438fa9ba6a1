package model

// A Tie is the link from a host to the resource instance behind it.
type Tie struct {
	// Resources are the addresses of what the host is. There are several if the evidence is even.
	Resources []string
	Evidence  string
	// Certain is set if the output states the tie, or the host is a known machine.
	// Any other tie is a guess: it may accuse, and never clears.
	Certain bool
	// Unmanaged is set if the user says that no resource of the stack is the host.
	Unmanaged bool

	// IDs change when the machine is replaced.
	IDs []string
	// OtherIDs are those of the other resources that hold the host's address or
	// name. A snapshot that has one of them is no sign of a replacement.
	OtherIDs []string
	// Installation changes when the system is installed anew while IDs stay.
	// It is "" if the state does not tell.
	Installation string

	Tainted bool
	// HasDeposed is set if the resource has an old object that awaits deletion,
	// and OnDeposed if the host's address or id is that object's.
	HasDeposed, OnDeposed bool
	// Stale says how an output disagrees with the resources, if it does.
	Stale string
}
