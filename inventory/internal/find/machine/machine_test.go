package machine

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

func TestMain(m *testing.M) {
	// A fixed seed, unless the command line gives another.
	for name, text := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, text); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// A stack maps addresses such as "data.aws_instances.web" to attributes in JSON.
// Further fields of the instance may follow the attributes, after a comma.
type stack map[string]string

// read keeps of s only what require asks for, so a test fails if that is too little.
func (s stack) read(t *testing.T, require func(*state.Need)) *state.State {
	t.Helper()
	var resources []string
	for address, attributes := range s {
		mode := "managed"
		if rest, isData := strings.CutPrefix(address, "data."); isData {
			mode, address = "data", rest
		}
		resourceType, name, _ := strings.Cut(address, ".")
		resources = append(resources, fmt.Sprintf(
			`{"mode": %q, "type": %q, "name": %q, "instances": [{"attributes": %s}]}`, mode, resourceType, name, attributes))
	}
	var need state.Need
	require(&need)
	text := `{"version": 4, "outputs": {}, "resources": [` + strings.Join(resources, ",") + `]}`
	st, err := state.Read(strings.NewReader(text), need)
	if err != nil {
		t.Fatal(err)
	}
	return st
}

func requireMachines(need *state.Need) { Require(need, nil, nil) }

func (s stack) machines(t *testing.T) []*Machine {
	t.Helper()
	machines, err := Find(s.read(t, requireMachines), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return machines
}

// only returns the one machine of s.
func (s stack) only(t *testing.T) *Machine {
	t.Helper()
	machines := s.machines(t)
	if len(machines) != 1 {
		t.Fatalf("%v has %d machines, want 1", s, len(machines))
	}
	return machines[0]
}

// sensitive marks a top-level attribute, when it follows the attributes in a [stack].
func sensitive(attribute string) string {
	return `, "sensitive_attributes": [[{"type": "get_attr", "value": "` + attribute + `"}]]`
}
