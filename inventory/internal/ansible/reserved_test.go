package ansible

import "testing"

func TestReservedNames(t *testing.T) {
	for _, c := range []struct {
		name           string
		reserved, fits bool
	}{
		{"http_port", false, true},
		{"ansible_host", false, true},
		{"portal", false, true},
		{"delay", true, false},
		{"namespace", true, false},
		{"playbook_dir", true, false},
		{"groups_extra", false, false},
		{"inventory_dir", false, false},
		{"ansible_group_priority", false, false},
		{"class", false, false},
		{"role", false, false},
		{"CamelCase", false, false},
		{"1st", false, false},
	} {
		if got := IsReserved(c.name); got != c.reserved {
			t.Errorf("IsReserved(%q) = %v", c.name, got)
		}
		if got := FitsVarsFile(c.name); got != c.fits {
			t.Errorf("FitsVarsFile(%q) = %v", c.name, got)
		}
	}
}
