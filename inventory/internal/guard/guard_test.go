package guard

import (
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

func TestAListedMemberGoesWithItsScalingGroup(t *testing.T) {
	for deleted, want := range map[string]string{"aws_autoscaling_group": Unsure, "aws_lambda_function": ""} {
		text := `{"format_version": "1.2", "prior_state": {"values": {"root_module": {"resources": [
			{"mode": "data", "type": "aws_instances", "name": "web", "values": {"ids": ["i-1"], "private_ips": ["10.0.0.1"]}}]}}},
			"resource_changes": [{"type": "` + deleted + `", "name": "web", "change": {"actions": ["delete"], "before": {}}}]}`
		var need state.Need
		machine.Require(&need, nil, nil)
		tie.Require(&need)
		Require(&need)
		p, err := state.ReadPlan(strings.NewReader(text), need)
		if err != nil {
			t.Fatal(err)
		}
		member := &candidate.Host{Machine: machine.Listed(p.Before)[0]}
		ties := tie.All(stack.New(p.Before, nil, nil), []*candidate.Host{member}, tie.Context{})
		impact, _ := NewJudge(p, NewGraph(p), nil, ties).Impact(ties[member])
		if impact.Action != want {
			t.Errorf("deleting a %s gives %+v, want %q", deleted, impact, want)
		}
	}
}
