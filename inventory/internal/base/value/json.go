package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"hash/maphash"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// Limits on one decoded value.
const (
	MaxDepth = 128
	MaxItems = 2_000_000
)

// ErrTooDeep and ErrTooMany report a value past the limits.
var (
	ErrTooDeep = diag.New("a value is nested more than %d levels deep", MaxDepth).Try("Flatten it.")
	ErrTooMany = diag.New("a value has more than %d items", MaxItems).Try("Split it into smaller ones.")
)

// A Decoder reads values from a JSON stream. It refuses invalid JSON and UTF-8
// also in what it skips, and a repeated key wherever that could change a result.
// Looking for those in skipped values too would add half to the time.
type Decoder struct {
	*jsontext.Decoder
	texts *recentTexts
	items int
}

// NewDecoder returns a Decoder that reads from r.
func NewDecoder(r io.Reader) *Decoder {
	return newDecoder(r, new(recentTexts))
}

func newDecoder(r io.Reader, texts *recentTexts) *Decoder {
	return &Decoder{Decoder: jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true)), texts: texts}
}

// Over returns a Decoder for raw, a value that d read earlier.
func (d *Decoder) Over(raw []byte) *Decoder {
	return newDecoder(bytes.NewBuffer(raw), d.texts)
}

// ParseJSON decodes a whole document.
func ParseJSON(text []byte) (any, error) {
	d := NewDecoder(bytes.NewBuffer(text))
	v, err := d.Value()
	if err != nil {
		return nil, err
	}
	return v, d.End()
}

// End checks that nothing but white space is left.
func (d *Decoder) End() error {
	_, err := d.ReadToken()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	}
	return errors.New("more follows the end of the document")
}

// Value decodes the next value.
func (d *Decoder) Value() (any, error) {
	d.items = 0
	return d.value(0)
}

func (d *Decoder) value(depth int) (any, error) {
	if depth > MaxDepth {
		return nil, ErrTooDeep
	}
	d.items++
	if d.items > MaxItems {
		return nil, ErrTooMany
	}
	switch d.PeekKind() {
	case '{':
		return d.object(depth)
	case '[':
		return d.list(depth)
	case '"':
		return d.text()
	}
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '0':
		return json.Number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

// emptyList spares an allocation for each of the many empty blocks in a state.
var emptyList any = []any{}

func (d *Decoder) list(depth int) (any, error) {
	var items []any
	err := d.Array(func() error {
		item, err := d.value(depth + 1)
		items = append(items, item)
		return err
	})
	if items == nil {
		return emptyList, err
	}
	return items, err
}

func (d *Decoder) object(depth int) (map[string]any, error) {
	fields := map[string]any{}
	return fields, d.each('{', '}', func() error {
		name, err := d.name()
		if err != nil {
			return err
		}
		v, err := d.value(depth + 1)
		if err != nil {
			return err
		}
		return add(fields, name, v)
	})
}

// add refuses a name that fields has already.
func add(fields map[string]any, name string, v any) error {
	before := len(fields)
	fields[name] = v
	if len(fields) == before {
		return repeated(name)
	}
	return nil
}

func repeated(name string) error {
	return errors.New("the key " + diag.Quote(name) + " appears twice in one object")
}

// Skip checks the next value and drops it.
func (d *Decoder) Skip() error {
	_, err := d.ReadValue() // faster than SkipValue, which goes token by token
	return err
}

// Raw returns a copy of the next value's text.
func (d *Decoder) Raw() ([]byte, error) {
	raw, err := d.ReadValue()
	return bytes.Clone(raw), err
}

// Bounded is like Raw, for text that another decoder will expand: it applies the
// limits that Value would.
func (d *Decoder) Bounded() ([]byte, error) {
	raw, err := d.Raw()
	if err != nil {
		return nil, err
	}
	scan := jsontext.NewDecoder(bytes.NewBuffer(raw))
	for tokens := 0; ; tokens++ {
		_, err := scan.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return raw, nil
		case err != nil:
			return nil, err
		case scan.StackDepth() > MaxDepth:
			return nil, ErrTooDeep
		case tokens > 2*MaxItems:
			return nil, ErrTooMany
		}
	}
}

// Object calls member for each member of the next object, or never for null.
// The callback must consume the member's value.
func (d *Decoder) Object(member func(name string) error) error {
	seen := map[string]bool{}
	return d.each('{', '}', func() error {
		name, err := d.name()
		if err != nil {
			return err
		}
		if seen[name] {
			return repeated(name)
		}
		seen[name] = true
		if len(seen) > MaxItems {
			return ErrTooMany
		}
		return member(name)
	})
}

// Array calls item for each item of the next array, or never for null.
// The callback must consume the item.
func (d *Decoder) Array(item func() error) error {
	return d.each('[', ']', item)
}

func (d *Decoder) each(open, end jsontext.Kind, next func() error) error {
	token, err := d.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return err
	}
	if token.Kind() != open {
		return errors.New("the value at " + diag.Quote(string(d.StackPointer())) + " has the wrong type")
	}
	for d.PeekKind() != end {
		if err := next(); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

func (d *Decoder) name() (string, error) {
	v, err := d.text()
	name, _ := v.(string)
	return name, err
}

// text decodes a string.
func (d *Decoder) text() (any, error) {
	quoted, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	content, err := unquoted(quoted)
	return d.texts.of(content), err
}

// recentTexts has strings by their hash, so that they can be shared. A state repeats a few endlessly.
type recentTexts [512]any

var seed = maphash.MakeSeed()

func (t *recentTexts) of(content []byte) any {
	recent := &t[maphash.Bytes(seed, content)%uint64(len(t))]
	if text, ok := (*recent).(string); !ok || text != string(content) {
		*recent = string(content)
	}
	return *recent
}

// unquoted returns the content of a valid JSON string. It makes no copy of one without escapes.
func unquoted(quoted []byte) ([]byte, error) {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	return jsontext.AppendUnquote(nil, quoted)
}
