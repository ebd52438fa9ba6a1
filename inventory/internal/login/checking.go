package login

import (
	"fmt"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// ssh takes the first value of an option, and Ansible puts before ours StrictHostKeyChecking=no, if
// host_key_checking is off, and the user's ssh_args and ssh_common_args. A variable overrides the first. One for
// the others would drop all of their arguments, so a template stops the login if those would let a changed key in.

// Patterns of such arguments, for Go and Python alike.
const (
	acceptsAnyKeyPattern = `StrictHostKeyChecking[^a-z]+(no|off|false)`
	forgetsKeysPattern   = `UserKnownHostsFile[^a-z]+(dev/null|none($|[^a-z_.-]))`
)

var (
	acceptsAnyKey = lazy.Regexp("(?i)" + acceptsAnyKeyPattern)
	forgetsKeys   = lazy.Regexp("(?i)" + forgetsKeysPattern)
)

const (
	cannotHold = "host_keys: per-machine cannot hold, since %s would let a changed key in"
	makeItHold = "Remove StrictHostKeyChecking and UserKnownHostsFile there, or set host_keys: ssh"
)

// argumentsTest is the variable of "all" that holds the template.
var argumentsTest = model.Var{
	Name: "tf_host_keys_hold", Origin: hostKeysOrigin, Trusted: true,
	Value: "{{ undef(hint='" + fmt.Sprintf(cannotHold, "ssh_args, ssh_common_args or ssh_extra_args") + ". " + makeItHold + "') if " +
		"(" + inForce("ssh_args") + " ~ ' ' ~ " + inForce("ssh_common_args") + ") | " + withoutProxy + " is search('(?i)" + acceptsAnyKeyPattern + "|" + forgetsKeysPattern + "') or " +
		theirsVar("ssh") + " | string | " + withoutProxy + " is search('(?i)" + forgetsKeysPattern + "') else true }}",
}

// withoutProxy is a filter that removes a ProxyCommand, whose options are another host's, up to its next quote.
const withoutProxy = `regex_replace('(?i)ProxyCommand..[^"' ~ "']*", '')`

// inForce returns Jinja for a setting of the ssh plugin, wherever it is set.
func inForce(setting string) string {
	configured := "lookup('ansible.builtin.config', '" + setting + "', plugin_type='connection', plugin_name='ssh')"
	return "(ansible_" + setting + " | default(" + configured + ") | string)"
}

var checkingOn = model.Var{Name: connection.CheckingVar, Value: true, Origin: hostKeysOrigin}

// checkingVars make Ansible leave the check of a host's key to our options.
// It evaluates both, and obeys the plain one, which other programs can read too.
func checkingVars() []model.Var {
	return []model.Var{
		checkingOn,
		{Name: connection.GeneralCheckingVar, Value: "{{ " + argumentsTest.Name + " }}", Origin: hostKeysOrigin, Trusted: true},
	}
}

// turnsChecksOff says which of some variables would fail [argumentsTest], or returns "".
func turnsChecksOff(vars model.Vars) string {
	for _, name := range []string{"ansible_ssh_args", connection.CommonArgsVar} {
		if v := vars.Get(name); v != nil && (acceptsAnyKey().MatchString(v.Text()) || forgetsKeys().MatchString(v.Text())) {
			return v.Origin
		}
	}
	if v := vars.Get("ansible_ssh_extra_args"); v != nil && forgetsKeys().MatchString(v.Text()) {
		return v.Origin
	}
	return ""
}
