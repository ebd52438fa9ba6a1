//go:build !linux

package binary

import "context"

// supervise runs a command of terraform-exec, which ends it when ctx does. Only
// on Linux does the command get a process group by which to end its children.
func supervise(ctx context.Context, command func(context.Context) error) error {
	return command(ctx)
}
