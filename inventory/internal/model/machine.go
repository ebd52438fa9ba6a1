package model

// A Machine is what a cloud's API or command needs to find a machine. A field
// is "" if it does not apply to the kind, or if the state lacks or hides it.
type Machine struct {
	Kind MachineKind
	// ID is the instance id on EC2, the instance's name on Compute Engine,
	// the resource id on Azure, and else what changes when the machine is replaced.
	ID      string
	Account string // the AWS account, or the Azure subscription
	Region  string // on EC2 and Azure
	Project string // on Compute Engine
	Zone    string // likewise
}

// A MachineKind is the service that runs a machine. For any but those below, it is the resource type.
type MachineKind string

// The kinds that several resource types share.
const (
	EC2           MachineKind = "ec2"
	ComputeEngine MachineKind = "compute-engine"
	AzureVM       MachineKind = "azure-vm"
)
