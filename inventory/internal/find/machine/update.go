package machine

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// An Update is what a plan says of a resource that it changes in place, in the
// form of Terraform's JSON plans. The values may hold a [value.Secret].
type Update struct {
	Before, After map[string]any
	AfterUnknown  map[string]any // true where After waits for the apply
}

// A Reinstall is the reason why an update erases a machine's root disk.
type Reinstall struct {
	Attribute string // a path such as source_details.source_id, and never a value
	// Certain is unset if a value that decides it is known only after the apply.
	Certain bool
}

// A rebuild names attributes whose update reinstalls the OS.
type rebuild struct {
	changed paths
	onlyIf  path // a flag that must be true after the update, or ""
}

func rebuiltBy(changed ...path) []rebuild { return []rebuild{{changed: changed}} }

// UpdateAttributes returns the top-level attributes that an [Update] of a
// resource type must have. It returns none if no update can wipe a machine.
func UpdateAttributes(resourceType string) []string {
	read := paths{sizeOf(resourceType), groups()[resourceType].ceiling}
	for _, b := range rebuildsOf(resourceType) {
		read = append(read, b.changed...)
		read = append(read, b.onlyIf)
	}
	names := read.roots()
	slices.Sort(names)
	return slices.Compact(names)
}

func rebuildsOf(resourceType string) []rebuild {
	if r := rows()[resourceType]; r != nil {
		return r.rebuilds
	}
	return groups()[resourceType].rolls
}

// Reinstalls reports whether an update reinstalls the OS of a machine or of a group's members, or may.
func Reinstalls(resourceType string, u Update) (Reinstall, bool) {
	var possible Reinstall
	for _, b := range rebuildsOf(resourceType) {
		enabled := b.onlyIf == "" || len(setValues(b.onlyIf, u.After)) > 0
		if !enabled && !u.unknown(b.onlyIf) {
			continue
		}
		for _, p := range b.changed {
			unknown := u.unknown(p)
			switch {
			case !unknown && reflect.DeepEqual(setValues(p, u.Before), setValues(p, u.After)):
			case !unknown && enabled:
				return Reinstall{Attribute: string(p), Certain: true}, true
			case possible.Attribute == "":
				possible.Attribute = string(p)
			}
		}
	}
	return possible, possible.Attribute != ""
}

// Shrinks reports whether an update may remove members of a resource that holds
// several machines, or of a group whose members can be [Listed]. Nothing says which.
func Shrinks(resourceType string, u Update) (attribute string, shrinks bool) {
	size := sizeOf(resourceType)
	if size == "" {
		return "", false
	}
	before := total(size, u.Before)
	ceiling := groups()[resourceType].ceiling
	capped := ceiling != "" && total(ceiling, u.After) < min(before, total(ceiling, u.Before))
	switch {
	case before > 0 && (u.unknown(size) || total(size, u.After) < before):
		return string(size), true
	case capped:
		return string(ceiling), true
	}
	return "", false
}

// total adds up the numbers at p.
func total(p path, attrs map[string]any) (sum int) {
	for _, v := range setValues(p, attrs) {
		n, _ := strconv.Atoi(value.Text(v))
		sum += n
	}
	return sum
}

// sizeOf returns where a type whose members can be hosts has their number, or "".
func sizeOf(resourceType string) path {
	if r := rows()[resourceType]; r != nil && r.members != nil {
		return r.members.size
	}
	if g := groups()[resourceType]; g.DataSource != "" {
		return g.size
	}
	return ""
}

// setValues returns the values at p, sensitive ones too. Like the providers, it
// takes "", 0 and false for null.
func setValues(p path, attrs map[string]any) (set []any) {
	plain, _ := value.Reveal(attrs[p.root()])
	for _, v := range p.values(map[string]any{p.root(): plain}) {
		if v != "" && v != false && value.Text(v) != "0" {
			set = append(set, v)
		}
	}
	return set
}

// unknown reports whether the new value at p, a part of it or a block around it is not known yet.
func (u Update) unknown(p path) bool { return markedAt(u.AfterUnknown, strings.Split(string(p), ".")) }

func markedAt(marks any, steps []string) bool {
	switch marks := marks.(type) {
	case []any:
		return slices.ContainsFunc(marks, func(item any) bool { return markedAt(item, steps) })
	case map[string]any:
		if len(steps) > 0 {
			return markedAt(marks[steps[0]], steps[1:])
		}
		return markedAt(slices.Collect(maps.Values(marks)), nil)
	}
	return marks == true
}

// installationOf joins the texts at some places.
func installationOf(m *Machine, places []place, companions *index) string {
	var texts []string
	for _, p := range places {
		companions.walk(m.Instance, p, "", func(f found) {
			if text := value.Text(f.value); text != "" {
				texts = append(texts, text)
			}
		})
	}
	return strings.Join(texts, " ")
}
