package machine

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Group is a resource type that runs machines which Terraform does not record.
type Group struct {
	// Kubernetes is set if the members are the nodes of a managed cluster.
	Kubernetes bool
	// DataSource is the type from which [Listed] reads the members, or "" if there is none.
	DataSource string

	size path // the number of members; "" if the state does not say
	// weights, if any is set, make the size count something else than members.
	weights paths
	// ceiling is the most members that it may have, if a lower one removes some.
	ceiling path
	hcl     string // declares DataSource; NAME stands for its name, and GROUP for the group

	// memberTag is the tag that EC2 gives each member, if it runs them. Its value is at tagValue.
	memberTag string
	tagValue  paths
}

var groups = sync.OnceValue(groupTable)

// ScalingGroup describes a resource type if it is a scaling group. A type that
// records its members itself is none: it is [Known], and [Find] returns them.
func ScalingGroup(resourceType string) (Group, bool) {
	g, ok := groups()[resourceType]
	return g, ok
}

func requireGroups(need *state.Need) {
	for name, g := range groups() {
		need.Keep(name, append(paths{g.size}, g.weights...).roots()...)
	}
}

// Empty reports whether the state says that inst is scaled to zero.
func (g Group) Empty(inst *state.Instance) bool {
	sizes := g.size.values(inst.Attrs)
	return len(sizes) > 0 && !slices.ContainsFunc(sizes, func(size any) bool { return value.Text(size) != "0" })
}

// Size returns how many members the state says that inst has, or 0.
func (g Group) Size(inst *state.Instance) int {
	isSet := func(p path) bool { return len(setValues(p, inst.Attrs)) > 0 }
	if slices.ContainsFunc(g.weights, isSet) {
		return 0
	}
	return total(g.size, inst.Attrs)
}

// AsksByTag reports whether a data source picks machines by the tag that names their group.
func (g Group) AsksByTag(data *state.Instance) bool {
	return slices.ContainsFunc(data.Clues, func(clue state.Clue) bool { return clue.Path == "instance_tags."+g.memberTag })
}

// Snippet returns the HCL that puts the members of inst in the state when it is
// added to the module that holds inst, or "" if there is no DataSource. It is
// one line where HCL allows that, and has no final newline.
func (g Group) Snippet(inst *state.Instance) string {
	inModule := state.Resource{Type: inst.Type, Name: inst.Name}
	return strings.NewReplacer("NAME", ListingName(inst), "GROUP", inModule.InstanceAddress(inst.Key)).Replace(g.hcl)
}

// ListingName returns the name of the data source in the [Group.Snippet] of inst.
func ListingName(inst *state.Instance) string {
	if inst.Key.Kind == state.NoKey {
		return inst.Name
	}
	return inst.Name + "_" + strings.Map(identifierCharacter, inst.Key.Text)
}

func identifierCharacter(r rune) rune {
	if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		return r
	}
	return '_'
}
