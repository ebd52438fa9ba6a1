package adopt_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/adopt"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/starter"
)

const secret = "correct-horse"

// awkward values must come through YAML, HCL and Jinja as they are.
var awkward = []any{
	"plain", "yes", "~", "", " padded ", "007", "1e3", "12:30", "a: b # c", "! x", "it's", `say "hi" \ there`, "two\nlines\t", "${name}", "$${x} %{ if } $", "100%",
	"é\u2028\U0001F600", "e\u0301", "{{ inventory_hostname }}", "*ref", "[x]", true, nil, json.Number("8080"), json.Number("1.0"), json.Number("1e+20"), json.Number("-0.5"),
	[]any{"a", json.Number("1"), nil}, []any{}, map[string]any{"<<": "x", "for": false, "a b": []any{"${y}"}},
}

type machine struct {
	resource, role, env string
	index, serial       int
}

func (m machine) name() string    { return fmt.Sprintf("%s-%d", m.resource, m.index) }
func (m machine) id() string      { return fmt.Sprintf("i-%08x", m.serial*7919) }
func (m machine) private() string { return fmt.Sprintf("10.0.0.%d", m.serial) }
func (m machine) public() string  { return fmt.Sprintf("203.0.113.%d", m.serial) }

func stateOf(machines []machine) []byte {
	var resources []map[string]any
	instances := map[string][]any{}
	for _, m := range machines {
		instances[m.resource] = append(instances[m.resource], map[string]any{"index_key": m.index, "attributes": map[string]any{
			"id": m.id(), "private_ip": m.private(), "public_ip": m.public(), "instance_type": "t3." + m.resource,
			"tags": map[string]any{"Name": m.name(), "Role": m.role, "Env": m.env},
		}})
	}
	for _, name := range value.Keys(instances) {
		resources = append(resources, map[string]any{"mode": "managed", "type": "aws_instance", "name": name, "instances": instances[name]})
	}
	text, _ := json.Marshal(map[string]any{"version": 4, "lineage": "l", "resources": resources})
	return text
}

// A team has a stack, and habits by which it writes its inventory.
type team struct {
	machines      []machine
	name, address func(machine) string
	groups        map[string]func(machine) bool
	children      map[string][]string
	groupVars     map[string]model.Vars
	hostVars      map[string]func(machine) *model.Var
	// lost are the words for what no rule can carry over.
	lost     []string
	stranger bool
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func newTeam(seed uint64) *team {
	r := rand.New(rand.NewPCG(seed, 0))
	tm := &team{children: map[string][]string{}, groupVars: map[string]model.Vars{}, hostVars: map[string]func(machine) *model.Var{}}
	for _, resource := range []string{"vm", "pg", "mq"}[:1+r.IntN(3)] {
		role := pick(r, "front", "back")
		for i := range 1 + r.IntN(4) {
			tm.machines = append(tm.machines, machine{resource, role, pick(r, "prod", "test"), i, len(tm.machines) + 1})
		}
	}
	tm.name = pick(r, machine.name, machine.id, machine.private,
		func(m machine) string { return m.name() + ".example.com" },
		func(m machine) string { return fmt.Sprintf("%c%02d", m.resource[1], m.index+1) },
		func(m machine) string { return fmt.Sprintf("pet%c", 'a'+m.serial) })
	tm.address = pick(r, machine.private, machine.public, func(m machine) string {
		return map[bool]string{true: m.public(), false: m.private()}[m.resource == "vm"]
	})
	some := r.Uint32()
	tm.groups = map[string]func(machine) bool{
		"apps":     func(m machine) bool { return m.resource == "vm" },
		"stores":   func(m machine) bool { return m.resource != "vm" },
		"web-tier": func(m machine) bool { return m.role == "front" },
		"live":     func(m machine) bool { return m.env == "prod" },
		"canary":   func(m machine) bool { return m.env == "test" && m.resource == "vm" },
		"chosen":   func(m machine) bool { return some>>m.serial&1 == 1 },
	}
	for _, name := range value.Keys(tm.groups) {
		if r.IntN(3) == 0 {
			delete(tm.groups, name)
		} else if parent := pick(r, "", "site", "other"); parent != "" {
			tm.children[parent] = append(tm.children[parent], name)
		}
	}
	anyVar := func(name string) model.Var {
		return model.Var{Name: name, Value: pick(r, awkward...), Trusted: r.IntN(4) > 0}
	}
	for _, group := range slices.Concat([]string{ansible.All}, value.Keys(tm.groups), value.Keys(tm.children)) {
		tm.groupVars[group] = model.Vars{anyVar(pick(r, "colour", "size"))}
	}
	own := map[int]model.Var{}
	for _, m := range tm.machines {
		own[m.serial] = anyVar(pick(r, "colour", "note", "note"))
	}
	tm.hostVars["own"] = func(m machine) *model.Var { return new(own[m.serial]) }
	tm.hostVars["ip"] = func(m machine) *model.Var { return &model.Var{Name: "ip", Value: m.private()} }
	tm.hostVars["flavor"] = func(m machine) *model.Var { return &model.Var{Name: "instance_type", Value: "t3." + m.resource} }
	if r.IntN(4) == 0 {
		tm.hostVars["secret"] = func(machine) *model.Var { return &model.Var{Name: "db_password", Value: secret, Trusted: true} }
		tm.hostVars["holder"] = func(machine) *model.Var { return &model.Var{Name: "db_login", Value: "-p" + secret, Trusted: true} }
		tm.lost = append(tm.lost, "db_password", "db_login")
	}
	if tm.stranger = r.IntN(4) == 0; tm.stranger {
		tm.lost = append(tm.lost, "printer")
	}
	return tm
}

// written returns the team's inventory, in which a host has only its own variables.
func (tm *team) written() *model.Inventory {
	inv := &model.Inventory{Vars: tm.groupVars[ansible.All]}
	for _, name := range slices.Sorted(slices.Values(slices.Concat(value.Keys(tm.groups), value.Keys(tm.children)))) {
		inv.Groups = append(inv.Groups, &model.Group{Name: name, Children: tm.children[name], Vars: tm.groupVars[name]})
	}
	for _, parent := range value.Keys(tm.children) {
		for _, child := range tm.children[parent] {
			inv.Group(child).Parents = []string{parent}
		}
	}
	for _, m := range tm.machines {
		h := &model.Host{Name: tm.name(m), Vars: model.Vars{{Name: ansible.HostVar, Value: tm.address(m)}}}
		for _, varOf := range tm.hostVars {
			if v := varOf(m); v.Name != "" {
				h.Vars.Set(*v)
			}
		}
		for _, name := range value.Keys(tm.groups) {
			if tm.groups[name](m) {
				h.Groups = append(h.Groups, model.Membership{Group: name})
				inv.Group(name).Hosts = append(inv.Group(name).Hosts, h.Name)
			}
		}
		inv.Hosts = append(inv.Hosts, h)
	}
	if tm.stranger {
		inv.Hosts = append(inv.Hosts, &model.Host{Name: "printer"})
	}
	slices.SortFunc(inv.Hosts, func(a, b *model.Host) int { return strings.Compare(a.Name, b.Name) })
	return inv
}

// asListed gives each host all its variables, as Ansible does.
func asListed(inv *model.Inventory) adopt.Other {
	for _, h := range inv.Hosts {
		h.Vars = inv.VarsOf(h)
	}
	return adopt.Other{Inventory: inv, Name: "hosts"}
}

// build returns the inventory of a state under a config.
func build(t *testing.T, state []byte, config string) (*model.Inventory, inventory.Request) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "terraform.tfstate"), state, 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := inventory.NewRequest(filepath.Join(dir, settings.ConfigName), []byte("sources: [terraform.tfstate]\n"+config))
	if err != nil {
		t.Fatalf("%v\n%s", err, config)
	}
	r.Rules.KeepFacts = true
	inv, err := inventory.Load(t.Context(), r)
	if err != nil {
		t.Fatalf("%v\n%s", err, config)
	}
	return inv, r
}

// derive returns the config that makes a state's inventory like another, and how the two then compare.
func derive(t *testing.T, state []byte, other adopt.Other) (string, *adopt.Comparison) {
	t.Helper()
	plain, _ := build(t, state, "")
	rules, err := adopt.Derive(plain, other, other.Without(func(model.Var) bool { return true }), nil)
	if err != nil {
		t.Fatal(err)
	}
	lines := []string{rules.Text()}
	for row := range rules.Settings {
		text := strings.Join(rules.Settings.Texts(row), ", ")
		if row.Split != nil {
			text = "[" + text + "]"
		}
		lines = append(lines, row.Key+": "+text+"\n")
	}
	config := strings.Join(lines, "")
	ours, r := build(t, state, config)
	return config, adopt.Compare(ours, other, settings.Jump.In(r.Settings))
}

// unlike is a comparison of its own, which returns the names of what ours lacks.
func unlike(ours, other *model.Inventory) (names []string) {
	for _, theirs := range other.Hosts {
		h := ours.Host(theirs.Name)
		if h == nil {
			names = append(names, theirs.Name)
			continue
		}
		for _, v := range theirs.Vars {
			got := ours.VarsOf(h).Get(v.Name)
			if got == nil || !reflect.DeepEqual(got.Value, v.Value) || got.Template() != v.Template() {
				names = append(names, v.Name)
			}
		}
		for _, g := range other.Groups {
			if ours.Group(g.Name) == nil || slices.Contains(ours.GroupsOf(h), ours.Group(g.Name)) != slices.Contains(other.GroupsOf(theirs), g) {
				names = append(names, g.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func TestAllIsCarriedOverOrNamed(t *testing.T) {
	for seed := range uint64(100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tm := newTeam(seed)
			state, other := stateOf(tm.machines), asListed(tm.written())
			config, comparison := derive(t, state, other)
			ours, _ := build(t, state, config)
			said := comparison.Differences.Error()
			if got, want := unlike(ours, other.Inventory), slices.Sorted(slices.Values(tm.lost)); !slices.Equal(got, want) {
				t.Errorf("%v are not carried over, want %v\n%s\n%s", got, want, said, config)
			}
			if len(comparison.Differences) != len(tm.lost) || slices.ContainsFunc(tm.lost, func(word string) bool { return !strings.Contains(said, word) }) {
				t.Errorf("the differences should name just %v:\n%s", tm.lost, said)
			}
			if strings.Contains(config+said, secret) {
				t.Errorf("the secret got out:\n%s\n%s", said, config)
			}
		})
	}
}

// Where a habit shows in the stack, the rules follow it for a machine that is added later.
func TestRulesHoldForTheNextMachine(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tm := newTeam(seed)
			tm.machines = []machine{
				{"vm", "front", "prod", 0, 1}, {"vm", "front", "test", 1, 2}, {"vm", "front", "prod", 2, 3},
				{"pg", "back", "prod", 0, 4}, {"pg", "back", "test", 1, 5}, {"mq", "front", "test", 0, 6}, {"mq", "front", "prod", 1, 7},
			}
			if strings.HasPrefix(tm.name(machine{resource: "vm"}), "pet") {
				tm.name = machine.name
			}
			tm.groups["chosen"] = func(m machine) bool { return m.resource != "pg" && m.role == "front" }
			delete(tm.hostVars, "own")
			for group, vars := range tm.groupVars {
				tm.groupVars[group] = model.Vars{{Name: vars[0].Name, Value: vars[0].Value, Trusted: true}}
			}
			config, _ := derive(t, stateOf(tm.machines), asListed(tm.written()))
			tm.machines = append(tm.machines, machine{"vm", "front", "test", 3, 8}, machine{"pg", "back", "prod", 2, 9})
			ours, _ := build(t, stateOf(tm.machines), config)
			if got, want := unlike(ours, asListed(tm.written()).Inventory), slices.Sorted(slices.Values(tm.lost)); !slices.Equal(got, want) {
				t.Errorf("%v differ after a scale-out, want %v\n%s", got, want, config)
			}
			if strings.Contains(config, adopt.ListMark) {
				t.Errorf("a rule needs no names:\n%s", config)
			}
		})
	}
}

// fileOf writes an inventory as the JSON that Ansible's yaml plugin reads.
func fileOf(inv *model.Inventory) []byte {
	values := func(vars model.Vars) map[string]any {
		all := map[string]any{}
		for _, v := range vars {
			if all[v.Name] = v.Value; v.Unsafe(v.Text()) {
				all[v.Name] = map[string]any{"__ansible_unsafe": v.Value}
			}
		}
		return all
	}
	keys := func(names []string) map[string]any {
		all := map[string]any{}
		for _, name := range names {
			all[name] = nil
		}
		return all
	}
	hosts := map[string]any{}
	for _, h := range inv.Hosts {
		hosts[h.Name] = values(h.Vars)
	}
	groups := map[string]any{ansible.All: map[string]any{"hosts": hosts, "vars": values(inv.Vars)}}
	for _, g := range inv.Groups {
		groups[g.Name] = map[string]any{"hosts": keys(g.Hosts), "children": keys(g.Children), "vars": values(g.Vars)}
	}
	text, _ := json.Marshal(groups)
	return text
}

// The same with init and check, for which Ansible reads both inventories. That takes seconds, so the seeds are few.
func TestInitThenCheck(t *testing.T) {
	if _, err := exec.LookPath("ansible-inventory"); err != nil {
		t.Skip("needs Ansible: run `make tools`")
	}
	for _, seed := range []uint64{1, 2} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Chdir(t.TempDir())
			t.Setenv("HOME", t.TempDir())
			tm := newTeam(seed)
			for name, text := range map[string][]byte{"terraform.tfstate": stateOf(tm.machines), "hosts.json": fileOf(tm.written())} {
				if err := os.WriteFile(name, text, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			other, err := adopt.Read(t.Context(), "hosts.json", settings.ConfigName)
			if err != nil {
				t.Fatal(err)
			}
			draft, err := starter.Draft(t.Context(), inventory.Request{Home: "."}, settings.ConfigName, &other)
			if err != nil {
				t.Fatal(err)
			}
			r, err := inventory.NewRequest(settings.ConfigName, draft.Text)
			if err != nil {
				t.Fatal(err)
			}
			ours, err := inventory.Load(t.Context(), r)
			if err != nil {
				t.Fatal(err)
			}
			checked, err := adopt.Check(t.Context(), ours, other, r.Config)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(checked.Differences, draft.Differences) || len(checked.Differences) != len(tm.lost) {
				t.Errorf("want just %v. init named:\n%v\ncheck found:\n%v\n%s", tm.lost, draft.Differences, checked.Differences, draft.Text)
			}
		})
	}
}
