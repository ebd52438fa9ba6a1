package connection

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// settingsOf takes variables as name=value, without the ansible_ of their names.
func settingsOf(pairs ...string) Settings {
	var vars model.Vars
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		v := model.Var{Name: "ansible_" + name, Value: text, Trusted: true}
		if text == "null" {
			v.Value = nil
		}
		vars.Set(v)
	}
	return From(vars, "name")
}

func TestEndpointIsThePlugins(t *testing.T) {
	everyones := []string{"host=h", "ssh_host=s", "paramiko_host=pa", "libssh_host=l", "winrm_host=w", "psrp_host=ps"}
	ports := []string{"port=1", "ssh_port=2", "paramiko_port=3", "winrm_port=4", "psrp_port=5"}
	for plugin, want := range map[string]string{
		"ssh": "s:2", "ansible.builtin.paramiko_ssh": "pa:3",
		"ansible.netcommon.libssh": "l:2", "winrm": "w:4", "psrp": "ps:5",
	} {
		if got := settingsOf(append(append(everyones, ports...), "connection="+plugin)...).Endpoint(); got != want {
			t.Errorf("%s goes to %s, want %s", plugin, got, want)
		}
	}
	for _, test := range []struct {
		want string
		vars []string
	}{
		{"name:22", nil},
		{"h:1", []string{"host=h", "ssh_host=null", "port=1", "ssh_port=null"}},
		{"name:5986", []string{"connection=winrm", "winrm_scheme=http", "psrp_protocol=http", "psrp_port=5"}},
		{"name:5986", []string{"connection=psrp", "winrm_scheme=http", "winrm_port=4"}},
		{"name:5985", []string{"connection=psrp", "psrp_protocol=http"}},
		{"name:7", []string{"port=1", "ssh_args=-p 7"}},
		{"name:1", []string{"port=1", "ssh_common_args=-p 7"}},
		{"name:7", []string{"ssh_extra_args=-Cp7"}},
		{"name.example:22", []string{"ssh_common_args=-o 'Hostname %h.example'"}},
		{"name:22", []string{"connection=paramiko", "ssh_common_args=-p 7"}},
	} {
		if got := settingsOf(test.vars...).Endpoint(); got != test.want {
			t.Errorf("%q goes to %s, want %s", test.vars, got, test.want)
		}
	}
}

func TestWindowsIsReachedBySSHUnlessTold(t *testing.T) {
	h := &model.Host{Address: "win", Groups: []model.Membership{{Group: model.Windows}}}
	inv := &model.Inventory{Hosts: []*model.Host{h}, Groups: []*model.Group{{Name: model.Windows}}}
	if s := Of(inv, h); s.Kind != SSH || s.Endpoint() != "win:22" {
		t.Errorf("got kind %d at %s", s.Kind, s.Endpoint())
	}
}

func TestOwnProxy(t *testing.T) {
	for _, test := range []struct {
		want string
		vars []string
	}{
		{"a", []string{"ssh_common_args=-vAJ a"}},
		{"nc %h %p", []string{`ssh_args=-o "proxycommand nc %h %p"`, "ssh_common_args=-o ProxyJump=a"}},
		{"", []string{"ssh_common_args=-o ProxyCommand=none", "ssh_extra_args=-o ProxyJump=a"}},
		{"", []string{"ssh_common_args=-E -Jlog"}},
		{"", []string{"connection=paramiko", "ssh_common_args=-J a"}},
		{"nc %h 100%%", []string{"connection=paramiko", "paramiko_proxy_command=nc %h 100%"}},
	} {
		if got := settingsOf(test.vars...).Route.Via; got != test.want {
			t.Errorf("%q jumps through %q, want %q", test.vars, got, test.want)
		}
	}
}

func TestCommandHasAnsiblesOrder(t *testing.T) {
	t.Setenv("HOME", "/home/50%")
	s := settingsOf("ssh_executable=wrapper", "user=u", "port=2", "private_key_file=~/a b/%h/100%",
		"ssh_args=-C", "host_key_checking=False", "ssh_common_args=-4", "ssh_extra_args=-A")
	want := []string{
		"wrapper", "first", "-p", "2", "-l", "u", "-o", `IdentityFile="/home/50%%/a b/%h/100%%"`,
		"-C", "-o", "StrictHostKeyChecking=no", "-4", "-A", "last", "--", "name",
	}
	if diff := cmp.Diff(want, s.Command([]string{"first"}, []string{"last"})); diff != "" {
		t.Error(diff)
	}
}

func TestJinjaHidesOnlyWhatItHolds(t *testing.T) {
	if s := settingsOf("user={{ me }}"); s.LoginErr == nil || s.EndpointErr != nil {
		t.Errorf("a user: got %v and %v", s.LoginErr, s.EndpointErr)
	}
	if s := settingsOf("ssh_common_args=-J {{ jump }}"); s.LoginErr == nil || s.EndpointErr == nil {
		t.Errorf("arguments: got %v and %v", s.LoginErr, s.EndpointErr)
	}
}
