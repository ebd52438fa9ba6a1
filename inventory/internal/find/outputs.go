package find

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

var addressSuffix = lazy.Regexp(`(_public|_private)?_(ips?|ip_address(es)?)$`)

// groupOf returns the group that an output gives its hosts.
func groupOf(output string) string {
	return addressSuffix().ReplaceAllString(output, "")
}

// Group returns the group that the entry has from its output's name, or "".
func (e *Entry) Group() string { return groupOf(e.Output) }

// bareOutput reads a value that came without its name. A single --output lends it one.
func (f *finder) bareOutput() {
	var lent settings.OutputPattern
	if len(f.named) == 1 {
		lent = f.named[0]
	}
	if !lent.Exact() {
		lent.Glob = ""
	}
	f.rules = append(f.rules, "the value that was given")
	o := f.read(lent.Glob, f.state.Outputs[""], lent.Shape)
	if field := errorField(o.Value); field != "" && len(f.named) > 0 {
		f.problems.Add(diag.New("the input is neither a state nor outputs, and its field %s suggests a saved error", field).
			Try("Check the command that wrote it."))
		return
	}
	if len(f.named) == 0 && (o.couldBeAnything() || errorField(o.Value) != "") {
		f.problems.Add(diag.New("the input is neither a state nor outputs, " +
			"and does not look like addresses: it may be a saved error").
			Try("Check the command that wrote it. If it is the value of an output of hosts, " +
				"name that output: --output NAME"))
		return
	}
	f.take([]*output{o})
}

// errorField returns the field in which v has an API's complaint, or "".
func errorField(v any) string {
	fields, _ := v.(map[string]any)
	for _, name := range []string{"error", "Error", "errors", "message", "Message"} {
		for _, text := range value.Texts(fields[name]) {
			a, err := address.Parse(text)
			if err != nil || !strings.ContainsAny(strings.TrimSuffix(a.Host, "."), ".:") {
				return name
			}
		}
	}
	return ""
}

// couldBeAnything reports whether a value has entries, and nothing in them that only an address would have.
func (o *output) couldBeAnything() bool {
	telling := func(h *Host) bool {
		return len(h.Entry.Addresses) > 0 && (!isMereWord(h) || isHostVar(h.given().Field))
	}
	if o.declares || slices.ContainsFunc(o.entries(), telling) {
		return false
	}
	const maxFieldsOfAnError = 10 // more are bad entries, each worth its own message
	fewProblems := len(o.problems) > 0 && len(o.problems) <= maxFieldsOfAnError
	return fewProblems || o.unclear != "" || slices.ContainsFunc(o.hosts, isMereWord)
}

func (f *finder) namedOutputs() {
	names := sync.OnceValue(func() []string { return value.Keys(f.state.Outputs) })
	shapes, exact := map[string]string{}, map[string]bool{}
	for _, pattern := range f.named {
		candidates := []string{pattern.Glob}
		if !pattern.Exact() {
			candidates = names()
		}
		matched := false
		for _, name := range candidates {
			out, exists := f.state.Outputs[name]
			matches := pattern.Matches(name)
			switch {
			case !exists, !matches:
			case !pattern.Exact() && out.Sensitive:
				f.leaveOutSensitive(name)
			default:
				matched = true
				exact[name] = exact[name] || pattern.Exact()
				shapes[name] = max(shapes[name], pattern.Shape)
			}
		}
		switch {
		case matched:
		case f.ofGlob && !slices.ContainsFunc(names(), pattern.Matches):
			f.lacking.Add(unknownOutput(pattern, names()))
		default:
			f.problems.Add(unknownOutput(pattern, names()))
		}
	}
	var outputs []*output
	for _, name := range value.Keys(shapes) {
		o := f.readOutput(name, shapes[name])
		o.needsHosts = exact[name]
		outputs = append(outputs, o)
	}
	f.rules = append(f.rules, "the named outputs: "+diag.Join(value.Keys(shapes)))
	f.take(outputs)
}

func (f *finder) leaveOutSensitive(name string) {
	if !slices.ContainsFunc(f.named, func(p settings.OutputPattern) bool { return p.Glob == name }) {
		f.catalog.leaveOut("output "+name, "it is sensitive, and so is read only if --output names it")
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

// take adds the hosts of outputs.
func (f *finder) take(outputs []*output) {
	someHosts := slices.ContainsFunc(outputs, func(o *output) bool { return len(o.hosts) > 0 })
	lists := kin{}
	for _, o := range outputs {
		if len(o.hosts) > 0 && o.name != "" {
			f.catalog.Outputs = append(f.catalog.Outputs, o.name)
		}
		o.taken = true
		if o.unclear != "" {
			f.problems.Add(o.unclearProblem(outputs))
			continue
		}
		f.problems.Add(o.problems.Err())
		if len(o.hosts) == 0 && len(o.problems) == 0 && (!someHosts || o.needsHosts) {
			f.problems.Add(o.emptyProblem())
		}
		if other := o.unpairedIn(lists); other != nil {
			f.problems.Add(diag.New("the lists %s and %s differ in length, so their addresses cannot be paired",
				other.name, o.name).
				Try("Name one of them with --output, or key both by host name."))
			continue
		}
		if group := groupOf(o.name); len(o.hosts) == 0 && group != "" {
			f.catalog.Groups = append(f.catalog.Groups, &model.Group{Name: group, Origin: o.origin, Derived: true})
		}
		if len(outputs) == 1 && o.isList && len(f.catalog.Hosts) == 0 {
			o.orderAll()
		}
		f.addAll(o)
	}
}

// orderAll makes the order of a list that of all hosts.
func (o *output) orderAll() {
	for _, h := range o.hosts {
		h.join(model.Membership{Group: ansible.All, Origin: o.origin, Place: o.finder.nextPlace()})
	}
}

// maxInAdvice is the most outputs that the advice for each one of them spells out.
const maxInAdvice = 100

// unclearProblem gives whole lines, since one that named o alone would lose the other outputs.
func (o *output) unclearProblem(taken []*output) error {
	p := diag.New("%s is %s, which can mean each host's addresses or each group's hosts", o.origin, o.unclear)
	if len(taken) > maxInAdvice {
		return p.Try("Name all the outputs with --output, which takes globs, and say which: GLOB:%s or GLOB:%s",
			settings.AsHosts, settings.AsGroups)
	}
	line := func(shape string) string {
		var patterns []string
		for _, other := range taken {
			pattern := cmp.Or(other.name, "NAME")
			if other.unclear != "" {
				pattern += ":" + shape
			} else if other.shape != "" {
				pattern += ":" + other.shape
			}
			patterns = append(patterns, pattern)
		}
		return "--output " + strings.Join(patterns, ",")
	}
	return p.Try("Say which: %s or %s", line(settings.AsHosts), line(settings.AsGroups))
}

func (o *output) emptyProblem() error {
	return diag.New("%s is empty", o.origin).
		Try("Check the resources behind it, and run `terraform apply`. " + allowEmpty).OfKind(diag.Empty)
}

// unpairedIn returns an earlier list that is the twin of o but has another length, or nil. It adds o to them.
func (o *output) unpairedIn(lists kin) *output {
	if !o.positional {
		return nil
	}
	other := lists.twinOf(o, func(twin *output) bool { return len(o.hosts) != len(twin.hosts) })
	lists.add(o)
	return other
}

func (f *finder) readOutput(name, shape string) *output {
	return f.read(name, f.state.Outputs[name], shape)
}

// read reads one output, whatever its shape.
func (f *finder) read(name string, out state.Output, shape string) *output {
	o := newOutput(f, name, out, shape)
	if text, isText := out.Value.(string); isText {
		o.readText(text)
	} else {
		o.readValue(out.Value)
	}
	if o.unclear != "" {
		o.hosts, o.atMost = nil, f.read(name, out, settings.AsGroups).hosts
	}
	return o
}
