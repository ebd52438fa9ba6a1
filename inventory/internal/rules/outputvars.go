package rules

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

func (b *builder) passOutputs(inv *model.Inventory) {
	members := map[*group][]*model.Host{}
	for _, o := range b.OutputVars {
		g := b.group(o.Group, o.Where)
		if members[g] == nil {
			members[g] = inv.MembersInOrder(g.Name)
		}
		b.problems.Add(diag.At(o.Where, b.passOutput(o, g, members[g])))
	}
}

// passOutput sets a group's variable if the sources agree on the output. If they
// differ, as workspaces do, each host gets the value of its own source.
func (b *builder) passOutput(o OutputVar, g *group, members []*model.Host) error {
	values, err := b.outputValues(o)
	if err != nil || len(values) == 0 {
		return err
	}
	own := map[int]*model.Var{} // of the sources that have hosts in the group
	for _, h := range members {
		own[h.Source] = values[h.Source]
	}
	lacking := slices.IndexFunc(members, func(h *model.Host) bool { return values[h.Source] == nil })
	if lacking < 0 && len(own) > 0 {
		values = own
	}
	if v, agreed := common(values); agreed {
		g.Vars.Set(v)
		return nil
	}
	if lacking >= 0 {
		return diag.New("the sources differ on the output %s, and that of the host %s has none", o.Output, diag.Quote(members[lacking].Name)).
			Try("Say whose it is: give that source a name, and write NAME.%s", o.Output)
	}
	for _, h := range members {
		h.Vars.SetDefault(*values[h.Source])
	}
	return nil
}

func common(values map[int]*model.Var) (v model.Var, agreed bool) {
	v = *values[slices.Min(slices.Collect(maps.Keys(values)))]
	for _, other := range values {
		if !reflect.DeepEqual(other.Value, v.Value) {
			return v, false
		}
		v.Sensitive = v.Sensitive || other.Sensitive
	}
	return v, true
}

// outputValues finds an output, written as NAME or SOURCE.NAME, in each source that has it.
func (b *builder) outputValues(o OutputVar) (bySource map[int]*model.Var, err error) {
	dot := strings.LastIndex(o.Output, ".")
	qualifier, name := o.Output[:dot+1], o.Output[dot+1:]
	bySource = map[int]*model.Var{}
	for i, source := range b.sources {
		out, ok := source.Outputs[name]
		if !ok || qualifier != "" && qualifier != source.Name+"." {
			continue
		}
		vars := model.Vars{{Name: o.Name, Value: out.Value, Origin: "output " + name + ", by " + o.Where, Sensitive: out.Sensitive}}
		if err := source.admit(vars); err != nil {
			return nil, err
		}
		bySource[i] = &vars[0]
	}
	if len(bySource) == 0 && len(b.hosts) > 0 {
		return nil, diag.New("there is no output named %s", diag.Quote(o.Output)).
			Try("%s", diag.Choose(o.Output, b.outputNames(qualifier != "")))
	}
	return bySource, nil
}

// outputNames returns those of all sources, if qualified then as SOURCE.NAME where the source has a name.
func (b *builder) outputNames(qualified bool) []string {
	names := map[string]bool{}
	for _, source := range b.sources {
		for name := range source.Outputs {
			if qualified && source.Name != "" {
				name = source.Name + "." + name
			}
			names[name] = true
		}
	}
	delete(names, "")
	return value.Keys(names)
}
