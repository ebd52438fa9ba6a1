package doubt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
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
	unknown := slice.Keep(v.Unknown, func(inst *state.Instance) bool {
		likely := stack.HasOwnAddress(inst) || v.Set.Gave(settings.Machines) && naming.PlainlyVM(inst.Type)
		return likely && !v.StandsForHost(inst) && !v.Ignored(inst.Address)
	})
	descriptions := map[string]string{} // by type
	for _, block := range byBlock(unknown) {
		where, resourceType := block[0].Pattern(), block[0].Type
		p := diag.New("it looks like a machine, but the type %s is not known", resourceType).At(where)
		if !slices.ContainsFunc(block, stack.HasOwnAddress) {
			r.add(p.Try("The state has no address for it. Add an output such as vm_ips that maps its name to one, and set: %s",
				v.AdviseKind(settings.Outputs)).About(where))
			continue
		}
		if descriptions[resourceType] == "" {
			descriptions[resourceType] = describe(v.Unknown, resourceType)
		}
		fix := "To take it in, add to the config: machines: [" + descriptions[resourceType] + "]"
		if v.Set.Gave(settings.Outputs) && !v.Set.Gave(settings.Machines) || !v.Tries(settings.Machines) {
			fix += "\nThen set: " + v.AdviseKind(settings.Machines)
		}
		r.add(p.Try("%s", fix).About(where))
	}
}

// describe writes the item of `machines` that would teach a type, from what its instances hold.
func describe(instances []*state.Instance, resourceType string) string {
	var clues []state.Clue
	for _, inst := range instances {
		if inst.Type == resourceType {
			clues = append(clues, inst.Clues...)
		}
	}
	fields := []string{"type: " + resourceType}
	for _, attribute := range naming.Words(naming.NameAttribute) {
		if slices.ContainsFunc(clues, func(clue state.Clue) bool { return clue.Path == attribute }) {
			fields = append(fields, "name: "+expressionFor(attribute))
			break
		}
	}
	// The least nested attribute is the best, and then the shortest.
	clues = slice.Keep(clues, stack.IsOwnAddress)
	slices.SortStableFunc(clues, func(a, b state.Clue) int {
		return cmp.Or(strings.Count(a.Path, ".")-strings.Count(b.Path, "."), len(a.Path)-len(b.Path))
	})
	for _, field := range machine.TaughtFields {
		i := slices.IndexFunc(clues, func(clue state.Clue) bool {
			return address.Classify(address.Address{Host: clue.Text}, naming.KindOf(clue.Path)) == machine.AddressFacts[field]
		})
		if i >= 0 {
			used := clues[i].Path
			fields = append(fields, field+": "+expressionFor(used))
			clues = slices.DeleteFunc(clues, func(clue state.Clue) bool { return clue.Path == used })
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// expressionFor writes a path as HCL within YAML. A path does not say which of its
// steps are lists, and need not: a splat takes a single object for a list of one.
func expressionFor(path string) string {
	var steps []string
	for step := range strings.SplitSeq(path, ".") {
		if hclsyntax.ValidIdentifier(step) {
			steps = append(steps, "."+step)
		} else {
			steps = append(steps, "["+strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strconv.Quote(step))+"]")
		}
	}
	return diag.YAMLWord("attrs" + strings.Join(steps, "[*]"))
}
