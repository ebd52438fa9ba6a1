package guard_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/guard"
)

func TestMain(m *testing.M) {
	// A fixed seed, unless the command line gives another.
	for name, text := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, text); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

type object = map[string]any

// planOf builds a plan from an output's value and lines of
// "[deposed:]ACTIONS TYPE.NAME[=KEY] BEFORE [=> AFTER [=> AFTER_UNKNOWN]]".
func planOf(output, changes string) string {
	var list []string
	for line := range strings.Lines(strings.TrimSpace(changes)) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		actions, deposed := strings.CutPrefix(fields[0], "deposed:")
		block, key, _ := strings.Cut(fields[1], "=")
		resourceType, name, _ := strings.Cut(block, ".")
		details := object{"actions": strings.Split(actions, ",")}
		for i, values := range strings.Split(fields[2], " => ") {
			details[[]string{"before", "after", "after_unknown"}[i]] = json.RawMessage(values)
		}
		change := object{"mode": "managed", "type": resourceType, "name": name, "change": details}
		if key != "" {
			change["index"] = json.RawMessage(key)
		}
		if deposed {
			change["deposed"] = "00000001"
		}
		text, _ := json.Marshal(change)
		list = append(list, string(text))
	}
	return fmt.Sprintf(`{"format_version": "1.2", "output_changes": {"ips": {"before": %s}}, "resource_changes": [%s]}`, output, strings.Join(list, ","))
}

// judge returns the verdict on a plan, given the text of a config.
func judge(t *testing.T, configText string, plan io.Reader) (*guard.Verdict, error) {
	t.Helper()
	var r inventory.Request
	var err error
	r.Config, err = config.Parse(filepath.Join("testdata", "c.yml"), []byte(configText))
	if err != nil {
		t.Fatal(err)
	}
	r.Stdin = plan
	return inventory.Guard(t.Context(), r, "-")
}

func mustJudge(t *testing.T, configText, plan string) *guard.Verdict {
	t.Helper()
	verdict, err := judge(t, configText, strings.NewReader(plan))
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func impactsOf(verdict *guard.Verdict) string {
	var impacts []string
	for _, h := range verdict.Hosts {
		impacts = append(impacts, fmt.Sprint(h.Host, " ", h.Action, " ", h.Resource))
	}
	return strings.Join(impacts, "; ")
}
