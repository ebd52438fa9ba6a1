package guard_test

import (
	"fmt"
	"testing"
)

func TestAnUnknownValueCountsUnlessOnlyTheProviderSetsIt(t *testing.T) {
	const plan = `{"format_version": "1.2",
		"output_changes": {"ips": {"before": {"a": {"ip": "10.0.0.1", "id": "1"}}}},
		"prior_state": {"values": {"root_module": {"resources": [{"type": "acme_vm", "name": "a", "values": {}, "depends_on": [%s]}]}}},
		"resource_changes": [
			{"type": "acme_image", "name": "new", "change": {"actions": ["create"]}},
			{"type": "acme_vm", "name": "a", "change": {"actions": ["update"],
				"before": {"id": "1", "os": "a", "disk": [{"size": 1}]}, "after": {"id": "1", "os": "a", "disk": [{"size": 1}]}, "after_unknown": {%s}}}],
		"configuration": {"root_module": {"resources": [{"mode": "managed", "type": "acme_vm", "name": %q, "expressions": {%s}}]}}}`
	const image, reference = `"acme_image.new"`, `{"references": ["acme_image.new.id"]}`
	for _, c := range []struct {
		name, dependsOn, unknown, block, expressions string
		unsure                                       bool
	}{
		{"a computed attribute", image, `"os": true`, "a", ``, false},
		{"a configured one", image, `"os": true`, "a", `"os": ` + reference, true},
		{"a function's result", ``, `"os": true`, "a", `"os": {}`, true},
		{"one that the plan does not describe", ``, `"os": true`, "other", ``, true},
		{"a computed part of a block", ``, `"disk": [{"path": true}]`, "a", `"disk": [{"size": {"references": ["var.size"]}}]`, false},
		{"a configured part", ``, `"disk": [{"path": true}]`, "a", `"disk": [{"path": ` + reference + `}]`, true},
		{"a part of a constant", ``, `"disk": [{"path": true}]`, "a", `"disk": {"constant_value": [{"size": 1}]}`, false},
		{"a computed list", ``, `"disk": true`, "a", ``, false},
		{"what may be a dynamic block", image, `"disk": true`, "a", ``, true},
	} {
		verdict := mustJudge(t, "outputs: ips", fmt.Sprintf(plan, c.dependsOn, c.unknown, c.block, c.expressions))
		if got := impactsOf(verdict); (got == "a unsure acme_vm.a") != c.unsure || (got == "") == c.unsure {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}
