package login

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

const (
	oneKey     = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB"
	anotherKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC"
)

func withKeys(h *model.Host, keys ...string) *model.Host {
	h.HostKeys = keys
	return h
}

func TestARecordedKeyLeavesKnownHostsNoSay(t *testing.T) {
	_, first := perMachineLogin(t, host("web", 0))
	inv, pinned := perMachineLogin(t, withKeys(host("web", 0), oneKey, anotherKey))
	alias := pinned.Option("HostKeyAlias")
	if alias == first.Option("HostKeyAlias") || inv.Hosts[0].KeyAlias != "" {
		t.Errorf("the alias of the first contact is still in use: %s", alias)
	}
	if want := alias + " " + oneKey + `\n` + alias + " " + anotherKey; !strings.Contains(pinned.Option("KnownHostsCommand"), want) {
		t.Errorf("got %q, want it to print %q", pinned.Option("KnownHostsCommand"), want)
	}
	inv, _ = perMachineLogin(t, withKeys(host("web", 0, "ssh_args=-oUserKnownHostsFile=/dev/null"), oneKey))
	if inv.Hosts[0].Vars.Get(connection.CheckingVar) == nil {
		t.Error("with no file of known hosts, ansible.cfg could turn the check off")
	}
}

func TestWhatIsNoKeyIsNotPinned(t *testing.T) {
	given := setting(settings.HostKeys.Row, settings.HostKeysPerMachine)
	for _, text := range []string{
		"", "ssh-ed25519", oneKey + "\n", oneKey + " comment", oneKey + `" "`, oneKey + `\n* ` + anotherKey,
		"@cert-authority AAAA", "ssh-rsa %h", "ssh-rsa ${HOME}", "ssh-rsa {{x}}", "ssh-rsa " + strings.Repeat("A", 1<<20),
	} {
		_, _, err := Apply(inventoryOf(withKeys(host("web", 0), oneKey, text)), given, []Stack{{Settings: given}})
		if err == nil || !strings.Contains(err.Error(), "is no host key") {
			t.Errorf("%.100q: got %v", text, err)
		}
	}
}

func TestAcceptedKeys(t *testing.T) {
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("skipped: the tests that need ssh")
	}
	for name, test := range map[string]struct {
		known string // with ALIAS for the machine's
		want  string // the key, or part of the note
	}{
		"stored":                 {"web.example " + anotherKey + "\nALIAS " + oneKey, oneKey},
		"stored twice":           {"ALIAS " + oneKey + "\nALIAS " + oneKey, oneKey},
		"only by its address":    {"web.example " + oneKey, "ssh has stored none"},
		"vouched for":            {"@cert-authority * " + oneKey, "ssh has stored none"},
		"either might have done": {"* " + anotherKey + "\nALIAS " + oneKey, "either of two keys"},
	} {
		file := filepath.Join(t.TempDir(), "known hosts")
		inv, s := perMachineLogin(t, host("web", 0, `ssh_args=-F /dev/null -o 'UserKnownHostsFile="`+file+`"'`))
		if err := os.WriteFile(file, []byte(strings.ReplaceAll(test.known, "ALIAS", inv.Hosts[0].KeyAlias)+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		keys, notes := AcceptedKeys(t.Context(), inv, []Login{{Host: inv.Hosts[0], Settings: s}})
		got := strings.Join(append(keys["web"], notes.Paragraphs()...), "; ")
		if !strings.Contains(got, test.want) || len(keys)+len(notes) != 1 {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestOverridesOfARecordedKey(t *testing.T) {
	inv, _ := perMachineLogin(t, withKeys(host("web", 0), oneKey))
	for outside, want := range map[string]bool{
		"user=me": false, "ssh_common_args=-C": false, "connection=local": false,
		"connection=winrm": true, "connection=paramiko": true,
	} {
		told := &ask.Connection{Vars: map[string]ask.Setting{}}
		for _, v := range layered(inv.Hosts[0].Vars, host("web", 0, outside).Vars) {
			told.Vars[v.Name] = ask.Setting{Value: cmp.Or(v.Plain, v.Text())}
		}
		if err := CheckOverrides([]Login{Of(inv, inv.Hosts[0], told)}); (err != nil) != want {
			t.Errorf("%s: got %v", outside, err)
		}
	}
}
