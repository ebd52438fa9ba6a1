package machine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// effectOf takes the members of an update's three objects through the plan's reader, so
// that a test fails if too little is kept. No unknown value counts as computed.
func effectOf(t rapid.TB, resourceType, before, after, afterUnknown string) Effect {
	t.Helper()
	var need state.Need
	requireGroups(&need)
	RequireUpdates(&need)
	p, err := state.ReadPlan(strings.NewReader(fmt.Sprintf(`{"format_version": "1.2", "resource_changes": [{"type": %q, "name": "a",
		"change": {"actions": ["update"], "before": {%s}, "after": {%s}, "after_unknown": {%s}}}]}`,
		resourceType, before, after, afterUnknown)), need)
	if err != nil {
		t.Fatal(err)
	}
	return EffectOf(resourceType, p.Changes[0].Update, func([]string) bool { return false })
}

// An updateCase wants "" for no loss, and else a word for the loss and then what the effect must name.
type updateCase struct{ resourceType, before, after, unknown, want string }

func checkUpdates(t *testing.T, cases []updateCase) {
	t.Helper()
	losses := map[string]Loss{"": NoLoss, "disk": DiskLost, "may": MayWipe, "unknown": Unknown, "wipes": Wipes}
	for _, c := range cases {
		word, named, _ := strings.Cut(c.want, " ")
		got := effectOf(t, c.resourceType, c.before, c.after, c.unknown)
		if got.Loss != losses[word] || !strings.Contains(got.How, named) {
			t.Errorf("%s from {%s} to {%s}: got %v, want %q", c.resourceType, c.before, c.after, got, c.want)
		}
	}
}

func TestUpdatesThatReinstall(t *testing.T) {
	const (
		openStack = "openstack_compute_instance_v2"
		equinix   = "equinix_metal_device"
		oci       = "oci_core_instance"
		scaleway  = "scaleway_baremetal_server"
		a, b      = `"image_id": "a"`, `"image_id": "b"`
		on, off   = `, "reinstall": [{"enabled": true}]`, `, "reinstall": [{"enabled": false}]`
		flag      = `, "reinstall_on_config_changes": true`
		ephemeral = `, "os_disk": [{"diff_disk_settings": [{"option": "Local"}]}]`
	)
	checkUpdates(t, []updateCase{
		{openStack, a, b, ``, "wipes image_id"},
		{openStack, a + `, "image_name": "22.04"`, a + `, "image_name": "24.04"`, ``, "wipes image_name"},
		{openStack, a + `, "flavor_name": "s"`, a + `, "flavor_name": "l"`, `"updated": true`, ""},
		{openStack, a, ``, `"image_id": true`, "may image_id"},
		{openStack, a + `, "image_name": "x"`, `"image_name": "y"`, `"image_id": true`, "wipes image_name"},
		{openStack, a, a + `, "personality": [{"file": "/f", "content": "x"}]`, `"personality": [{}]`, "wipes personality"},
		{openStack, `"personality": [{"file": "/f"}]`, `"personality": [{"file": "/f"}]`, `"personality": [{"content": true}]`, "may personality"},
		{openStack, a + `, "personality": null`, a + `, "personality": [], "image_name": ""`, `"personality": []`, ""},

		{"aws_instance", `"user_data": "a"`, `"user_data": "b"`, ``, ""},

		{"alicloud_instance", a, b, ``, "wipes image_id"},
		{"huaweicloud_compute_instance", `"image_name": "a"`, `"image_name": "b"`, ``, "wipes image_name"},
		{"ovh_cloud_instance", a, b, ``, "wipes image_id"},
		{"tencentcloud_instance", a, b, ``, "wipes image_id"},
		{"tencentcloud_instance", `"disable_monitor_service": false`, `"disable_monitor_service": true`, ``, "wipes disable_monitor_service"},
		{"tencentcloud_instance", `"keep_image_login": null`, `"keep_image_login": false`, ``, ""},
		{"tencentcloud_instance", `"password": "a", "key_ids": ["a"]`, `"password": "b", "key_ids": ["b"]`, ``, "unknown key_ids, password"},
		{"vultr_bare_metal_server", `"os_id": 1, "app_id": null`, `"os_id": 1, "app_id": 0`, ``, ""},
		{"vultr_bare_metal_server", `"os_id": 1`, `"os_id": 2`, ``, "wipes os_id"},
		{
			"yandex_compute_instance_group", `"instance_template": [{"boot_disk": [{"initialize_params": [{` + a + `}]}]}]`,
			`"instance_template": [{"boot_disk": [{"initialize_params": [{` + b + `}]}]}]`, ``,
			"wipes instance_template.boot_disk.initialize_params.image_id",
		},

		{oci, `"source_details": [{"source_id": "a"}]`, `"source_details": [{"source_id": "b"}]`, ``, "wipes source_details.source_id"},
		{oci, `"source_details": [{"source_id": "a"}]`, ``, `"source_details": true`, "may source_details.source_id"},
		{
			oci, `"source_details": [{"source_id": "a", "boot_volume_size_in_gbs": "50"}]`,
			`"source_details": [{"source_id": "a"}]`, `"source_details": [{"boot_volume_size_in_gbs": true}]`, "unknown source_details",
		},

		{equinix, `"user_data": "a"` + off, `"user_data": "b"` + on, ``, "wipes user_data"},
		{equinix, `"user_data": "a"` + on, `"user_data": "b"` + off, ``, ""},
		{equinix, `"user_data": "a"`, `"user_data": "b"`, ``, ""},
		{equinix, `"user_data": "a"` + off, `"user_data": "a"` + on, ``, ""},
		{equinix, `"user_data": "a"`, `"user_data": "b", "reinstall": [{}]`, `"reinstall": [{"enabled": true}]`, "may user_data"},

		{scaleway, `"os": "a"`, `"os": "b"`, ``, "wipes os"},
		{scaleway, `"ssh_key_ids": ["a"]`, `"ssh_key_ids": ["a", "b"]`, ``, ""},
		{scaleway, `"ssh_key_ids": ["a"]` + flag, `"ssh_key_ids": ["a", "b"]` + flag, ``, "wipes ssh_key_ids"},
		{scaleway, `"os": "a"`, `"os": "a"` + flag, ``, "wipes reinstall_on_config_changes"},

		{"ovh_dedicated_server", `"os": "a"`, `"os": "b"`, ``, "wipes os"},
		{"ovh_dedicated_server", `"customizations": {"hostname": "a"}`, `"customizations": {"hostname": "b"}`, ``, "wipes customizations"},
		{"ovh_dedicated_server", `"display_name": "a"`, `"display_name": "b"`, `"iam": true`, ""},
		{"ovh_vps", `"public_ssh_key": "a"`, `"public_ssh_key": "b"`, ``, "wipes public_ssh_key"},
		{"yandex_compute_instance", `"folder_id": "a", "allow_recreate": true`, `"folder_id": "b", "allow_recreate": true`, ``, "wipes folder_id"},
		{"yandex_compute_instance", `"folder_id": "a"`, `"folder_id": "b"`, ``, ""},
		{"azurerm_linux_virtual_machine", `"size": "a"` + ephemeral, `"size": "b"` + ephemeral, ``, "wipes size"},
		{"azurerm_linux_virtual_machine", `"size": "a", "os_disk": [{}]`, `"size": "b", "os_disk": [{}]`, ``, ""},
		{
			"libvirt_domain", `"devices": {"disks": [{"source": {"file": "a"}}]}`, `"devices": {"disks": [{"source": {"file": "b"}}]}`, ``,
			"may another disk",
		},
		{
			"libvirt_domain", `"devices": {"disks": [{"source": {"file": "a"}}, {"source": {"file": "init"}}]}`,
			`"devices": {"disks": [{"source": {"file": "a"}}, {}]}`, `"devices": {"disks": [{}, {"source": true}]}`, "",
		},
	})
}

func TestUpdatesOfAMachinesOwnDisks(t *testing.T) {
	const (
		vSphere, telmate, bpg = "vsphere_virtual_machine", "proxmox_vm_qemu", "proxmox_virtual_environment_vm"
		scratch               = `, "ephemeral_block_device": [{"device_name": "b"}]`
	)
	disks := func(blocks ...string) string { return `"disk": [{` + strings.Join(blocks, "}, {") + `}]` }
	slot := func(disk string) string { return `"disks": [{"scsi": [{"scsi3": [{"disk": [` + disk + `]}]}]}]` }
	sized := func(size string) string { return slot(`{"size": "` + size + `"}`) }
	first, second := `"label": "a", "size": 8`, `"label": "b", "size": 8`
	checkUpdates(t, []updateCase{
		{vSphere, disks(first, second), disks(first), ``, "disk removes"},
		{vSphere, disks(first, second), disks(first, `"label": "<deleted>"`), ``, "disk removes"},
		{vSphere, disks(first, second+`, "keep_on_remove": true`), disks(first, `"label": "<remove, keep disk>"`), ``, ""},
		{vSphere, disks(first, second+`, "attach": true`), disks(first), ``, ""},
		{vSphere, disks(first, second), disks(second, `"label": "a", "size": 9`, `"label": "c"`), ``, ""},
		{vSphere, disks(first), ``, `"disk": true`, "may deletes a disk"},

		{telmate, sized("32G"), sized("20G"), ``, "disk scsi3"},
		{telmate, sized("1T"), sized("512G"), ``, "disk blank disk"},
		{telmate, sized("512M"), sized("2"), ``, ""},
		{telmate, sized("32G"), sized("32768M"), ``, ""},
		{telmate, sized("32G"), slot(``), ``, "disk removes"},
		{telmate, sized("32G"), slot(`{}`), slot(`{"size": true}`), "may scsi3"},
		{telmate, slot(``), sized("32G"), ``, ""},
		{telmate, disks(`"slot": "scsi0", "size": "9G"`), disks(`"slot": "scsi0", "size": "8G"`), ``, "disk blank disk"},
		{telmate, disks(`"slot": "scsi0", "size": "9G"`), disks(`"slot": "scsi1", "size": "9G"`), ``, "disk removes"},
		{telmate, disks(`"slot": "scsi0"`, `"slot": "ide2", "type": "cdrom"`), disks(`"slot": "scsi0"`), ``, ""},

		{bpg, disks(`"interface": "scsi0"`, `"interface": "scsi1"`), disks(`"interface": "scsi1"`), ``, "disk removes"},
		{bpg, disks(`"interface": "scsi0", "size": 8`), disks(`"interface": "scsi0", "size": 9`), `"ipv4_addresses": true`, ""},
		{bpg, `"template": false`, `"template": true`, ``, "wipes template"},
		{"linode_instance", disks(first), disks(second), ``, "disk removes"},
		{"opennebula_virtual_machine", disks(`"image_id": 1`), disks(`"image_id": 2`), ``, "disk removes"},
		{"opennebula_virtual_machine", disks(`"image_id": 1, "size": 1`), disks(`"image_id": 1, "size": 2`), ``, ""},
		{"opennebula_virtual_machine", disks(`"image_id": 1, "cache": "a"`), disks(`"image_id": 1, "cache": "b"`), ``, "unknown disk"},
		{"xenorchestra_vm", disks(`"size": 1`, `"size": 1`), disks(`"size": 1`), ``, "disk removes"},
		{"aws_instance", `"instance_type": "a"` + scratch, `"instance_type": "b"` + scratch, ``, "disk ephemeral_block_device"},
	})
}

func TestUpdatesOfGroups(t *testing.T) {
	const (
		asg, eks, scaleSet = "aws_autoscaling_group", "aws_eks_node_group", "azurerm_linux_virtual_machine_scale_set"
		onTags             = `, "instance_refresh": [{"triggers": ["tag"]}]`
	)
	fixed := func(size string) string { return `"scale_policy": [{"fixed_scale": [{"size": ` + size + `}]}]` }
	nodes := func(size, most int) string {
		return fmt.Sprintf(`"scaling_config": [{"desired_size": %d, "max_size": %d}]`, size, most)
	}
	checkUpdates(t, []updateCase{
		{"exoscale_instance_pool", `"size": 10`, `"size": 9`, ``, "may size"},
		{"exoscale_instance_pool", `"size": 9`, `"size": 10`, ``, ""},
		{"yandex_compute_instance_group", fixed("3"), fixed("2"), ``, "may scale_policy.fixed_scale.size"},
		{asg, `"desired_capacity": 2`, `"desired_capacity": 0`, ``, "may desired_capacity"},
		{asg, `"desired_capacity": 2`, ``, `"desired_capacity": true`, "may desired_capacity"},
		{asg, `"desired_capacity": 0`, ``, `"desired_capacity": true`, ""},
		{asg, `"desired_capacity": 2, "max_size": 4`, `"desired_capacity": 2`, `"max_size": true`, "may max_size"},
		{asg, `"tag": [{"value": "a"}]` + onTags, `"tag": [{"value": "b"}]` + onTags, ``, "may tag"},
		{asg, `"min_size": 1` + onTags, `"min_size": 2` + onTags, ``, ""},
		{asg, `"min_size": 1` + onTags, `"min_size": 2`, `"instance_refresh": true`, "may triggers"},
		{asg, `"vpc_zone_identifier": ["a"]`, `"vpc_zone_identifier": ["b"]`, ``, "unknown vpc_zone_identifier"},
		{eks, `"release_version": "a"`, `"release_version": "b"`, ``, "may release_version"},
		{eks, `"launch_template": [{"version": "1"}]`, `"launch_template": [{}]`, `"launch_template": [{"version": true}]`, "may launch_template"},
		{eks, nodes(2, 4), nodes(3, 3), ``, ""},
		{eks, nodes(2, 4), nodes(2, 1), ``, "may max_size"},
		{scaleSet, `"sku": "a"`, `"sku": "b"`, ``, "may sku"},
		{scaleSet, `"instances": 2, "tags": {}`, `"instances": 3, "tags": {"k": "v"}`, ``, ""},
		{"azurerm_virtual_machine_scale_set", `"sku": [{"name": "a", "capacity": 2}]`, `"sku": [{"name": "b", "capacity": 2}]`, ``, "unknown sku"},
		{"azurerm_virtual_machine_scale_set", `"sku": [{"name": "a", "capacity": 2}]`, `"sku": [{"name": "a", "capacity": 3}]`, ``, ""},
		{"google_container_node_pool", `"node_count": 2`, `"node_count": 1`, ``, "may node_count"},
		{"google_container_node_pool", `"version": "a"`, `"version": "b"`, ``, "unknown version"},
	})
}

func TestUpdatesThatNothingVouchesFor(t *testing.T) {
	const acme, exoscale = "acme_server", "exoscale_compute_instance"
	checkUpdates(t, []updateCase{
		{acme, `"os": "a", "plan": "s", "tags": {}`, `"os": "b", "plan": "l", "tags": {"k": "v"}`, ``, "unknown of os, plan is"},
		{acme, `"labels": {"a": "b"}, "description": "x"`, `"description": "y"`, `"labels": true`, ""},
		{acme, `"os": "a"`, ``, `"os": true`, "unknown os"},
		{acme, `"os": "a"`, `"os": null`, ``, "unknown os"},
		{acme, `"a": null, "b": null, "c": [{"d": null}], "e": null`, `"a": "", "b": [], "c": [{"d": false}], "e": {}`, ``, ""},
		{acme, `"reinstall": []`, `"reinstall": [{}]`, ``, "unknown reinstall"},
		{acme, `"disk": [{"tags": {}}]`, `"disk": [{"tags": {"k": "v"}}]`, ``, "unknown disk"},
		{acme, `"tags_script": "a"`, `"tags_script": "b"`, ``, "unknown tags_script"},
		{acme, `"env": {"NAME": "a"}`, `"env": {"NAME": "b"}`, ``, "unknown of env is"},
		{exoscale, `"type": "s", "disk_size": 10`, `"type": "l", "disk_size": 20`, ``, ""},
		{exoscale, `"disk_size": 20`, `"disk_size": 10`, ``, "unknown disk_size"},
		{"opentelekomcloud_compute_instance_v2", `"image_id": "a"`, `"image_id": "b"`, ``, "unknown image_id"},
	})
}

func TestUpdateTableNamesKnownTypes(t *testing.T) {
	for resourceType, known := range updateTable() {
		_, isGroup := ScalingGroup(resourceType)
		if !Known(resourceType) && !isGroup && resourceType != "terraform_data" {
			t.Errorf("%s is no machine and no group", resourceType)
		}
		if known.read != "" && (isGroup || len(known.harmless)+len(known.growing) > 0) {
			t.Errorf("%s is read, so it must be no group and list nothing as harmless", resourceType)
		}
	}
}

func TestNoUnlistedChangeIsCalledSafe(t *testing.T) {
	types := slices.Concat(Types(), value.Keys(groups()), []string{"acme_server", "terraform_data"})
	// Names that matter to some type are the likeliest to be cleared by mistake for another.
	names := []string{"x", "tags_x", "image"}
	for _, known := range updateTable() {
		names = append(names, slices.Concat(known.harmless, known.growing).roots()...)
		for _, r := range known.rules {
			names = append(names, r.changed.roots()...)
		}
	}
	slices.Sort(names)
	shapes := []string{`%s`, `[%s]`, `[{"a": %s}]`, `{"a": {"b": [%s]}}`}
	var unlisted int
	rapid.Check(t, func(t *rapid.T) {
		resourceType := rapid.SampledFrom(types).Draw(t, "type")
		name := rapid.SampledFrom(slices.Compact(slices.Clone(names))).Draw(t, "attribute")
		shape := `"tags": {"k": %s}, "` + name + `": ` + rapid.SampledFrom(shapes).Draw(t, "shape")
		texts := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{`null`, `"a"`, `"b"`, `1`, `2`, `true`}), 2, 2, rapid.ID).Draw(t, "values")
		unknown := ""
		if rapid.Bool().Draw(t, "is unknown") {
			texts[1], unknown = "null", fmt.Sprintf(shape, "false", "true")
		}
		known := updateTable()[resourceType]
		listed := slices.Concat(alwaysHarmless, known.harmless, known.growing, paths{sizeOf(resourceType), groups()[resourceType].ceiling})
		if known.read != "" || slices.Contains(listed.roots(), name) {
			return
		}
		unlisted++
		got := effectOf(t, resourceType, fmt.Sprintf(shape, "1", texts[0]), fmt.Sprintf(shape, "2", texts[1]), unknown)
		if got.Loss == NoLoss || !strings.Contains(got.How, name) {
			t.Fatalf("got %v", got)
		}
	})
	if unlisted < 200 {
		t.Errorf("%d unlisted changes are too few to prove anything", unlisted)
	}
}

func TestInstallation(t *testing.T) {
	for _, test := range []struct {
		stack stack
		want  string
	}{
		{stack{"openstack_compute_instance_v2.a": `{"image_id": "img", "image_name": "Image not found"}`}, "img"},
		{stack{"openstack_compute_instance_v2.a": `{"image_id": "img"}` + sensitive("image_id")}, ""},
		{stack{"alicloud_instance.a": `{"image_id": "img", "system_disk_id": "d-1"}`}, "d-1"},
		{stack{"oci_core_instance.a": `{"source_details": [{"source_id": "img"}]}`}, "img"},
		{stack{"equinix_metal_device.a": `{"operating_system": "debian_12", "user_data": "secret"}`}, "debian_12"},
		{stack{"huaweicloud_compute_instance.a": `{"image_id": "img"}`}, "img"},
		{stack{"tencentcloud_instance.a": `{"image_id": "img"}`}, "img"},
		{stack{"ovh_cloud_instance.a": `{"image_id": "img"}`}, "img"},
		{stack{"scaleway_baremetal_server.a": `{"os": "fr-par-2/os"}`}, "fr-par-2/os"},
		{stack{"vultr_bare_metal_server.a": `{"os_id": 186, "app_id": 37}`}, "186 37"},
		{stack{
			"linode_instance.a":          `{"id": "1"}`,
			"linode_instance_disk.boot":  `{"id": "11", "linode_id": 1, "image": "linode/debian12"}`,
			"linode_instance_disk.swap":  `{"id": "12", "linode_id": 1, "image": null}`,
			"linode_instance_disk.other": `{"id": "21", "linode_id": 2, "image": "linode/debian12"}`,
		}, "11"},
		{stack{"aws_instance.a": `{"ami": "ami-1"}`}, ""},
	} {
		if got := test.stack.only(t).Installation; got != test.want {
			t.Errorf("%v: got %q, want %q", test.stack, got, test.want)
		}
	}
}
