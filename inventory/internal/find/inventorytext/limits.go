package inventorytext

import (
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// MaxBytes is the limit on an inventory's text.
const MaxBytes = 16 << 20

const (
	maxRanged     = 100_000 // the hosts that the ranges of one inventory may stand for
	maxNameLength = 1000    // of a group, and of a host with a range
)

var errTooMany = diag.New("the inventory has more than %d items", value.MaxItems).
	Try("Move large values to Ansible's group_vars, or split the inventory.")

// count adds to the items of the inventory: the values in it with all their parts, and the lines of INI.
// It reports whether they are still within the limit, which is the same in every format.
func (d *Declaration) count(items int, origin string) bool {
	if d.pastLimit() {
		return false
	}
	d.items += items
	if d.pastLimit() {
		d.Problems.Add(errTooMany.At(origin))
	}
	return !d.pastLimit()
}

func (d *Declaration) pastLimit() bool { return d.items > value.MaxItems }

func itemsIn(v any) int {
	items := 1
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			items += itemsIn(item)
		}
	case map[string]any:
		for _, field := range v {
			items += itemsIn(field)
		}
	}
	return items
}

// mostItemsInYAML counts the signs that can start an item, in quotes too.
// The parser cannot be stopped half-way, and would take a gigabyte for text that is past the limit.
func mostItemsInYAML(text string) int {
	items, previous := 0, ' '
	for _, r := range text {
		if strings.ContainsRune(",[{", r) || unicode.IsSpace(r) && strings.ContainsRune(":-?", previous) {
			items++
		}
		previous = r
	}
	return items
}
