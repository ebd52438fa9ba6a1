// Package declared reads the hosts that a stack lists for Ansible itself:
// in the resources of an Ansible provider, in its data source, or in a file that the stack renders.
package declared

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// OutputName is the name of an output that holds a whole inventory.
const OutputName = "ansible_inventory"

// A Declaration is hosts and groups, and the resources that declare them.
type Declaration struct {
	*inventorytext.Declaration
	// ResourceOf has the resource of each host, by its name. Resource is that of all the others.
	ResourceOf map[string]*state.Instance
	Resource   *state.Instance
}

// Require adds to need what [Resources] and [DataSources] read.
func Require(need *state.Need) {
	for _, resourceType := range declaringTypes {
		need.KeepAsIs(resourceType, state.AllFields)
	}
	need.Keep(inventoryDataSource, "json", "group")
}
