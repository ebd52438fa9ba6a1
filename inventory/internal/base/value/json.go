package value

import (
	"bytes"
	"encoding/json"
	"errors"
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
	names map[string]string
	items int
}

// NewDecoder returns a Decoder that reads from r.
func NewDecoder(r io.Reader) *Decoder {
	return newDecoder(r, map[string]string{})
}

func newDecoder(r io.Reader, names map[string]string) *Decoder {
	return &Decoder{Decoder: jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true)), names: names}
}

// Over returns a Decoder for raw, a value that d read earlier.
func (d *Decoder) Over(raw []byte) *Decoder {
	return newDecoder(bytes.NewBuffer(raw), d.names)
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
		items := []any{}
		err := d.Array(func() error {
			item, err := d.value(depth + 1)
			items = append(items, item)
			return err
		})
		return items, err
	}
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

func (d *Decoder) object(depth int) (map[string]any, error) {
	fields := map[string]any{}
	return fields, d.each('{', '}', func() error {
		name, err := d.name()
		if err != nil {
			return err
		}
		if _, seen := fields[name]; seen {
			return repeated(name)
		}
		fields[name], err = d.value(depth + 1)
		return err
	})
}

// Parts name, for some members that hold a list of objects, the members of those objects that are enough.
type Parts map[string]map[string]bool

// Pick decodes just the members of the next object that are in wanted. Those
// that map to false are dropped if they are null or empty.
func (d *Decoder) Pick(wanted map[string]bool, parts Parts) (map[string]any, error) {
	const typicalSize = 12
	fields := make(map[string]any, min(typicalSize, len(wanted)))
	return fields, d.each('{', '}', func() error {
		quoted, err := d.ReadValue()
		if err != nil {
			return err
		}
		// A name with no escape can be passed over without a copy.
		_, ok := wanted[string(quoted[1:len(quoted)-1])]
		if !ok && bytes.IndexByte(quoted, '\\') < 0 {
			return d.Skip()
		}
		name, err := d.unquote(quoted)
		if err != nil {
			return err
		}
		always, ok := wanted[name]
		if !ok {
			return d.Skip()
		}
		if _, seen := fields[name]; seen {
			return repeated(name)
		}
		v, err := d.part(parts[name])
		if always || !isEmpty(v) {
			fields[name] = v
		}
		return err
	})
}

// part decodes the next value. If members are wanted and it is a list, its objects get only those.
func (d *Decoder) part(wanted map[string]bool) (any, error) {
	if wanted == nil || d.PeekKind() != '[' {
		return d.Value()
	}
	items := []any{}
	err := d.Array(func() (err error) {
		var item any
		if d.PeekKind() == '{' {
			item, err = d.Pick(wanted, nil)
		} else {
			item, err = d.Value()
		}
		items = append(items, item)
		if len(items) > MaxItems {
			return ErrTooMany
		}
		return err
	})
	return items, err
}

func isEmpty(v any) bool {
	if list, ok := v.([]any); ok {
		return len(list) == 0
	}
	return v == nil || v == ""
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
	quoted, err := d.ReadValue()
	if err != nil {
		return "", err
	}
	return d.unquote(quoted)
}

// unquote shares the first names that it meets, since a state repeats a few endlessly.
func (d *Decoder) unquote(quoted []byte) (string, error) {
	const maxShared, maxLength = 4096, 64
	if name, ok := d.names[string(quoted)]; ok {
		return name, nil
	}
	text, err := jsontext.AppendUnquote(make([]byte, 0, maxLength), quoted)
	name := string(text)
	if len(d.names) < maxShared && len(name) <= maxLength {
		d.names[string(quoted)] = name
	}
	return name, err
}
