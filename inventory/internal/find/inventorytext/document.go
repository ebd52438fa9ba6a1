package inventorytext

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/yamlvalue"
)

// A Document is YAML or JSON text: its value, and what a value cannot hold.
type Document struct {
	Value any
	json  string     // the text, if it is JSON
	root  *yaml.Node // or else its tree
}

// A keyOrder is the order in which the keys of nested maps were written. A nil one sorts them.
type keyOrder struct {
	keys  []string
	below map[string]*keyOrder
}

func (o *keyOrder) of(fields map[string]any) []string {
	if o == nil {
		return value.Keys(fields)
	}
	return o.keys
}

func (o *keyOrder) at(key string) *keyOrder {
	if o == nil {
		return nil
	}
	return o.below[key]
}

func (o *keyOrder) add(key string, below *keyOrder) {
	o.keys = append(o.keys, key) // the parsers refuse a repeated one
	o.below[key] = below
}

// Declaration reads the document as a map of groups.
func (doc Document) Declaration(origin string) *Declaration {
	d := New()
	d.Text = true
	var order *keyOrder
	if doc.root != nil {
		order, d.Unsafe = yamlOrder(doc.root), unsafeJinja(doc.root, false)
	} else {
		order, _ = jsonOrder(value.NewDecoder(strings.NewReader(doc.json))) // it has been parsed before
	}
	d.readLayout(doc.Value, order, origin)
	d.orderImplicitGroups()
	return d
}

// ParseJSON reads JSON text.
func ParseJSON(text string) (Document, error) {
	v, err := value.ParseJSON([]byte(text))
	return Document{Value: v, json: text}, err
}

func jsonOrder(d *value.Decoder) (*keyOrder, error) {
	if d.PeekKind() != '{' {
		return nil, d.Skip()
	}
	order := &keyOrder{below: map[string]*keyOrder{}}
	return order, d.Object(func(key string) error {
		below, err := jsonOrder(d)
		order.add(key, below)
		return err
	})
}

const unsafeTag = "!unsafe"

// ParseYAML reads YAML text.
func ParseYAML(text string) (Document, error) {
	if mostItemsInYAML(text) > value.MaxItems {
		return Document{}, errTooMany
	}
	root, err := yamlvalue.Parse([]byte(text), unsafeTag, yamlvalue.VaultTag)
	if err != nil || root == nil {
		return Document{}, err
	}
	return Document{Value: yamlvalue.Value(root), root: root}, nil
}

func yamlOrder(n *yaml.Node) *keyOrder {
	if yamlvalue.Resolve(n).Kind != yaml.MappingNode {
		return nil
	}
	order := &keyOrder{below: map[string]*keyOrder{}}
	for _, pair := range yamlvalue.Pairs(n) {
		order.add(pair.Key.Value, yamlOrder(pair.Value))
	}
	return order
}

// unsafeJinja returns the position of the first Jinja under the tag !unsafe, or "".
func unsafeJinja(n *yaml.Node, unsafe bool) string {
	unsafe = unsafe || n.Tag == unsafeTag
	n = yamlvalue.Resolve(n)
	if unsafe && ansible.HasJinja(n.Value) {
		return yamlvalue.Position(n)
	}
	for _, child := range n.Content {
		if position := unsafeJinja(child, unsafe); position != "" {
			return position
		}
	}
	return ""
}
