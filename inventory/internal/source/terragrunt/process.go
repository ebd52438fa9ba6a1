package terragrunt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

const maxOutputMiB = 64

var errFlood = fmt.Errorf("it printed more than %d MiB", maxOutputMiB)

// run returns what Terragrunt prints.
func run(ctx context.Context, binary, dir string, env []string, args ...string) (stdout, stderr []byte, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out, log := &capped{stop: stop}, &capped{stop: stop}
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir, cmd.Env = dir, env
	cmd.Stdout, cmd.Stderr = out, log
	cmd.WaitDelay = 500 * time.Millisecond
	endWithChildren(cmd)
	err = cmd.Run()
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, exec.ErrWaitDelay): // it succeeded, but left an agent that holds the pipe
		err = nil
	}
	return out.text.Bytes(), log.text.Bytes(), err
}

// A capped buffer stops the command that overfills it.
type capped struct {
	text bytes.Buffer
	stop context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > maxOutputMiB<<20 {
		c.stop(errFlood)
		return 0, errFlood
	}
	return c.text.Write(p)
}
