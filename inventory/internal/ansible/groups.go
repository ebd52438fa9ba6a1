package ansible

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// PriorityVar orders the variables of groups that are equally deep.
const PriorityVar = "ansible_group_priority"

// CanNameGroup reports whether a group can keep a name that Ansible may warn about:
// one that a pattern can select, an INI file can hold and a file in group_vars can have.
func CanNameGroup(name string) bool {
	for i, r := range name {
		inWord := r == '_' || unicode.In(r, unicode.Letter, unicode.Number)
		if !inWord && (i == 0 || !unicode.IsMark(r) && !strings.ContainsRune("-.+@", r)) {
			return false
		}
	}
	return name != "" && name != Meta
}

// CheckGroupName refuses a name for which [CanNameGroup] is false.
func CheckGroupName(name string) error {
	switch {
	case name == "":
		return diag.New("a group's name is empty").Try("Give it a name.")
	case !CanNameGroup(name):
		return diag.New("%s is not a valid name for a group", diag.Quote(name)).Try("Did you mean %s?", diag.Quote(GroupName(name)))
	}
	return nil
}

// Priority reads the value of [PriorityVar] as Python's int does.
func Priority(v any) (priority int, ok bool) {
	switch v := v.(type) {
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	case json.Number:
		n, err := v.Float64()
		return int(n), err == nil
	case string:
		n, err := strconv.Atoi(strings.TrimSpace(v))
		return n, err == nil
	}
	return 0, false
}
