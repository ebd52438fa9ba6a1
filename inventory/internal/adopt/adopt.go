// Package adopt helps with the move from another inventory. [Compare] says how ours differs from
// it, and [Derive] finds the rules that make ours the same. Only [Read], [InFiles] and [Check] ask Ansible.
//
// A rule must hold for the next machine too. So it goes by what the machines are, and by their names only as a last resort.
package adopt

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// Other is the other inventory, as Ansible reads it. Each host has all the variables that it gets.
type Other struct {
	*model.Inventory
	Name    string   // for messages
	Plugins []string // those that compute it; none for plain files
	// ignore is the setting. It names the hosts that are to stay in a file.
	ignore []string
}

// asksOutside reports whether a plugin may have its hosts from a cloud, and not only from other files.
func (o Other) asksOutside() bool {
	return slices.ContainsFunc(o.Plugins, func(plugin string) bool { return plugin != "constructed" && plugin != "generator" })
}

// A host is one of ours.
type host struct {
	*model.Host
	other *model.Host // nil if the other inventory lacks it
	// facts are as the next rule would see them, and finalName is the host's once the rules so far have run.
	facts     map[string]any
	finalName string
}

// A deriver adds rules in the order in which they run.
type deriver struct {
	Rules
	ours, inFiles *model.Inventory
	other         Other
	given         settings.Values

	hosts, matched []*host
	byOtherName    map[string]*host
	facts          []*fact
	secrets        secrets

	members   map[string][]*host // of the other's groups that we can have too
	addressOf map[string]*host   // by IP address, if it is just one host's
	gate      *host              // the jump host, if there is to be one
	gateUser  string             // who logs in to it, if the proxy says
}

// Derive returns the fewest rules that make ours like the other inventory. Our hosts must have their facts.
// inFiles has the other's hosts and groups, with the variables that Ansible's own files give ours anyway.
// No rule goes against a setting that is given. What the rules do not achieve is for [Compare] to find.
func Derive(ours *model.Inventory, other Other, inFiles *model.Inventory, given settings.Values) (Rules, error) {
	d := &deriver{ours: ours, other: other, inFiles: inFiles, given: given, byOtherName: map[string]*host{}}
	d.Rules = Rules{source: other.Name, Settings: given, sections: map[string][]line{}}
	pairs := match(ours.Hosts, other.Hosts)
	for _, our := range ours.Hosts {
		h := newHost(our, pairs[our])
		d.hosts = append(d.hosts, h)
		if h.other != nil {
			d.matched = append(d.matched, h)
			d.byOtherName[h.other.Name] = h
		}
	}
	if len(d.matched) == 0 {
		return Rules{}, diag.New("none of its hosts has the id, the address or the name of one of the stack's").At(other.Name).
			Try("It has %s. The stack has %s. Check the folder and the workspace.", diag.Few(model.Names(other.Hosts)), diag.Few(model.Names(ours.Hosts)))
	}
	d.facts, d.secrets = factsOf(d.matched), secretsOf(ours, other.Inventory)
	d.addressOf = soleHolders(slices.Values(d.hosts), func(h *host) []string { return ourAddresses(h.Host) })
	d.deriveAddresses()
	d.deriveNames()
	d.writeJump()
	d.deriveGroups()
	d.deriveLiveVars()
	d.deriveVariables()
	return d.Rules, nil
}

// prefix returns that of the host's source, which goes before whatever name a rule gives.
func (h *host) prefix() string { return strings.TrimSuffix(h.Name, value.Text(h.Facts["name"])) }

// block tells the hosts of one resource or output from all others.
func (h *host) block() [4]any {
	return [...]any{h.Source, h.ListedBy, value.Text(h.Facts["type"]), value.Text(h.Facts["resource_name"])}
}

// reported is true if a plugin had the host from a cloud. Its variables then say how the machine is today, and are nobody's choice.
func (d *deriver) reported(h *host) bool {
	return d.other.asksOutside() && slices.ContainsFunc(h.other.Vars, isID)
}
