package discover

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// keyedOutputs reads the outputs that map names to addresses and are not sensitive.
func (f *finder) keyedOutputs() []*output {
	var keyed []*output
	for _, name := range value.Keys(f.state.Outputs) {
		if name == inventoryOutput {
			continue
		}
		o := f.readOutput(name, "")
		switch {
		case !o.looksLikeHosts():
		case o.Sensitive:
			f.leaveOutSensitive(name)
		default:
			keyed = append(keyed, o)
		}
	}
	return keyed
}

// looksLikeHosts needs more than valid entries: any word is a valid DNS name.
func (o *output) looksLikeHosts() bool {
	if !o.keyed || naming.Ends(o.name, naming.Several) {
		return o.keyed
	}
	ips, words := o.countAddresses()
	return ips > 0 && words == 0 || 2*ips > len(o.hosts)+len(o.problems)
}

func (o *output) countAddresses() (ips, words int) {
	for _, h := range o.hosts {
		if h.Chosen.IP().IsValid() {
			ips++
		} else if h.Chosen.Host != "" && !strings.Contains(h.Chosen.Host, ".") {
			words++
		}
	}
	return ips + o.unreadIPs, words
}

// guessedOutputs takes the only name-to-address output, or several that are all named like hosts.
func (f *finder) guessedOutputs() bool {
	outputs := f.keyedOutputs()
	if slices.ContainsFunc(outputs, func(o *output) bool { return naming.LikeHosts(o.name) }) {
		outputs = slices.DeleteFunc(outputs, func(o *output) bool { return naming.Ends(o.name, naming.Several) && !naming.LikeHosts(o.name) })
	}
	var names []string
	for _, o := range outputs {
		names = append(names, o.name)
	}
	if len(names) > 1 && slices.ContainsFunc(names, func(name string) bool { return !naming.LikeHosts(name) }) {
		f.problems.Add(diag.New("several outputs could hold the hosts: %s", diag.Join(names)).
			Try("Name the right ones with --output or TF_INVENTORY_OUTPUT, or run `tf-inventory init`."))
	} else if len(names) > 0 {
		f.rules = append(f.rules, "the outputs that map names to addresses: "+diag.Join(names))
		f.take(outputs)
		for _, name := range AddressOutputs(f.state, names...) {
			if !f.state.Outputs[name].Sensitive {
				f.catalog.leaveOut("output "+name, "it holds addresses but no names, and so is read only if --output names it")
			}
		}
	}
	return len(names) > 0
}

// AddressOutputs returns the outputs, other than those in except, that would give hosts if named.
func AddressOutputs(st *state.State, except ...string) []string {
	f := newFinder(st, nil)
	return slices.DeleteFunc(value.Keys(st.Outputs), func(name string) bool {
		if slices.Contains(except, name) {
			return true
		}
		o := f.readOutput(name, "")
		ips, _ := o.countAddresses()
		return ips == 0 && (!o.looksLikeHosts() || len(o.hosts) == 0)
	})
}

// noHostOutput explains why no output was taken. It is the last word on a state,
// so it forgives with --allow-empty only if nothing there looks like hosts.
func (f *finder) noHostOutput() error {
	names, usable := value.Keys(f.state.Outputs), AddressOutputs(f.state)
	for _, name := range names {
		o := f.readOutput(name, "")
		switch {
		case o.Sensitive && o.looksLikeHosts():
			return diag.New("the output %s may hold the hosts, but it is sensitive and so is never guessed", name).Try("Name it: --output %s", name)
		case !naming.LikeHosts(name) || o.Sensitive:
		case slices.Contains(usable, name):
			return diag.New("the output %s holds addresses but no names, and so is never guessed", name).Try("If they are the hosts, name it: --output %s", name)
		case addressSuffix.MatchString(name) && len(o.problems) > 0:
			return o.problems
		case addressSuffix.MatchString(name) && len(o.hosts) == 0:
			return o.emptyProblem()
		}
	}
	p := diag.New("found no hosts: no output maps names to addresses")
	if f.state.HasResources() && len(f.from) == 0 {
		p = diag.New("found no hosts: none is declared, no resource is a known type of machine (%d looked at), and no output maps names to addresses", f.state.Managed)
	}
	fix := "Add an output that maps names to addresses, or teach your resource type under `machines` in the config."
	if len(usable) > 0 {
		fix = "These outputs hold addresses, and --output can name them: " + diag.Join(usable) + "."
	} else if len(names) > 0 {
		fix += " The outputs are: " + diag.Join(names) + "."
	}
	return p.Try("%s %s", fix, allowEmpty).OfKind(diag.Empty)
}
