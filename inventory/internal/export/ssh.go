package export

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// carriedOptions are those of Ansible's ssh arguments that say how to reach a
// host. Others, such as LocalCommand or Include, are left out.
var carriedOptions = []string{
	"ProxyJump", "ProxyCommand", "Port", "User", "IdentityFile", "IdentitiesOnly", "CertificateFile",
	"StrictHostKeyChecking", "UserKnownHostsFile", "HostKeyAlias", "ConnectTimeout", "ServerAliveInterval",
}

var sshWord = regexp.MustCompile(`^[\w.@:/~,+%\[\]][\w.@:/~,+%\[\]-]*$`)

// SSHConfig renders a file for `ssh -F`, with the hosts that Ansible reaches by SSH.
func SSHConfig(inv *model.Inventory) (*Export, error) {
	var problems diag.List
	export := &Export{}
	out := new(bytes.Buffer)
	for _, h := range inv.HostsInOrder() {
		s := connection.Of(inv, h)
		if s.Kind != connection.SSH {
			continue
		}
		if s.LoginErr != nil {
			problems.Add(diag.New("%v", s.LoginErr).At("host " + h.Name).
				Try("Write the value out, or compute it under `compose` in the config."))
		}
		if !spelledWith(h.Name, ".:+-") {
			problems.Add(diag.New("ssh would read this name as a pattern, or not at all").At("host " + h.Name).
				Try("Rename it with `hostnames` in the config."))
		}
		if s.Sensitive && export.Sensitive == "" {
			export.Sensitive = "a connection setting of " + h.Name
		}
		fmt.Fprintf(out, "\nHost %s\n", h.Name)
		for _, o := range sshOptions(s) {
			argument, ok := sshArgument(o)
			if !ok {
				problems.Add(diag.New("ssh_config cannot hold its %s as plain text", o.Name).At("host " + h.Name).
					Try("Remove line breaks, quotes and ${ from the variable."))
			}
			fmt.Fprintf(out, "  %s %s\n", o.Name, argument)
		}
	}
	export.Files = []File{newFile("", out.String(), export.Sensitive != "")}
	return export, problems.Err()
}

func sshOptions(s connection.Settings) []connection.Option {
	noTokens := strings.NewReplacer("%", "%%")
	options := []connection.Option{
		{Name: "HostName", Value: noTokens.Replace(s.Address)},
		{Name: "User", Value: s.User},
		{Name: "IdentityFile", Value: noTokens.Replace(s.KeyFile)},
	}
	if s.Port != 0 {
		options = append(options, connection.Option{Name: "Port", Value: strconv.Itoa(s.Port)})
	}
	for _, o := range s.Options() {
		for _, name := range carriedOptions {
			if strings.EqualFold(name, o.Name) {
				options = append(options, connection.Option{Name: name, Value: o.Value})
			}
		}
	}
	return slices.DeleteFunc(options, func(o connection.Option) bool { return o.Value == "" })
}

// sshArgument writes a value so that ssh reads it as one argument, and reports whether it can.
func sshArgument(o connection.Option) (string, bool) {
	switch {
	case strings.ContainsFunc(o.Value, func(r rune) bool { return !unicode.IsPrint(r) }):
		return "", false
	case o.Name == "ProxyCommand": // the rest of the line, for the shell
		return o.Value, true
	case o.Name == "User" && strings.Contains(o.Value, "%"): // a token to some versions of ssh only
		return "", false
	case sshWord.MatchString(o.Value):
		return o.Value, true
	case o.Name == "ProxyJump", o.Value[0] == '-', strings.Contains(o.Value, `"`), strings.Contains(o.Value, "${"):
		return "", false
	}
	return `"` + strings.ReplaceAll(o.Value, `\`, `\\`) + `"`, true
}
