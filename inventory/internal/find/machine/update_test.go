package machine

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// update decodes the three parts of an update, and keeps what a plan's reader would.
func update(t *testing.T, resourceType, before, after, afterUnknown string) Update {
	t.Helper()
	decode := func(text string) (attrs map[string]any) {
		d := json.NewDecoder(strings.NewReader("{" + text + "}"))
		d.UseNumber()
		if err := d.Decode(&attrs); err != nil {
			t.Fatal(err)
		}
		maps.DeleteFunc(attrs, func(name string, _ any) bool { return !slices.Contains(UpdateAttributes(resourceType), name) })
		return attrs
	}
	return Update{decode(before), decode(after), decode(afterUnknown)}
}

func TestReinstalls(t *testing.T) {
	const (
		openStack = "openstack_compute_instance_v2"
		equinix   = "equinix_metal_device"
		oci       = "oci_core_instance"
		scaleway  = "scaleway_baremetal_server"
		a, b      = `"image_id": "a"`, `"image_id": "b"`
		on, off   = `, "reinstall": [{"enabled": true}]`, `, "reinstall": [{"enabled": false}]`
		flag      = `, "reinstall_on_config_changes": true`
	)
	// A "?" after the attribute stands for an answer that is not certain.
	for _, test := range []struct{ resourceType, before, after, unknown, want string }{
		{openStack, a, b, ``, "image_id"},
		{openStack, a + `, "image_name": "22.04"`, a + `, "image_name": "24.04"`, ``, "image_name"},
		{openStack, a + `, "flavor_name": "s"`, a + `, "flavor_name": "l"`, `"updated": true`, ""},
		{openStack, a, ``, `"image_id": true`, "image_id?"},
		{openStack, a + `, "image_name": "x"`, `"image_name": "y"`, `"image_id": true`, "image_name"},
		{openStack, a, a + `, "personality": [{"file": "/f", "content": "x"}]`, `"personality": [{}]`, "personality"},
		{openStack, `"personality": [{"file": "/f"}]`, `"personality": [{"file": "/f"}]`, `"personality": [{"content": true}]`, "personality?"},
		{openStack, a + `, "personality": null`, a + `, "personality": [], "image_name": ""`, `"personality": []`, ""},
		{"opentelekomcloud_compute_instance_v2", a, b, ``, ""},
		{"aws_instance", `"user_data": "a"`, `"user_data": "b"`, ``, ""},
		{"acme_server", a, b, ``, ""},

		{"alicloud_instance", a, b, ``, "image_id"},
		{"huaweicloud_compute_instance", `"image_name": "a"`, `"image_name": "b"`, ``, "image_name"},
		{"ovh_cloud_instance", a, b, ``, "image_id"},
		{"tencentcloud_instance", a, b, ``, "image_id"},
		{"tencentcloud_instance", `"disable_monitor_service": false`, `"disable_monitor_service": true`, ``, "disable_monitor_service"},
		{"tencentcloud_instance", `"keep_image_login": null`, `"keep_image_login": false`, ``, ""},
		{"tencentcloud_instance", `"password": "a", "key_ids": ["a"]`, `"password": "b", "key_ids": ["b"]`, ``, ""},
		{"vultr_bare_metal_server", `"os_id": 1, "app_id": null`, `"os_id": 1, "app_id": 0`, ``, ""},
		{"vultr_bare_metal_server", `"os_id": 1`, `"os_id": 2`, ``, "os_id"},
		{
			"yandex_compute_instance_group", `"instance_template": [{"boot_disk": [{"initialize_params": [{` + a + `}]}]}]`,
			`"instance_template": [{"boot_disk": [{"initialize_params": [{` + b + `}]}]}]`, ``,
			"instance_template.boot_disk.initialize_params.image_id",
		},

		{oci, `"source_details": [{"source_id": "a"}]`, `"source_details": [{"source_id": "b"}]`, ``, "source_details.source_id"},
		{oci, `"source_details": [{"source_id": "a"}]`, ``, `"source_details": true`, "source_details.source_id?"},
		{
			oci, `"source_details": [{"source_id": "a", "boot_volume_size_in_gbs": "50"}]`,
			`"source_details": [{"source_id": "a"}]`, `"source_details": [{"boot_volume_size_in_gbs": true}]`, "",
		},

		{equinix, `"user_data": "a"` + off, `"user_data": "b"` + on, ``, "user_data"},
		{equinix, `"user_data": "a"` + on, `"user_data": "b"` + off, ``, ""},
		{equinix, `"user_data": "a"`, `"user_data": "b"`, ``, ""},
		{equinix, `"user_data": "a"` + off, `"user_data": "a"` + on, ``, ""},
		{equinix, `"user_data": "a"`, `"user_data": "b", "reinstall": [{}]`, `"reinstall": [{"enabled": true}]`, "user_data?"},

		{scaleway, `"os": "a"`, `"os": "b"`, ``, "os"},
		{scaleway, `"ssh_key_ids": ["a"]`, `"ssh_key_ids": ["a", "b"]`, ``, ""},
		{scaleway, `"ssh_key_ids": ["a"]` + flag, `"ssh_key_ids": ["a", "b"]` + flag, ``, "ssh_key_ids"},
		{scaleway, `"os": "a"`, `"os": "a"` + flag, ``, "reinstall_on_config_changes"},
	} {
		found, ok := Reinstalls(test.resourceType, update(t, test.resourceType, test.before, test.after, test.unknown))
		got := found.Attribute
		if ok && !found.Certain {
			got += "?"
		}
		if got != test.want || ok != (test.want != "") {
			t.Errorf("%s from {%s} to {%s}: got %q (%v), want %q", test.resourceType, test.before, test.after, got, ok, test.want)
		}
	}
}

func TestShrinks(t *testing.T) {
	fixed := func(size string) string { return `"scale_policy": [{"fixed_scale": [{"size": ` + size + `}]}]` }
	for _, test := range []struct{ resourceType, before, after, unknown, want string }{
		{"exoscale_instance_pool", `"size": 10`, `"size": 9`, ``, "size"},
		{"exoscale_instance_pool", `"size": 9`, `"size": 10`, ``, ""},
		{"exoscale_instance_pool", `"size": 2`, `"size": 2`, ``, ""},
		{"yandex_compute_instance_group", fixed("3"), fixed("2"), ``, "scale_policy.fixed_scale.size"},
		{"aws_autoscaling_group", `"desired_capacity": 2`, `"desired_capacity": 0`, ``, "desired_capacity"},
		{"aws_autoscaling_group", `"desired_capacity": 2`, ``, `"desired_capacity": true`, "desired_capacity"},
		{"aws_autoscaling_group", `"desired_capacity": 0`, ``, `"desired_capacity": true`, ""},
		{"google_container_node_pool", `"node_count": 2`, `"node_count": 1`, ``, ""},
		{"aws_instance", `"size": 2`, `"size": 1`, ``, ""},
	} {
		got, ok := Shrinks(test.resourceType, update(t, test.resourceType, test.before, test.after, test.unknown))
		if got != test.want || ok != (test.want != "") {
			t.Errorf("%s from {%s} to {%s}: got %q (%v), want %q", test.resourceType, test.before, test.after, got, ok, test.want)
		}
	}
}

func TestReinstallsComparesSensitiveValues(t *testing.T) {
	for after, want := range map[string]bool{"a": false, "b": true} {
		_, got := Reinstalls("alicloud_instance", Update{
			Before: map[string]any{"image_id": value.Hide("a")},
			After:  map[string]any{"image_id": after},
		})
		if got != want {
			t.Errorf("from a sensitive a to %s: %v", after, got)
		}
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
