// Package login turns the settings key, jump, tunnel and host_keys into Ansible's variables, so
// that the first login needs no hand-written ssh options. It chooses each host's route, once.
// Whatever reads the route and those variables then connects in the same way.
//
// A host's own variables win, or are kept. [Asker] tells what Ansible then makes of them, with its own settings.
package login

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/tunnel"
)

// A Stack is what one source brings to the logins of its hosts.
type Stack struct {
	Settings settings.Values // those in force for it
	// ReadOnce is set if its location does not tell it from other stacks, as with standard input.
	ReadOnce bool
	Keys     Keys
	// Identity is who opens its tunnels.
	Identity tunnel.Identity

	Prefix string
	// Found are the names that its hosts had before the rules renamed them or left them out.
	Found []string
}

// found reports whether a name was among those found, with the prefix or without.
func (s Stack) found(name string) bool {
	return slices.Contains(s.Found, name) || slices.Contains(s.Found, strings.TrimPrefix(name, s.Prefix))
}

// Traces reports whether some settings need each host's tie. Of a host from an
// output, only the machine behind it tells its id, and which address is public.
func Traces(given settings.Values) bool {
	return perMachine(given) || !settings.Jump.In(given).None() || settings.Tunnel.In(given).Any()
}

func perMachine(given settings.Values) bool {
	return settings.HostKeys.In(given) == settings.HostKeysPerMachine
}

// Require adds to need what [KeysIn] reads.
func Require(need *state.Need, given settings.Values) {
	key := settings.Key.In(given)
	if key.InState() {
		need.KeepLineage() // it is part of the file's name
	}
	if key.Resource != "" {
		need.Keep(settings.KeyType, keyAttributes...)
	}
}

// Apply returns inv with the routes and variables that the settings ask for, and the files
// that these name, which the caller must save: it does no I/O. There is a stack for each of inv's sources.
func Apply(inv *model.Inventory, given settings.Values, stacks []Stack) (*model.Inventory, []KeyFile, error) {
	asks := func(s Stack) bool { return Traces(s.Settings) || s.Settings.Has(settings.Key.Row) }
	if !slices.ContainsFunc(stacks, asks) && !usesSSMPlugin(inv) {
		return inv, nil, nil
	}
	p := &planner{
		inv: inv, settings: given, stacks: stacks,
		keyPaths: map[int]string{}, routes: map[jumpHost]route{}, noted: map[note][]string{},
		advice: map[string]string{}, tunnels: tunnel.NewChooser(inv), refused: map[note][]string{},
	}
	if slices.ContainsFunc(stacks, func(s Stack) bool { return perMachine(s.Settings) }) {
		p.countMachines()
	}
	p.checkJumps()
	p.checkTunnels()
	out := *inv
	out.Hosts = make([]*model.Host, len(inv.Hosts))
	for i, h := range inv.Hosts {
		out.Hosts[i] = p.withLogin(h)
	}
	if problems := slices.Concat(p.problems, worded(p.refused)); len(problems) > 0 {
		return nil, nil, problems
	}
	out.Vars = layered(inv.Vars, p.sharedVars())
	out.Notes = slices.Concat(inv.Notes, worded(p.noted))
	return &out, p.files, nil
}

// A planner works out the logins of one inventory.
type planner struct {
	inv      *model.Inventory
	settings settings.Values // those of no source in particular
	stacks   []Stack

	tunnels  *tunnel.Chooser
	routes   map[jumpHost]route
	advice   map[string]string // by the name of a jump host that is no host
	keyPaths map[int]string    // by source
	hostsOf  map[string]int    // by machine
	files    []KeyFile
	noted    map[note][]string // the hosts that each is about
	refused  map[note][]string // likewise, for those that stop the run
	problems diag.List

	addsArguments bool // some host has ssh options of ours
	longestChain  int  // of jump hosts
}

// fail reports a problem once, however many hosts meet it.
func (p *planner) fail(problem diag.Problem) {
	if !slices.Contains(p.problems, problem) {
		p.problems.Add(problem)
	}
}

// withLogin returns h with its route, and its further variables.
func (p *planner) withLogin(h *model.Host) *model.Host {
	inherited := p.inv.AnsibleVarsOf(h)
	own := connection.From(inherited, h.Address)
	way := p.routeTo(h, own, nil)
	if connection.IsSSM(own.Plugin) {
		return withSSMVars(h, inherited)
	}
	if own.Kind != connection.SSH {
		return h
	}
	out := new(*h)
	out.Vars = slices.Clone(h.Vars)
	if way.command != "" {
		out.Route = way.Route
	}
	if path := p.keyFor(h, own); path != "" {
		spelled := own.SpellKeyFile(path)
		out.Vars.Set(model.Var{Name: connection.KeyFileVar, Value: spelled, Origin: "the key setting"})
	}
	var vars []model.Var
	if own.Library {
		vars = p.libraryVars(h, way)
	} else {
		check := p.hostKeyOf(h, own)
		out.KeyAlias, vars = check.alias, p.sshVars(h, inherited, own, way, check)
	}
	for _, v := range append(vars, timeoutVars(own, way)...) {
		out.Vars.Set(v)
	}
	return out
}

func (p *planner) libraryVars(h *model.Host, way route) []model.Var {
	if perMachine(p.stacks[h.Source].Settings) {
		p.note(libraryHostKey, h.Name)
	}
	if way.libraryCommand == "" {
		return nil
	}
	return append(p.jumpVars(h, way), model.Var{
		Name: connection.LibraryProxyVar, Origin: way.origin, Sensitive: way.sensitive, Trusted: true,
		Value: way.withLogins(way.libraryCommand, `{{ tf_jump_login_%d | replace('%%', "%%''") }}`),
		Plain: way.withLogins(way.libraryCommand, ""),
	})
}

func (p *planner) sshVars(h *model.Host, inherited model.Vars, own connection.Settings, way route, check keyCheck) []model.Var {
	var vars []model.Var
	var origins []string
	holds := []any{}
	options, machine := check.options, check.machine
	if len(options) > 0 {
		origins = append(origins, hostKeysOrigin)
		// Or else host_key_checking = False would add a StrictHostKeyChecking=no.
		vars = append(vars, model.Var{Name: connection.CheckingVar, Value: true, Origin: hostKeysOrigin})
	}
	if check.stores {
		holds = append(holds, holdsKey)
	}
	if way.command != "" {
		options, origins, holds = append(options, way.options()...), append(origins, way.origin), append(holds, holdsProxy)
	}
	if len(options) > 0 {
		origin := strings.Join(origins, " and ")
		vars = append(vars, model.Var{Name: holdsVar, Value: holds, Origin: origin})
		vars = append(vars, p.argumentVars(h, inherited, options, origin, way)...)
	}
	if (machine != "" || way.command != "") && inherited.Get(connection.ControlPathVar) == nil {
		path := controlPath(own, append(options, machine)...)
		path.Sensitive = own.Sensitive || way.sensitive
		vars = append(vars, path)
	}
	return vars
}

// controlPath names the socket of the connection that Ansible keeps open. By default that
// goes by address, port and user alone, and would lead a play to another machine at the address.
// A play can change the port and the user, so ssh fills these in. A socket's path must be short.
func controlPath(own connection.Settings, distinctions ...string) model.Var {
	name := digest(append(distinctions, own.Endpoint())...)[:10]
	return model.Var{
		Name: connection.ControlPathVar, Value: "%(directory)s/" + name + "-%%p-%%r",
		Origin: "the machine, and the way to it",
	}
}

// digest returns a word that stands for some texts, and is safe anywhere.
func digest(texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:15]))
}

// A note may be true of many hosts. Its What takes their names.
type note diag.Problem

func (p *planner) note(n note, host string) { p.noted[n] = append(p.noted[n], host) }

// worded fills in the hosts that each note is about.
func worded(noted map[note][]string) diag.List {
	var notes diag.List
	for n, hosts := range noted {
		slices.Sort(hosts)
		n.What = fmt.Sprintf(n.What, diag.Join(slices.Compact(hosts)))
		notes.Add(diag.Problem(n))
	}
	slices.SortFunc(notes, func(a, b diag.Problem) int { return strings.Compare(a.Error(), b.Error()) })
	return notes
}
