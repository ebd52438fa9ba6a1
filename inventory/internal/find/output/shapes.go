package output

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const expectedShape = `Make it a map of name to address, such as { web1 = "10.0.0.5" }, or of name to object with an ansible_host field.`

// A slot is a place in an output that should hold one host.
type slot struct {
	origin string
	name   string // the map key; "" if the host needs a name from elsewhere
	key    state.Key
	group  string // the enclosing map key, in a map of groups
	listed bool   // it is inside a list, whose order is the user's
	alone  bool   // it is the whole output
}

func (s slot) atKey(key string) slot {
	origin := s.origin + "[" + diag.Quote(key) + "]"
	return slot{
		origin: origin, name: key, key: state.Key{Text: key, Kind: state.ForEach}, group: s.group, listed: s.listed,
	}
}

func (s slot) atIndex(i int) slot {
	index := strconv.Itoa(i)
	key := state.Key{Text: index, Kind: state.Count}
	return slot{origin: s.origin + "[" + index + "]", key: key, group: s.group, listed: true}
}

func (o *Output) readValue(v any) {
	root := slot{origin: o.Origin}
	switch v := v.(type) {
	case string:
		var items []any
		for line := range strings.FieldsFuncSeq(v, func(r rune) bool { return r == '\n' || r == '\r' || r == ',' }) {
			if strings.TrimSpace(line) != "" {
				items = append(items, line)
			}
		}
		if len(items) == 1 && !naming.Ends(o.Name, naming.Several) {
			root.alone = true
			o.entry(root, items[0])
			return
		}
		o.readList(root, items)
	case []any:
		o.readList(root, v)
		o.Keyed = len(o.Hosts) > 0 && !o.Positional
	case map[string]any:
		if isLayout(v) {
			o.readInventory(inventorytext.Layout(v, o.Origin))
		} else if rows := columns(v); rows != nil {
			o.readList(root, rows)
		} else if isOneHost(v) {
			root.alone = true
			o.entry(root, v)
		} else {
			o.Keyed = true
			o.readMap(root, v)
		}
	case nil:
	default:
		o.Problems.Add(diag.New("%s has the wrong shape: it is %s", o.Origin, value.Kind(v)).Try(expectedShape))
	}
}

// columns turns {name = [...], ip = [...]} into a list of objects, and anything else into nil.
func columns(fields map[string]any) []any {
	field := firstAddressField(fields)
	addresses, _ := fields[field].([]any)
	if len(addresses) == 0 || isVague(field) {
		return nil
	}
	rows := make([]any, len(addresses))
	for i := range rows {
		row := map[string]any{}
		for name, v := range fields {
			column, _ := v.([]any)
			if len(column) != len(rows) {
				return nil
			}
			row[name] = column[i]
		}
		rows[i] = row
	}
	return rows
}

// isOneHost tells an object such as {ip = ..., name = ...} from a map of hosts,
// one of which happens to be called "host".
func isOneHost(fields map[string]any) bool {
	field := firstAddressField(fields)
	vague := isVague(field)
	switch fields[field].(type) {
	case string, nil:
		return field != "" && (!vague || len(fields) > 1 && !allMembers(fields))
	case []any:
		return !vague && slices.ContainsFunc(nameFields(), func(name string) bool {
			return value.Text(fields[name]) != ""
		})
	}
	return false
}

func (o *Output) readList(in slot, items []any) {
	o.IsList = in.group == ""
	for i, item := range o.listEntries(items) {
		fields, isMap := item.(map[string]any)
		if isMap && firstAddressField(fields) == "" && len(fields) > 0 && allMembers(fields) {
			o.readMap(in.atIndex(i), fields)
		} else {
			o.entry(in.atIndex(i), item)
		}
	}
}

// allMembers reports whether a map's entries all look like hosts of a group,
// rather than like the fields of one host.
func allMembers(members map[string]any) bool {
	for name, v := range members {
		if fields, ok := v.(map[string]any); ok && firstAddressField(fields) != "" {
			continue
		}
		text, isText := v.(string)
		if naming.LikeField(name) || !isText && v != nil || text != "" && !strings.ContainsAny(text, ".:") {
			return false
		}
	}
	return true
}

func (o *Output) readMap(in slot, entries map[string]any) {
	mapsAreGroups, listsAreGroups := o.Shape == settings.AsGroups, o.Shape == settings.AsGroups
	if in.group != "" {
		mapsAreGroups, listsAreGroups = false, false
	} else if o.Shape == "" {
		mapsAreGroups, listsAreGroups = holdsGroups(entries), o.listsAreGroups(entries)
	}
	if o.Unclear != "" {
		return
	}
	seen := map[address.Address]*candidate.Host{}
	for _, key := range value.Keys(entries) {
		at, v := in.atKey(key), entries[key]
		if value.IsMap(v) && mapsAreGroups || value.IsList(v) && listsAreGroups {
			o.readGroup(at, v, seen)
		} else {
			o.entry(at, v)
		}
	}
}

// holdsGroups reports whether the maps among some entries are groups of hosts, and one has any.
func holdsGroups(entries map[string]any) (some bool) {
	for _, v := range entries {
		members, isMap := v.(map[string]any)
		if !isMap {
			continue
		}
		if field := firstAddressField(members); field != "" && !value.IsMap(members[field]) || !allMembers(members) {
			return false
		}
		some = some || len(members) > 0
	}
	return some
}

// readGroup reads one group of a map of groups. An address that an earlier
// group listed is the same host.
func (o *Output) readGroup(at slot, members any, seen map[address.Address]*candidate.Host) {
	at.group = at.name
	if at.group == "" {
		o.Problems.Add(diag.New("a group's name is empty").At(at.origin).Try("Give it a name."))
		return
	}
	o.Groups = append(o.Groups, &model.Group{Name: at.group, Origin: at.origin, Derived: true, Spelled: true})
	if named, ok := members.(map[string]any); ok {
		o.readMap(at, named)
		return
	}
	start := len(o.Hosts)
	o.readList(at, value.Flatten(members))
	added := slices.DeleteFunc(o.Hosts[start:], func(h *candidate.Host) bool {
		if h.Entry.Fields != nil || h.Entry.Name != "" || h.Chosen.Host == "" {
			return false
		}
		first := seen[h.Chosen.Address]
		if first == nil {
			seen[h.Chosen.Address] = h
			return false
		}
		o.Problems.Add(first.Merge(h))
		return true
	})
	o.Hosts = o.Hosts[:start+len(added)]
}
