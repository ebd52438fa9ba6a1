package rest

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// Download hands a body to use, and starts again if that breaks off or stands still. The body's own
// error wins over that of use: a decoder cannot tell a connection that broke from a document that ended.
func Download(ctx context.Context, get func(context.Context) (io.ReadCloser, error), use func(io.Reader) error) error {
	for try := 1; ; try++ {
		d := &download{patient: try == MaxTries}
		err := d.run(ctx, get, use)
		if d.err == nil {
			return err
		}
		if try == MaxTries || !Pause(ctx, DefaultRetries.WaitMin) {
			return d.failure(ctx)
		}
	}
}

// A download watches a body go by.
type download struct {
	patient bool // it waits until the deadline, and not just for MaxSilence
	body    io.Reader
	abandon func()

	size int
	err  error // why the body broke off
}

func (d *download) run(ctx context.Context, get func(context.Context) (io.ReadCloser, error), use func(io.Reader) error) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	body, err := get(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	d.body, d.abandon = body, abandon
	return use(d)
}

// errBrokeOff stands in for the real error: the reader of states reads on after [io.ErrUnexpectedEOF].
var errBrokeOff = errors.New("the download broke off")

func (d *download) Read(p []byte) (int, error) {
	if d.err != nil {
		return 0, errBrokeOff
	}
	if !d.patient {
		defer time.AfterFunc(MaxSilence, d.abandon).Stop()
	}
	n, err := d.body.Read(p)
	d.size += n
	if err != nil && err != io.EOF { //nolint:errorlint // only this very value is a clean end
		d.err = err
		return n, errBrokeOff
	}
	return n, err
}

// failure words d.err. A store's own finding about the body, such as a wrong digest, stands as it is.
func (d *download) failure(ctx context.Context) error {
	finding, worded := errors.AsType[diag.Problem](d.err)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return diag.New("%v: the download stalled after %d bytes", context.Cause(ctx), d.size).Try(CheckServer)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case worded:
		return finding
	}
	return Unreachable.Of(CutShort(d.size, d.err))
}

// ReadAll is [Download] for a body that is wanted whole.
func ReadAll(ctx context.Context, limitMiB int, get func(context.Context) (io.ReadCloser, error)) (text []byte, err error) {
	err = Download(ctx, get, func(body io.Reader) error {
		text, err = io.ReadAll(io.LimitReader(body, int64(limitMiB)<<20+1))
		if len(text) > limitMiB<<20 {
			return diag.New("the answer is past the limit of %d MiB", limitMiB).
				Try("Check the address. If the stack's outputs are that large, make them smaller.")
		}
		return err
	})
	return text, err
}
