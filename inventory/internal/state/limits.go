package state

import (
	"errors"
	"io"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// Limits on a state. Together they stop any endless stream early.
const (
	MaxBytes     = 1 << 30
	maxPartBytes = 64 << 20  // one instance, or all that is not a resource
	maxKeptBytes = 400 << 20 // estimated memory of what is kept
	maxParts     = 3_000_000
)

// ErrTooLarge reports input past [MaxBytes].
var ErrTooLarge = tooLarge("it is larger than 1 GiB")

func tooLarge(why string) diag.Problem {
	return diag.New("the input is past the limit: %s", why).
		Try("Check that this is a Terraform state. If so, split the stack, or read the result of `terraform output -json`.")
}

// A meter is a reader that enforces the limits on size.
type meter struct {
	r     io.Reader
	total int
	parts int
	part  int // bytes since the last call of startPart
}

func (m *meter) Read(p []byte) (int, error) {
	switch {
	case m.total > MaxBytes:
		return 0, ErrTooLarge
	case m.part > maxPartBytes:
		return 0, tooLarge("one resource instance, or the rest of the document, is larger than 64 MiB")
	}
	// The decoder's buffer is large only inside one huge value, and each read
	// makes it go over all that it holds. So then it is fed in large pieces.
	const piece = 1 << 20
	least := 1
	if len(p) >= piece {
		p = p[:piece]
		least = piece
	}
	n, err := io.ReadAtLeast(m.r, p, least)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // the next read sees the end
	}
	m.total += n
	m.part += n
	return n, err
}

// startPart marks the start of a resource, an instance or a change.
func (m *meter) startPart() error {
	m.part = 0
	m.parts++
	if m.parts > maxParts {
		return tooLarge("it lists more than 3,000,000 resources and instances")
	}
	return nil
}
