package backend

import (
	"bytes"
	"context"
	"errors"
	"io"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// A download watches a body go by. The reader of states takes any error for a corrupt
// input, and cannot tell a connection that broke from a document that ended.
type download struct {
	body      io.Reader
	onSilence func() // if set, it is called to end a read that has waited for rest.MaxSilence

	size    int
	start   []byte // the first few bytes
	err     error  // why the body broke off
	stalled bool
}

// errBrokeOff stands in for the real error: the reader of states reads on after [io.ErrUnexpectedEOF].
var errBrokeOff = errors.New("the download broke off")

func (d *download) Read(p []byte) (int, error) {
	const startBytes = 256
	if d.err != nil {
		return 0, errBrokeOff
	}
	if d.onSilence != nil {
		watchdog := time.AfterFunc(rest.MaxSilence, d.onSilence)
		defer func() { d.stalled = !watchdog.Stop() || d.stalled }()
	}
	n, err := d.body.Read(p)
	d.size += n
	d.start = append(d.start, p[:min(n, startBytes-len(d.start))]...)
	if err != nil && err != io.EOF { //nolint:errorlint // only this very value is a clean end
		d.err = err
		return n, errBrokeOff
	}
	return n, err
}

func (d *download) isWebPage() bool {
	return bytes.HasPrefix(bytes.TrimLeft(d.start, "\ufeff \t\r\n"), []byte("<"))
}

// A brokenDownload may succeed if it starts again.
type brokenDownload struct{ diag.Problem }

func (e brokenDownload) Unwrap() error { return e.Problem }

// failure words d.err. A store's own finding about the body, such as a wrong digest, stands as it is.
func (d *download) failure(ctx context.Context) error {
	finding, worded := errors.AsType[diag.Problem](d.err)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return diag.New("%v: the download stalled after %d bytes", context.Cause(ctx), d.size).
			Try(rest.CheckServer).OfKind(diag.Stopped)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case d.stalled:
		return brokenDownload{diag.New("the download stalled after %d bytes", d.size).Try(rest.CheckServer)}
	case worded:
		return finding
	}
	return brokenDownload{rest.CutShort(d.size, d.err)}
}
