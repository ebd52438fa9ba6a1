package adopt

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A hop is a proxy that does no more than pass through one SSH server.
type hop struct {
	settings.JumpHost
	keyFile string
	// otherArgs is ansible_ssh_common_args without the proxy.
	otherArgs string
}

// hopIn returns the hop that ansible_ssh_common_args names, if it names one and uses no Jinja.
func hopIn(vars model.Vars) (found hop, ok bool) {
	v := vars.Get(connection.CommonArgsVar)
	if v == nil || v.Template() {
		return hop{}, false
	}
	own := connection.From(model.Vars{*v}, "")
	if !slices.ContainsFunc(own.Options(), func(o connection.Option) bool { return o.Name[0] == '-' }) {
		var others []string
		for _, o := range own.Options() {
			switch {
			case ok && (o.Is("ProxyJump") || o.Is("ProxyCommand")):
				return hop{}, false
			case o.Is("ProxyJump"):
				found.JumpHost, ok = jumpHost(o.Text())
			case o.Is("ProxyCommand"):
				found, ok = hopOfCommand(o.Text())
			default:
				others = append(others, "-o", o.Name+"="+o.Value)
			}
		}
		found.otherArgs = connection.JoinArgs(others)
	}
	return found, ok
}

func jumpHost(text string) (settings.JumpHost, bool) {
	parsed := settings.Values{}
	err := parsed.Add(settings.Jump.Row, text)
	return settings.Jump.In(parsed), err == nil && !settings.Jump.In(parsed).None()
}

// hopOfCommand understands ssh -W %h:%p DESTINATION, with the options that people add to it.
func hopOfCommand(command string) (found hop, ok bool) {
	words, err := shellquote.Split(command)
	if err != nil || len(words) == 0 || words[0] != "ssh" {
		return hop{}, false
	}
	var destinations []string
	for i := 1; i < len(words); i++ {
		switch {
		case slices.Contains([]string{"-W", "-p", "-l", "-i", "-o"}, words[i]):
			i++
		case words[i] != "" && words[i][0] != '-':
			destinations = append(destinations, words[i])
		}
	}
	ssh := connection.Settings{Args: words[1:]}
	understood := []string{"-W", "-q", "Port", "User", "IdentityFile", "StrictHostKeyChecking", "UserKnownHostsFile"}
	isOdd := func(o connection.Option) bool { return !slices.ContainsFunc(understood, o.Is) }
	if len(destinations) != 1 || ssh.Option("-W") == "" || slices.ContainsFunc(ssh.Options(), isOdd) {
		return hop{}, false
	}
	found.JumpHost, ok = jumpHost(destinations[0])
	port, _ := strconv.Atoi(ssh.Option("Port"))
	found.User, found.Port = cmp.Or(ssh.Option("User"), found.User), cmp.Or(port, found.Port)
	found.keyFile = ssh.Option("IdentityFile")
	return found, ok
}

// leadsThrough reports whether the hop is a login to a host. With no user or key of its own, the host's will do.
func (p hop) leadsThrough(login connection.Settings) bool {
	return p.Host == login.Address && cmp.Or(p.Port, 22) == cmp.Or(login.Port, 22) &&
		cmp.Or(p.User, login.User) == login.User && cmp.Or(p.keyFile, login.KeyFile) == login.KeyFile
}

// findJump sets jump if the other inventory has the address of one of our hosts in a proxy, since that address will change.
// It must be the way to just those hosts to which the setting would apply. Any other proxy is copied as it is.
func (d *deriver) findJump() (gate *host) {
	hops := map[*host]hop{}
	var first hop
	for _, h := range slices.Backward(d.matched) {
		if p, has := hopIn(h.other.Vars); has && !d.secrets.in(*h.other.Vars.Get(connection.CommonArgsVar)) {
			hops[h], first = p, p
		}
	}
	gate = d.addressOf[first.Host]
	if gate == nil || gate.other == nil || d.given.Has(settings.Jump.Row) {
		return nil
	}
	login := connection.From(gate.other.Vars, gate.other.Name)
	login.User = cmp.Or(first.User, login.User)
	if login.LoginErr != nil || login.Kind != connection.SSH {
		return nil
	}
	for _, h := range d.matched {
		p, isBehind := hops[h]
		if isBehind && !p.leadsThrough(login) || h != gate && isBehind == h.staysDirect() || isBehind && d.hasArgsInFiles(h) {
			return nil
		}
	}
	if slices.ContainsFunc(d.matched, d.hasHopInFiles) { // Ansible would go on reading it, and no task could run beside jump
		d.Notes.Add(diag.New("a proxy in group_vars or host_vars holds today's address of %s", gate.other.Name).
			Try("To follow that address, remove the proxy, and set `jump` to that host."))
		return nil
	}
	d.gate, d.gateUser = gate, first.User
	return gate
}

func (d *deriver) hasHopInFiles(h *host) bool {
	_, has := hopIn(d.inFiles.VarsOf(d.inFiles.Host(h.other.Name)))
	return has
}

// hasArgsInFiles reports whether a group's or the host's file gives it an ansible_ssh_args, which cannot hold beside jump.
func (d *deriver) hasArgsInFiles(h *host) bool {
	args := d.inFiles.VarsOf(d.inFiles.Host(h.other.Name)).Get(connection.ArgsVar)
	return args != nil && !same(args, d.inFiles.Vars.Get(connection.ArgsVar))
}

// staysDirect reports whether the setting jump would pass the host over, at the address that the other inventory has.
func (h *host) staysDirect() bool {
	own := connection.From(h.other.Vars, h.other.Name)
	if own.Address == h.facts["private_ip"] {
		return own.Kind != connection.SSH
	}
	isPublic := isIP(own.Address) && address.Classify(address.Address{Host: own.Address}, address.ByRange) == address.Public
	return own.Kind != connection.SSH || own.Address == h.facts["public_ip"] || isPublic
}

// writeJump names the jump host, once it has its name.
func (d *deriver) writeJump() {
	if d.gate == nil {
		return
	}
	text := d.gate.finalName
	if d.gateUser != "" && d.gateUser != connection.From(d.gate.other.Vars, "").User {
		text = d.gateUser + "@" + text
	}
	if _, isValid := jumpHost(text); !isValid {
		d.gate = nil
		return
	}
	d.Settings = d.Settings.With(settings.Jump.Row, text)
	if isIP(d.gate.finalName) {
		d.Notes.Add(diag.New("the jump host is named by its address, so `jump` will not follow it to another").
			Try("Give it a lasting name under `hostnames`, and use that in `jump`."))
	}
}

// withoutHop returns some variables without the proxy that has become the setting jump.
func (d *deriver) withoutHop(vars model.Vars) model.Vars {
	p, has := hopIn(vars)
	v := vars.Get(connection.CommonArgsVar)
	onlyUndoesIt := v != nil && v.Value == ""
	if d.gate == nil || !onlyUndoesIt && (!has || d.addressOf[p.Host] != d.gate) {
		return vars
	}
	vars = slices.DeleteFunc(slices.Clone(vars), func(v model.Var) bool { return v.Name == connection.CommonArgsVar })
	if p.otherArgs != "" {
		vars.Set(model.Var{Name: connection.CommonArgsVar, Value: p.otherArgs, Trusted: true})
	}
	return vars
}
