package rules

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
)

// A keyedChild is a keyed group and its parent_group.
type keyedChild struct{ parent, child string }

func compareKeyed(x, y keyedChild) int {
	return cmp.Or(strings.Compare(x.parent, y.parent), strings.Compare(ansible.GroupName(x.child), ansible.GroupName(y.child)), strings.Compare(x.child, y.child))
}

func (a *applier) joinKeyed(h *host, k *KeyedGroup) {
	a.run(k.Key, func(v any, err error) error {
		if k.Default != nil {
			err = a.tallies.forgive(k.Key, h.Name, err)
		}
		if err != nil {
			return err
		}
		suffixes, err := k.suffixes(v)
		for _, suffix := range suffixes {
			name := k.Prefix + k.Separator + suffix
			if k.Prefix == "" && !k.LeadingSeparator {
				name = suffix
			}
			if name == "" {
				continue
			}
			h.derive(name, k.Key.Where)
			if k.Parent != "" {
				a.parents[keyedChild{k.Parent, name}] = k.Key.Where
			}
		}
		return err
	})
}

// suffixes returns one name for a string, one for each item of a list, and one for each pair of a map.
func (k *KeyedGroup) suffixes(v any) ([]string, error) {
	if value.HasSecret(v) {
		return nil, expr.ErrSecretName
	}
	var names []string
	add := func(key string, item any) error {
		text := value.Text(item)
		if text == "" && item != nil && item != "" {
			return errors.New("it gives " + value.Kind(item) + " inside " + value.Kind(v) + ", which cannot name a group")
		}
		if text == "" && k.Default != nil {
			text = *k.Default
		}
		switch {
		case key != "" && (text != "" || k.TrailingSeparator):
			names = append(names, key+k.Separator+text)
		case key+text != "":
			names = append(names, key+text)
		}
		return nil
	}
	if pairs, ok := v.(map[string]any); ok {
		for key, item := range pairs {
			if err := add(key, item); err != nil {
				return nil, err
			}
		}
		return names, nil
	}
	for _, item := range value.Flatten(v) {
		if err := add("", item); err != nil {
			return nil, err
		}
	}
	return names, nil
}
