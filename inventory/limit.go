package inventory

import "github.com/tfinventory/tf-inventory/inventory/internal/ansible/pattern"

// Limit returns the hosts that Ansible's --limit would pick with some patterns.
func Limit(inv *Inventory, patterns []string) (pattern.Selection, error) {
	return pattern.Limit(inv, patterns)
}
