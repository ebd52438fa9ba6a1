package connection

import (
	"slices"
	"strings"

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

// The variables that other packages set.
const (
	KeyFileVar     = "ansible_ssh_private_key_file"
	CommonArgsVar  = "ansible_ssh_common_args"
	ControlPathVar = "ansible_control_path"
	// LibraryProxyVar is read by libssh as well.
	LibraryProxyVar = "ansible_paramiko_proxy_command"
)

// A plugin is one of Ansible's connection plugins, and the variables that it
// reads. Of each list, the first that is set wins, whoever sets it.
type plugin struct {
	kind    Kind
	library bool

	address, port, user, scheme []string
	keyFile, key, password      []string
	hostKeyChecking, proxy      []string
}

var (
	sshPlugin = plugin{
		kind:            SSH,
		address:         []string{ansible.SSHHostVar, ansible.HostVar},
		port:            []string{ansible.SSHPortVar, ansible.PortVar},
		user:            []string{ansible.SSHUserVar, ansible.UserVar},
		keyFile:         []string{KeyFileVar, "ansible_private_key_file"},
		key:             []string{"ansible_ssh_private_key", "ansible_private_key"},
		password:        []string{"ansible_ssh_password", "ansible_ssh_pass", "ansible_password"},
		hostKeyChecking: []string{"ansible_ssh_host_key_checking", "ansible_host_key_checking"},
	}
	paramikoPlugin = plugin{
		kind:    SSH,
		library: true,
		address: []string{"ansible_paramiko_host", ansible.SSHHostVar, ansible.HostVar},
		port:    []string{"ansible_paramiko_port", ansible.SSHPortVar, ansible.PortVar},
		user:    []string{"ansible_paramiko_user", ansible.SSHUserVar, ansible.UserVar},
		keyFile: []string{"ansible_paramiko_private_key_file", KeyFileVar, "ansible_private_key_file"},
		password: []string{
			"ansible_paramiko_password", "ansible_paramiko_pass",
			"ansible_ssh_password", "ansible_ssh_pass", "ansible_password",
		},
		hostKeyChecking: []string{
			"ansible_paramiko_host_key_checking", "ansible_ssh_host_key_checking", "ansible_host_key_checking",
		},
		proxy: []string{LibraryProxyVar},
	}
	libsshPlugin = plugin{
		kind:    SSH,
		library: true,
		address: []string{"ansible_libssh_host", ansible.SSHHostVar, ansible.HostVar},
		port:    []string{ansible.SSHPortVar, ansible.PortVar},
		user:    []string{"ansible_libssh_user", ansible.SSHUserVar, ansible.UserVar},
		keyFile: []string{KeyFileVar, "ansible_private_key_file"},
		password: []string{
			"ansible_libssh_password", "ansible_libssh_pass",
			"ansible_ssh_password", "ansible_ssh_pass", "ansible_password",
		},
		hostKeyChecking: []string{
			"ansible_libssh_host_key_checking", "ansible_ssh_host_key_checking", "ansible_host_key_checking",
		},
		proxy: []string{"ansible_libssh_proxy_command", LibraryProxyVar},
	}
	winRMPlugin = plugin{
		kind:    WinRM,
		address: []string{"ansible_winrm_host", ansible.HostVar},
		port:    []string{"ansible_winrm_port", ansible.PortVar},
		user:    []string{"ansible_winrm_user", ansible.UserVar},
		// Its scheme has no bearing on its port.
	}
	psrpPlugin = plugin{
		kind:    WinRM,
		address: []string{"ansible_psrp_host", ansible.HostVar},
		port:    []string{"ansible_psrp_port", ansible.PortVar},
		user:    []string{"ansible_psrp_user", ansible.UserVar},
		scheme:  []string{"ansible_psrp_protocol"},
	}
	otherPlugin = plugin{kind: Other, address: []string{ansible.HostVar}}
)

// HasPluginsAddress reports whether vars hold an address that only one plugin, other than ssh, reads.
func HasPluginsAddress(vars model.Vars) bool {
	return vars.Get("ansible_paramiko_host", "ansible_libssh_host", "ansible_winrm_host", "ansible_psrp_host") != nil
}

// SaysHow reports whether a variable says how ssh logs in, rather than where and as whom.
func SaysHow(name string) bool {
	args := []string{"ansible_ssh_args", CommonArgsVar, "ansible_ssh_extra_args"}
	return slices.Contains(slices.Concat(args, sshPlugin.keyFile, sshPlugin.key, sshPlugin.hostKeyChecking), name)
}

// pluginNamed takes the value of ansible_connection. With none it is ssh, on Windows too.
func pluginNamed(name string) *plugin {
	switch name[strings.LastIndex(name, ".")+1:] {
	case "", "ssh", "smart":
		return &sshPlugin
	case "paramiko", "paramiko_ssh":
		return &paramikoPlugin
	case "libssh", "network_cli":
		return &libsshPlugin
	case "winrm":
		return &winRMPlugin
	case "psrp":
		return &psrpPlugin
	}
	return &otherPlugin
}
