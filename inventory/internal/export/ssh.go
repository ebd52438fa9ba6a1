package export

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
)

// carriedOptions are those of Ansible's ssh arguments that say how to reach a host.
// Others, such as LocalCommand or a forwarding, would act on each of the user's own logins.
var carriedOptions = []string{
	"ProxyJump", "ProxyCommand", "ProxyUseFdpass", "Port", "AddressFamily", "BindAddress", "BindInterface",
	"User", "IdentityFile", "IdentitiesOnly", "IdentityAgent", "CertificateFile", "GSSAPIAuthentication",
	"StrictHostKeyChecking", "UserKnownHostsFile", "GlobalKnownHostsFile", "HostKeyAlias", "CheckHostIP",
	"KnownHostsCommand", "VerifyHostKeyDNS",
	"Ciphers", "MACs", "KexAlgorithms", "HostKeyAlgorithms", "PubkeyAcceptedAlgorithms", "PubkeyAcceptedKeyTypes",
	"ConnectTimeout", "ServerAliveInterval",
}

// unmissedOptions only make Ansible faster, or are written in another form.
var unmissedOptions = []string{"ControlMaster", "ControlPersist", "ControlPath", "Compression", "-C", "HostName"}

// SSHConfig renders a file for `ssh -F`, with the hosts that Ansible reaches by SSH. Its notes say what it lacks.
func SSHConfig(logins []login.Login) (*Export, error) {
	var problems diag.List
	var otherHosts []string
	lacking := map[string][]string{} // hosts, by what they lack
	export := &Export{}
	out := new(strings.Builder)
	for _, l := range logins {
		h, s := l.Host, l.Settings
		if s.Kind != connection.SSH {
			otherHosts = append(otherHosts, h.Name)
			continue
		}
		if s.Sensitive && export.Sensitive == "" {
			export.Sensitive = "a connection setting of " + h.Name
		}
		options, dropped := sshOptions(s)
		problems.Add(diag.At("host "+h.Name, checkSSHHost(h.Name, s, options)))
		fmt.Fprintf(out, "\nHost %s\n", h.Name)
		for _, o := range options {
			fmt.Fprintf(out, "  %s %s\n", o.Name, o.Value)
		}
		if len(dropped) > 0 {
			what := strings.Join(dropped, ", ")
			lacking[what] = append(lacking[what], h.Name)
		}
	}
	for _, what := range value.Keys(lacking) {
		export.Notes.Add(diag.New("not exported for %s: %s", diag.Join(lacking[what]), what).
			Try("If a login needs that, use `tf-inventory ssh HOST`."))
	}
	if len(otherHosts) > 0 {
		export.Notes.Add(diag.New("not exported, since Ansible does not reach them by SSH: %s", diag.Join(otherHosts)))
	}
	export.Files = []File{newFile("", out.String(), export.Sensitive != "")}
	return export, problems.Err()
}

// sshOptions returns the lines of a host, and the names of the options and variables that they leave out.
func sshOptions(s connection.Settings) (options []connection.Option, dropped []string) {
	options = []connection.Option{
		{Name: "HostName", Value: connection.Word(connection.NoTokens(s.HostName()))},
		{Name: "User", Value: connection.Word(s.User)},
		{Name: "IdentityFile", Value: connection.Word(s.Identity())},
	}
	if s.Port != 0 {
		options = append(options, connection.Option{Name: "Port", Value: strconv.Itoa(s.Port)})
	}
	for _, o := range s.Options() {
		if i := slices.IndexFunc(carriedOptions, o.Is); i >= 0 {
			options = append(options, connection.Option{Name: carriedOptions[i], Value: o.Value})
		} else if !slices.ContainsFunc(unmissedOptions, o.Is) && o.Name+"="+o.Value != connection.IdleOption {
			dropped = append(dropped, o.Name)
		}
	}
	for name, set := range map[string]bool{
		"ansible_private_key":    s.Key != "",
		"ansible_password":       s.HasPassword,
		"ansible_ssh_executable": s.Program != "",
	} {
		if set {
			dropped = append(dropped, name)
		}
	}
	slices.Sort(dropped)
	return slices.DeleteFunc(options, func(o connection.Option) bool { return o.Value == "" }), slices.Compact(dropped)
}

func checkSSHHost(name string, s connection.Settings, options []connection.Option) error {
	var problems diag.List
	problems.Add(s.LoginErr)
	if !spelledWith(name, ".:+-") {
		problems.Add(diag.New("ssh would read this name as a pattern, or not at all").
			Try("Rename it with `hostnames` in the config."))
	}
	for _, o := range options {
		if !staysText(o) {
			problems.Add(diag.New("ssh_config cannot hold its %s as plain text", o.Name).
				Try("Remove line breaks and ${ from the variable, and %% from a user."))
		}
	}
	return problems.Err()
}

func staysText(o connection.Option) bool {
	switch {
	case strings.ContainsFunc(o.Value, func(r rune) bool { return !unicode.IsPrint(r) }):
		return false
	case o.Name == "ProxyCommand": // the rest of the line, for the shell
		return true
	case o.Name == "User" && strings.Contains(o.Value, "%"): // a token to some versions of ssh only
		return false
	}
	return !strings.HasPrefix(o.Value, "-") && !strings.Contains(o.Value, "${")
}
