package binary

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os/exec"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

func (x *session) read(ctx context.Context, need state.Need) (*state.State, string, error) {
	if need.OutputsOnly() {
		st, err := x.stream(ctx, "output", need, func(ctx context.Context) error {
			_, err := x.Output(ctx)
			return err
		})
		// With no outputs, only the state can tell destroyed from never applied.
		if err != nil || len(st.Outputs) > 0 {
			return st, x.how("output"), err
		}
	}
	st, err := x.stream(ctx, "state pull", need, func(ctx context.Context) error {
		_, err := x.StatePull(ctx)
		return err
	})
	return st, x.how("state pull"), err
}

func (x *session) how(command string) string {
	how := "`" + x.program + " " + command + "`"
	if x.private {
		return how + ", after init in a private folder"
	}
	return how
}

// stream decodes what a command prints while it runs, rather than from the copy
// that terraform-exec keeps. So garbage or a flood stops the command at once,
// and the chatter of a warning or a wrapper's hook can be passed over.
func (x *session) stream(
	ctx context.Context, command string, need state.Need, run func(context.Context) error,
) (*state.State, error) {
	runCtx, stop := context.WithCancel(ctx)
	defer stop()
	pipe, stdout := io.Pipe()
	batched := bufio.NewWriterSize(stdout, 64<<10) // terraform-exec writes line by line
	x.SetStdout(batched)
	defer x.SetStdout(nil)
	exited := make(chan error, 1)
	go func() {
		exited <- supervise(runCtx, run)
		_ = batched.Flush() // fails only if the reader has given up
		_ = stdout.Close()  // never fails
	}()

	printed := &printout{r: pipe}
	st, readErr := printed.decode(need)
	ended := printed.drain()
	if !ended {
		stop()
		_ = pipe.Close() // never fails
		<-exited
		if readErr == nil || errors.Is(readErr, state.ErrBlank) {
			readErr = errChatter
		}
		return nil, x.garbage(command, readErr)
	}
	runErr := <-exited
	_, failed := errors.AsType[*exec.ExitError](runErr)
	neverStarted := runErr != nil && printed.empty() && !errors.Is(runErr, io.EOF)
	// Any other error is from terraform-exec's own decoding of the same text.
	if failed || neverStarted || ctx.Err() != nil {
		return nil, x.failure(ctx, command, runErr)
	}
	wholeState := command == "state pull"
	noJSON := errors.Is(readErr, state.ErrBlank)
	silent := noJSON && (printed.empty() || x.wrapper != nil)
	switch {
	case wholeState && silent, errors.Is(readErr, state.ErrNeverApplied):
		return nil, state.ErrNeverApplied
	case noJSON:
		return nil, x.garbage(command, errChatter)
	case readErr != nil:
		return nil, x.garbage(command, readErr)
	case st.Format == state.Bare, st.HasResources() != wholeState:
		return nil, x.garbage(command, errChatter)
	}
	return st, nil
}

var errChatter = diag.New("it is not the JSON that Terraform prints")

func (x *session) garbage(command string, err error) error {
	return diag.New("cannot use what `%s %s` printed: %s", x.program, command, diag.From(err)[0].What).
		Try("%s", x.lookCloser())
}
