package rules

import (
	"errors"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
)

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
			h.join(model.Membership{Group: name, Origin: k.Key.Where, Derived: true})
			if k.Parent != "" {
				if a.parents[k.Parent] == nil {
					a.parents[k.Parent] = map[string]string{}
				}
				a.parents[k.Parent][name] = k.Key.Where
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
