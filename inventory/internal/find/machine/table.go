package machine

import "slices"

// table lists the resource types that are machines. A new type is a row in its
// family's file and a fixture in testdata/machines.
func table() []row {
	return slices.Concat(
		amazon(), azure(), clouds(), hosters(), bareMetal(), openStack(),
		privateClouds(), hypervisors(), proxmox(), containers(), retired(),
	)
}
