package value

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

// A Document is a [Decoder] of a whole input. It can tell on which line that goes
// wrong, and whether the fault is only that other text surrounds the JSON.
type Document struct {
	*Decoder
	input *lineCounter
}

// NewDocument returns a Document that reads from r.
func NewDocument(r io.Reader) *Document {
	input := &lineCounter{r: r}
	return &Document{NewDecoder(input), input}
}

// maxStart is how far into an input its JSON is looked for.
const maxStart = 1 << 20

// A lineCounter also keeps the start of what it reads, unless that opens an object.
type lineCounter struct {
	r     io.Reader
	start []byte
	first byte // that is not white space
	ends  int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if text := bytes.TrimLeft(p[:n], whiteSpace); c.first == 0 && len(text) > 0 {
		c.first = text[0]
	}
	if !c.opensObject() {
		c.start = append(c.start, p[:min(n, maxStart-len(c.start))]...)
	}
	c.ends += lineEnds(p[:n])
	return n, err
}

func (c *lineCounter) opensObject() bool { return c.first == '{' }

func lineEnds(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

// Line returns the line of an offset that the decoder has not yet passed, such as that of its error.
func (d *Document) Line(offset int64) int {
	unread := d.UnreadBuffer()
	passed := min(max(offset-d.InputOffset(), 0), int64(len(unread)))
	return 1 + d.input.ends - lineEnds(unread[passed:])
}

// A StrayText is text before or after the JSON. It is never quoted, since a log may hold secrets.
type StrayText struct {
	Line int // where it starts
	// JSONLine is where the JSON starts or, if the text is After it, ends. It is 0 if that is unclear.
	JSONLine int
	After    bool
	// IsJSON is set if the text starts like another document.
	IsJSON bool
}

func (s StrayText) Error() string {
	switch {
	case s.IsJSON:
		return fmt.Sprintf("the JSON ends on line %d, and more follows: another document starts on line %d", s.JSONLine, s.Line)
	case s.After:
		return fmt.Sprintf("the JSON ends on line %d, and more follows: there is other text on line %d", s.JSONLine, s.Line)
	case s.JSONLine == 0:
		return fmt.Sprintf("line %d starts with other text, which comes before the JSON", s.Line)
	}
	return fmt.Sprintf("line %d holds other text, and the JSON starts only on line %d", s.Line, s.JSONLine)
}

// End returns a [StrayText] if more than white space is left.
func (d *Document) End() error {
	last := d.Line(d.InputOffset())
	rest := bufio.NewReader(io.MultiReader(bytes.NewReader(d.UnreadBuffer()), d.input))
	for line := last; ; {
		c, err := rest.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case c == '\n':
			line++
		case !strings.ContainsRune(whiteSpace, rune(c)):
			return StrayText{Line: line, JSONLine: last, After: true, IsJSON: c == '{'}
		}
	}
}

const whiteSpace = " \t\r\n"

// TextBefore reports, after a failure, whether the input starts with something else and then has JSON.
func (d *Document) TextBefore() (StrayText, bool) {
	if d.input.opensObject() {
		return StrayText{}, false
	}
	missing := maxStart - len(d.input.start)
	_, _ = io.CopyN(io.Discard, d.input, int64(missing)) // whatever can be read will do
	start := d.input.start

	opening := regexp.MustCompile(`(?m)^(\{|\[\s*["{\[\]])`)
	text := bytes.TrimLeft(start, whiteSpace)
	firstLine, _, _ := bytes.Cut(text, []byte{'\n'})
	isText := utf8.Valid(firstLine) && bytes.IndexByte(firstLine, 0) < 0
	at := opening.FindIndex(text)
	stray := StrayText{Line: 1 + lineEnds(start) - lineEnds(text)}
	switch {
	case !isText, at != nil && at[0] == 0:
		return StrayText{}, false
	case at != nil:
		stray.JSONLine = stray.Line + lineEnds(text[:at[0]])
		return stray, true
	}
	// A log may put its own words before each line.
	return stray, regexp.MustCompile(`"\w+":`).Match(text)
}

// HasStrayText reports whether text holds JSON with something else before or after it.
func HasStrayText(text []byte) bool {
	d := NewDocument(bytes.NewReader(text))
	opensWithJSON := d.Skip() == nil && d.input.opensObject()
	if opensWithJSON {
		return d.End() != nil
	}
	_, found := d.TextBefore()
	return found
}
