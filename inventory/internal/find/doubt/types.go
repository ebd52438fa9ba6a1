package doubt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// unknownTypes speaks of the resources that look like machines and are no hosts. They must have an address
// of their own, unless they stand beside machines and are plainly VMs: some providers record no address.
func (r *Report) unknownTypes(v *stack.View) {
	unknown := slice.Keep(v.NamedLikeMachines(), func(inst *state.Instance) bool {
		likely := stack.HasOwnAddress(inst) || v.Set.Gave(settings.Machines) && naming.PlainlyVM(inst.Type)
		return likely && !v.StandsForHost(inst) && !v.Ignored(inst.Address)
	})
	descriptions := map[string]string{} // by type
	for _, block := range byBlock(unknown) {
		where, resourceType := block[0].Pattern(), block[0].Type
		p := diag.New("it looks like a machine, but the type %s is not known", resourceType).At(where)
		if !slices.ContainsFunc(block, stack.HasOwnAddress) {
			r.add(p.Try("The state has no address for it. Add an output such as vm_ips that maps its name to one, and set: %s",
				settings.From.Advise(v.KindsWith(settings.Outputs)...)).About(where))
			continue
		}
		if descriptions[resourceType] == "" {
			descriptions[resourceType] = describe(v.State, resourceType)
		}
		line := "machines: [" + descriptions[resourceType] + "]"
		r.offer(line)
		fix := "To take it in, add to the config: " + line
		if v.Set.Gave(settings.Outputs) && !v.Set.Gave(settings.Machines) || !v.Tries(settings.Machines) {
			fix += "\nThen set: " + r.offerKind(v, settings.Machines)
		}
		r.add(p.Try("%s", fix).About(where))
	}
}

// describe writes the item of `machines` that would teach a type, from what its instances hold.
func describe(st *state.State, resourceType string) string {
	kinds := map[string]address.Kind{} // by attribute
	nameRank := len(stack.NameAttributes)
	for _, inst := range st.Instances {
		if inst.Type != resourceType || !inst.Live() {
			continue
		}
		for _, clue := range inst.Clues {
			if stack.IsOwnAddress(clue) && kinds[clue.Path] != address.Public && kinds[clue.Path] != address.Private {
				kinds[clue.Path] = address.Classify(address.Address{Host: clue.Text}, naming.KindOf(clue.Path))
			}
			if slices.Contains(stack.NameAttributes, clue.Path) {
				nameRank = min(nameRank, slices.Index(stack.NameAttributes, clue.Path))
			}
		}
	}
	fields := []string{"type: " + resourceType}
	if nameRank < len(stack.NameAttributes) {
		fields = append(fields, "name: "+expressionFor(stack.NameAttributes[nameRank]))
	}
	for _, field := range machine.TaughtFields {
		if attribute := plainest(kinds, machine.AddressFacts[field]); attribute != "" {
			fields = append(fields, field+": "+expressionFor(attribute))
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// plainest returns the least nested and then the shortest of the attributes that hold a kind of address, or "".
func plainest(kinds map[string]address.Kind, kind address.Kind) string {
	var attributes []string
	for attribute, held := range kinds {
		if held == kind {
			attributes = append(attributes, attribute)
		}
	}
	if len(attributes) == 0 {
		return ""
	}
	return slices.MinFunc(attributes, func(a, b string) int {
		return cmp.Or(strings.Count(a, ".")-strings.Count(b, "."), len(a)-len(b), strings.Compare(a, b))
	})
}

var identifier = lazy.Regexp(`^[A-Za-z_][\w-]*$`)

// expressionFor writes a path as HCL within YAML. A path does not say which of its
// steps are lists, and need not: a splat takes a single object for a list of one.
func expressionFor(path string) string {
	var steps []string
	for step := range strings.SplitSeq(path, ".") {
		if identifier().MatchString(step) {
			steps = append(steps, "."+step)
		} else {
			steps = append(steps, "["+strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strconv.Quote(step))+"]")
		}
	}
	return diag.YAMLWord("attrs" + strings.Join(steps, "[*]"))
}
