// Package declared reads the hosts that a stack lists for Ansible itself:
// in the resources of an Ansible provider, in its data source, or in a file that the stack renders.
package declared

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// OutputName is the name of an output that holds a whole inventory.
const OutputName = "ansible_inventory"

// A Declaration is hosts and groups, and the resources that declare them.
type Declaration struct {
	*inventorytext.Declaration
	// ResourceOf has the resource of each host, by its name. Resource is that of all the others.
	ResourceOf map[string]*state.Instance
	Resource   *state.Instance
}

// Require adds to need what [Resources] and [DataSources] read.
func Require(need *state.Need) {
	for _, resourceType := range declaringTypes {
		need.KeepAsIs(resourceType, state.AllFields)
	}
	need.Keep(inventoryDataSource, "json", "group")
}

// The resources of the ansible/ansible and nbering/ansible providers.
const (
	hostResource     = "ansible_host"
	groupResource    = "ansible_group"
	hostVarResource  = "ansible_host_var"
	groupVarResource = "ansible_group_var"
)

var declaringTypes = []string{hostResource, groupResource, hostVarResource, groupVarResource}

// Resources applies those of the providers from the lowest variable_priority to
// the highest, and among equals in the order of their addresses.
func Resources(st *state.State) Declaration {
	resources := slice.Keep(st.Instances, func(inst *state.Instance) bool { return slices.Contains(declaringTypes, inst.Type) && inst.Live() })
	slices.SortStableFunc(resources, func(a, b *state.Instance) int { return cmp.Compare(priority(a), priority(b)) })
	d := inventorytext.New()
	firstOfName := map[string]string{}
	resourceOf := map[string]*state.Instance{}
	for _, inst := range resources {
		plain := func(name string) any {
			v, _ := value.Reveal(inst.Attrs[name])
			return v
		}
		name := cmp.Or(value.Text(plain("name")), value.Text(plain("inventory_hostname")),
			value.Text(plain("inventory_group_name")))
		fields := inst.Attrs["variables"]
		if key := value.Text(plain("key")); key != "" {
			fields = map[string]any{key: inst.Attrs["value"]}
		} else if fields == nil {
			fields = inst.Attrs["vars"]
		}
		if inst.Type == groupResource || inst.Type == groupVarResource {
			g := d.Group(name, inst.Address)
			g.Children = append(g.Children, value.Texts(plain("children"))...)
			inventorytext.SetVars(&g.Vars, fields, inst.Address)
			continue
		}
		if inst.Attrs["name"] != nil { // only nbering/ansible merges hosts
			if first, repeated := firstOfName[name]; repeated {
				d.Problems.Add(diag.New("the host %s is declared twice: by %s and by %s", diag.Quote(name),
					first, inst.Address).
					Try("Give each ansible_host its own name."))
				continue
			}
			firstOfName[name] = inst.Address
		}
		h := d.Host(name, inst.Address)
		resourceOf[name] = cmp.Or(resourceOf[name], inst)
		for _, group := range value.Texts(plain("groups")) {
			h.Groups = append(h.Groups, model.Membership{Group: group, Origin: inst.Address})
		}
		inventorytext.SetVars(&h.Vars, fields, inst.Address)
	}
	return Declaration{Declaration: d, ResourceOf: resourceOf}
}

func priority(inst *state.Instance) int {
	if n, err := strconv.Atoi(value.Text(inst.Attrs["variable_priority"])); err == nil {
		return n
	}
	if inst.Type == hostVarResource || inst.Type == groupVarResource {
		return 60
	}
	return 50
}
