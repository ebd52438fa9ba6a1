package state

import (
	"fmt"
	"strings"
	"testing"
)

func TestPlanGivesTheStackBeforeAndItsChanges(t *testing.T) {
	p, err := ReadPlan(strings.NewReader(`{"format_version": "1.2", "complete": false,
	"planned_values": {"root_module": {"resources": [{"type": "vm", "name": "new", "values": {"id": "after"}}]}},
	"resource_changes": [
		{"type": "vm", "name": "web", "index": "a", "action_reason": "replace_because_tainted", "change": {
			"actions": ["delete", "create"], "before": {"id": "1", "pin": "x"}, "before_sensitive": {"pin": true},
			"after_unknown": {"nics": [{"ip": true}], "tags": {}}, "replace_paths": [["nics", 0, "net"]]}},
		{"type": "vm", "name": "web", "index": "a", "deposed": "k", "change": {"actions": ["delete"], "before": {"id": "0"}}},
		{"module_address": "module.m", "type": "vm", "name": "db", "previous_address": "vm.old", "change": {
			"actions": ["no-op"], "before": {"id": "2"}}},
		{"type": "vm", "name": "new", "change": {"actions": ["create"], "before": null}},
		{"mode": "data", "type": "vm", "name": "image", "change": {"actions": ["read"], "before": {"id": "d"}}}],
	"output_changes": {
		"ips": {"before": "old", "after": "new"}, "pin": {"before": "x", "after_sensitive": true}, "added": {"before": null}},
	"prior_state": {"values": {
		"outputs": {"ips": {"value": "new"}, "added": {"value": "new"}, "untargeted": {"value": "kept"}},
		"root_module": {"resources": [
			{"type": "vm", "name": "web", "index": "a", "values": {"id": "1"}, "depends_on": ["vm.untargeted"]},
			{"type": "vm", "name": "old", "values": {"id": "2"}},
			{"type": "vm", "name": "untargeted", "values": {"id": "3"}}]}}},
	"configuration": {"root_module": {"outputs": {"ips": {}}}}}`), everything("vm"))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "before", describe(p.Before), []string{
		"output.ips old",
		"output.pin x sensitive",
		"output.untargeted kept",
		"module.m.vm.db map[id:2]",
		"vm.untargeted map[id:3]",
		`vm.web["a"] map[id:1 pin:(sensitive)] tainted`,
		`vm.web["a"] map[id:0] deposed`,
	})
	var changes []string
	for _, c := range p.Changes {
		marks := word(c.Deposed, "deposed") + word(c.Deletes(), "deletes") + word(c.Creates(), "creates")
		changes = append(changes, fmt.Sprint(c.Address, marks, " ", c.ForcedBy, c.Unknown, c.DependsOn))
	}
	expect(t, "changes", changes, []string{
		`vm.web["a"] deletes creates [[nics 0 net]] [nics] [vm.untargeted]`,
		`vm.web["a"] deposed deletes [] [] [vm.untargeted]`,
		"vm.new creates [] [] []",
	})
	expect(t, "managed", p.Before.Managed, 4)
	expect(t, "moved", p.Moved, map[string]string{"vm.old": "module.m.vm.db"})
	expect(t, "deferred", p.Deferred[0].InstanceAddress(Key{}), "data.vm.image")
	expect(t, "new outputs", p.NewOutputs, []string{"added"})
	expect(t, "incomplete", p.Incomplete, true)
	expect(t, "configured outputs", len(p.Config.Outputs), 1)
}

func TestWhatIsNoPlanIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", "the input is empty"},
		{"PK\x03\x04", "a binary plan"},
		{`{"version": 4, "resources": []}`, "this is not a plan"},
		{`{"format_version": "1.0", "values": {}}`, "this is not a plan"},
		{`{"type": "version"}` + "\n" + `{"type": "planned_change"}`, "this is not a plan"},
		{`{"format_version": "2.0", "resource_changes": []}`, "is not supported"},
		{`{"format_version": "1.2", "errored": true}`, "the plan errored"},
		{`{"format_version": "1.2", "errored": "no"}`, "has the wrong form"},
		{`{"format_version": "1.2", "resource_changes": [`, "not a Terraform plan: it is truncated"},
		{`{"format_version": "1.2", "resource_changes": [{"type": "vm", "name": "a"}]}`, "a resource change is malformed"},
	} {
		_, err := ReadPlan(strings.NewReader(c.text), Need{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestPlanWithoutCompleteIsIncompleteIfItPassesOverAnObject(t *testing.T) {
	const plan = `{"format_version": "1.2", "prior_state": {"values": {"root_module": {"resources": [
		{"mode": "data", "type": "vm", "name": "image", "values": {}}, {"type": "vm", "name": "a", "values": {}}]}}},
		"resource_changes": [{"type": "vm", "name": %q, "change": {"actions": ["no-op"], "before": {}}}]}`
	for changed, want := range map[string]bool{"a": false, "b": true} {
		p, err := ReadPlan(strings.NewReader(fmt.Sprintf(plan, changed)), everything("vm"))
		if err != nil {
			t.Fatal(err)
		}
		expect(t, "incomplete with a change of "+changed, p.Incomplete, want)
	}
}

func TestAnUpdateKeepsWhatChangesAndWhatIsAskedFor(t *testing.T) {
	const plan = `{"format_version": "1.2", "resource_changes": [{"type": "vm", "name": "a", "change": {
		"actions": ["update"], "before": {"image": "a", "ip": "1", "pin": "x", "size": 1}, "after": %s,
		"after_unknown": {"ip": true, "tags": {}}}}]}`
	var need Need
	need.Keep("vm", "size")
	p, err := ReadPlan(strings.NewReader(fmt.Sprintf(plan, `{"image": "b", "pin": "x", "size": 1, "new": 2}`)), need)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "update", fmt.Sprint(*p.Changes[0].Update), "{map[image:a ip:1 size:1] map[image:b new:2 size:1] map[ip:true]}")

	_, err = ReadPlan(strings.NewReader(fmt.Sprintf(plan, "null")), need)
	if err == nil || !strings.Contains(err.Error(), "the update of vm.a lacks its values") {
		t.Errorf("got %v for an update with nothing after it", err)
	}
}
