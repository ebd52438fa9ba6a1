package binary

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// maxChatter bounds what a command may print before or after its JSON.
const maxChatter = 1 << 20

// A printout is a command's stdout: JSON that starts on a line of its own, with
// perhaps some chatter around it.
type printout struct {
	r       io.Reader
	chatter bool
	json    bool
}

func (p *printout) decode(need state.Need) (*state.State, error) {
	lines := bufio.NewReaderSize(p.r, 64<<10)
	for skipped := 0; skipped < maxChatter; {
		first, err := lines.Peek(1)
		if err != nil {
			break
		}
		if first[0] == '{' {
			p.json = true
			return state.ReadFirst(lines, need)
		}
		line, _ := lines.ReadSlice('\n') // the next Peek sees any error
		p.chatter = p.chatter || len(bytes.TrimSpace(line)) > 0
		skipped += len(line)
	}
	return nil, state.ErrBlank
}

// drain reads on, and reports whether the end came soon enough.
func (p *printout) drain() bool {
	_, err := io.CopyN(io.Discard, p.r, maxChatter)
	return errors.Is(err, io.EOF)
}

func (p *printout) empty() bool { return !p.chatter && !p.json }
