package login

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// maxJumps bounds a chain, since each jump host's command quotes the one before it once more.
const maxJumps = 4

var outsideName = note{
	Where: "jump",
	What:  "the inventory has no host named %s, so the name is left to DNS and ~/.ssh/config",
	Fix:   "If it should be a host, check that its source is read.",
}

// A jumpHost is the jump setting as one source means it. The prefix and the key can differ from source to source.
type jumpHost struct {
	settings.JumpHost
	source int
}

// hostNamed returns nil if the jump host is none of the inventory's.
func (p *planner) hostNamed(jump jumpHost) *model.Host {
	for _, name := range jump.Names(p.stacks[jump.source].Prefix) {
		if h := p.inv.Host(name); h != nil {
			return h
		}
	}
	return nil
}

// routeThrough returns the route of the hosts behind a jump host. It reports any problem.
func (p *planner) routeThrough(jump jumpHost, behind []string) route {
	r, known := p.routes[jump]
	if known {
		return r
	}
	var err error
	if h := p.hostNamed(jump); h != nil {
		r, err = p.throughHost(h, jump, behind)
	} else {
		r, err = p.throughOutsider(jump)
	}
	for _, problem := range diag.From(err) {
		p.fail(problem.At("jump"))
	}
	p.routes[jump] = r
	return r
}

// jumpRoute returns the route through a jump host, given the login to it and the route that this takes.
// What Ansible has for the host named inAnsible beats the login's user and port, but not those that the setting gives.
func jumpRoute(name, inAnsible string, given settings.JumpHost, login connection.Settings, before route) route {
	var first []string
	if given.Port != 0 {
		first, login.Port = append(first, "-p", strconv.Itoa(given.Port)), 0
	}
	if given.User != "" {
		first, login.User = append(first, "-l", given.User), ""
	}
	first = append(first, loginMark(len(before.jumps)))
	login.Args = slices.Concat(login.Args, before.options())
	if before.Service != "" && !login.HasTimeout {
		login.Args = append(login.Args, connection.TimeoutArgs(tunnelTimeout)...)
	}
	return route{
		Route:          model.Route{Kind: model.Jump, Via: name, Service: before.Service},
		command:        login.ProxyCommand(false, first...),
		libraryCommand: login.ProxyCommand(true, first...),
		origin:         "the jump through " + name,
		sensitive:      login.Sensitive || before.sensitive,
		jumps:          append(slices.Clip(before.jumps), inAnsible),
	}
}

// throughHost logs in to a host of the inventory as a play would.
func (p *planner) throughHost(h *model.Host, jump jumpHost, behind []string) (route, error) {
	if i := slices.Index(behind, h.Name); i >= 0 {
		return route{}, diag.New("these jump hosts are behind one another: %s", diag.Join(behind[i:])).
			Try("One of them needs a public address, or its source `jump: none`.")
	}
	given := jump.JumpHost
	if strings.HasSuffix(h.Name, jump.Text) { // what looks like a user or a port is part of its name
		given = settings.JumpHost{}
	}
	own := withoutTemplates(p.inv.AnsibleVarsOf(h), h.Address)
	const otherwise = "give the jump host as USER@ADDRESS."
	switch {
	case own.Kind != connection.SSH:
		return route{}, diag.New("Ansible does not reach %s by SSH", h.Name).Try("Name another host, or " + otherwise)
	case own.LoginErr != nil:
		return route{}, diag.New("%s: %v", h.Name, own.LoginErr).
			Try("Write the value out, compute it under `compose`, or " + otherwise)
	}
	before := p.routeTo(h, own, behind)
	if len(before.jumps) == maxJumps {
		return route{}, diag.New("the way through %s has more than %d jump hosts", h.Name, maxJumps).Try("Shorten it.")
	}
	options := p.hostKeyOf(h, own).options
	// A connection that ~/.ssh/config keeps open may lead to the machine that it replaced.
	// Ansible would take the word ControlPath for its own option.
	own.Args = slices.Concat(own.Args, options, []string{"-S", "none"})
	return jumpRoute(h.Name, h.Name, given, p.withKey(own, h.Source, h.Name), before), nil
}

// throughOutsider logs in to a machine that is no host. It gets the key and the ssh
// arguments that all hosts have, and leaves its user and port to ssh.
func (p *planner) throughOutsider(jump jumpHost) (route, error) {
	if err := p.likelyMistake(jump); err != nil {
		return route{}, err
	}
	at, err := address.Parse(jump.Host)
	if err != nil {
		return route{}, diag.New("%s is no host of the inventory, and as an address it %v", diag.Quote(jump.Text), err).
			Try("Give a host's name, or [USER@]HOST[:PORT].")
	}
	if !strings.ContainsAny(jump.Text, ".:@") {
		p.note(outsideName, jump.Text)
	}
	shared := slices.DeleteFunc(slices.Clone(p.inv.Vars), func(v model.Var) bool { return !connection.SaysHow(v.Name) })
	own := withoutTemplates(shared, at.Host)
	if own.LoginErr != nil {
		return route{}, diag.New("%v, and the jump host needs it", own.LoginErr).
			Try("Write the value out, or move it from `vars` to a group.")
	}
	if perMachine(p.stacks[jump.source].Settings) && !checksInItsOwnWay(own) {
		own.Args = append(own.Args, firstContact()...)
	}
	return jumpRoute(jump.Text, outsider, jump.JumpHost, p.withKey(own, jump.source, ansible.All), route{}), nil
}

// withoutTemplates returns a jump host's settings, less a user, a port or a key file that [jumpLogin] is left to evaluate.
func withoutTemplates(vars model.Vars, address string) connection.Settings {
	left := slices.Concat(connection.UserVars(), portVars, keyFileVars)
	own := connection.From(slices.DeleteFunc(slices.Clone(vars), func(v model.Var) bool {
		return slices.Contains(left, v.Name) && connection.NeedsAnsible(v)
	}), address)
	own.HasKey = connection.From(vars, address).HasKey
	return own
}

// likelyMistake fails if a jump host that is no host was likely meant to be one. With a port it was not.
func (p *planner) likelyMistake(jump jumpHost) error {
	if _, err := netip.ParseAddr(jump.Host); err == nil || jump.Port != 0 {
		return nil
	}
	advice, known := p.advice[jump.Host] // so as to go over the hosts once, however many sources ask
	if !known {
		advice = p.adviceOn(jump.Host)
		p.advice[jump.Host] = advice
	}
	if advice == "" {
		return nil
	}
	return diag.New("there is no host named %s", diag.Quote(jump.Host)).
		Try("%s For a machine outside the inventory, add its port: %s:22", advice, jump.Text)
}

// adviceOn says what the user likely meant by a name that no host has, or returns "".
func (p *planner) adviceOn(name string) string {
	if slices.ContainsFunc(p.stacks, func(s Stack) bool { return s.found(name) }) {
		return "It was left out or renamed: see `tf-inventory explain --jump none`."
	}
	if members, _ := p.inv.Members(name); len(members) > 0 {
		return "That is a group. Name one of its hosts: " + diag.Join(model.Names(members)) + "."
	}
	var names []string
	for _, h := range p.inv.Hosts {
		names = append(names, h.Name, strings.TrimPrefix(h.Name, p.stacks[h.Source].Prefix))
	}
	const maxEdits = 2
	if near := diag.Within(min(maxEdits, len(name)/2), name, names); near != "" {
		return "Did you mean " + diag.Quote(near) + "?"
	}
	return ""
}

// withKey gives a jump host's ssh a file for its key, since no agent may hold one that is in a variable.
func (p *planner) withKey(own connection.Settings, source int, owner string) connection.Settings {
	var path string
	switch {
	case own.Key != "":
		path = p.store(source, "the variable of "+owner, own.Key)
	case !own.HasKey:
		path = p.keyPath(source)
	}
	own.KeyFile = cmp.Or(connection.NoTokens(path), own.KeyFile)
	return own
}

// checkJumps finds a mistake even in a setting that no host needs today.
func (p *planner) checkJumps() {
	for _, h := range p.inv.Hosts {
		jump := jumpHost{settings.Jump.In(p.stacks[h.Source].Settings), h.Source}
		if !jump.None() && p.hostNamed(jump) == nil {
			p.routeThrough(jump, nil)
		}
	}
}
