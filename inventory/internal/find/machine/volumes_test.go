package machine

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// The names say what each resource is to the machine "vm": boot…, data…, or neither.
var volumeStacks = map[string]stack{
	"AWS": {
		"aws_instance.vm":             `{"id": "i-1", "root_block_device": [{"volume_id": "vol-0"}], "ebs_block_device": [{"volume_id": "vol-1"}]}`,
		"aws_ebs_volume.boot":         `{"id": "vol-0"}`,
		"aws_ebs_volume.data1":        `{"id": "vol-1"}`,
		"aws_ebs_volume.data2":        `{"id": "vol-2"}`,
		"aws_ebs_volume.spare":        `{"id": "vol-3"}`,
		"data.aws_ebs_volume.foreign": `{"id": "vol-4"}`,
		"aws_volume_attachment.a":     `{"instance_id": "i-1", "volume_id": "vol-1"}`,
		"aws_volume_attachment.b":     `{"instance_id": "i-1", "volume_id": "vol-2"}`,
		"aws_volume_attachment.c":     `{"instance_id": "i-2", "volume_id": "vol-3"}`,
		"aws_volume_attachment.d":     `{"instance_id": "i-1", "volume_id": "vol-4"}`,
	},
	"CloudStack": {"cloudstack_instance.vm": `{"id": "u"}`, "cloudstack_disk.data": `{"virtual_machine_id": "u"}`},
	"Harvester": {
		"harvester_virtualmachine.vm": `{"disk": [{"existing_volume_name": "d"}]}`, "harvester_volume.data": `{"name": "d"}`,
	},
	"LXD": {
		"lxd_instance.vm":         `{"device": [{"properties": {"source": "d", "pool": "a"}}]}`,
		"lxd_storage_volume.data": `{"name": "d", "pool": "a"}`, "lxd_volume.spare": `{"name": "d", "pool": "b"}`,
	},
	"OVH with Cinder": {
		"ovh_cloud_project_instance.vm":         `{"id": "u"}`,
		"openstack_blockstorage_volume_v3.data": `{"id": "v"}`,
		"openstack_compute_volume_attach_v2.a":  `{"instance_id": "u", "volume_id": "v"}`,
	},
	"Sakura": {
		"sakuracloud_server.vm": `{"disks": ["1", "2"]}`, "sakuracloud_disk.boot": `{"id": "1"}`, "sakuracloud_disk.data": `{"id": "2"}`,
	},
	"UpCloud": {"upcloud_server.vm": `{"storage_devices": [{"storage": "s"}]}`, "upcloud_storage.data": `{"id": "s"}`},
	"vSphere": {
		"vsphere_virtual_machine.vm": `{"disk": [{"path": "d.vmdk"}]}`, "vsphere_virtual_disk.data": `{"vmdk_path": "d.vmdk"}`,
	},
	"AWS spot": {
		"aws_spot_instance_request.vm": `{"id": "sir-1", "spot_instance_id": "i-1"}`,
		"aws_ebs_volume.data":          `{"id": "vol-1"}`,
		"aws_volume_attachment.a":      `{"instance_id": "i-1", "volume_id": "vol-1"}`,
	},
	"AWS Cloud Control": {
		"awscc_ec2_instance.vm":         `{"id": "i-1", "volumes": [{"device": "/dev/sdf", "volume_id": "vol-1"}]}`,
		"awscc_ec2_volume.data1":        `{"id": "vol-1"}`,
		"awscc_ec2_volume.data2":        `{"id": "vol-2"}`,
		"awscc_ec2_volume_attachment.a": `{"instance_id": "i-1", "volume_id": "vol-2"}`,
	},
	"Lightsail": {
		"aws_lightsail_instance.vm":       `{"name": "blog"}`,
		"aws_lightsail_disk.data":         `{"name": "media"}`,
		"aws_lightsail_disk_attachment.a": `{"instance_name": "blog", "disk_name": "media"}`,
	},
	"Azure": {
		"azurerm_linux_virtual_machine.vm":                             `{"id": "/RG/vm", "os_managed_disk_id": "/RG/os"}`,
		"azurerm_managed_disk.boot":                                    `{"id": "/rg/os"}`,
		"azurerm_managed_disk.data1":                                   `{"id": "/rg/d1"}`,
		"azurerm_managed_disk.spare":                                   `{"id": "/rg/d2"}`,
		"azurerm_virtual_machine_data_disk_attachment.a":               `{"virtual_machine_id": "/rg/vm", "managed_disk_id": "/RG/d1"}`,
		"azurerm_virtual_machine_implicit_data_disk_from_source.data2": `{"virtual_machine_id": "/rg/vm"}`,
	},
	"Azure, older": {
		"azurerm_virtual_machine.vm": `{"storage_os_disk": [{"managed_disk_id": "os"}], "storage_data_disk": [{"managed_disk_id": "d"}]}`,
		"azurerm_managed_disk.boot":  `{"id": "os"}`,
		"azurerm_managed_disk.data":  `{"id": "d"}`,
	},
	"Google": {
		"google_compute_instance.vm": `{"id": "p/vm", "self_link": "https://g.test/p/vm",
			"boot_disk": [{"source": "https://g.test/p/os"}], "attached_disk": [{"source": "https://g.test/p/d1"}]}`,
		"google_compute_disk.boot":         `{"self_link": "https://g.test/p/os", "users": ["https://g.test/p/vm"]}`,
		"google_compute_region_disk.data1": `{"self_link": "https://g.test/p/d1"}`,
		"google_compute_disk.data2":        `{"id": "p/d2"}`,
		"google_compute_disk.data3":        `{"users": ["https://g.test/p/vm"]}`,
		"google_compute_disk.spare":        `{"id": "p/d4", "self_link": "https://g.test/p/d4", "users": []}`,
		"google_compute_attached_disk.a":   `{"instance": "p/vm", "disk": "p/d2"}`,
	},
	"OpenStack": {
		"openstack_compute_instance_v2.vm": `{"id": "u", "block_device": [
			{"uuid": "v1", "source_type": "volume", "boot_index": -1}, {"uuid": "v0", "source_type": "volume", "boot_index": 0}]}`,
		"openstack_blockstorage_volume_v3.boot":  `{"id": "v0", "attachment": [{"instance_id": "u"}]}`,
		"openstack_blockstorage_volume_v3.data1": `{"id": "v1"}`,
		"openstack_blockstorage_volume_v2.data2": `{"id": "v2"}`,
		"openstack_blockstorage_volume_v3.data3": `{"id": "v3", "attachment": [{"instance_id": "u"}]}`,
		"openstack_compute_volume_attach_v2.a":   `{"instance_id": "u", "volume_id": "v2"}`,
	},
	"Open Telekom Cloud": {
		"opentelekomcloud_ecs_instance_v1.vm":         `{"id": "u"}`,
		"opentelekomcloud_evs_volume_v3.data":         `{"id": "v"}`,
		"opentelekomcloud_compute_volume_attach_v2.a": `{"instance_id": "u", "volume_id": "v"}`,
	},
	"Hetzner": {
		"hcloud_server.vm":           `{"id": "1"}`,
		"hcloud_volume.data1":        `{"id": "11", "server_id": 1}`,
		"hcloud_volume.data2":        `{"id": "12", "server_id": 0}`,
		"hcloud_volume.spare":        `{"id": "1", "server_id": null}`,
		"hcloud_volume_attachment.a": `{"id": "12", "server_id": 1, "volume_id": 12}`,
	},
	"DigitalOcean": {
		"digitalocean_droplet.vm":          `{"id": "1", "volume_ids": ["v1"]}`,
		"digitalocean_volume.data1":        `{"id": "v1"}`,
		"digitalocean_volume.data2":        `{"id": "v2"}`,
		"digitalocean_volume.data3":        `{"id": "v3", "droplet_ids": [1]}`,
		"digitalocean_volume_attachment.a": `{"droplet_id": 1, "volume_id": "v2"}`,
	},
	"Linode": {
		"linode_instance.vm":         `{"id": "1", "config": [{"devices": [{"sdd": [{"volume_id": 23}]}]}]}`,
		"linode_instance_disk.boot":  `{"id": "11", "linode_id": 1, "image": "linode/debian12"}`,
		"linode_instance_disk.data1": `{"id": "12", "linode_id": 1, "filesystem": "ext4"}`,
		"linode_volume.data2":        `{"id": "21", "linode_id": 1}`,
		"linode_volume.data3":        `{"id": "22"}`,
		"linode_volume.data4":        `{"id": "23"}`,
		"linode_instance_config.c": `{"linode_id": 1, "root_device": "/dev/sdb",
			"device": [{"device_name": "sda", "disk_id": 12}, {"device_name": "sdc", "volume_id": 22}]}`,
	},
	"Linode, from a raw disk": {
		"linode_instance.vm":        `{"id": "1"}`,
		"linode_instance_disk.boot": `{"id": "11", "linode_id": 1, "filesystem": "raw"}`,
		"linode_instance_config.c":  `{"linode_id": 1, "root_device": "/dev/sda", "devices": [{"sda": [{"disk_id": 11}]}]}`,
	},
	"libvirt 0.8": {
		"libvirt_domain.vm":           `{"disk": [{"volume_id": "/p/os"}, {"volume_id": "/p/d"}], "cloudinit": "/p/seed"}`,
		"libvirt_volume.boot":         `{"id": "/p/os"}`,
		"libvirt_volume.data":         `{"id": "/p/d"}`,
		"libvirt_cloudinit_disk.seed": `{"id": "/p/seed"}`,
	},
	"libvirt 0.8, by file": {"libvirt_domain.vm": `{"disk": [{"file": "/p/os"}]}`, "libvirt_volume.boot": `{"id": "/p/os"}`},
	"libvirt 0.9": {
		"libvirt_domain.vm": `{"devices": {"disks": [
			{"source": {"volume": {"pool": "a", "volume": "os"}}}, {"source": {"file": {"file": "/p/d1"}}}, {"source": "/p/d2"},
			{"device": "cdrom", "source": {"volume": {"pool": "a", "volume": "seed"}}}]}}`,
		"libvirt_volume.boot":     `{"pool": "a", "name": "os"}`,
		"libvirt_volume.namesake": `{"pool": "b", "name": "os"}`,
		"libvirt_volume.data1":    `{"path": "/p/d1"}`,
		"libvirt_volume.data2":    `{"path": "/p/d2"}`,
		"libvirt_volume.data3":    `{"pool": "a", "name": "seed"}`,
	},
	"libvirt 0.9, with a CD first": {
		"libvirt_domain.vm":   `{"devices": {"disks": [{"device": "cdrom", "source": {"file": {"file": "/p/cd"}}}]}}`,
		"libvirt_volume.data": `{"path": "/p/cd"}`,
	},
	"libvirt 0.9, with a boot order": {
		"libvirt_domain.vm":   `{"devices": {"disks": [{"source": {"file": {"file": "/p/d"}}}, {"boot": {"order": 1}}]}}`,
		"libvirt_volume.data": `{"path": "/p/d"}`,
	},
	"Docker": {
		"docker_container.vm": `{"volumes": [{"volume_name": "db"}],
			"mounts": [{"type": "volume", "source": "logs"}, {"type": "bind", "source": "spare"}]}`,
		"docker_volume.data1": `{"name": "db"}`,
		"docker_volume.data2": `{"name": "logs"}`,
		"docker_volume.spare": `{"name": "spare"}`,
	},
	"Oracle": {
		"oci_core_instance.vm":         `{"id": "i", "boot_volume_id": "b"}`,
		"oci_core_boot_volume.boot":    `{"id": "b"}`,
		"oci_core_volume.data":         `{"id": "v"}`,
		"oci_core_volume_attachment.a": `{"instance_id": "i", "volume_id": "v"}`,
	},
	"Alibaba": {
		"alicloud_instance.vm":           `{"id": "i", "system_disk_id": "d0"}`,
		"alicloud_ecs_disk.boot":         `{"id": "d0"}`,
		"alicloud_ecs_disk.data1":        `{"id": "d1"}`,
		"alicloud_disk.data2":            `{"id": "d2"}`,
		"alicloud_ecs_disk_attachment.a": `{"instance_id": "i", "disk_id": "d1"}`,
		"alicloud_disk_attachment.b":     `{"instance_id": "i", "disk_id": "d2"}`,
	},
	"IBM": {
		"ibm_is_instance.vm":                  `{"id": "i", "boot_volume": [{"volume_id": "b"}], "volumes": ["v1"]}`,
		"ibm_is_volume.boot":                  `{"id": "b"}`,
		"ibm_is_volume.data1":                 `{"id": "v1"}`,
		"ibm_is_volume.data2":                 `{"id": "v2"}`,
		"ibm_is_instance_volume_attachment.a": `{"instance": "i", "volume": "v2"}`,
	},
	"Yandex": {
		"yandex_compute_instance.vm": `{"boot_disk": [{"disk_id": "b"}], "secondary_disk": [{"disk_id": "d"}]}`,
		"yandex_compute_disk.boot":   `{"id": "b"}`,
		"yandex_compute_disk.data":   `{"id": "d"}`,
	},
	"Tencent": {
		"tencentcloud_instance.vm":              `{"id": "i"}`,
		"tencentcloud_cbs_storage.data":         `{"id": "d"}`,
		"tencentcloud_cbs_storage_attachment.a": `{"instance_id": "i", "storage_id": "d"}`,
	},
	"Huawei": {
		"huaweicloud_compute_instance.vm":     `{"id": "i"}`,
		"huaweicloud_evs_volume.data":         `{"id": "v"}`,
		"huaweicloud_compute_volume_attach.a": `{"instance_id": "i", "volume_id": "v"}`,
	},
	"Scaleway": {
		"scaleway_instance_server.vm":   `{"root_volume": [{"volume_id": "z/b"}], "additional_volume_ids": ["z/v"]}`,
		"scaleway_block_volume.boot":    `{"id": "z/b"}`,
		"scaleway_instance_volume.data": `{"id": "z/v"}`,
	},
	"STACKIT": {
		"stackit_server.vm":              `{"server_id": "s", "boot_volume": {"source_type": "volume", "source_id": "b"}}`,
		"stackit_volume.boot":            `{"volume_id": "b"}`,
		"stackit_volume.data":            `{"volume_id": "v"}`,
		"stackit_server_volume_attach.a": `{"server_id": "s", "volume_id": "v"}`,
	},
	"Civo": {
		"civo_instance.vm":         `{"id": "i"}`,
		"civo_volume.data":         `{"id": "v"}`,
		"civo_volume_attachment.a": `{"instance_id": "i", "volume_id": "v"}`,
	},
	"IONOS": {
		"ionoscloud_server.vm":   `{"id": "s", "boot_volume": "b"}`,
		"ionoscloud_volume.boot": `{"id": "b", "server_id": "s"}`,
		"ionoscloud_volume.data": `{"id": "v", "server_id": "s"}`,
	},
	"Vultr":    {"vultr_instance.vm": `{"id": "i"}`, "vultr_block_storage.data": `{"attached_to_instance": "i"}`},
	"Exoscale": {"exoscale_compute_instance.vm": `{"block_storage_volume_ids": ["v"]}`, "exoscale_block_storage_volume.data": `{"id": "v"}`},
	"OVHcloud": {"ovh_cloud_instance.vm": `{"volume_ids": ["v"]}`, "ovh_cloud_storage_block_volume.data": `{"id": "v"}`},
	"ESXi":     {"esxi_guest.vm": `{"virtual_disks": [{"virtual_disk_id": "/d.vmdk"}]}`, "esxi_virtual_disk.data": `{"id": "/d.vmdk"}`},
	"Hyper-V":  {"hyperv_machine_instance.vm": `{"hard_disk_drives": [{"path": "C:\\d.vhdx"}]}`, "hyperv_vhd.data": `{"path": "c:\\d.vhdx"}`},
}

func TestVolumes(t *testing.T) {
	for name, s := range volumeStacks {
		t.Run(name, func(t *testing.T) {
			var machine string
			want := map[string]bool{}
			for address := range s {
				role := address[strings.LastIndex(address, ".")+1:]
				if role == "vm" {
					machine = address
				} else if role == "boot" || strings.HasPrefix(role, "data") {
					want[address] = role == "boot"
				}
			}
			volumes := Volumes(s.read(t, RequireVolumes))[machine]
			got := map[string]bool{}
			for _, v := range volumes {
				got[v.Address] = v.Boot
			}
			if diff := cmp.Diff(want, got); diff != "" || len(volumes) != len(want) {
				t.Errorf("%d volumes, and whether each is the boot disk (-want +got):\n%s", len(volumes), diff)
			}
		})
	}
}

func TestDeposedVolumeIsStillAttached(t *testing.T) {
	st := stack{
		"digitalocean_droplet.vm": `{"id": "1", "volume_ids": ["old"]}`,
		"digitalocean_volume.v":   `{"id": "new"}}, {"deposed": "00000001", "attributes": {"id": "old"}`,
	}.read(t, RequireVolumes)
	got := Volumes(st)["digitalocean_droplet.vm"]
	if len(got) != 1 || got[0].ID != "old" || !got[0].Deposed {
		t.Errorf("got %v, want the deposed object alone", got)
	}
}

func TestSensitiveIDLinksAVolume(t *testing.T) {
	st := stack{
		"hcloud_server.vm": `{"id": "1"}`,
		"hcloud_volume.v":  `{"server_id": 1}, "sensitive_attributes": [[{"type": "get_attr", "value": "server_id"}]]`,
	}.read(t, RequireVolumes)
	got := Volumes(st)["hcloud_server.vm"]
	if len(got) != 1 || got[0].Address != "hcloud_volume.v" || !value.HasSecret(got[0].Attrs) {
		t.Errorf("got %v, want the volume, with its secret still marked", got)
	}
}

func TestRequireKeepsNoVolumes(t *testing.T) {
	var need state.Need
	requireMachines(&need)
	for _, resourceType := range []string{"aws_ebs_volume", "aws_volume_attachment", "libvirt_volume"} {
		if need.Fields[resourceType] != nil {
			t.Errorf("a plain listing reads %s", resourceType)
		}
	}
}
