package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"
)

// FuzzDocument holds the line of a fault to a plain count, however the input arrives.
func FuzzDocument(f *testing.F) {
	for _, seed := range []string{"{\n}\n\nmore", "log\n{\"a\": 1}", "{\"a\":\r\n [1,\n}", "[1]\n{}", "x \"a\": 1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, input := range []io.Reader{bytes.NewReader(text), iotest.OneByteReader(bytes.NewReader(text))} {
			d := NewDocument(input)
			err := d.Skip()
			if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
				expectLine(t, d.Line(syntax.ByteOffset), text[:syntax.ByteOffset])
			}
			if err != nil {
				if stray, ok := d.TextBefore(); ok {
					expectLine(t, stray.Line, spaceAtStart(text))
				}
				continue
			}
			end := int(d.InputOffset())
			err = d.End()
			if (err == nil) != json.Valid(text) {
				t.Fatalf("End gives %v", err)
			}
			if stray, ok := errors.AsType[StrayText](err); ok {
				expectLine(t, stray.Line, text[:end+len(spaceAtStart(text[end:]))])
			}
		}
	})
}

func spaceAtStart(text []byte) []byte { return text[:len(text)-len(bytes.TrimLeft(text, whiteSpace))] }

func expectLine(t *testing.T, got int, before []byte) {
	t.Helper()
	if want := 1 + bytes.Count(before, []byte("\n")); got != want {
		t.Fatalf("got line %d, want %d", got, want)
	}
}
