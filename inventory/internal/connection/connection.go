// Package connection works out how Ansible would connect to a host, from the
// variables in the model. It cannot see ansible.cfg or Ansible's own group_vars.
package connection

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Kind is a way to connect.
type Kind int

// The kinds. Other covers local and container connections, which need no port.
const (
	SSH Kind = iota
	WinRM
	Other
)

// Settings are a host's connection variables.
type Settings struct {
	Kind    Kind
	Address string
	Port    int // 0 if none is set
	User    string
	KeyFile string
	Args    []string // for ssh
	// Sensitive is set if any of the above must not be shown.
	Sensitive bool

	// EndpointErr is set if the address, the port or the way there is not known,
	// and LoginErr if that or anything else is not.
	EndpointErr, LoginErr error

	plainHTTP bool
}

// Of returns the settings of h.
func Of(inv *model.Inventory, h *model.Host) Settings {
	vars := inv.VarsOf(h)
	s := Settings{Sensitive: h.SensitiveAddress()}
	read := func(endpoint bool, names ...string) string {
		v := vars.Get(names...)
		if v == nil {
			return ""
		}
		s.Sensitive = s.Sensitive || v.Sensitive
		if !v.Template() {
			return v.Text()
		}
		s.fail(endpoint, fmt.Errorf("%s holds Jinja, which only Ansible can evaluate", v.Name))
		return ""
	}
	plugin := read(true, "ansible_connection")
	s.Kind = kindOf(plugin[strings.LastIndex(plugin, ".")+1:], h)
	s.Address = cmp.Or(read(true, ansible.SSHHostVar, ansible.HostVar), h.Address)
	portNames := []string{ansible.SSHPortVar, ansible.PortVar}
	if s.Kind == WinRM {
		portNames = []string{"ansible_winrm_port", "ansible_psrp_port", ansible.PortVar}
		s.plainHTTP = read(true, "ansible_winrm_scheme", "ansible_psrp_protocol") == "http"
	}
	if text := read(true, portNames...); text != "" {
		port, err := strconv.ParseUint(text, 10, 16)
		s.Port = int(port)
		if err != nil {
			s.fail(true, errors.New("ansible_port is not a port number"))
		}
	}
	s.User = read(false, ansible.SSHUserVar, ansible.UserVar)
	s.KeyFile = read(false, "ansible_ssh_private_key_file", "ansible_private_key_file")
	for _, name := range []string{"ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args"} {
		args, err := shellquote.Split(read(true, name))
		s.Args = append(s.Args, args...)
		if err != nil {
			s.fail(true, fmt.Errorf("%s has a quote that is not closed", name))
		}
	}
	return s
}

func (s *Settings) fail(endpoint bool, err error) {
	s.LoginErr = cmp.Or(s.LoginErr, err)
	if endpoint {
		s.EndpointErr = cmp.Or(s.EndpointErr, err)
	}
}

func kindOf(plugin string, h *model.Host) Kind {
	switch plugin {
	case "":
		if h.In(model.Windows) {
			return WinRM
		}
		return SSH
	case "ssh", "smart", "paramiko", "paramiko_ssh", "libssh", "network_cli":
		return SSH
	case "winrm", "psrp":
		return WinRM
	}
	return Other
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
	return net.JoinHostPort(s.Address, port)
}

// An Option is an ssh option in the form that ssh_config takes.
type Option struct{ Name, Value string }

var flagOptions = map[string]string{"-J": "ProxyJump", "-i": "IdentityFile", "-p": "Port", "-l": "User", "-F": "Include", "-o": ""}

// Options returns the options that Args set, in order. For ssh the first of a name wins.
func (s Settings) Options() []Option {
	var options []Option
	for i := 0; i < len(s.Args); i++ {
		flag := s.Args[i][:min(2, len(s.Args[i]))]
		name, known := flagOptions[flag]
		if !known {
			continue
		}
		text := s.Args[i][2:]
		if text == "" && i+1 < len(s.Args) {
			i++
			text = s.Args[i]
		}
		if name == "" {
			text = strings.TrimSpace(text)
			end := strings.IndexAny(text+"=", "= \t")
			name, text = text[:end], strings.TrimLeft(text[end:], "= \t")
		}
		options = append(options, Option{name, text})
	}
	return options
}

// Option returns the value of an ssh option, or "".
func (s Settings) Option(name string) string {
	for _, o := range s.Options() {
		if strings.EqualFold(o.Name, name) {
			return o.Value
		}
	}
	return ""
}

// Jump returns the jump host or proxy command, or "" if ssh connects directly.
func (s Settings) Jump() string {
	if jump := cmp.Or(s.Option("ProxyJump"), s.Option("ProxyCommand")); jump != "none" {
		return jump
	}
	return ""
}
