package inventorytext

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

var (
	inventoryName   = lazy.Regexp(`(?i)inventor(y|ies)[^/]*$|(^|/)(ansible[_.-]?)?hosts([_.-][^/]*)?$`)
	inventoryFolder = lazy.Regexp(`(?i)inventor(y|ies)[^/]*(/[^/]+){1,2}$`)
	otherPath       = lazy.Regexp(`(?i)(^|/)((group|host)_vars/|ansible\.cfg$)|\.(sh|bash|env|ps1|py|md|tf|tfvars|toml|service|csv|html)$`)

	// A host's line with one of Ansible's variables, or a section that only an inventory has.
	iniProof     = lazy.Regexp(`(?m)^[ \t]*[^\s=#;]+([ \t]+\w+=("[^"\n]*"|'[^'\n]*'|\S)*)*[ \t]+ansible_\w+=|^[ \t]*\[\S+:(vars|children)\]`)
	hostAndMore  = lazy.Regexp(`^[^\s=]+\s+(#|[^\s=]+=)`)
	anySection   = lazy.Regexp(`(?m)^[ \t]*\[[^\s\]]+\]\s*(#.*)?$`)
	addressLine  = lazy.Regexp(`(?m)^[ \t]*([\w-]+(\.[\w-]+){2,}|[\da-fA-F]*:[\da-fA-F:]*:[\da-fA-F]+)(:\d+)?(\s|$)`)
	variableLine = lazy.Regexp(`(?m)^[ \t]*[^\s=#;\[]+[ \t]+\w+=`)
	allKey       = lazy.Regexp(`(?m)^"?all"?:`)
	setsAddress  = lazy.Regexp(`\bansible_(ssh_)?host"?\s*[:=]`)
	otherTool    = lazy.Regexp(`(?m)^(plugin:|- )`) // the config of an inventory plugin, or a playbook
	hostsKey     = lazy.Regexp(`\bhosts"?\s*:`)
)

func startsLikeInventory(text string) bool {
	if LikeYAML(text) {
		return strings.Contains(text, "hosts") || strings.Contains(text, "children")
	}
	// INI starts with a section, or with a host and then variables or a comment.
	line := firstLine(text)
	end := strings.IndexAny(line, " \t\r")
	if end < 0 || line[0] == '[' {
		return line != ""
	}
	return line[end] == '\r' || hostAndMore().MatchString(line)
}

// IsInventory reports whether a file is meant as an inventory. One with a mistake in it is, so
// that the mistake is reported. Where the text could be something else too, its name decides.
func IsInventory(filename, text string) bool {
	filename, text = strings.ReplaceAll(filename, `\`, "/"), strings.TrimPrefix(text, "\uFEFF")
	start := strings.TrimLeft(text, " \t\r\n")
	named := inventoryName().MatchString(filename)
	placed := named || inventoryFolder().MatchString(filename)
	switch {
	case strings.HasPrefix(start, "#!"), strings.HasPrefix(start, "#cloud-config"), strings.Contains(text, "\x00"), otherPath().MatchString(filename):
		return false
	case placed && setsAddress().MatchString(text) && !otherTool().MatchString(text):
		return true // however malformed it is
	case !startsLikeInventory(text):
		return false
	case len(text) > MaxBytes:
		return placed
	case LikeYAML(text):
		return isYAMLInventory(text, named, placed)
	case iniProof().MatchString(text):
		return true
	}
	d, sections := INI(text, ""), anySection().MatchString(text)
	if len(d.Problems) > 0 {
		return placed && (strings.HasSuffix(filename, ".ini") || sections && len(d.Hosts) > 0) || sections && setsAddress().MatchString(text)
	}
	return named || sections && (placed || addressLine().MatchString(text) || variableLine().MatchString(text))
}

func isYAMLInventory(text string, named, placed bool) bool {
	doc, err := ParseJSON(text)
	if err != nil {
		doc, err = ParseYAML(text)
	}
	if err != nil {
		return hostsKey().MatchString(text) && (placed || allKey().MatchString(text) || setsAddress().MatchString(text))
	}
	groups, _ := doc.Value.(map[string]any)
	bodies := slices.Collect(maps.Values(groups))
	_, hasAll := groups[ansible.All]
	_, hasMeta := groups[ansible.Meta]
	switch {
	case len(GroupsIn(groups)) == 0:
		return false
	case named, hasAll, hasMeta:
		return true
	case placed: // a file of variables has plain values too
		return slice.Every(bodies, func(body any) bool { return body == nil || value.IsMap(body) })
	}
	return slice.Every(bodies, isGroup) && strings.Contains(text, "ansible_")
}

// GroupsIn returns the members of a map that have hosts or children, as a group does.
func GroupsIn(v any) (found []map[string]any) {
	groups, _ := v.(map[string]any)
	for _, body := range groups {
		fields, _ := body.(map[string]any)
		_, hasHosts := fields["hosts"]
		if _, hasChildren := fields["children"]; hasHosts || hasChildren {
			found = append(found, fields)
		}
	}
	return found
}

// isGroup reports whether Ansible's yaml plugin takes body as it is.
func isGroup(body any) bool {
	fields, isMap := body.(map[string]any)
	for key, v := range fields {
		if !slices.Contains(groupKeys, key) || value.IsList(v) {
			return false
		}
	}
	return isMap || body == nil
}
