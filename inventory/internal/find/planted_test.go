package find_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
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

// A plant is a way in which a state can hold a machine, or something that only looks like one.
// In its texts NAME and IP stand for what is unique to one planting.
type plant struct {
	resources []string
	output    string
	// sign names the machine in a message.
	sign string
}

var machinePlants = []plant{
	{resources: []string{`aws_instance.NAME {"private_ip": "IP"}`}, sign: "aws_instance.NAME"},
	{
		resources: []string{`module.m["k"].hcloud_server.NAME[0] {"name": "NAME", "ipv4_address": "IP"}`},
		output:    `"NAME_ips": {"NAME-a": "IP"}`, sign: "NAME",
	},
	{
		resources: []string{`proxmox_lxc.NAME {"hostname": "NAME", "network": [{"ip": "dhcp"}]}`},
		output:    `"NAME_ips": {"NAME": "IP"}`, sign: "NAME",
	},
	{
		resources: []string{`aws_instance.NAME {"private_ip": "IP"}`},
		output:    `"NAME_endpoints": {"pg": "IP:5432"}`, sign: "aws_instance.NAME",
	},
	{
		resources: []string{`yandex_compute_instance_group.NAME {"instances": [{"name": "NAME", "network_interface": [{"ip_address": "IP"}]}]}`}, sign: "NAME",
	},
	{resources: []string{`acme_server.NAME {"ip_address": "IP"}`}, sign: "acme_server.NAME"},
	{
		resources: []string{`acme_compute_instance_v2.NAME["a"] {"nics": [{"ipv4": "IP/24"}]}`},
		sign:      "acme_compute_instance_v2.NAME",
	},
	{
		resources: []string{`ibm_is_bare_metal_server.NAME {"nic": [{"primary_ip": [{"address": "IP"}]}]}`},
		output:    `"NAME_ips": {"NAME": "IP"}`, sign: "NAME",
	},
	{resources: []string{`aws_autoscaling_group.NAME {"id": "NAME", "desired_capacity": 1}`}, sign: "aws_autoscaling_group.NAME"},
	{
		resources: []string{`aws_autoscaling_group.NAME {"id": "NAME"}`,
			`data.aws_instances.NAME {"ids": ["i-NAME"], "private_ips": ["IP"]}`},
		sign: "aws_autoscaling_group.NAME",
	},
	{output: `"NAME_ips": {"NAME": "IP"}`, sign: "NAME_ips"},
	{output: `"NAME_nodes": [{"name": "NAME", "ip": "IP"}]`, sign: "NAME_nodes"},
	{output: `"NAME_ips": ["IP"]`, sign: "NAME_ips"},
	{output: `"NAME_ips": [["IP", "172.17.0.1"]]`, sign: "NAME_ips"},
	{output: `"NAME_server_ip": "IP"`, sign: "NAME_server_ip"},
	{output: `"!NAME_hosts": {"NAME": "IP"}`, sign: "NAME_hosts"},
}

var bystanders = []plant{
	{resources: []string{`aws_nat_gateway.NAME {"public_ip": "IP"}`}, output: `"NAME_nat_ips": ["IP"]`},
	{resources: []string{`google_sql_database_instance.NAME {"private_ip_address": "IP"}`}, output: `"NAME_ips": ["IP"]`},
	{resources: []string{`aws_eip.NAME {"public_ip": "IP"}`}, output: `"NAME_public_ips": ["IP"]`},
	{resources: []string{`aws_lb_target_group_attachment.NAME {"target_id": "IP"}`}},
	{resources: []string{`aws_autoscaling_group.NAME {"desired_capacity": 0}`}},
	{output: `"NAME_allowed_ips": ["IP"]`},
}

// sow adds a plant to a stack, and returns its name and address.
func (s *stack) sow(p plant) (name, ip string) {
	n := len(s.resources) + strings.Count(s.outputs, "\n") + 1
	name, ip = fmt.Sprintf("p%dq", n), fmt.Sprintf("10.0.%d.5", n)
	fill := strings.NewReplacer("NAME", name, "IP", ip).Replace
	for _, resource := range p.resources {
		s.resources = append(s.resources, fill(resource))
	}
	if p.output != "" {
		s.outputs += fill(p.output) + ",\n"
	}
	return name, ip
}

func TestEveryPlantedMachineIsAHostOrIsNamed(t *testing.T) {
	dir := t.TempDir()
	var asHost, inDoubt, inError int
	rapid.Check(t, func(rt *rapid.T) {
		var s stack
		signs := map[string]string{} // by address
		var others []string
		for _, p := range rapid.SliceOfN(rapid.SampledFrom(machinePlants), 1, 4).Draw(rt, "machines") {
			name, ip := s.sow(p)
			signs[ip] = strings.ReplaceAll(p.sign, "NAME", name)
		}
		for _, p := range rapid.SliceOfN(rapid.SampledFrom(bystanders), 0, 3).Draw(rt, "bystanders") {
			name, _ := s.sow(p)
			others = append(others, name)
		}
		s.outputs = strings.TrimSuffix(s.outputs, ",\n")
		s.flags = rapid.SampledFrom([]string{"", "--allow-empty true", "--missing-address skip"}).Draw(rt, "flags")

		got := s.load(rt, dir)
		for ip, sign := range signs {
			switch {
			case got.err == nil && slices.ContainsFunc(got.Hosts, func(h *model.Host) bool { return h.Address == ip }):
				asHost++
			case !strings.Contains(got.said(), sign):
				rt.Fatalf("%s is lost in silence: %s\n%s", sign, got.hosts(), got.said())
			case got.err == nil:
				inDoubt++
			default:
				inError++
			}
		}
		if got.err != nil {
			return
		}
		for _, h := range got.Hosts {
			if signs[h.Address] == "" || h.Vars.Get("ansible_port") != nil {
				rt.Fatalf("%s is invented: %s", h.Name, got.hosts())
			}
		}
		for _, name := range others {
			if strings.Contains(got.doubted(), name) {
				rt.Fatalf("a bystander is doubted:\n%s", got.said())
			}
		}
	})
	if min(asHost, inDoubt, inError) < 50 {
		t.Errorf("%d machines were hosts, %d were in doubts and %d in errors: too few of one kind", asHost, inDoubt, inError)
	}
}
