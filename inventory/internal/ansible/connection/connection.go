// Package connection is the one description of how Ansible would connect to a host,
// read from variables: those of the model, or those that Ansible told.
package connection

import (
	"cmp"
	"encoding/json"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// Settings are a host's connection variables.
type Settings struct {
	Kind Kind
	// Plugin is the value of ansible_connection.
	Plugin string
	// Library is set if Ansible speaks SSH through paramiko or libssh. These take no option of ssh's but a proxy.
	Library bool
	Address string
	Port    int // 0 if none is set
	User    string
	// Route is the way to the host. Args hold what takes ssh along it.
	Route model.Route

	// KeyFile is a path in which ssh expands tokens, so that a plain % is %%.
	KeyFile string
	// Key is the private key itself. It is secret whatever Sensitive says, and beats KeyFile.
	Key string
	// HasKey is set if any variable or argument names a key, even one that only Ansible can evaluate.
	HasKey bool
	// HasPassphrase and HasPassword tell of what only Ansible can hand to ssh.
	HasPassphrase, HasPassword bool

	// HasTimeout is set if a variable says how long ssh waits for an answer. Args hold it, if it is a number.
	HasTimeout bool

	Program string   // stands in for ssh, if set
	Args    []string // for ssh, in Ansible's order
	// Sensitive is set if any of the above must not be shown.
	Sensitive bool

	// EndpointErr is set if the address, the port or the way there is not known,
	// and LoginErr if that or anything else is not.
	EndpointErr, LoginErr error

	plainHTTP bool
}

// Of returns the settings of h.
func Of(inv *model.Inventory, h *model.Host) Settings {
	s := From(inv.AnsibleVarsOf(h), h.Address)
	s.Route = cmp.Or(h.Route, s.Route)
	return s
}

// From returns the settings that vars give to a host that is at fallback unless they say otherwise.
func From(vars model.Vars, fallback string) Settings {
	r := reader{vars: vars}
	r.Plugin = r.whereTo(PluginVar)
	p := pluginNamed(r.Plugin)
	r.Kind, r.Library = p.kind, p.library
	r.Address = cmp.Or(r.whereTo(p.address...), fallback)
	r.readPort(p)
	r.plainHTTP = r.whereTo(p.scheme...) == "http"
	r.User = r.credential(p.user...)
	if p.kind != SSH {
		return r.Settings
	}
	r.readKeys(p)
	if p.library {
		r.readProxy(p)
	} else {
		r.readArgs(p)
	}
	if proxy := r.Proxy(); proxy != "" && !strings.EqualFold(proxy, "none") {
		r.Route = model.Route{Kind: model.OwnProxy, Via: proxy}
	}
	r.HasKey = r.HasKey || r.Option("IdentityFile") != ""
	return r.Settings
}

// A reader fills in settings from variables.
type reader struct {
	Settings
	vars model.Vars
}

// find passes over a null, as Ansible does.
func (r *reader) find(names ...string) *model.Var {
	for _, name := range names {
		if v := r.vars.Get(name); v != nil && v.Value != nil {
			return v
		}
	}
	return nil
}

func (r *reader) given(names ...string) bool {
	v := r.find(names...)
	return v != nil && v.Value != ""
}

// whereTo reads a variable that says where to connect.
func (r *reader) whereTo(names ...string) string {
	text, err := r.text(r.find(names...))
	r.failEndpoint(err)
	return text
}

// credential reads a variable that only a login needs.
func (r *reader) credential(names ...string) string {
	text, err := r.text(r.find(names...))
	r.LoginErr = cmp.Or(r.LoginErr, err)
	return text
}

func (r *reader) text(v *model.Var) (string, error) {
	if v == nil {
		return "", nil
	}
	r.Sensitive = r.Sensitive || v.Sensitive
	if why, unknown := v.Value.(Unknown); unknown {
		return "", diag.New("%s %s", v.Name, why).
			Try("Give Ansible any vault password by ANSIBLE_VAULT_PASSWORD_FILE. Move what only a play sets to group_vars or host_vars.")
	}
	if v.Plain == "" && NeedsAnsible(*v) {
		return "", diag.New("%s holds Jinja or a vaulted value, which only Ansible can evaluate", v.Name).
			Try("Put Ansible on PATH, with any vault password. Or else compute the value under `compose` in the config.")
	}
	return cmp.Or(v.Plain, v.Text()), nil
}

// Unknown is the value of a variable that Ansible could not evaluate. It completes a sentence about the variable.
type Unknown string

// NeedsAnsible reports whether only Ansible can make a text of a variable's value.
func NeedsAnsible(v model.Var) bool {
	switch v.Value.(type) {
	case nil, string, bool, json.Number:
		return v.Template()
	}
	return true
}

func (r *reader) failEndpoint(err error) {
	if err != nil {
		r.EndpointErr, r.LoginErr = cmp.Or(r.EndpointErr, err), cmp.Or(r.LoginErr, err)
	}
}

func (r *reader) readPort(p *plugin) {
	text := r.whereTo(p.port...)
	port, ok := address.ParsePort(text)
	if !ok && text != "" {
		r.failEndpoint(diag.New("%s is not a port number", r.find(p.port...).Name).Try("Give one from 1 to 65535."))
	}
	r.Port = port
}

func (r *reader) readKeys(p *plugin) {
	path := r.credential(p.keyFile...)
	if p.library {
		r.KeyFile = NoTokens(path)
	} else {
		r.KeyFile = unescape(path) // Ansible puts it between double quotes, as it is
	}
	sensitive := r.Sensitive
	r.Key = r.credential(p.key...)
	r.Sensitive = sensitive
	r.HasKey = r.given(p.keyFile...) || r.given(p.key...)
	r.HasPassphrase = r.Key != "" && r.given("ansible_ssh_private_key_passphrase", "ansible_private_key_passphrase")
	r.HasPassword = r.given(p.password...)
}

// readArgs follows the ssh plugin, which puts its own options after ansible_ssh_args and before the rest.
func (r *reader) readArgs(p *plugin) {
	r.Program = r.whereTo("ansible_ssh_executable")
	r.Args = r.words(ArgsVar)
	if port, ok := address.ParsePort(r.Option("Port")); ok {
		r.Port = port
	}
	r.User = cmp.Or(r.Option("User"), r.User)
	r.Args = slices.Concat(r.Args, r.checking(p), r.timeout(), r.words(CommonArgsVar), r.words(ExtraArgsVar))
}

// readProxy gives ssh what a library would do.
// In Ansible 2.17, paramiko also looks for a ProxyCommand among ssh's arguments.
func (r *reader) readProxy(p *plugin) {
	args := slices.Concat(r.words(ExtraArgsVar), r.words(CommonArgsVar), r.words(ArgsVar))
	ssh := Settings{Args: args}
	r.Args = slices.Concat(r.checking(p), r.timeout())
	if command := cmp.Or(r.whereTo(p.proxy...), ssh.Option("ProxyCommand")); command != "" {
		r.Args = append(r.Args, "-o", "ProxyCommand="+onlyTokens(command, "hpr"))
	}
}

func (r *reader) checking(p *plugin) []string {
	if Off(r.credential(p.hostKeyChecking...)) {
		return []string{"-o", "StrictHostKeyChecking=no"}
	}
	return nil
}

func (r *reader) timeout() []string {
	v := r.find(TimeoutVars()...)
	if v == nil {
		return nil
	}
	r.HasTimeout = true
	if seconds, err := strconv.ParseUint(cmp.Or(v.Plain, v.Text()), 10, 16); err == nil {
		return TimeoutArgs(int(seconds))
	}
	return nil
}

// TimeoutArgs returns the arguments that make ssh wait some seconds for an answer.
func TimeoutArgs(seconds int) []string {
	return []string{"-o", "ConnectTimeout=" + strconv.Itoa(seconds)}
}

// Off reports whether Ansible, or ssh, reads a text as false.
func Off(text string) bool {
	return slices.Contains([]string{"false", "f", "no", "n", "off", "0"}, strings.ToLower(text))
}

func (r *reader) words(name string) []string {
	words, ok := splitWords(r.whereTo(name))
	if !ok {
		r.failEndpoint(diag.New("%s has a quote that is not closed", name).Try("Close it."))
	}
	return words
}

// Endpoint returns the address and the port that a connection goes to.
func (s Settings) Endpoint() string {
	port := strconv.Itoa(s.Port)
	switch {
	case s.Port != 0:
	case s.Kind == SSH:
		port = cmp.Or(s.Option("Port"), "22")
	case s.plainHTTP:
		port = "5985"
	default:
		port = "5986"
	}
	return net.JoinHostPort(s.HostName(), port)
}

// HostName returns the address, unless an argument makes ssh go elsewhere.
func (s Settings) HostName() string {
	if name := s.Option("HostName"); name != "" {
		return strings.NewReplacer("%h", s.Address, "%%", "%").Replace(name)
	}
	return s.Address
}
