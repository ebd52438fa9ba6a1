package login

import (
	"cmp"
	"encoding/json"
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

// maxHops bounds a chain, since each hop quotes the one before it once more.
const maxHops = 4

var (
	ownProxy = remark{
		Where: "jump",
		What:  "the setting does not apply to %s, whose own variables name a proxy",
		Fix:   "To use it, remove ProxyJump or ProxyCommand.",
	}
	outsideName = remark{
		Where: "jump",
		What:  "the inventory has no host named %s, so the name is left to DNS and ~/.ssh/config",
		Fix:   "If it should be a host, check that its source is read.",
	}
	winRMJump = remark{
		Where: "jump",
		What:  "the setting does not apply to %s, since WinRM cannot go through an SSH jump host",
		Fix:   "Reach it over a VPN or a tunnel, or let Ansible use SSH.",
	}
)

// A hop is how ssh logs in to a jump host, which may itself be behind one.
type hop struct {
	connection.Settings
	name   string
	option []string // takes ssh through it
	length int      // of the chain that ends here
}

// A hopKey says which hop a setting means. The prefix and the key can differ from source to source.
type hopKey struct {
	source int
	jump   settings.JumpHost
}

// hopFor returns the hop that leads to h, or nil. Behind are the hosts whose way leads through h.
func (p *planner) hopFor(h *model.Host, own connection.Settings, behind []string) *hop {
	jump := settings.Jump.In(p.stacks[h.Source].Settings)
	// A source's own jump host is reached through the one for all sources.
	if !jump.None() && p.hostNamed(hopKey{h.Source, jump}) == h {
		jump = settings.Jump.In(p.settings)
	}
	key := hopKey{h.Source, jump}
	if jump.None() || p.hostNamed(key) == h {
		return nil
	}
	switch {
	case h.Public, !own.Kind.HasEndpoint():
	case own.Kind == connection.WinRM:
		p.remark(winRMJump, h.Name)
	case own.Proxy() != "":
		p.remark(ownProxy, h.Name)
	default:
		return p.hop(key, append(slices.Clip(behind), h.Name))
	}
	return nil
}

func (p *planner) hostNamed(key hopKey) *model.Host {
	for _, name := range key.jump.Names(p.stacks[key.source].Prefix) {
		if h := p.inv.Host(name); h != nil {
			return h
		}
	}
	return nil
}

// hop returns nil after a failure.
func (p *planner) hop(key hopKey, behind []string) *hop {
	if known, ok := p.hops[key]; ok {
		return known
	}
	var made *hop
	if h := p.hostNamed(key); h != nil {
		made = p.ownHop(h, key.jump, behind)
	} else {
		made = p.outsideHop(key)
	}
	if made != nil {
		made.option = []string{"-o", "ProxyCommand=" + made.ProxyCommand(false)}
	}
	p.hops[key] = made
	return made
}

func jumpProblem(format string, args ...any) diag.Problem {
	return diag.New(format, args...).At("jump")
}

// ownHop goes to a host of the inventory, as a play would.
func (p *planner) ownHop(h *model.Host, jump settings.JumpHost, behind []string) *hop {
	if i := slices.Index(behind, h.Name); i >= 0 {
		p.fail(jumpProblem("these jump hosts are behind one another: %s", diag.Join(behind[i:])).
			Try("One of them needs a public address, or its source `jump: none`."))
		return nil
	}
	vars := p.inv.AnsibleVarsOf(h)
	if !strings.HasSuffix(h.Name, jump.Text) { // the user and the port are no part of its name
		vars = withUserAndPort(vars, jump)
	}
	own := connection.From(vars, h.Address)
	const otherwise = "give the jump host as USER@ADDRESS."
	switch {
	case own.Kind != connection.SSH:
		p.fail(jumpProblem("Ansible does not reach %s by SSH", h.Name).Try("Name another host, or " + otherwise))
		return nil
	case own.LoginErr != nil:
		p.fail(jumpProblem("%s: %v", h.Name, own.LoginErr).
			Try("Write the value out, compute it under `compose`, or " + otherwise))
		return nil
	}
	options, _ := p.hostKeyOf(h, own)
	// A connection that ~/.ssh/config keeps open may lead to the machine that it replaced.
	// Ansible would take the word ControlPath for its own option.
	own.Args = slices.Concat(own.Args, options, []string{"-S", "none"})
	made := &hop{Settings: p.withKey(own, h.Source, h.Name), name: h.Name, length: 1}
	if before := p.hopFor(h, own, behind); before != nil {
		made.Args = append(made.Args, before.option...)
		made.Sensitive = made.Sensitive || before.Sensitive
		made.length += before.length
	}
	if made.length > maxHops {
		p.fail(jumpProblem("the way through %s has more than %d jump hosts", h.Name, maxHops).Try("Shorten it."))
		return nil
	}
	return made
}

func withUserAndPort(vars model.Vars, jump settings.JumpHost) model.Vars {
	if jump.User != "" {
		vars.Set(model.Var{Name: ansible.SSHUserVar, Value: jump.User})
	}
	if jump.Port != 0 {
		vars.Set(model.Var{Name: ansible.SSHPortVar, Value: json.Number(strconv.Itoa(jump.Port))})
	}
	return vars
}

// outsideHop goes to a machine that is no host. It gets the key and the ssh
// arguments that all hosts have, and leaves its user and port to ssh.
func (p *planner) outsideHop(key hopKey) *hop {
	if slip, likely := p.slip(key); likely {
		p.fail(slip)
		return nil
	}
	at, err := address.Parse(key.jump.Host)
	if err != nil {
		p.fail(jumpProblem("%s is no host of the inventory, and as an address it %v", diag.Quote(key.jump.Text), err).
			Try("Give a host's name, or [USER@]HOST[:PORT]."))
		return nil
	}
	if !strings.ContainsAny(key.jump.Text, ".:@") {
		p.remark(outsideName, key.jump.Text)
	}
	shared := slices.DeleteFunc(slices.Clone(p.inv.Vars), func(v model.Var) bool { return !connection.SaysHow(v.Name) })
	own := connection.From(withUserAndPort(shared, key.jump), at.Host)
	if own.LoginErr != nil {
		p.fail(jumpProblem("%v, and the jump host needs it", own.LoginErr).
			Try("Write the value out, or move it from `vars` to a group."))
		return nil
	}
	if perMachine(p.settings) && !checksInItsOwnWay(own) {
		own.Args = append(own.Args, firstContact()...)
	}
	return &hop{Settings: p.withKey(own, key.source, ansible.All), name: key.jump.Text, length: 1}
}

// slip reports whether a jump host that is no host was likely meant to be one. With a port it was not.
func (p *planner) slip(key hopKey) (problem diag.Problem, likely bool) {
	typed := key.jump.Host
	if _, err := netip.ParseAddr(typed); err == nil || key.jump.Port != 0 {
		return problem, false
	}
	problem = jumpProblem("there is no host named %s", diag.Quote(typed))
	otherwise := "For a machine outside the inventory, add its port: " + key.jump.Text + ":22"
	prefix := p.stacks[key.source].Prefix
	var names []string
	for _, h := range p.inv.Hosts {
		names = append(names, strings.TrimPrefix(h.Name, prefix))
	}
	members, _ := p.inv.Members(typed)
	const maxEdits = 2
	near := diag.Within(min(maxEdits, len(typed)/2), typed, names)
	found := func(s Stack) bool { return s.found(typed) }
	switch {
	case slices.ContainsFunc(p.stacks, found):
		return problem.Try("It was left out or renamed: see `tf-inventory explain --jump none`. %s", otherwise), true
	case len(members) > 0:
		hosts := diag.Join(model.Names(members))
		return problem.Try("That is a group. Name one of its hosts: %s. %s", hosts, otherwise), true
	case near != "":
		return problem.Try("Did you mean %s? %s", diag.Quote(near), otherwise), true
	}
	return problem, false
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

func (h *hop) origin() string { return "the jump through " + h.name }

// checkJumps finds a slip even in a setting that no host needs today.
func (p *planner) checkJumps() {
	checked := map[int]bool{}
	for _, h := range p.inv.Hosts {
		if checked[h.Source] {
			continue
		}
		checked[h.Source] = true
		key := hopKey{h.Source, settings.Jump.In(p.stacks[h.Source].Settings)}
		if !key.jump.None() && p.hostNamed(key) == nil {
			p.hop(key, nil)
		}
	}
}
