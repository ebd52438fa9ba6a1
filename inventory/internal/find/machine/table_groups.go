package machine

// groupTable lists the scaling groups. A size is given only where an unset one
// cannot read as 0.
func groupTable() map[string]Group {
	table := machineGroups()
	for name, g := range nodePools() {
		g.Kubernetes = true
		table[name] = g
	}
	return table
}

func machineGroups() map[string]Group {
	return map[string]Group{
		"aws_autoscaling_group":                ec2Group("desired_capacity", autoScalingTag, "GROUP.name").upTo("max_size").named("name", "id"),
		"awscc_autoscaling_auto_scaling_group": ec2Group("desired_capacity", autoScalingTag, "GROUP.id"),
		"aws_spot_fleet_request":               ec2Group("target_capacity", "aws:ec2spot:fleet-request-id", "GROUP.id"),
		"aws_ec2_fleet": ec2Group(
			"target_capacity_specification.total_target_capacity", "aws:ec2:fleet-id", "GROUP.id"),

		"azurerm_linux_virtual_machine_scale_set":        scaleSet("instances"),
		"azurerm_windows_virtual_machine_scale_set":      scaleSet("instances"),
		"azurerm_orchestrated_virtual_machine_scale_set": scaleSet("instances"),
		"azurerm_virtual_machine_scale_set":              scaleSet("sku.capacity"),

		"google_compute_instance_group_manager": googleGroup("google_compute_instance_group", "instances"),
		"google_compute_region_instance_group_manager": googleGroup(
			"google_compute_region_instance_group", "instances[*].instance"),

		"alicloud_ess_scaling_group": alibabaGroup("max_size", "GROUP.id"),
		"ibm_is_instance_group": {
			size: "instance_count", DataSource: "ibm_is_instances",
			hcl: `data "ibm_is_instances" "NAME" { instance_group = GROUP.id }`,
		},
		"huaweicloud_as_group": {
			size: "desire_instance_number", DataSource: "huaweicloud_compute_instance",
			hcl: eachOf("GROUP.instances", "huaweicloud_compute_instance", "instance_id"),
		},
		"oci_core_instance_pool": {
			size: "size", DataSource: "oci_core_instance",
			hcl: `data "oci_core_instance_pool_instances" "NAME" {
  compartment_id = GROUP.compartment_id
  instance_pool_id = GROUP.id
}
` + eachOf("data.oci_core_instance_pool_instances.NAME.instances[*].id", "oci_core_instance", "instance_id"),
		},
		"tencentcloud_as_scaling_group": {
			size: "desired_capacity", DataSource: "tencentcloud_instances",
			hcl: `data "tencentcloud_as_instances" "NAME" {
  filters {
    name = "auto-scaling-group-id"
    values = [GROUP.id]
  }
}
` + eachOf("data.tencentcloud_as_instances.NAME.instance_list[*].instance_id", "tencentcloud_instances", "instance_id"),
		},

		"awscc_ec2_ec2_fleet":                 {},
		"awscc_ec2_spot_fleet":                {},
		"digitalocean_droplet_autoscale":      {},
		"ibm_compute_autoscale_group":         {},
		"ionoscloud_autoscaling_group":        {size: "max_replica_count"},
		"ncloud_auto_scaling_group":           {},
		"oci_core_cluster_network":            {size: "instance_pools.size"},
		"opentelekomcloud_as_group_v1":        {size: "max_instance_number"},
		"scaleway_autoscaling_instance_group": {},
	}
}

// nodePools include the clusters that declare a pool in their own block.
func nodePools() map[string]Group {
	return map[string]Group{
		"aws_eks_node_group": ec2Group(
			"scaling_config.desired_size", autoScalingTag, "GROUP.resources[0].autoscaling_groups[0].name",
		).upTo("scaling_config.max_size").named("resources.autoscaling_groups.name"),
		"alicloud_cs_kubernetes_node_pool": alibabaGroup("", "GROUP.scaling_group_id"),

		"azurerm_kubernetes_cluster":               {},
		"azurerm_kubernetes_cluster_node_pool":     {size: "node_count"},
		"civo_kubernetes_cluster":                  {},
		"civo_kubernetes_node_pool":                {size: "node_count"},
		"digitalocean_kubernetes_cluster":          {},
		"digitalocean_kubernetes_node_pool":        {size: "actual_node_count"},
		"exoscale_sks_nodepool":                    {size: "size"},
		"google_container_cluster":                 {},
		"google_container_node_pool":               {size: "node_count"},
		"huaweicloud_cce_node_pool":                {size: "current_node_count"},
		"ibm_container_vpc_worker_pool":            {size: "worker_count"},
		"ibm_container_worker_pool":                {size: "size_per_zone"},
		"ionoscloud_k8s_node_pool":                 {size: "node_count"},
		"linode_lke_cluster":                       {},
		"linode_lke_node_pool":                     {size: "node_count"},
		"ncloud_nks_node_pool":                     {},
		"oci_containerengine_node_pool":            {size: "node_config_details.size"},
		"openstack_containerinfra_nodegroup_v1":    {size: "node_count"},
		"opentelekomcloud_cce_node_pool_v3":        {},
		"ovh_cloud_project_kube_nodepool":          {size: "current_nodes"},
		"scaleway_k8s_pool":                        {size: "current_size"},
		"tencentcloud_kubernetes_native_node_pool": {},
		"tencentcloud_kubernetes_node_pool":        {},
		"vultr_kubernetes":                         {},
		"vultr_kubernetes_node_pools":              {size: "node_quantity"},
		"yandex_kubernetes_node_group":             {size: "scale_policy.fixed_scale.size"},
	}
}

const autoScalingTag = "aws:autoscaling:groupName"

func (g Group) upTo(ceiling path) Group {
	g.ceiling = ceiling
	return g
}

// named says where the value of the members' tag is, if that is not the id.
func (g Group) named(at ...path) Group {
	g.tagValue = at
	return g
}

// ec2Group finds the members by the tag that AWS gives each of them.
func ec2Group(size path, tag, group string) Group {
	return Group{
		size: size, DataSource: "aws_instances", memberTag: tag, tagValue: paths{"id"},
		weights: paths{
			"desired_capacity_type", "mixed_instances_policy", "target_capacity_unit_type", "launch_template_config",
			"launch_specification.weighted_capacity",
		},
		hcl: `data "aws_instances" "NAME" { instance_tags = { "` + tag + `" = ` + group + ` } }`,
	}
}

func alibabaGroup(size path, id string) Group {
	return Group{
		size: size, DataSource: "alicloud_instances",
		hcl: `data "alicloud_instances" "NAME" { tags = { "acs:autoscaling:scalingGroupId" = ` + id + ` } }`,
	}
}

func scaleSet(size path) Group {
	return Group{
		size: size, DataSource: "azurerm_virtual_machine_scale_set",
		hcl: `data "azurerm_virtual_machine_scale_set" "NAME" {
  name = GROUP.name
  resource_group_name = GROUP.resource_group_name
}`,
	}
}

// googleGroup takes two steps, since the group's data source has links and no addresses.
func googleGroup(groupType, links string) Group {
	return Group{
		size: "target_size", DataSource: "google_compute_instance",
		hcl: `data "` + groupType + `" "NAME" { self_link = GROUP.instance_group }` + "\n" +
			eachOf("data."+groupType+".NAME."+links, "google_compute_instance", "self_link"),
	}
}

// eachOf declares one data source for each item of a list, which it gets as an argument.
func eachOf(list, dataSource, argument string) string {
	return `data "` + dataSource + `" "NAME" {
  for_each = toset(` + list + `)
  ` + argument + ` = each.value
}`
}
