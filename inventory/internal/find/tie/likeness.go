package tie

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Likeness is how much a resource looks like a machine.
type Likeness uint8

// The degrees of likeness, from the least.
const (
	// Accessory is plainly no machine: a data source, a disk, a DNS record.
	Accessory Likeness = iota
	// Helper is a [Generic] resource that is named like an accessory or a job.
	Helper
	// Generic is a terraform_data or null_resource, whose type says nothing.
	Generic
	// Typed is of any other type.
	Typed
	// MachineLike is a [Typed] resource whose type is a machine's, or is named like one. Only [Tie.Rivals] asks for it.
	MachineLike
)

// LikenessOf goes by the type of a resource or, if that says nothing, by its name.
func LikenessOf(r *state.Resource) Likeness {
	switch {
	case r.Data, accessoryType(r.Type):
		return Accessory
	case r.Type != "terraform_data" && r.Type != "null_resource":
		return Typed
	case namedLikeHelper(r.Name):
		return Helper
	}
	return Generic
}

func namedLikeHelper(name string) bool {
	return naming.Ends(name, naming.Accessory|naming.Job) || naming.Ends(strings.TrimSuffix(name, "s"), naming.Accessory)
}

func accessoryType(resourceType string) bool {
	_, isGroup := machine.ScalingGroup(resourceType)
	return !machine.Known(resourceType) && !isGroup && naming.LikeAccessory(resourceType)
}
