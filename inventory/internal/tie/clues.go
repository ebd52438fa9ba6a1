package tie

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// Require adds to need what ties are made from.
func Require(need *state.Need) {
	need.Clues, need.Described = cluesOf, map[string]bool{}
	for _, resourceType := range machine.Types() {
		need.Described[resourceType] = true
	}
}

// cluesOf returns the texts in an instance's attributes that could be a host's
// name, address or id. They are compared and never shown, so sensitive ones serve too.
func cluesOf(inst *state.Instance) []state.Clue {
	const maxLength = 255
	var clues []state.Clue
	var walk func(path []string, v any)
	hasAddress := false
	onlyAddresses := machine.Known(inst.Type) // the table tells the rest
	walk = func(path []string, v any) {
		switch v := v.(type) {
		case value.Secret:
			walk(path, v.Value)
		case []any:
			for _, item := range v {
				walk(path, item)
			}
		case map[string]any:
			for key, field := range v {
				walk(append(path, key), field)
			}
		case string:
			v = strings.TrimSpace(v)
			if v == "" || len(v) > maxLength || strings.ContainsAny(v, " \n") {
				return
			}
			var a address.Address
			if strings.ContainsAny(v, ".:") && !strings.HasPrefix(v, "arn:") {
				a, _ = address.Parse(v)
			}
			if onlyAddresses && !a.IP().IsValid() {
				return
			}
			hasAddress = hasAddress || a.Host != ""
			clues = append(clues, state.Clue{Path: strings.Join(path, "."), Text: cmp.Or(a.Host, v)})
		}
	}
	walk(make([]string, 0, 8), inst.Attrs)
	if !hasAddress && Accessory(inst.Type) {
		return nil
	}
	slices.SortFunc(clues, func(a, b state.Clue) int {
		return cmp.Or(strings.Compare(a.Text, b.Text), strings.Compare(a.Path, b.Path))
	})
	return slices.Clip(slices.Compact(clues))
}

// Accessory reports whether a resource type is plainly not a machine, nor a group of machines.
func Accessory(resourceType string) bool {
	name := withoutVersion(resourceType)
	switch {
	case machine.Known(resourceType), strings.HasSuffix(name, "scale_set"), strings.HasSuffix(name, "_from_template"),
		strings.HasSuffix(name, "_from_machine_image"), strings.HasSuffix(name, "stateful_set"):
		return false
	case strings.HasPrefix(name, "ansible_"), strings.HasSuffix(name, "security_group"), strings.HasSuffix(name, "target_group"):
		return true
	}
	return naming.Ends(name, naming.Accessory)
}

// namedLikeAccessory is the weaker hint in a resource's own name, such as terraform_data.dns.
func namedLikeAccessory(inst *state.Instance) bool {
	named := naming.Ends(inst.Name, naming.Accessory|naming.Job) || naming.Ends(strings.TrimSuffix(inst.Name, "s"), naming.Accessory)
	return named && !MachineLike(inst.Type)
}

// MachineLike reports whether a resource type is a machine, or is named like one.
func MachineLike(resourceType string) bool {
	return machine.Known(resourceType) || naming.Ends(withoutVersion(resourceType), naming.Machine)
}

func withoutVersion(resourceType string) string {
	return strings.TrimSuffix(strings.TrimSuffix(resourceType, "_v2"), "_v3")
}

// holdsOwnAddress reports whether an attribute is named as if it held the
// resource's own address, and not a gateway's or a peer's.
func holdsOwnAddress(path string) bool {
	return naming.Ends(path, naming.Address|naming.Machine) || isWholeValue(path)
}

func holdsOwnName(path string) bool { return naming.Ends(path, naming.Name) || isWholeValue(path) }

// isWholeValue reports whether an attribute is all that a terraform_data holds.
func isWholeValue(path string) bool { return path == "input" || path == "output" }
