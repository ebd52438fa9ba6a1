package model

// The groups of the hosts that await configuring. They exist where there is a snapshot.
const (
	New       = "tf_new"
	Recreated = "tf_recreated"
	Outdated  = "tf_outdated" // only with the setting revision
	Pending   = "tf_pending"  // the parent of the others
)

// MachineVar is the variable by which a play can mark a host as configured.
const MachineVar = "tf_machine"

// A Standing is what the snapshot says of a host.
type Standing struct {
	Group    string   // [New], [Recreated], [Outdated], or "" if the host is not pending
	Machine  string   // the value of [MachineVar]
	HostKeys []string // as in a [Host]
}
