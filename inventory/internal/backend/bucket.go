package backend

import "context"

// A Bucket is a store whose states are objects among others.
type Bucket interface {
	// Beside lists the objects in the folder of the default workspace's state, at any depth, without that folder.
	Beside(ctx context.Context) ([]string, error)
}
