package machine

import (
	"maps"
	"slices"
	"strconv"
)

// updateTable says what is known about updates in place, by resource type.
func updateTable() map[string]updates {
	// Terraform keeps its values in the state, and an update runs no provisioner.
	table := map[string]updates{"terraform_data": {harmless: paths{"input", "output"}}}
	for _, part := range []map[string]updates{cloudUpdates(), hypervisorUpdates(), listedUpdates(), groupUpdates()} {
		maps.Copy(table, part)
	}
	return table
}

// stops is for the changes that stop a machine, and so empty the local disks that it has at a path.
func stops(localDisks path, changed ...path) rule {
	does := "stops the machine, which empties its " + string(localDisks)
	return rule{changed: changed, onlyIf: localDisks, loss: DiskLost, does: does}
}

// cloudUpdates has the clouds whose provider was read.
func cloudUpdates() map[string]updates {
	azure := updates{read: "5.2.0", rules: []rule{reinstalls("size").with("os_disk.diff_disk_settings")}}
	google := updates{read: "7.45.0", rules: []rule{stops("scratch_disk",
		"machine_type", "min_cpu_platform", "service_account", "shielded_instance_config", "desired_status")}}
	return map[string]updates{
		"aws_instance": {read: "6.x", rules: []rule{stops("ephemeral_block_device",
			"instance_type", "user_data", "user_data_base64", "capacity_reservation_specification")}},
		"azurerm_linux_virtual_machine":         azure,
		"azurerm_windows_virtual_machine":       azure,
		"google_compute_instance":               google,
		"google_compute_instance_from_template": google,

		"digitalocean_droplet":          {read: "2.99.1"},
		"hcloud_server":                 {read: "1.68.0"},
		"linode_instance":               {read: "3.6.0", disks: []ownDisks{{at: "disk", key: "label"}}},
		"openstack_compute_instance_v2": {read: "3.4.0", rules: []rule{reinstalls("image_id", "image_name", "personality")}},
		"ovh_dedicated_server":          {read: "2.19.0", rules: []rule{reinstalls("os", "customizations", "storage", "properties")}},
		"ovh_vps":                       {read: "2.19.0", rules: []rule{reinstalls("image_id", "public_ssh_key")}},
		"scaleway_instance_server":      {read: "2.81.0", rules: []rule{swapsBootDisk("root_volume.volume_id")}},
		"vultr_instance":                {read: "2.32.0"},
		"yandex_compute_instance": {read: "0.222.0", rules: []rule{
			{changed: paths{"folder_id"}, onlyIf: "allow_recreate", loss: Wipes, does: "makes the machine anew"},
		}},
	}
}

func swapsBootDisk(changed path) rule {
	return rule{changed: paths{changed}, loss: MayWipe, does: "may boot the machine from another disk"}
}

// hypervisorUpdates has the hypervisors and container hosts whose provider was read.
func hypervisorUpdates() map[string]updates {
	becomesTemplate := rule{changed: paths{"template"}, onlyIf: "template", loss: Wipes, does: "turns the machine into a template"}
	return map[string]updates{
		"docker_container": {read: "4.5.0"},
		"incus_instance":   {read: "1.1.1"},
		"lxd_instance":     {read: "3.0.2"},
		"libvirt_domain":   {read: "0.8.3 and 0.9.7", rules: []rule{swapsBootDisk("devices.disks[0].source")}},
		"proxmox_vm_qemu":  {read: "3.0.2-rc09", disks: telmateDisks()},
		"proxmox_virtual_environment_vm": {
			read: "0.111.1", rules: []rule{becomesTemplate}, disks: []ownDisks{{at: "disk", key: "interface"}},
		},
		"vsphere_virtual_machine": {
			read: "2.16.1", disks: []ownDisks{{at: "disk", key: "label", kept: []string{"keep_on_remove=true", "attach=true"}}},
		},
		"xenorchestra_vm": {read: "0.40.0", disks: []ownDisks{{at: "disk"}}},
	}
}

// telmateDisks are in the list disk, or else each in the block of its slot, inside disks.
func telmateDisks() []ownDisks {
	disks := []ownDisks{{at: "disk", key: "slot", size: "size", kept: []string{"type=cdrom", "type=cloudinit", "passthrough=true"}}}
	for _, bus := range []struct {
		name  string
		slots int
	}{{"ide", 4}, {"sata", 6}, {"scsi", 31}, {"virtio", 16}} {
		for i := range bus.slots {
			slot := "disks." + bus.name + "." + bus.name + strconv.Itoa(i)
			disks = append(disks, ownDisks{at: path(slot + ".disk"), size: "size"})
		}
	}
	return disks
}

// listedUpdates has the machines for which only the listed changes are known to be harmless.
func listedUpdates() map[string]updates {
	ionos := updates{harmless: paths{"name", "label", "cores", "ram", "security_groups_ids"}, growing: paths{"volume.size"}}
	return map[string]updates{
		"alicloud_instance": {
			harmless: paths{"instance_name", "instance_type", "security_groups", "volume_tags"},
			growing:  paths{"system_disk_size"},
			rules:    []rule{reinstalls("image_id")},
		},
		"awscc_ec2_instance":      {harmless: paths{"instance_type", "security_group_ids", "monitoring"}},
		"azurerm_virtual_machine": {harmless: paths{"vm_size", "identity", "boot_diagnostics"}, growing: paths{"storage_os_disk.disk_size_gb"}},
		"civo_instance":           {harmless: paths{"size", "firewall_id"}},
		"cloudstack_instance":     {harmless: paths{"display_name", "service_offering"}},
		"equinix_metal_device": {
			harmless: paths{"hostname", "locked", "reinstall", "behavior", "user_data", "custom_data"},
			rules:    []rule{reinstalls("operating_system", "user_data", "custom_data").with("reinstall.enabled")},
		},
		"exoscale_compute_instance": {harmless: paths{"name", "type", "security_group_ids"}, growing: paths{"disk_size"}},
		"huaweicloud_compute_instance": {
			harmless: paths{"name", "flavor_id", "flavor_name", "security_group_ids", "security_groups"},
			growing:  paths{"system_disk_size"},
			rules:    []rule{reinstalls("image_id", "image_name")},
		},
		"ibm_is_instance": {
			harmless: paths{"name", "profile", "access_tags", "primary_network_interface.security_groups"},
			growing:  paths{"boot_volume.size"},
		},
		"ionoscloud_server":      ionos,
		"ionoscloud_vcpu_server": ionos,
		"nutanix_virtual_machine": {
			harmless: paths{"name", "categories", "num_sockets", "num_vcpus_per_socket", "memory_size_mib"},
			growing:  paths{"disk_list.disk_size_mib", "disk_list.disk_size_bytes"},
		},
		"nutanix_virtual_machine_v2": {harmless: paths{"name", "categories", "num_sockets", "num_cores_per_socket", "memory_size_bytes"}},
		"oci_core_instance": {
			harmless: paths{"display_name", "shape", "shape_config", "create_vnic_details.nsg_ids"},
			growing:  paths{"source_details.boot_volume_size_in_gbs"},
			rules:    []rule{reinstalls("source_details.source_id")},
		},
		"opennebula_virtual_machine": {
			harmless: paths{"name", "cpu", "vcpu", "memory"},
			growing:  paths{"disk.size"},
			disks:    []ownDisks{{at: "disk", key: "image_id"}},
		},
		"opentelekomcloud_compute_instance_v2": {harmless: paths{"name", "flavor_id", "flavor_name", "security_groups", "metadata"}},
		"ovh_cloud_instance":                   {harmless: paths{"name", "flavor_id"}, rules: []rule{reinstalls("image_id")}},
		"proxmox_lxc": {
			harmless: paths{"hostname", "cores", "memory", "swap", "network", "nameserver", "onboot"},
			growing:  paths{"rootfs.size"},
		},
		"proxmox_virtual_environment_container": {
			harmless: paths{
				"cpu", "memory", "console", "features", "environment_variables", "initialization", "network_interface",
				"protection", "started", "start_on_boot", "startup",
			},
			growing: paths{"disk.size"},
		},
		"scaleway_baremetal_server": {
			harmless: paths{"name", "ssh_key_ids"},
			rules: []rule{reinstalls("os"), reinstalls(
				"ssh_key_ids", "user", "password", "password_wo_version", "service_password", "service_password_wo_version",
				"reinstall_on_config_changes", // turning it on is itself a change that reinstalls
			).with("reinstall_on_config_changes")},
		},
		"tencentcloud_instance": {
			harmless: paths{"instance_name", "instance_type", "orderly_security_groups", "security_groups"},
			growing:  paths{"system_disk_size"},
			rules: []rule{reinstalls("image_id", "keep_image_login",
				"disable_security_service", "disable_monitor_service", "disable_automation_service")},
		},
		"upcloud_server":          {harmless: paths{"title", "hostname", "plan", "cpu", "mem", "firewall"}, growing: paths{"template.size"}},
		"vultr_bare_metal_server": {harmless: paths{"label"}, rules: []rule{reinstalls("os_id", "app_id")}},
	}
}

// groupUpdates only ever lists what is harmless: the cloud replaces members for reasons
// that no provider's code shows. A size that does not fall is harmless in every group.
func groupUpdates() map[string]updates {
	// As of azurerm 5.2.0. By default it reimages the members even if the upgrade mode is manual.
	scaleSet := updates{
		harmless: paths{
			"network_interface", "identity", "scale_in", "overprovision", "termination_notification", "rolling_upgrade_policy",
		},
		rules: []rule{rolls(
			"source_image_id", "source_image_reference", "custom_data", "user_data", "sku", "os_disk", "data_disk",
			"disk_controller_type", "extension", "extensions_time_budget", "boot_diagnostics")},
	}
	// As of google 7.45.0. An opportunistic policy leaves the running members as they are.
	forNewMembers := paths{"version", "all_instances_config", "update_policy"}
	groupManager := updates{
		harmless: slices.Concat(forNewMembers, paths{
			"named_port", "target_pools", "list_managed_instances_results", "wait_for_instances", "wait_for_instances_status",
		}),
		rules: []rule{rolls(forNewMembers...).with("update_policy[type=PROACTIVE]")},
	}
	return map[string]updates{
		// As of aws 5.x.
		"aws_autoscaling_group": {
			harmless: paths{
				"launch_template", "launch_configuration", "mixed_instances_policy.launch_template.launch_template_specification",
				"min_size", "instance_refresh", "instance_maintenance_policy", "termination_policies", "protect_from_scale_in",
				"load_balancers", "target_group_arns", "traffic_source", "enabled_metrics", "metrics_granularity",
				"default_cooldown", "default_instance_warmup", "health_check_grace_period", "service_linked_role_arn",
				"wait_for_capacity_timeout", "wait_for_elb_capacity", "min_elb_capacity", "ignore_failed_scaling_activities",
				"force_delete", "force_delete_warm_pool",
			},
			rules:    []rule{rolls("launch_template", "launch_configuration", "mixed_instances_policy").with("instance_refresh")},
			triggers: "instance_refresh.triggers",
		},
		// As of aws 6.36.0.
		"aws_eks_node_group": {
			harmless: paths{"scaling_config.min_size", "taint", "update_config", "force_update_version"},
			rules:    []rule{rolls("release_version", "version", "launch_template")},
		},
		"azurerm_linux_virtual_machine_scale_set":        scaleSet,
		"azurerm_windows_virtual_machine_scale_set":      scaleSet,
		"azurerm_orchestrated_virtual_machine_scale_set": scaleSet,
		"google_compute_instance_group_manager":          groupManager,
		"google_compute_region_instance_group_manager":   groupManager,

		"azurerm_kubernetes_cluster": {
			harmless: paths{"default_node_pool.min_count"},
			growing:  paths{"default_node_pool.node_count", "default_node_pool.max_count"},
		},
		"azurerm_kubernetes_cluster_node_pool": {harmless: paths{"min_count"}, growing: paths{"max_count"}},
		"digitalocean_kubernetes_cluster":      {harmless: paths{"node_pool.min_nodes"}, growing: paths{"node_pool.node_count", "node_pool.max_nodes"}},
		"digitalocean_kubernetes_node_pool":    {harmless: paths{"min_nodes"}, growing: paths{"node_count", "max_nodes"}},
		"google_container_node_pool": {
			harmless: paths{"autoscaling.min_node_count", "autoscaling.total_min_node_count"},
			growing:  paths{"autoscaling.max_node_count", "autoscaling.total_max_node_count"},
		},
		"yandex_compute_instance_group": {rules: []rule{reinstalls(
			"instance_template.boot_disk.initialize_params.image_id",
			"instance_template.boot_disk.initialize_params.snapshot_id")}},
	}
}
