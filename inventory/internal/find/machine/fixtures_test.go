package machine_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/script"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

const (
	machineFixtures = "../../../../testdata/machines"
	machineSecret   = "SECRET-MARKER"
)

// A machineCase holds the right answers for one fixture. The README beside the fixtures describes it.
type machineCase struct {
	Hosts   map[string]machineFacts      `json:"hosts"`
	LeftOut map[string]string            `json:"left_out"`
	Orders  map[string]map[string]string `json:"orders"`
}

type machineFacts struct {
	Host     string      `json:"ansible_host"`
	Port     json.Number `json:"ansible_port"`
	Public   string      `json:"public"`
	Private  string      `json:"private"`
	IPv6     string      `json:"ipv6"`
	Zone     string      `json:"zone"`
	Tags     any         `json:"tags"`
	Flags    []string    `json:"flags"`
	Identity string      `json:"identity"`
}

func TestMachineTypesHaveFixtures(t *testing.T) {
	files, err := filepath.Glob(machineFixture("*"))
	if err != nil {
		t.Fatal(err)
	}
	var fixtures []string
	for _, file := range files {
		fixtures = append(fixtures, strings.TrimSuffix(filepath.Base(file), ".tfstate"))
	}
	for where, types := range map[string][]string{
		"testdata/machines": fixtures,
		"expected.json":     slices.Collect(maps.Keys(machineCases(t))),
	} {
		slices.Sort(types)
		if diff := cmp.Diff(machine.Types(), types); diff != "" {
			t.Errorf("types (-table +%s):\n%s", where, diff)
		}
	}
}

func TestMachineFixtures(t *testing.T) {
	for resourceType, want := range machineCases(t) {
		t.Run(resourceType, func(t *testing.T) {
			c := "sources: [" + resourceType + ".tfstate]\nstrict: false\n"
			unreachable := slices.Contains(slices.Collect(maps.Values(want.LeftOut)), "no address")
			if _, err := inventory.Examine(t.Context(), machineRequest(t, c)); (err != nil) != unreachable {
				t.Errorf("a running machine has no address: %v, but the error is: %v", unreachable, err)
			}

			c += "missing_address: skip\n"
			r := machineRequest(t, c)
			_, plain := loadMachines(t, r)
			r.Trace = true
			inv, traced := loadMachines(t, r)
			if diff := cmp.Diff(plain, traced); diff != "" {
				t.Errorf("Trace changes the inventory (-off +on):\n%s", diff)
			}
			if strings.Contains(plain, machineSecret) {
				t.Errorf("the inventory holds a secret:\n%s", plain)
			}
			want.checkHosts(t, inv)
			want.checkLeftOut(t, inv)
			want.checkOrders(t, c)
		})
	}
}

func (want machineCase) checkHosts(t *testing.T, inv *model.Inventory) {
	t.Helper()
	got := map[string]machineFacts{}
	for _, h := range inv.Hosts {
		facts := machineFactsOf(h)
		if want.Hosts[h.Name].Identity != "" {
			facts.Identity = strings.Join(h.Tie.IDs, " ")
		}
		got[h.Name] = facts
	}
	if diff := cmp.Diff(want.Hosts, got); diff != "" {
		t.Errorf("hosts (-want +got):\n%s", diff)
	}
}

func (want machineCase) checkLeftOut(t *testing.T, inv *model.Inventory) {
	t.Helper()
	got := map[string]string{}
	for _, o := range inv.Sources[0].LeftOut {
		got[o.What] = o.Why
		if words := want.LeftOut[o.What]; words != "" && strings.Contains(o.Why, words) {
			got[o.What] = words
		}
	}
	if !maps.Equal(want.LeftOut, got) {
		t.Errorf("left out %q, want %q", got, want.LeftOut)
	}
}

func (want machineCase) checkOrders(t *testing.T, c string) {
	t.Helper()
	for order, addresses := range want.Orders {
		inv, _ := loadMachines(t, machineRequest(t, c+"address: ["+order+"]\n"))
		got := map[string]string{}
		for _, h := range inv.Hosts {
			facts := machineFactsOf(h)
			if got[h.Name] = facts.Host; facts.Port != "" {
				got[h.Name] = net.JoinHostPort(facts.Host, facts.Port.String())
			}
		}
		if diff := cmp.Diff(addresses, got); diff != "" {
			t.Errorf("--address %s (-want +got):\n%s", order, diff)
		}
	}
}

// Expressions can read any attribute, so the allow-list of variables does not cover them.
func TestMachineSecretsAreHiddenFromExpressions(t *testing.T) {
	var exposed func(v any) bool
	exposed = func(v any) bool {
		switch v := v.(type) {
		case string:
			return strings.Contains(v, machineSecret)
		case []any:
			return slices.ContainsFunc(v, exposed)
		case map[string]any:
			return exposed(slices.Collect(maps.Values(v)))
		}
		return false
	}
	for _, resourceType := range machine.Types() {
		var state struct {
			Resources []struct {
				Type, Name string
				Instances  []struct{ Attributes map[string]any }
			}
		}
		if err := json.Unmarshal(readMachineFile(t, machineFixture(resourceType)), &state); err != nil {
			t.Fatalf("%s: %v", resourceType, err)
		}
		for _, r := range state.Resources {
			for _, instance := range r.Instances {
				for name, v := range instance.Attributes {
					if exposed(machine.HideSecrets(r.Type, name, v)) {
						t.Errorf("%s of %s.%s is not hidden", name, r.Type, r.Name)
					}
				}
			}
		}
	}
}

func machineFactsOf(h *model.Host) machineFacts {
	get := func(name string) model.Var {
		if v := h.Vars.Get(name); v != nil {
			return *v
		}
		return model.Var{}
	}
	facts := machineFacts{
		Host: get("ansible_host").Text(), Port: json.Number(get("ansible_port").Text()),
		Public: get("tf_public_ip").Text(), Private: get("tf_private_ip").Text(), IPv6: get("tf_ipv6").Text(),
		Zone: get("tf_zone").Text(), Tags: get("tf_tags").Value,
	}
	for _, m := range h.Groups {
		if flag, ok := strings.CutPrefix(m.Group, "tf_"); ok {
			facts.Flags = append(facts.Flags, flag)
		}
	}
	slices.Sort(facts.Flags)
	return facts
}

// machineRequest takes the text of a config that stands beside the fixtures.
func machineRequest(t *testing.T, text string) inventory.Request {
	t.Helper()
	c, err := config.Parse(filepath.Join(machineFixtures, "c.yml"), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return inventory.Request{Config: c}
}

// loadMachines returns the inventory and its JSON.
func loadMachines(t *testing.T, r inventory.Request) (*model.Inventory, string) {
	t.Helper()
	inv, err := inventory.Examine(t.Context(), r)
	if err != nil {
		t.Fatalf("with %v: %v", r.Settings.Fingerprint(), err)
	}
	var text strings.Builder
	if err := script.List(&text, inv); err != nil {
		t.Fatal(err)
	}
	return inv, text.String()
}

func machineCases(t *testing.T) (cases map[string]machineCase) {
	t.Helper()
	d := json.NewDecoder(bytes.NewReader(readMachineFile(t, filepath.Join(machineFixtures, "expected.json"))))
	d.DisallowUnknownFields()
	if err := d.Decode(&cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

func machineFixture(resourceType string) string {
	return filepath.Join(machineFixtures, resourceType+".tfstate")
}

func readMachineFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
