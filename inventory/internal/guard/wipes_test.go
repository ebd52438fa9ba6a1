package guard_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestGuardSeesWipesThatAreNoDelete(t *testing.T) {
	const (
		openstack = `update openstack_compute_instance_v2.db {"id": "u", "image_name": "22.04", "flavor_name": "small"} => `
		ec2       = `no-op aws_instance.db {"id": "i-1", "root_block_device": [{"volume_id": "vol-0"}]}` + "\n"
		attached  = ec2 + `no-op aws_volume_attachment.a {"instance_id": "i-1", "volume_id": "vol-1"}` + "\n"
		members   = `"instances": [{"id": "1", "name": "a"}, {"id": "2", "name": "b"}]}`
		group     = `update exoscale_instance_pool.g {"size": 2, ` + members + ` => `
	)
	for _, c := range []struct{ name, changes, want, reason string }{
		{"a rebuild", openstack + `{"image_name": "24.04"}`,
			"db replace openstack_compute_instance_v2.db", "a change of image_name reinstalls the OS"},
		{"an image that only the apply knows", openstack + `{} => {"image_name": true}`,
			"db unsure openstack_compute_instance_v2.db", "only the apply will tell"},
		{"a resize", openstack + `{"image_name": "22.04", "flavor_name": "large"}`, "", ""},
		{"a boot disk", ec2 + `delete,create aws_ebs_volume.v {"id": "vol-0"}`,
			"db replace aws_ebs_volume.v", "the boot disk of aws_instance.db is deleted"},
		{"libvirt's first disk", `
			no-op libvirt_domain.db {"id": "u", "disk": [{"volume_id": "/p/db"}]}
			delete,create libvirt_volume.v {"id": "/p/db"}`, "db replace libvirt_volume.v", "boot disk"},
		{"what backs it, by id and then by name", `
			no-op libvirt_domain.db {"id": "u", "disk": [{"volume_id": "/p/db"}]}
			no-op libvirt_volume.v {"id": "/p/db", "base_volume_id": "/p/mid"}
			no-op libvirt_volume.mid {"id": "/p/mid", "name": "mid", "base_volume_name": "os"}
			delete,create libvirt_volume.os {"id": "/p/os", "name": "os", "base_volume_name": "os"}`, "db replace libvirt_volume.os", "boot disk"},
		{"what backs it since 0.9", `
			no-op libvirt_domain.db {"uuid": "u", "devices": {"disks": [{"source": {"file": {"file": "/p/db"}}}]}}
			no-op libvirt_volume.v {"path": "/p/db", "backing_store": {"path": "/p/os"}}
			delete libvirt_volume.unused {"path": "/p/old"}
			delete libvirt_volume.os {"path": "/p/os"}`, "db replace libvirt_volume.os", "the boot disk of libvirt_domain.db is deleted"},
		{"an attached volume", attached + `delete aws_ebs_volume.v {"id": "vol-1"}`,
			"db disk aws_ebs_volume.v", "a volume of aws_instance.db is deleted: the plan destroys it"},
		{"two volumes", attached + `delete aws_ebs_volume.v {"id": "vol-1"}
			no-op aws_volume_attachment.b {"instance_id": "i-1", "volume_id": "vol-2"}
			delete aws_ebs_volume.w {"id": "vol-2"}`, "db disk aws_ebs_volume.v", "2 volumes"},
		{"a deposed volume that is still attached", attached + `no-op aws_ebs_volume.v {"id": "vol-2"}
			deposed:delete aws_ebs_volume.v {"id": "vol-1"}`, "db disk aws_ebs_volume.v", ""},
		{"a deposed volume that is not", attached + `no-op aws_ebs_volume.v {"id": "vol-1"}
			deposed:delete aws_ebs_volume.v {"id": "vol-2"}`, "", ""},
		{"a volume that is attached to nothing", ec2 + `delete aws_ebs_volume.v {"id": "vol-1"}`, "", ""},
		{"a volume that is forgotten for a new one", attached + `create,forget aws_ebs_volume.v {"id": "vol-1"}`,
			"db disk aws_ebs_volume.v", "swapped for a new one"},
		{"a disk in the machine's own block", `update vsphere_virtual_machine.db {"disk": [{"label": "a"}, {"label": "b"}]} => {"disk": [{"label": "a"}]}`,
			"db disk vsphere_virtual_machine.db", "removes a disk"},
		{"a forgotten volume", attached + `forget aws_ebs_volume.v {"id": "vol-1"}`, "", ""},
		{"only the attachment", ec2 + `no-op aws_ebs_volume.v {"id": "vol-1"}
			delete aws_volume_attachment.a {"instance_id": "i-1", "volume_id": "vol-1"}`, "", ""},
		{"the machine goes with its volume", `
			delete aws_instance.db {"id": "i-1", "root_block_device": [{"volume_id": "vol-0"}]}
			delete aws_ebs_volume.v {"id": "vol-0"}`, "db destroy aws_instance.db", ""},
		{"a group that shrinks", group + `{"size": 1, ` + members,
			"a unsure exoscale_instance_pool.g; b unsure exoscale_instance_pool.g", "may remove any member"},
		{"a group that grows", group + `{"size": 3, ` + members, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			verdict := mustJudge(t, "", planOf("null", c.changes))
			if got := impactsOf(verdict); got != c.want || len(verdict.Doubts()) > 0 {
				t.Fatalf("got %q and the doubts %v, want %q", got, verdict.Doubts(), c.want)
			}
			if c.want != "" && !strings.Contains(verdict.Hosts[0].Reason, c.reason) {
				t.Errorf("the reason is %q, want %q", verdict.Hosts[0].Reason, c.reason)
			}
		})
	}
}

func TestGuardDoubtsWhatIsWipedAndIsNoHost(t *testing.T) {
	const (
		db       = `no-op aws_instance.db {"id": "i-1", "private_ip": "10.0.0.1"}` + "\n"
		declared = db + `no-op ansible_host.db {"name": "db", "variables": {"ansible_host": "10.0.0.1"}}` + "\n"
		group    = `delete aws_autoscaling_group.web {"id": "web", "desired_capacity": 2}`
		other    = `delete,create aws_instance.old {"id": "i-2", "private_ip": "10.0.0.2"}`

		newTemplate = `update aws_autoscaling_group.web {"launch_template": [{"version": "1"}]} => {"launch_template": [{"version": "2"}]`
		newVersion  = `update google_compute_instance_group_manager.web {"version": [{"instance_template": "a"}]} => ` +
			`{"version": [{"instance_template": "b"}], "update_policy": [{"type": `
	)
	for _, c := range []struct{ name, config, changes, where, what string }{
		{"a scaling group", "", db + group, "aws_autoscaling_group.web", "wipes the members"},
		{"a scaling group, and no hosts", "", group, "aws_autoscaling_group.web", "wipes the members"},
		{"a scaling group that shrinks", "", `update aws_autoscaling_group.web {"desired_capacity": 2} => {"desired_capacity": 1}`,
			"aws_autoscaling_group.web", "may wipe the members"},
		{"a lower ceiling", "", `update aws_autoscaling_group.web {"desired_capacity": 2, "max_size": 4} => {"desired_capacity": 2, "max_size": 1}`,
			"aws_autoscaling_group.web", "max_size may remove"},
		{"a ceiling that is high enough", "", `update aws_autoscaling_group.web {"desired_capacity": 2, "max_size": 4} => {"desired_capacity": 2, "max_size": 2}`, "", ""},
		{"an instance refresh", "", newTemplate + `, "instance_refresh": [{"strategy": "Rolling"}]}`, "aws_autoscaling_group.web", "may replace the members"},
		{"a template for later members only", "", newTemplate + `, "instance_refresh": []}`, "", ""},
		{"a scale set's image", "", `update azurerm_linux_virtual_machine_scale_set.web {"source_image_id": "a"} => {"source_image_id": "b"}`,
			"azurerm_linux_virtual_machine_scale_set.web", "may replace the members"},
		{"a proactive update", "", newVersion + `"PROACTIVE"}]}`, "google_compute_instance_group_manager.web", "may replace the members"},
		{"an opportunistic one", "", newVersion + `"OPPORTUNISTIC"}]}`, "", ""},
		{"a trigger of the refresh", "", `update aws_autoscaling_group.web {"tag": [{"value": "a"}]} => {"tag": [{"value": "b"}], "instance_refresh": [{"triggers": ["tag"]}]}`,
			"aws_autoscaling_group.web", "may replace the members"},
		{"what is only named after one", "", db + `delete azurerm_backup_protected_vm.x {}`, "", ""},
		{"what looks like a machine", "", db + `delete proxmox_cloned_vm.x {}`, "proxmox_cloned_vm.x", "looks like a machine"},
		{"a scaling group that stays, and no hosts", "", `no-op aws_autoscaling_group.web {"desired_capacity": 2}`, "", ""},
		{"an empty scaling group", "", db + `delete aws_autoscaling_group.web {"desired_capacity": 0}`, "", ""},
		{"an ignored scaling group", "ignore: [aws_autoscaling_group.web]", db + group, "aws_autoscaling_group.web", "wipes the members"},
		{"a scaling group, though doubts only warn", "strict: false", db + group, "aws_autoscaling_group.web", "wipes the members"},
		{"an update that is not known", "", `update aws_autoscaling_group.web {"max_instance_lifetime": 0} => {"max_instance_lifetime": 86400}`,
			"aws_autoscaling_group.web", "max_instance_lifetime is not known to be harmless"},
		{"a disk of a machine", "", declared + `update linode_instance.old {"disk": [{"label": "a"}]} => {"disk": []}`,
			"linode_instance.old", "deletes a disk of this machine"},
		{"a machine", "", declared + other, "aws_instance.old", "no host of the inventory"},
		{"a machine that is reinstalled", "", declared + `update alicloud_instance.old {"image_id": "a"} => {"image_id": "b"}`,
			"alicloud_instance.old", "reinstalls the OS"},
		{"a taught machine", "machines: [{type: acme_gateway, public_ip: attrs.at}]", declared + `delete acme_gateway.old {"at": "10.0.0.2"}`,
			"acme_gateway.old", "no host of the inventory"},
		{"a volume that no row links", "", `no-op xenorchestra_vm.db {"id": "u"}
			delete xenorchestra_disk.v {"id": "v"}`, "xenorchestra_disk.v", "this volume, which may be a host's"},
		{"one beside an unknown machine", "", db + `no-op acme_server.a {}
			delete,create acme_volume.v {"id": "v"}`, "acme_volume.v", "this volume"},
		{"one that grows", "", db + `no-op acme_server.a {}
			update acme_volume.v {"size": 1} => {"size": 2}`, "", ""},
		{"one of a provider with no machine", "", db + `delete kubernetes_persistent_volume.v {"id": "v"}`, "", ""},
		{"a template", "", db + `delete proxmox_virtual_environment_vm.t {"template": true}`, "", ""},
		{"a leftover deposed object", "", db + `deposed:delete aws_instance.db {"id": "i-0"}`, "", ""},
		{"a host that the filter leaves out", `filter: name == "db"`, db + other, "aws_instance.old", `"old", which the filter leaves out`},
		{"and that is ignored by its name", "filter: name == \"db\"\nignore: [old]", db + other, "aws_instance.old", "which the filter leaves out"},
	} {
		t.Run(c.name, func(t *testing.T) {
			verdict := mustJudge(t, c.config, planOf("null", c.changes))
			if _, err := verdict.Allow(nil, nil); err != nil || len(verdict.Hosts) > 0 {
				t.Fatalf("got %+v, %v", verdict.Hosts, err)
			}
			losses := verdict.Doubts()[:len(verdict.Losses)]
			switch {
			case verdict.Forbids() != (c.where != ""):
				t.Errorf("the losses are %v, and the plan is forbidden: %v", losses, verdict.Forbids())
			case c.where == "":
			case len(losses) != 1 || losses[0].Where != c.where || !strings.Contains(losses[0].What, c.what):
				t.Errorf("got %v, want %q at %q", losses, c.what, c.where)
			}
		})
	}
}

func TestGuardBlamesNoBackendForATimeOut(t *testing.T) {
	stdin, writer := io.Pipe()
	defer writer.Close()
	_, err := judge(t, "timeout: 1ms", stdin)
	if err == nil || !strings.Contains(err.Error(), "timed out") {
		t.Fatalf("got %v, want a time-out", err)
	}
	if text := err.Error(); strings.Contains(text, "backend") || !strings.Contains(text, "--timeout") {
		t.Errorf("the advice is %q", text)
	}
}

// What is allocated stands for the work, and unlike time does not depend on the machine.
func TestGuardIsLinearInTheBlocksThatAnOutputRefersTo(t *testing.T) {
	work := func(blocks int) float64 {
		var hosts, changes, references, resources []string
		for i := range blocks {
			hosts = append(hosts, fmt.Sprintf(`"h%d": "10.0.%d.%d"`, i, i/250, i%250+1))
			references = append(references, fmt.Sprintf(`"acme_box.h%[1]d.ip", "acme_box.h%[1]d"`, i))
			resources = append(resources, fmt.Sprintf(`{"type": "acme_box", "name": "h%d"}`, i))
			changes = append(changes, fmt.Sprintf(`{"type": "acme_box", "name": "h%d", "change": {
				"actions": ["delete", "create"], "before": {}, "replace_paths": [["image"]]}}`, i))
		}
		plan := fmt.Sprintf(`{"format_version": "1.2", "output_changes": {"ips": {"before": {%s}}}, "resource_changes": [%s],
			"configuration": {"root_module": {"outputs": {"ips": {"expression": {"references": [%s]}}}, "resources": [%s]}}}`,
			strings.Join(hosts, ","), strings.Join(changes, ","), strings.Join(references, ","), strings.Join(resources, ","))
		return testing.AllocsPerRun(1, func() {
			verdict, err := judge(t, "", strings.NewReader(plan))
			if err != nil || len(verdict.Hosts) != blocks {
				t.Fatalf("got %v", err)
			}
		})
	}
	if small, large := work(100), work(1000); large > 12*small {
		t.Errorf("%v allocations for 100 blocks, and %v for 1,000", small, large)
	}
}
