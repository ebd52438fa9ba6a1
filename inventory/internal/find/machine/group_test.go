package machine

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

func TestScalingGroup(t *testing.T) {
	for resourceType, want := range map[string]string{
		"aws_autoscaling_group":                   "machines",
		"azurerm_linux_virtual_machine_scale_set": "machines",
		"google_compute_instance_group_manager":   "machines",
		"aws_eks_node_group":                      "nodes",
		"azurerm_kubernetes_cluster_node_pool":    "nodes",
		"google_container_node_pool":              "nodes",

		"yandex_compute_instance_group": "none", // its members are found
		"google_compute_instance_group": "none", // it lists instances that others make
		"ovh_cloud_instance_group":      "none", // a placement policy
		"aws_autoscaling_policy":        "none",
		"aws_security_group":            "none",
	} {
		got := "none"
		if g, ok := ScalingGroup(resourceType); ok && g.Kubernetes {
			got = "nodes"
		} else if ok {
			got = "machines"
		}
		if got != want {
			t.Errorf("%s runs %s, want %s", resourceType, got, want)
		}
	}
}

func TestGroupEmpty(t *testing.T) {
	for _, test := range []struct {
		resourceType, attributes string
		want                     bool
	}{
		{"aws_autoscaling_group", `{"desired_capacity": 0, "max_size": 4}`, true},
		{"aws_autoscaling_group", `{"desired_capacity": 2, "min_size": 0}`, false},
		{"aws_autoscaling_group", `{"desired_capacity": null}`, false},
		{"aws_autoscaling_group", `{"desired_capacity": 0}` + sensitive("desired_capacity"), false},
		{"awscc_autoscaling_auto_scaling_group", `{"desired_capacity": "0"}`, true},
		{"aws_eks_node_group", `{"scaling_config": [{"desired_size": 0, "max_size": 3}]}`, true},
		{"azurerm_virtual_machine_scale_set", `{"sku": [{"capacity": 0}]}`, true},
		{"oci_core_cluster_network", `{"instance_pools": [{"size": 0}, {"size": 2}]}`, false},
		{"alicloud_ess_scaling_group", `{"desired_capacity": 0, "min_size": 2, "max_size": 4}`, false},
		{"digitalocean_droplet_autoscale", `{"id": "1"}`, false},
	} {
		st := stack{test.resourceType + ".g": test.attributes}.read(t, requireMachines)
		g, _ := ScalingGroup(test.resourceType)
		if got := g.Empty(st.Instances[0]); got != test.want {
			t.Errorf("%s %s: empty is %v", test.resourceType, test.attributes, got)
		}
	}
}

func TestSnippetIsForTheGroupsOwnModule(t *testing.T) {
	inst := &state.Instance{
		Resource: &state.Resource{Module: "module.app", Type: "aws_autoscaling_group", Name: "NAME"},
		Key:      state.Key{Kind: state.ForEach, Text: "a ${b}"},
	}
	g, _ := ScalingGroup(inst.Type)
	const want = `data "aws_instances" "NAME_a___b_" ` +
		`{ instance_tags = { "aws:autoscaling:groupName" = aws_autoscaling_group.NAME["a $${b}"].name } }`
	if got := g.Snippet(inst); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSnippetsDeclareWhatListedReads(t *testing.T) {
	for resourceType, g := range groups() {
		if Known(resourceType) {
			t.Errorf("%s is both a machine and a group", resourceType)
		}
		snippet := g.Snippet(&state.Instance{Resource: &state.Resource{Type: resourceType, Name: "web"}})
		if g.DataSource == "" && snippet == "" {
			continue
		}
		file, problems := hclsyntax.ParseConfig([]byte(snippet), resourceType, hcl.InitialPos)
		if problems.HasErrors() {
			t.Errorf("%v in:\n%s", problems, snippet)
			continue
		}
		declares := func(b *hclsyntax.Block) bool { return slices.Equal(b.Labels, []string{g.DataSource, "web"}) }
		if !slices.ContainsFunc(file.Body.(*hclsyntax.Body).Blocks, declares) || listings()[g.DataSource] == nil {
			t.Errorf("%s: Listed reads no %q from:\n%s", resourceType, g.DataSource, snippet)
		}
	}
}
