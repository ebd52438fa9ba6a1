package value

// Parts name, for some members that hold a list of objects, the members of those objects that are enough.
type Parts map[string]map[string]bool

// A Selection is the members of an object that are wanted.
type Selection struct {
	// byLength has them by the length of their names, which rules out most others sooner than a hash would.
	byLength [32][]member
	size     int
}

type member struct {
	name        string
	evenIfEmpty bool
	part        *Selection // nil if the whole is wanted
}

// Select returns the selection of the members in wanted. Those that map to false are dropped if they are null or empty.
func Select(wanted map[string]bool, parts Parts) *Selection {
	s := &Selection{size: len(wanted)}
	for name, evenIfEmpty := range wanted {
		m := member{name: name, evenIfEmpty: evenIfEmpty}
		if parts[name] != nil {
			m.part = Select(parts[name], nil)
		}
		list := &s.byLength[len(name)%len(s.byLength)]
		*list = append(*list, m)
	}
	return s
}

func (s *Selection) find(name []byte) *member {
	list := s.byLength[len(name)%len(s.byLength)]
	for i := range list {
		if list[i].name == string(name) {
			return &list[i]
		}
	}
	return nil
}

// Pick decodes just the selected members of the next object.
func (d *Decoder) Pick(s *Selection) (map[string]any, error) {
	const typicalSize = 12
	fields := make(map[string]any, min(typicalSize, s.size))
	return fields, d.each('{', '}', func() error {
		quoted, err := d.ReadValue()
		if err != nil {
			return err
		}
		name, err := unquoted(quoted)
		if err != nil {
			return err
		}
		m := s.find(name)
		if m == nil {
			return d.Skip()
		}
		v, err := d.part(m.part)
		if err != nil || !m.evenIfEmpty && isEmpty(v) && fields[m.name] == nil {
			return err
		}
		return add(fields, m.name, v)
	})
}

// part decodes the next value. If s is not nil and the value is a list, its objects get only the selected members.
func (d *Decoder) part(s *Selection) (any, error) {
	if s == nil || d.PeekKind() != '[' {
		return d.Value()
	}
	items := []any{}
	err := d.Array(func() (err error) {
		var item any
		if d.PeekKind() == '{' {
			item, err = d.Pick(s)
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
