package discover

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// How to read a map of lists, after the colon in --output NAME:SHAPE.
const (
	asHosts  = "hosts"
	asGroups = "groups"
)

// CheckPattern refuses a malformed value of the output setting.
func CheckPattern(pattern string) error {
	glob, shape, hasShape := strings.Cut(pattern, ":")
	if _, err := path.Match(glob, ""); err != nil || glob == "" {
		return diag.New("%s is not an output's name or a glob", diag.Quote(pattern)).Try("Write a name such as web_ips, or a glob such as '*_ips'.")
	}
	if hasShape && shape != asHosts && shape != asGroups {
		return diag.New("%s is not a way to read an output", diag.Quote(shape)).Try("%s", diag.Choose(shape, []string{asHosts, asGroups}))
	}
	return nil
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

var addressSuffix = regexp.MustCompile(`(_public|_private)?_(ips?|ip_address(es)?)$`)

// groupOf returns the group that an output gives its hosts.
func groupOf(output string) string {
	return addressSuffix.ReplaceAllString(output, "")
}

// bareOutput reads a value that came without its name. A single --output lends it one.
func (f *finder) bareOutput() {
	var name, shape string
	if len(f.Outputs) == 1 {
		if name, shape, _ = strings.Cut(f.Outputs[0], ":"); isGlob(name) {
			name = ""
		}
	}
	f.rules = append(f.rules, "the value that was given")
	f.take([]*output{f.readOutput(name, f.state.Outputs[""], shape)})
}

func (f *finder) namedOutputs() {
	names := value.Keys(f.state.Outputs)
	shapes, exact := map[string]string{}, map[string]bool{}
	for _, pattern := range f.Outputs {
		glob, shape, _ := strings.Cut(pattern, ":")
		matched := false
		for _, name := range names {
			switch ok, _ := path.Match(glob, name); {
			case ok && isGlob(glob) && f.state.Outputs[name].Sensitive:
				f.leaveOutSensitive(name)
			case ok:
				matched, exact[name] = true, exact[name] || !isGlob(glob)
				shapes[name] = max(shapes[name], shape)
			}
		}
		if !matched {
			f.problems.Add(f.unknownOutput(glob, names))
		}
	}
	var outputs []*output
	for _, name := range value.Keys(shapes) {
		o := f.readOutput(name, f.state.Outputs[name], shapes[name])
		o.needsHosts = exact[name]
		outputs = append(outputs, o)
	}
	f.rules = append(f.rules, "the named outputs: "+diag.Join(value.Keys(shapes)))
	f.take(outputs)
}

func (f *finder) leaveOutSensitive(name string) {
	if !slices.Contains(f.Outputs, name) {
		f.catalog.LeaveOut("output "+name, "it is sensitive, and so is read only if --output names it")
	}
}

func (f *finder) unknownOutput(glob string, names []string) error {
	p := diag.New("there is no output named %s", diag.Quote(glob))
	if isGlob(glob) {
		p = diag.New("no output matches %s (a glob never matches a sensitive one)", diag.Quote(glob))
	}
	if len(names) == 0 {
		return p.Try("The state has no outputs at all. Add one to the root module and run `terraform apply`; a null output is not stored.")
	}
	return p.Try("%s A new output appears only after `terraform apply`.", diag.Choose(glob, names))
}

// take adds the hosts of outputs.
func (f *finder) take(outputs []*output) {
	someHosts := slices.ContainsFunc(outputs, func(o *output) bool { return len(o.hosts) > 0 })
	for i, o := range outputs {
		f.catalog.Outputs = append(f.catalog.Outputs, o.name)
		f.problems.Add(o.problems.Err())
		if len(o.hosts) == 0 && len(o.problems) == 0 && (!someHosts || o.needsHosts) {
			f.problems.Add(o.emptyProblem())
		}
		if j := slices.IndexFunc(outputs[:i], o.cannotPairWith); j >= 0 {
			f.problems.Add(diag.New("the lists %s and %s differ in length, so their addresses cannot be paired", outputs[j].name, o.name).
				Try("Name one of them with --output, or key both by host name."))
			continue
		}
		if group := groupOf(o.name); len(o.hosts) == 0 && group != "" {
			f.catalog.Groups = append(f.catalog.Groups, &model.Group{Name: group, Origin: o.origin, Derived: true})
		}
		f.catalog.Groups = append(f.catalog.Groups, o.groups...)
		for _, h := range o.hosts {
			f.add(h)
		}
	}
}

func (o *output) emptyProblem() error {
	return diag.New("%s is empty", o.origin).Try("Check the resources behind it, and run `terraform apply`. " + allowEmpty).AsEmpty()
}

func (o *output) cannotPairWith(other *output) bool {
	return o.positional && other.positional && len(o.hosts) != len(other.hosts) && twins(o.name, other.name)
}

// readOutput reads one output, whatever its shape.
func (f *finder) readOutput(name string, out state.Output, shape string) *output {
	o := newOutput(f, name, out, shape)
	v := unpackJSON(out.Value)
	if !o.readInventory(v) {
		o.read(v)
	}
	return o
}

// unpackJSON undoes jsonencode.
func unpackJSON(v any) any {
	if text, ok := v.(string); ok && strings.IndexAny(strings.TrimSpace(text), "{[") == 0 {
		if decoded, err := value.ParseJSON([]byte(text)); err == nil {
			return decoded
		}
	}
	return v
}
