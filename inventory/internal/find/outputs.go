package find

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/doubt"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// bareValue reads a value that came without its name. A single --output gives it one.
func (t *taking) bareValue() {
	s := t.stack
	var named settings.OutputPattern
	if len(s.Named) == 1 {
		named = s.Named[0]
	}
	if !named.Exact() {
		named.Glob = ""
	}
	t.Rules = append(t.Rules, "the value that was given")
	o := s.Reader.Read(named.Glob, s.Outputs[""], named.Shape)
	field := errorField(o.Value)
	switch {
	case len(s.Named) > 0 && field != "":
		t.Problems.Add(diag.New("the input is neither a state nor outputs, and its field %s suggests a saved error", field).
			Try("Check the command that wrote it."))
	case len(s.Named) == 0 && (field != "" || o.MayBeAnError()):
		t.Problems.Add(diag.New("the input is neither a state nor outputs, and does not look like addresses: it may be a saved error").
			Try("Check the command that wrote it. If it is the value of an output of hosts, name that output: --output NAME"))
	default:
		t.outputs([]*output.Output{o}, nil)
	}
}

// errorField returns the field in which v has an API's complaint, or "".
func errorField(v any) string {
	fields, _ := v.(map[string]any)
	for _, name := range slice.Keep(value.Keys(fields), func(name string) bool { return naming.Is(strings.ToLower(name), naming.ErrorField) }) {
		for _, text := range value.Texts(fields[name]) {
			a, err := address.Parse(text)
			if err != nil || !strings.ContainsAny(strings.TrimSuffix(a.Host, "."), ".:") {
				return name
			}
		}
	}
	return ""
}

func (t *taking) namedOutputs() {
	s := t.stack
	names := value.Keys(s.Outputs)
	shapes, exact := map[string]string{}, map[string]bool{}
	for _, pattern := range s.Named {
		var matches []string
		if _, exists := s.Outputs[pattern.Glob]; exists && pattern.Exact() {
			matches, exact[pattern.Glob] = []string{pattern.Glob}, true
		} else if !pattern.Exact() {
			matches = slice.Keep(names, pattern.Matches)
		}
		usable := false
		for _, name := range matches {
			if s.Outputs[name].Sensitive && !pattern.Exact() {
				t.leaveOutSensitive(name)
			} else {
				usable, shapes[name] = true, max(shapes[name], pattern.Shape)
			}
		}
		if s.OfGlob && len(matches) == 0 {
			t.lacking.Add(unknownOutput(pattern, names))
		} else if !usable {
			t.Problems.Add(unknownOutput(pattern, names))
		}
	}
	var outputs []*output.Output
	for _, name := range value.Keys(shapes) {
		outputs = append(outputs, s.Reader.Read(name, s.Outputs[name], shapes[name]))
	}
	t.Rules = append(t.Rules, "the named outputs: "+diag.Join(value.Keys(shapes)))
	t.outputs(outputs, exact)
}

func (t *taking) noteSensitiveMaps() {
	for _, o := range t.stack.All() {
		if o.Sensitive && o.MapsNames() {
			t.leaveOutSensitive(o.Name)
		}
	}
}

func (t *taking) leaveOutSensitive(name string) {
	if !slices.ContainsFunc(t.stack.Named, func(p settings.OutputPattern) bool { return p.Glob == name }) {
		t.LeaveOut("output "+name, "it is sensitive, and so is read only if --output names it")
	}
}

func unknownOutput(pattern settings.OutputPattern, names []string) error {
	glob := pattern.Glob
	p := diag.New("there is no output named %s", diag.Quote(glob))
	if !pattern.Exact() {
		p = diag.New("no output matches %s (a glob never matches a sensitive one)", diag.Quote(glob))
	}
	if len(names) == 0 {
		return p.Try("The state has no outputs at all. " +
			"Add one to the root module and run `terraform apply`; a null output is not stored.")
	}
	return p.Try("%s A new output appears only after `terraform apply`.", diag.Choose(glob, names))
}

// outputs takes the hosts of some outputs. One may be empty if another is not, unless it was named exactly.
func (t *taking) outputs(outputs []*output.Output, exact map[string]bool) {
	someHosts := slices.ContainsFunc(outputs, func(o *output.Output) bool { return len(o.Hosts) > 0 })
	lists := output.Pairs{}
	for _, o := range outputs {
		if len(o.Hosts) > 0 && o.Name != "" {
			t.Outputs = append(t.Outputs, o.Name)
		}
		if o.Unclear != "" {
			t.Problems.Add(unclearShape(o, outputs))
			continue
		}
		if len(o.Hosts) == 0 && len(o.Problems) == 0 && (!someHosts || exact[o.Name]) {
			t.Problems.Add(emptyOutput(o))
		}
		if other := lists.OfOtherLength(o); other != nil {
			t.Problems.Add(diag.New("the lists %s and %s differ in length, so their addresses cannot be paired", other.Name, o.Name).
				Try("Name one of them with --output, or key both by host name."))
			continue
		}
		if group := naming.GroupOf(o.Name); len(o.Hosts) == 0 && group != "" {
			t.Groups = append(t.Groups, &model.Group{Name: group, Origin: o.Origin, Derived: true})
		}
		if len(outputs) == 1 && o.IsList && len(t.Hosts) == 0 { // its order is then that of all hosts
			for _, h := range o.Hosts {
				h.Join(model.Membership{Group: ansible.All, Origin: o.Origin, Place: t.stack.Reader.NextPlace()})
			}
		}
		t.add(o)
	}
}

// unclearShape gives whole lines, since one that named o alone would lose the other outputs.
func unclearShape(o *output.Output, taken []*output.Output) error {
	p := diag.New("%s is %s, which can mean each host's addresses or each group's hosts", o.Origin, o.Unclear)
	if len(taken) > doubt.MaxInAdvice {
		return p.Try("Name all the outputs with --output, which takes globs, and say which: GLOB:%s or GLOB:%s",
			settings.AsHosts, settings.AsGroups)
	}
	line := func(shape string) string {
		var patterns []string
		for _, other := range taken {
			pattern := cmp.Or(other.Name, "NAME") + ":" + other.Shape
			if other.Unclear != "" {
				pattern += shape
			}
			patterns = append(patterns, strings.TrimSuffix(pattern, ":"))
		}
		return "--output " + strings.Join(patterns, ",")
	}
	return p.Try("Say which: %s or %s", line(settings.AsHosts), line(settings.AsGroups))
}

func emptyOutput(o *output.Output) error {
	return diag.New("%s is empty", o.Origin).Try(checkResources).OfKind(diag.Empty)
}
