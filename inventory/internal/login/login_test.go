package login

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// host takes variables as name=value, without the ansible_ of their names. A name that ends in "gate" is public.
func host(name string, source int, pairs ...string) *model.Host {
	h := &model.Host{Name: name, Address: name + ".example", Source: source, Public: strings.HasSuffix(name, "gate")}
	h.Tie = &model.Tie{IDs: []string{"id-" + name}, Certain: true}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		h.Vars.Set(model.Var{Name: "ansible_" + name, Value: text, Trusted: true})
	}
	return h
}

// inventoryOf takes hosts in the order of their names, from up to three sources.
func inventoryOf(hosts ...*model.Host) *model.Inventory {
	return &model.Inventory{Hosts: hosts, Sources: []model.Reading{{Label: "a", Lineage: "a"}, {Label: "b"}, {Label: "c"}}}
}

func setting(row *settings.Row, text string) settings.Values {
	return settings.Values{}.With(row, text)
}

func TestRoutes(t *testing.T) {
	jump := func(text string) settings.Values { return setting(settings.Jump.Row, text) }
	for name, test := range map[string]struct {
		jump, inner string // for all sources, and for the second
		hosts       []*model.Host
		want        string // each host's route, or part of the error
	}{
		"private hosts jump":                       {"gate", "gate", []*model.Host{host("edge-gate", 0), host("gate", 0), host("web", 0)}, "direct direct jump:gate"},
		"none for a source":                        {"gate", "none", []*model.Host{host("db", 1), host("gate", 0), host("web", 0)}, "direct direct jump:gate"},
		"a private jump host is not behind itself": {"hub", "hub", []*model.Host{host("hub", 0), host("web", 0)}, "direct jump:hub"},
		"chain":   {"gate", "hub", []*model.Host{host("db", 1), host("gate", 0), host("hub", 1)}, "jump:hub direct jump:gate"},
		"outside": {"me@192.0.2.1", "none", []*model.Host{host("web", 0)}, "jump:me@192.0.2.1"},
		"library": {"gate", "none", []*model.Host{host("gate", 0), host("web", 0, "connection=paramiko")}, "direct jump:gate"},
		"own variables win": {
			"gate", "none",
			[]*model.Host{host("a", 0, "ssh_args=-J mine"), host("b", 0, "ssh_extra_args=-oProxyCommand=none"), host("gate", 0)},
			"own:mine direct direct",
		},
		"only ssh jumps": {
			"gate", "none",
			[]*model.Host{host("a", 0, "connection=winrm"), host("b", 0, "connection=local"), host("c", 0, "connection=aws_ssm"), host("gate", 0)},
			"direct direct direct direct",
		},
		"cycle":                    {"b", "a", []*model.Host{host("a", 0), host("b", 1)}, "behind one another"},
		"misspelt, though unused":  {"gaet", "none", []*model.Host{host("gate", 0)}, `Did you mean "gate"`},
		"left out":                 {"dropped", "none", []*model.Host{host("web", 0)}, "left out or renamed"},
		"jump host is not for ssh": {"gate", "none", []*model.Host{host("gate", 0, "connection=winrm"), host("web", 0)}, "does not reach gate by SSH"},
	} {
		t.Run(name, func(t *testing.T) {
			stacks := []Stack{{Settings: jump(test.jump), Found: []string{"dropped"}}, {Settings: jump(test.inner)}}
			inv, _, err := Apply(inventoryOf(test.hosts...), jump(test.jump), stacks)
			if err != nil {
				if said := inFull(err); !strings.Contains(said, test.want) {
					t.Errorf("got %q, want %q", said, test.want)
				}
				return
			}
			kinds := map[model.RouteKind]string{model.Direct: "direct", model.Jump: "jump:", model.OwnProxy: "own:"}
			var routes []string
			for _, h := range inv.Hosts {
				s := connection.Of(inv, h)
				routes = append(routes, kinds[s.Route.Kind]+s.Route.Via)
				if jumps := strings.HasPrefix(s.Proxy(), "ssh -W"); jumps != (s.Route.Kind == model.Jump) {
					t.Errorf("%s has the route %v, and the proxy %q", h.Name, s.Route, s.Proxy())
				}
			}
			if got := strings.Join(routes, " "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func inFull(err error) string { return strings.Join(diag.From(err).Paragraphs(), "\n") }

func TestKeys(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	holds := func(text string) Keys { return Keys{"output.k": value.Secret{Value: text}} }
	for name, test := range map[string]struct {
		keys [3]Keys // of each source; the host is in the first
		own  string
		want string // the text of the host's key, its own path, or part of the error
	}{
		"its source's":       {keys: [3]Keys{holds("one"), holds("two")}, want: "one\n"},
		"the others agree":   {keys: [3]Keys{nil, holds("two"), holds("two")}, want: "two\n"},
		"the others differ":  {keys: [3]Keys{nil, holds("two"), holds("three")}, want: "the other sources differ"},
		"nobody has it":      {want: "there is no output.k"},
		"it is no key":       {keys: [3]Keys{holds(""), holds("two")}, want: "holds no private key"},
		"its own file":       {keys: [3]Keys{holds("one")}, own: "private_key_file=/mine", want: "/mine"},
		"its own, as Jinja":  {keys: [3]Keys{holds("one")}, own: "private_key={{ mine }}", want: ""},
		"its own, as a flag": {keys: [3]Keys{holds("one")}, own: "ssh_args=-i /mine", want: ""},
	} {
		t.Run(name, func(t *testing.T) {
			given := setting(settings.Key.Row, "output.k")
			var stacks []Stack
			for _, keys := range test.keys {
				stacks = append(stacks, Stack{Settings: given, Keys: keys})
			}
			inv, files, err := Apply(inventoryOf(host("web", 0, test.own)), given, stacks)
			if err != nil {
				if test.want == "" || !strings.Contains(inFull(err), test.want) {
					t.Errorf("got %q, want %q", inFull(err), test.want)
				}
				return
			}
			got := connection.Of(inv, inv.Hosts[0]).KeyFile
			for _, file := range files {
				if err := file.Save(); err != nil {
					t.Fatal(err)
				}
			}
			if text, err := os.ReadFile(got); err == nil {
				got = string(text)
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func perMachineLogin(t *testing.T, h *model.Host) (*model.Inventory, connection.Settings) {
	t.Helper()
	given := setting(settings.HostKeys.Row, settings.HostKeysPerMachine)
	inv, _, err := Apply(inventoryOf(h), given, []Stack{{Settings: given}, {Settings: given}})
	if err != nil {
		t.Fatal(err)
	}
	return inv, connection.Of(inv, inv.Hosts[0])
}

func TestAliasStandsForTheMachine(t *testing.T) {
	_, first := perMachineLogin(t, host("web", 0))
	for name, test := range map[string]struct {
		change func(*model.Host)
		same   bool
	}{
		"renamed":       {func(h *model.Host) { h.Name = "app" }, true},
		"moved":         {func(h *model.Host) { h.Address = "192.0.2.9" }, true},
		"tainted":       {func(h *model.Host) { h.Tie.Tainted = true }, true},
		"replaced":      {func(h *model.Host) { h.Tie.IDs = []string{"new"} }, false},
		"reinstalled":   {func(h *model.Host) { h.Tie.Installation = "new" }, false},
		"another stack": {func(h *model.Host) { h.Source = 1 }, false},
	} {
		h := host("web", 0)
		test.change(h)
		_, s := perMachineLogin(t, h)
		if alias := s.Option("HostKeyAlias"); alias == "" || (alias == first.Option("HostKeyAlias")) != test.same {
			t.Errorf("%s: the alias %s became %q", name, first.Option("HostKeyAlias"), alias)
		}
	}
}

func TestHostKeysYieldOnlyToOwnVariables(t *testing.T) {
	for own, want := range map[string]string{
		"":                       "accept-new, overrides Ansible: true, notes: 0",
		"host_key_checking=true": "accept-new, overrides Ansible: true, notes: 0",
		"ssh_args=-oStrictHostKeyChecking=accept-new": "accept-new, overrides Ansible: true, notes: 0",
		"host_key_checking=false":                     "no, overrides Ansible: false, notes: 1",
		"ssh_extra_args=-oStrictHostKeyChecking=yes":  "yes, overrides Ansible: false, notes: 1",
		"ssh_args=-oUserKnownHostsFile=/dev/null":     "accept-new, overrides Ansible: true, notes: 1",
		"ssh_args=-oHostKeyAlias=mine":                ", overrides Ansible: false, notes: 1",
		"connection=paramiko":                         ", overrides Ansible: false, notes: 1",
	} {
		inv, s := perMachineLogin(t, host("web", 0, own))
		overrides := inv.Hosts[0].Vars.Get(connection.CheckingVar) != nil
		got := fmt.Sprintf("%s, overrides Ansible: %v, notes: %d", s.Option("StrictHostKeyChecking"), overrides, len(inv.Notes))
		if got != want || s.LoginErr != nil {
			t.Errorf("%s: got %q and %v, want %q", own, got, s.LoginErr, want)
		}
	}
}

// Allocations stand for work: each comparison of two names makes some.
func TestAnOutsideJumpHostIsComparedWithEachHostOnce(t *testing.T) {
	apply := func(sources int, jump string) error {
		inv, given := new(model.Inventory), setting(settings.Jump.Row, jump)
		var stacks []Stack
		for i := range sources {
			prefix := fmt.Sprintf("s%03d-", i)
			inv.Hosts = append(inv.Hosts, host(prefix+"bastion", i))
			inv.Sources = append(inv.Sources, model.Reading{Label: prefix})
			stacks = append(stacks, Stack{Settings: given, Prefix: prefix})
		}
		_, _, err := Apply(inv, given, stacks)
		return err
	}
	work := func(sources int) float64 {
		return testing.AllocsPerRun(1, func() {
			if err := apply(sources, "gate.example.test"); err != nil {
				t.Fatal(err)
			}
		})
	}
	if ratio := work(500) / work(50); ratio > 12 {
		t.Errorf("ten times the sources take %.0f times the work", ratio)
	}
	if err := apply(3, "bastoin"); err == nil || !strings.Contains(inFull(err), `Did you mean "bastion"`) {
		t.Errorf("a slip in a name without its prefix gives %v", err)
	}
}
