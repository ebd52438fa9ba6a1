// Package output reads the hosts in one output, whatever its shape, and says what the output looks like.
// It knows nothing of the rest of the state.
package output

import (
	"cmp"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// An Output is the reading of one output's value, or of a declaration or a file.
type Output struct {
	state.Output
	Name   string
	Origin string
	Group  string // that its name gives
	Shape  string // how to read a map of lists, if the user says
	Kind   address.Kind
	// LikeHosts is set if the name is that of several hosts, or the state shows that it lists machines.
	LikeHosts bool
	// Guessed is set once it is taken whole although nobody named it.
	Guessed bool

	Hosts    []*candidate.Host
	Groups   []*model.Group
	Problems diag.List
	Notes    diag.List

	Keyed      bool // it names its hosts
	IsList     bool
	Declares   bool // it is a whole inventory
	Positional bool // some host is named by its index
	// Unclear names its shape if that can be read in two ways. It then has no hosts.
	Unclear string

	atMost []*candidate.Host // each address of an unclear output
	file   *state.Instance
	reader *Reader
}

// A Reader reads the outputs of one state.
type Reader struct {
	Order          address.Order
	TrustTemplates bool

	places int // how many have been handed out to memberships
}

// NextPlace returns a [model.Membership.Place] after all the earlier ones.
func (r *Reader) NextPlace() int {
	r.places++
	return r.places
}

// Read reads one output, whatever its shape. The name is "" for a value that came without one.
func (r *Reader) Read(name string, out state.Output, shape string) *Output {
	o := &Output{
		Output: out, reader: r, Name: name, Origin: "output " + name, Group: naming.GroupOf(name), Shape: shape,
		Kind: naming.KindOf(name), LikeHosts: naming.LikeHosts(name),
	}
	switch name {
	case "":
		o.Origin = "the value"
	case declared.OutputName:
		o.Group = ""
	}
	if text, isText := out.Value.(string); isText {
		o.readText(text)
	} else {
		o.readValue(out.Value)
	}
	if o.Unclear != "" {
		o.Hosts, o.atMost = nil, r.Read(name, out, settings.AsGroups).Hosts
	}
	return o
}

// ReadFile reads a file that the stack renders.
func (r *Reader) ReadFile(file *state.Instance) *Output {
	text, sensitive := declared.ContentOf(file)
	o := &Output{Output: state.Output{Sensitive: sensitive}, reader: r, Origin: file.Address, file: file}
	o.readText(text)
	return o
}

// ReadDeclaration reads what resources declare.
func (r *Reader) ReadDeclaration(d declared.Declaration) *Output {
	o := &Output{reader: r}
	o.readInventory(d.Declaration)
	for _, h := range o.Hosts {
		h.Entry.Resource = cmp.Or(d.ResourceOf[h.Name], d.Resource)
	}
	return o
}

// About returns the output's name in the ignore setting.
func (o *Output) About() string { return candidate.OutputPrefix + o.Name }

// Entries returns its hosts or, if it is unclear, all that could be.
func (o *Output) Entries() []*candidate.Host {
	if o.Unclear != "" {
		return o.atMost
	}
	return o.Hosts
}

// List shows some things that were seen in the output. It only counts those of a sensitive one,
// whose keys are as secret as its values.
func (o *Output) List(seen []string) string {
	if o.Sensitive {
		return diag.Count(len(seen), "sensitive item")
	}
	return diag.Few(seen)
}

// Names returns the names of outputs.
func Names(outputs []*Output) []string {
	names := make([]string, len(outputs))
	for i, o := range outputs {
		names[i] = o.Name
	}
	return names
}
