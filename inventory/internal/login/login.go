// Package login turns the settings key, jump and host_keys into Ansible's variables, so
// that the first login needs no hand-written ssh options. Whatever reads those
// variables then connects in the same way.
//
// A host's own variables win, or are kept and come first. [Apply] does no I/O.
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
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Stack is what one source brings to the logins of its hosts.
type Stack struct {
	Settings settings.Values // those in force for it
	// Passing is set if its location does not tell it from other stacks, as with standard input.
	Passing bool
	Keys    Keys

	Prefix     string
	Candidates []*find.Host // before the rules
}

// found reports whether a name was that of a candidate.
func (s Stack) found(name string) bool {
	return slices.ContainsFunc(s.Candidates, func(h *find.Host) bool {
		return name == h.Name || name == s.Prefix+h.Name
	})
}

// Traces reports whether some settings need each host's tie. Of a host from an
// output, only the machine behind it tells which address is public.
func Traces(given settings.Values) bool { return perMachine(given) || !settings.Jump.In(given).None() }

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

// Apply returns inv with the variables that the settings ask for, and the files
// that these name, which the caller must save. There is a stack for each of inv's sources.
func Apply(inv *model.Inventory, given settings.Values, stacks []Stack) (*model.Inventory, []KeyFile, error) {
	asks := func(s Stack) bool { return Traces(s.Settings) || s.Settings.Has(settings.Key.Row) }
	if !slices.ContainsFunc(stacks, asks) {
		return inv, nil, nil
	}
	p := &planner{
		inv: inv, settings: given, stacks: stacks,
		keyPaths: map[int]string{}, hops: map[hopKey]*hop{}, remarks: map[remark][]string{},
	}
	if perMachine(given) {
		p.countMachines()
	}
	p.checkJumps()
	equipped := *inv
	equipped.Hosts = make([]*model.Host, len(inv.Hosts))
	for i, h := range inv.Hosts {
		equipped.Hosts[i] = p.equip(h)
	}
	if len(p.problems) > 0 {
		return nil, nil, p.problems
	}
	if p.testsArguments {
		equipped.Vars = slices.Clone(inv.Vars)
		equipped.Vars.Set(argumentsTest)
	}
	equipped.Notes = slices.Concat(inv.Notes, p.notes())
	return &equipped, p.files, nil
}

// A planner works out the logins of one inventory.
type planner struct {
	inv      *model.Inventory
	settings settings.Values // those of no source in particular
	stacks   []Stack

	hops     map[hopKey]*hop
	keyPaths map[int]string // by source
	hostsOf  map[string]int // by machine
	files    []KeyFile
	remarks  map[remark][]string // the hosts that each is about
	problems diag.List

	testsArguments bool // some host's variables refer to [argumentsTest]
}

// fail reports a problem once, however many hosts meet it.
func (p *planner) fail(problem diag.Problem) {
	if !slices.Contains(p.problems, problem) {
		p.problems.Add(problem)
	}
}

// equip returns h with its further variables.
func (p *planner) equip(h *model.Host) *model.Host {
	inherited := p.inv.AnsibleVarsOf(h)
	own := connection.From(inherited, h.Address)
	through := p.hopFor(h, own, nil)
	if own.Kind != connection.SSH {
		return h
	}
	equipped := new(*h)
	equipped.Vars = slices.Clone(h.Vars)
	if path := p.keyFor(h, own); path != "" {
		spelled := own.SpellKeyFile(path)
		equipped.Vars.Set(model.Var{Name: connection.KeyFileVar, Value: spelled, Origin: "the key setting"})
	}
	var vars []model.Var
	if own.Library {
		vars = p.libraryVars(h, through)
	} else {
		vars = p.sshVars(h, inherited, own, through)
	}
	for _, v := range vars {
		v.Sensitive = v.Sensitive || through != nil && through.Sensitive
		equipped.Vars.Set(v)
	}
	return equipped
}

func (p *planner) libraryVars(h *model.Host, through *hop) []model.Var {
	if perMachine(p.settings) {
		p.remark(libraryHostKey, h.Name)
	}
	if through == nil {
		return nil
	}
	return []model.Var{{Name: connection.LibraryProxyVar, Value: through.ProxyCommand(true), Origin: through.origin()}}
}

func (p *planner) sshVars(h *model.Host, inherited model.Vars, own connection.Settings, through *hop) []model.Var {
	var vars []model.Var
	var origins []string
	options, machine := p.hostKeyOf(h, own)
	if len(options) > 0 {
		origins = append(origins, hostKeysOrigin)
	}
	if len(options) > 0 && !storesNoKey(own) {
		vars, p.testsArguments = checkingVars(), true
	}
	if through != nil {
		options, origins = append(options, through.option...), append(origins, through.origin())
	}
	if len(options) > 0 {
		vars = append(vars, commonArgs(inherited, options, strings.Join(origins, " and ")))
	}
	if (machine != "" || through != nil) && inherited.Get(connection.ControlPathVar) == nil {
		vars = append(vars, controlPath(own, append(options, machine)...))
	}
	return vars
}

// commonArgs puts options after the user's own, since for ssh the first of a name wins.
func commonArgs(inherited model.Vars, options []string, origin string) model.Var {
	ours := connection.JoinArgs(options)
	own := inherited.Get(connection.CommonArgsVar)
	if own == nil || own.Text() == "" {
		return model.Var{Name: connection.CommonArgsVar, Value: ours, Origin: origin}
	}
	both := *own
	both.Value, both.Origin = own.Text()+" "+ours, own.Origin+", then "+origin
	return both
}

// controlPath names the socket of the connection that Ansible keeps open. By default that
// goes by address, port and user alone, and would lead a play to another machine at the address.
// A play can change the port and the user, so ssh fills these in. A socket's path must be short.
func controlPath(own connection.Settings, distinctions ...string) model.Var {
	name := digest(append(distinctions, own.Endpoint())...)[:10]
	return model.Var{
		Name: connection.ControlPathVar, Value: "%(directory)s/" + name + "-%%p-%%r",
		Origin: "the machine, and the way to it", Sensitive: own.Sensitive,
	}
}

// digest returns a word that stands for some texts, and is safe anywhere.
func digest(texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:15]))
}

// A remark is a note that may be true of many hosts. Its What takes their names.
type remark diag.Problem

func (p *planner) remark(r remark, host string) { p.remarks[r] = append(p.remarks[r], host) }

func (p *planner) notes() diag.List {
	var notes diag.List
	for r, hosts := range p.remarks {
		slices.Sort(hosts)
		r.What = fmt.Sprintf(r.What, diag.Join(slices.Compact(hosts)))
		notes.Add(diag.Problem(r))
	}
	slices.SortFunc(notes, func(a, b diag.Problem) int { return strings.Compare(a.Error(), b.Error()) })
	return notes
}
