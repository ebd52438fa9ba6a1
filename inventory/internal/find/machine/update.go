package machine

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// An Effect is what an update in place does to the data on a machine, or on the members of a group.
type Effect struct {
	Loss Loss
	How  string // names attributes, and never a value
}

// A Loss is how much an update destroys.
type Loss uint8

// The losses.
const (
	NoLoss   Loss = iota
	DiskLost      // a disk in the machine's own block
	MayWipe       // what is known of the attribute says so, or its value is not known yet
	Unknown       // nothing says that the update is harmless
	Wipes         // the OS is reinstalled, or the machine is made anew
)

// updates is what is known about the updates of a resource type. Whatever it does
// not account for is [Unknown]. The zero value is that of a type that has no row.
type updates struct {
	// read is the version of the provider whose update code was read. It is set only
	// if that code harms in no other way than the rules and disks say.
	read     string
	harmless paths // beside the [alwaysHarmless]; each covers what is inside it
	growing  paths // numbers that are harmless unless they fall
	rules    []rule
	disks    []ownDisks
	// triggers is a list of further attributes whose change replaces the members.
	triggers path
}

// A rule names attributes whose change destroys something.
type rule struct {
	changed paths
	onlyIf  path // a flag or a block that must be set after the update, or ""
	loss    Loss
	does    string // completes "a change of ATTRIBUTE …"
}

func reinstalls(changed ...path) rule {
	return rule{changed: changed, loss: Wipes, does: "reinstalls the OS"}
}

func rolls(changed ...path) rule {
	return rule{changed: changed, loss: MayWipe, does: "may replace the members of the group"}
}

func (r rule) with(flag path) rule {
	r.onlyIf = flag
	return r
}

// alwaysHarmless describe a resource, or tell Terraform how to treat it.
var alwaysHarmless = paths{
	"tags", "tags_all", "tag", "freeform_tags", "defined_tags",
	"labels", "effective_labels", "terraform_labels", "annotations",
	"description", "comment", "notes", "deletion_protection", "timeouts",
}

var updatesByType = sync.OnceValue(updateTable)

// RequireUpdates adds to need the attributes that [EffectOf] reads even if they do not change.
func RequireUpdates(need *state.Need) {
	for name, known := range updatesByType() {
		need.Keep(name, paths{known.triggers}.roots()...)
		for _, r := range known.rules {
			need.Keep(name, paths{r.onlyIf}.roots()...)
		}
	}
}

// EffectOf judges an update of a resource of any type. Computed reports whether an unknown
// value, given by the names that lead to it, is merely one that the provider will fill in.
func EffectOf(resourceType string, u *state.Update, computed func(names []string) bool) Effect {
	known, update := updatesByType()[resourceType], (*update)(u)
	ruled := known.byRules(update)
	if ruled.Loss > DiskLost {
		return ruled
	}
	if attribute := shrinks(resourceType, update); attribute != "" {
		return Effect{MayWipe, "a change of " + string(attribute) + " may remove any member of the group"}
	}
	explained := slices.Concat(alwaysHarmless, known.harmless, paths{sizeOf(resourceType), groups()[resourceType].ceiling})
	for _, p := range known.growing {
		if !update.falls(p) {
			explained = append(explained, p)
		}
	}
	for _, disks := range known.disks {
		if effect := disks.effectOf(update); effect.Loss > ruled.Loss {
			ruled = effect
			explained = append(explained, disks.at)
		}
	}
	if known.read != "" {
		return ruled
	}
	if others := update.changesBeside(explained, computed); len(others) > 0 {
		return Effect{Unknown, "a change of " + diag.Join(others) + " is not known to be harmless"}
	}
	return ruled
}

// byRules returns the worst effect that a rule foresees.
func (known updates) byRules(u *update) (worst Effect) {
	var triggers paths
	for _, name := range known.triggers.texts(u.After) {
		triggers = append(triggers, path(path(name).root()))
	}
	if known.triggers != "" && u.unknown(known.triggers) {
		return Effect{MayWipe, "only the apply will tell which " + string(known.triggers) + " replace the members of the group"}
	}
	for _, r := range append(slices.Clip(known.rules), rolls(triggers...)) {
		for _, p := range r.changed {
			if effect := r.effectOf(u, p); effect.Loss > worst.Loss {
				worst = effect
			}
		}
	}
	return worst
}

func (r rule) effectOf(u *update, p path) Effect {
	applies := r.onlyIf == "" || len(setValues(r.onlyIf, u.After)) > 0
	how := "a change of " + string(p) + " " + r.does
	switch {
	case !u.changes(p), !applies && !u.unknown(r.onlyIf):
		return Effect{}
	case !applies, u.unknown(p):
		return Effect{MayWipe, how + "; only the apply will tell whether that happens"}
	}
	return Effect{r.loss, how}
}

// shrinks returns the attribute by which an update may remove members of a group, or "". Nothing says which members.
func shrinks(resourceType string, u *update) path {
	size, ceiling := sizeOf(resourceType), groups()[resourceType].ceiling
	switch {
	case size != "" && u.falls(size):
		return size
	case ceiling != "" && u.falls(ceiling) && total(ceiling, u.After) < total(size, u.Before):
		return ceiling
	}
	return ""
}

// sizeOf returns where a type that stands for several machines has their number, or "".
func sizeOf(resourceType string) path {
	if r := rows()[resourceType]; r != nil && r.members != nil {
		return r.members.size
	}
	return groups()[resourceType].size
}

// total adds up the numbers at p.
func total(p path, attrs map[string]any) (sum int) {
	for _, v := range setValues(p, attrs) {
		n, _ := strconv.Atoi(value.Text(v))
		sum += n
	}
	return sum
}

// ownDisks are disks that are blocks of the machine's own resource, and that an update can delete.
type ownDisks struct {
	at  path
	key string // the attribute by which the provider tells them apart, or "" for their order
	// size is set if the provider makes a blank disk in place of one that is to be smaller.
	size string
	kept []string // filters, as in a path, for the blocks whose removal deletes no data
}

func (d ownDisks) effectOf(u *update) Effect {
	after := d.byKey(u.After)
	var removed, shrunk bool
	for key, disk := range d.byKey(u.Before) {
		switch {
		case slices.ContainsFunc(d.kept, func(filter string) bool { return matches(disk, filter) }):
		case after[key] == nil:
			removed = true
		case amount(after[key][d.size]) < amount(disk[d.size]):
			shrunk = true
		}
	}
	switch {
	case !removed && !shrunk:
		return Effect{}
	case u.unknown(d.at+"."+path(d.key)) || u.unknown(d.at+"."+path(d.size)):
		return Effect{MayWipe, "only the apply will tell whether a change of " + string(d.at) + " deletes a disk"}
	case removed:
		return Effect{DiskLost, "a change of " + string(d.at) + " removes a disk"}
	}
	return Effect{DiskLost, "a smaller " + string(d.at) + "." + d.size + " puts a blank disk in place of the old one"}
}

// A diskKey counts the disks that have the same key, or none.
type diskKey struct {
	text string
	nth  int
}

func (d ownDisks) byKey(attrs map[string]any) map[diskKey]map[string]any {
	disks, seen := map[diskKey]map[string]any{}, map[string]int{}
	for _, v := range d.at.values(attrs) {
		if disk, isBlock := v.(map[string]any); isBlock {
			text := value.Text(disk[d.key])
			disks[diskKey{text, seen[text]}] = disk
			seen[text]++
		}
	}
	return disks
}

// amount reads a number, or a size such as 512M, in gigabytes. It returns 0 for anything else.
func amount(v any) float64 {
	text := strings.ToUpper(value.Text(v))
	digits := strings.TrimRight(text, "KMGT")
	n, _ := strconv.ParseFloat(digits, 64)
	switch text[len(digits):] {
	case "K":
		return n / (1 << 20)
	case "M":
		return n / (1 << 10)
	case "T":
		return n * (1 << 10)
	}
	return n
}
