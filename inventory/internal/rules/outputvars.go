package rules

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

func (b *builder) passOutputs() {
	samples := map[*group][]*host{}
	for _, o := range b.rules.OutputVars {
		g := b.group(o.Group, o.Where, false)
		if _, known := samples[g]; !known {
			samples[g] = firstOfEachSource(b.descendants(g))
		}
		b.problems.Add(diag.At(o.Where, b.passOutput(o, g, samples[g])))
	}
}

func firstOfEachSource(hosts []*host) (firsts []*host) {
	seen := map[*Source]bool{}
	for _, h := range hosts {
		if !seen[h.source] {
			seen[h.source] = true
			firsts = append(firsts, h)
		}
	}
	return firsts
}

// passOutput sets a group's variable if the sources agree on the output. If they
// differ, as workspaces do, each host gets the value of its own source.
// The sample has one host of g from each source.
func (b *builder) passOutput(o OutputVar, g *group, sample []*host) error {
	values, err := b.outputValues(o)
	if err != nil || len(values) == 0 {
		return err
	}
	inGroup := map[*Source]bool{}
	for _, h := range sample {
		inGroup[h.source] = true
	}
	var own []model.Var // of the sources that have hosts in the group
	var all []model.Var
	for _, source := range b.sources {
		if v, ok := values[source]; ok {
			all = append(all, v)
			if inGroup[source] {
				own = append(own, v)
			}
		}
	}
	lacking := slices.IndexFunc(sample, func(h *host) bool { _, ok := values[h.source]; return !ok })
	if lacking < 0 && len(own) > 0 {
		all = own
	}
	if v, agreed := common(all); agreed {
		g.Vars.Set(v)
		return nil
	}
	if lacking >= 0 {
		return diag.New("the sources differ on the output %s, and that of the host %s has none", o.Output, diag.Quote(sample[lacking].Name)).
			Try("Say whose it is: give that source a name, and write NAME.%s", o.Output)
	}
	for _, h := range b.descendants(g) {
		h.Vars.SetDefault(values[h.source])
	}
	return nil
}

func common(vars []model.Var) (v model.Var, agreed bool) {
	v = vars[0]
	for _, other := range vars[1:] {
		if !reflect.DeepEqual(other.Value, v.Value) {
			return v, false
		}
		v.Sensitive = v.Sensitive || other.Sensitive
	}
	return v, true
}

// outputValues finds an output, written as NAME or SOURCE.NAME, in each source that has it.
func (b *builder) outputValues(o OutputVar) (map[*Source]model.Var, error) {
	sourceName, name := "", o.Output
	if i := strings.LastIndex(name, "."); i >= 0 {
		sourceName, name = name[:i], name[i+1:]
	}
	values := map[*Source]model.Var{}
	for _, source := range b.sources {
		out, ok := source.Outputs[name]
		if !ok || sourceName != "" && source.Name != sourceName {
			continue
		}
		vars := model.Vars{{Name: o.Name, Value: out.Value, Origin: "output " + name + ", by " + o.Where, Sensitive: out.Sensitive}}
		if err := admit(vars, source.trustsTemplates()); err != nil {
			return nil, err
		}
		values[source] = vars[0]
	}
	if len(values) == 0 && len(b.hosts) > 0 {
		return nil, diag.New("there is no output named %s", diag.Quote(o.Output)).
			Try("%s", diag.Choose(o.Output, b.outputNames(sourceName != "")))
	}
	return values, nil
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
