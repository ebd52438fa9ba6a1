package connection

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Kind is a way to connect.
type Kind int

// The kinds.
const (
	SSH Kind = iota
	WinRM
	Local // to this machine or into a container, with no port to wait for
	Other // by a plugin that we do not know
)

// HasEndpoint reports whether a connection of this kind is known to go to an address and a port.
func (k Kind) HasEndpoint() bool { return k == SSH || k == WinRM }

// The variables that other packages set.
const (
	PluginVar      = "ansible_connection"
	TimeoutVar     = "ansible_timeout"
	KeyFileVar     = "ansible_ssh_private_key_file"
	ArgsVar        = "ansible_ssh_args"
	CommonArgsVar  = "ansible_ssh_common_args"
	ExtraArgsVar   = "ansible_ssh_extra_args"
	ControlPathVar = "ansible_control_path"
	CheckingVar    = "ansible_ssh_host_key_checking"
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
		hostKeyChecking: []string{CheckingVar, "ansible_host_key_checking"},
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
	localPlugin = plugin{kind: Local, address: []string{ansible.HostVar}}
	otherPlugin = plugin{kind: Other, address: []string{ansible.HostVar}}
)

// localPlugins are those of the kind [Local], by their collection.
var localPlugins = map[string][]string{
	"ansible.builtin":   {"local"},
	"ansible.legacy":    {"local"},
	"community.docker":  {"docker", "docker_api", "nsenter"},
	"community.general": {"chroot", "incus", "iocage", "jail", "lxc", "lxd", "zone"},
	"community.libvirt": {"libvirt_lxc"},
	"community.okd":     {"oc"},
	"containers.podman": {"buildah", "podman"},
	"kubernetes.core":   {"kubectl"},
}

// UserVars returns the names under which the ssh plugin takes a user.
func UserVars() []string { return slices.Clone(sshPlugin.user) }

// TimeoutVars returns the names under which the ssh plugin takes its time-out.
func TimeoutVars() []string { return []string{"ansible_ssh_timeout", TimeoutVar} }

// KeyVars returns the names under which the ssh plugin takes a key or its file.
func KeyVars() []string { return slices.Concat(sshPlugin.keyFile, sshPlugin.key) }

// HasPluginsAddress reports whether vars hold an address that only one plugin, other than ssh, reads.
func HasPluginsAddress(vars model.Vars) bool {
	return vars.Get("ansible_paramiko_host", "ansible_libssh_host", "ansible_winrm_host", "ansible_psrp_host") != nil
}

// SaysHow reports whether a variable says how ssh logs in, rather than where and as whom.
func SaysHow(name string) bool {
	args := []string{ArgsVar, CommonArgsVar, ExtraArgsVar}
	return slices.Contains(slices.Concat(args, sshPlugin.keyFile, sshPlugin.key, sshPlugin.hostKeyChecking), name)
}

// IsSSM reports whether a value of [PluginVar] is Amazon's aws_ssm, in whichever collection.
func IsSSM(plugin string) bool { return shortName(plugin) == "aws_ssm" }

// Tunnels reports whether the plugin itself goes through a cloud's tunnel.
func (s Settings) Tunnels() bool { return IsSSM(s.Plugin) || shortName(s.Plugin) == "iap" }

// RunsCommandsHere reports whether the plugin talks to a network device, and so runs a raw command on this machine.
func (s Settings) RunsCommandsHere() bool {
	return slices.Contains([]string{"network_cli", "netconf", "httpapi", "grpc"}, shortName(s.Plugin))
}

func shortName(plugin string) string { return plugin[strings.LastIndex(plugin, ".")+1:] }

// pluginNamed takes the value of ansible_connection. With none it is ssh, on Windows too.
func pluginNamed(name string) *plugin {
	short := shortName(name)
	switch short {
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
	for collection, plugins := range localPlugins {
		if slices.Contains(plugins, short) && (name == short || name == collection+"."+short) {
			return &localPlugin
		}
	}
	return &otherPlugin
}
