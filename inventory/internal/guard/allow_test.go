package guard_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAllowTakesHostsAndAddresses(t *testing.T) {
	const changes = `delete aws_instance.web="a,b" {"id": "i-1", "tags": {"Name": "web1"}}
		delete aws_instance.web="c" {"id": "i-2", "tags": {"Name": "web2"}}
		no-op aws_instance.db {"id": "i-3", "ebs_block_device": [{"volume_id": "v1"}, {"volume_id": "v2"}]}
		delete aws_ebs_volume.data {"id": "v1"}
		delete aws_ebs_volume.logs {"id": "v2"}
		delete aws_autoscaling_group.pool {"desired_capacity": 2}`
	const pool = "aws_autoscaling_group.pool"
	for _, c := range []struct{ allow, ignore, want string }{
		{"", "", ""},
		{"all", "", "db web1 web2"},
		{"a*", "", ""},
		{"*.*", "", ""},
		{pool, "", pool},
		{"", pool, pool},
		{"", "aws_instance.web db", ""},
		{"aws_instance.web", "", "web1 web2"},
		{"aws_instance.we", "", ""},
		{`aws_instance.web["a,b"]`, "", "web1"},
		{`db, aws_instance.web["a,b"],` + pool, "", "db web1 " + pool},
		{"aws_instance.*", "", "db web1 web2"},
		{"aws_ebs_volume.data", "", ""},
		{"aws_ebs_volume.data,aws_ebs_volume.logs", "", "db"},
		{"aws_instance.db", "", "db"},
		{"all:!db", pool, "web1 web2 " + pool},
		{"aws_instance.web,!web2", "", "an error"},
	} {
		verdict := mustJudge(t, "", planOf("null", changes))
		var flags, allowed []string
		if c.allow != "" {
			flags = []string{c.allow}
		}
		if _, err := verdict.Allow(flags, strings.Fields(c.ignore)); err != nil {
			allowed = []string{"an error"}
		}
		for _, h := range verdict.Hosts {
			if h.Allowed {
				allowed = append(allowed, h.Host)
			}
		}
		for _, l := range verdict.Losses {
			if l.Allowed {
				allowed = append(allowed, l.Resource)
			}
		}
		if got := strings.Join(allowed, " "); got != c.want {
			t.Errorf("--allow %q --ignore %q allows %q, want %q", c.allow, c.ignore, got, c.want)
		}
	}
}

func TestAnAddressAllowsNoHostThatMayBeAnotherResource(t *testing.T) {
	plan := planOf(`{"a": "10.0.0.1"}`, "delete acme_box.x {}\ndelete acme_box.y {}")
	for allow, want := range map[string]bool{"acme_box.x": true, "acme_box.x,acme_box.y": false} {
		verdict := mustJudge(t, "outputs: ips", plan)
		notes, err := verdict.Allow([]string{allow}, nil)
		if err != nil || verdict.Forbids() != want || strings.Contains(notes.Error(), "because of acme_box.y") != want {
			t.Errorf("--allow %s: forbidden is %v, with %v and %v", allow, verdict.Forbids(), notes, err)
		}
	}
}

func TestAGroupIsALossOnlyIfSomeMemberIsNoHost(t *testing.T) {
	for size, want := range map[int]int{2: 0, 3: 1} {
		verdict := mustJudge(t, "from: members", fmt.Sprintf(`{"format_version": "1.2",
			"prior_state": {"values": {"root_module": {"resources": [{"mode": "data", "type": "aws_instances", "name": "web",
				"values": {"ids": ["i-1", "i-2"], "private_ips": ["10.0.0.1", "10.0.0.2"]}}]}}},
			"resource_changes": [{"type": "aws_eks_node_group", "name": "web", "change": {"actions": ["update"],
				"before": {"version": "1", "scaling_config": [{"desired_size": %[1]d}]},
				"after": {"version": "2", "scaling_config": [{"desired_size": %[1]d}]}}}]}`, size))
		if got := impactsOf(verdict); got != "i-1 unsure aws_eks_node_group.web; i-2 unsure aws_eks_node_group.web" || len(verdict.Losses) != want {
			t.Errorf("with %d members: got %q and the losses %v", size, got, verdict.Losses)
		}
	}
}
