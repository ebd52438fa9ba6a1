// Package script writes what Ansible expects from an inventory script. The same
// inventory always gives the same bytes.
package script

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// List writes the answer to --list.
func List(w io.Writer, inv *model.Inventory) error {
	out := newJSONWriter(w)
	names := append(inv.GroupNames(), ansible.Meta)
	slices.Sort(names)
	out.token(jsontext.BeginObject)
	for _, name := range names {
		out.key(name, jsontext.BeginObject)
		switch name {
		case ansible.Meta:
			out.key("hostvars", jsontext.BeginObject)
			for _, h := range inv.Hosts {
				out.token(jsontext.String(h.Name))
				out.vars(h.Vars)
			}
			out.token(jsontext.EndObject)
		case ansible.All:
			out.names("hosts", model.Names(inv.HostsInOrder()))
			out.token(jsontext.String("vars"))
			out.vars(inv.Vars)
		default:
			out.group(inv.Group(name))
		}
		out.token(jsontext.EndObject)
	}
	out.token(jsontext.EndObject)
	return out.finish()
}

// Host writes the answer to --host.
func Host(w io.Writer, vars model.Vars) error {
	out := newJSONWriter(w)
	out.vars(vars)
	return out.finish()
}

// A jsonWriter remembers its first error, and then writes no more.
type jsonWriter struct {
	buffer  *bufio.Writer
	encoder *jsontext.Encoder
	err     error
}

func newJSONWriter(w io.Writer) *jsonWriter {
	buffer := bufio.NewWriterSize(w, 64<<10)
	// Names are distinct by construction, and checking again is costly.
	encoder := jsontext.NewEncoder(buffer, jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &jsonWriter{buffer: buffer, encoder: encoder}
}

func (w *jsonWriter) finish() error {
	if w.err != nil {
		return w.err
	}
	return w.buffer.Flush()
}

func (w *jsonWriter) token(t jsontext.Token) {
	if w.err == nil {
		w.err = w.encoder.WriteToken(t)
	}
}

func (w *jsonWriter) key(name string, next jsontext.Token) {
	w.token(jsontext.String(name))
	w.token(next)
}

func (w *jsonWriter) names(key string, names []string) {
	w.key(key, jsontext.BeginArray)
	for _, name := range names {
		w.token(jsontext.String(name))
	}
	w.token(jsontext.EndArray)
}

// group always writes "hosts": Ansible takes an empty object for a host.
func (w *jsonWriter) group(g *model.Group) {
	if len(g.Children) > 0 {
		w.names("children", g.Children)
	}
	w.names("hosts", g.Hosts)
	if len(g.Vars) > 0 {
		w.token(jsontext.String("vars"))
		w.vars(g.Vars)
	}
}

func (w *jsonWriter) vars(vars model.Vars) {
	w.token(jsontext.BeginObject)
	for i := range vars {
		w.token(jsontext.String(vars[i].Name))
		w.value(&vars[i], vars[i].Value)
	}
	w.token(jsontext.EndObject)
}

// value wraps strings one at a time: since 2.19, Ansible rejects the whole
// inventory if the wrapper is around a map.
func (w *jsonWriter) value(owner *model.Var, v any) {
	switch v := v.(type) {
	case string:
		if !owner.Unsafe(v) {
			w.token(jsontext.String(v))
			return
		}
		w.token(jsontext.BeginObject)
		w.key("__ansible_unsafe", jsontext.String(v))
		w.token(jsontext.EndObject)
	case value.Vaulted:
		w.token(jsontext.BeginObject)
		w.key("__ansible_vault", jsontext.String(string(v)))
		w.token(jsontext.EndObject)
	case bool:
		w.token(jsontext.Bool(v))
	case json.Number:
		if w.err == nil {
			w.err = w.encoder.WriteValue(jsontext.Value(v))
		}
	case []any:
		w.token(jsontext.BeginArray)
		for _, item := range v {
			w.value(owner, item)
		}
		w.token(jsontext.EndArray)
	case map[string]any:
		w.token(jsontext.BeginObject)
		for _, key := range value.Keys(v) {
			w.token(jsontext.String(key))
			w.value(owner, v[key])
		}
		w.token(jsontext.EndObject)
	default:
		w.token(jsontext.Null)
	}
}
