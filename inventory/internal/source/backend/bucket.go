package backend

import "context"

// A Lister is a store whose states are objects among others.
type Lister interface {
	// Beside lists the objects in the folder of the default workspace's state, at any depth.
	// Their names begin with start, and are given without that folder. The list is whole, or an error.
	Beside(ctx context.Context, start string) ([]string, error)
}
