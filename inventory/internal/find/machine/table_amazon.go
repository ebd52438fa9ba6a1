package machine

func amazon() []row {
	ec2 := func(resourceType string, id path) row {
		const nic = "primary_network_interface_id"
		bound := association{
			hop:    hop{from: "id", on: "allocation_id", types: []string{"aws_eip_association"}},
			target: "network_interface_id", ownTarget: "network_interface",
		}
		eip := via(id, "instance", "aws_eip").unlessMoved(bound)
		wanted := via(id, "instance_id", "aws_ec2_instance_state").at("state")
		return row{
			types:    []string{resourceType},
			listed:   id == "id",
			name:     paths{"tags.Name", "tags_all.Name"},
			identity: paths{id},
			handle:   ec2Handle(),
			addresses: []source{
				attached(via(nic, "network_interface_id", "aws_eip_association").at("public_ip")),
				attached(via(nic, "network_interface", "aws_eip").unlessMoved(bound).at("public_ip")),
				attached(via(id, "instance_id", "aws_eip_association").at("public_ip")),
				attached(eip.at("public_ip")),
				public(at("public_ip")),
				private(at("private_ip")), private(at("secondary_private_ips")),
				ipv6(at("ipv6_addresses")),
				alias(eip.at("public_dns")), alias(at("public_dns")), alias(at("private_dns")),
			},
			tags:    tagsAt("tags", "tags_all"),
			zone:    paths{"availability_zone", "region"},
			stopped: []test{is(wanted, "stopped"), is(at("instance_state"), "stopp.*|terminated|shutting-down")},
			started: []test{is(wanted, "running")},
			windows: []test{is(at("get_password_data"), "true"), is(at("password_data"), ".+")},

			volumes: []volumeSource{
				bootDisk(via("root_block_device.volume_id", "id", "aws_ebs_volume")),
				dataDisk(via("ebs_block_device.volume_id", "id", "aws_ebs_volume")),
				dataDisk(via(id, "instance_id", "aws_volume_attachment").via("volume_id", "id", "aws_ebs_volume")),
			},
		}
	}
	return []row{ec2("aws_instance", "id"), ec2("aws_spot_instance_request", "spot_instance_id"), {
		types:    []string{"aws_lightsail_instance"},
		name:     paths{"name"},
		identity: paths{"arn"},
		addresses: []source{
			attached(via("name", "instance_name", "aws_lightsail_static_ip_attachment").at("ip_address")),
			attached(via("name", "instance_name", "aws_lightsail_static_ip_attachment").
				via("static_ip_name", "name", "aws_lightsail_static_ip").at("ip_address")),
			public(at("public_ip_address")), private(at("private_ip_address")), ipv6(at("ipv6_addresses")),
		},
		tags:    tagsAt("tags", "tags_all"),
		login:   loginAt("username"),
		zone:    paths{"availability_zone", "region"},
		windows: namesWindows("blueprint_id"),

		volumes: []volumeSource{
			dataDisk(via("name", "instance_name", "aws_lightsail_disk_attachment").
				via("disk_name", "name", "aws_lightsail_disk")),
		},
	}, {
		types:  []string{"awscc_ec2_instance"},
		name:   paths{"tags[key=Name].value"},
		handle: ec2Handle(),
		addresses: []source{
			attached(via("id", "instance_id", "awscc_ec2_eip_association", "aws_eip_association").
				via("allocation_id", "allocation_id", "awscc_ec2_eip", "aws_eip").at("public_ip")),
			attached(via("id", "instance_id", "awscc_ec2_eip").at("public_ip")),
			attached(via("id", "instance", "aws_eip").at("public_ip")),
			public(at("public_ip")), private(at("private_ip")),
			ipv6(at("ipv_6_addresses.ipv_6_address")), ipv6(at("network_interfaces.ipv_6_addresses.ipv_6_address")),
			alias(at("public_dns_name")), alias(at("private_dns_name")),
		},
		tags:    pairsAt("tags", "key"),
		zone:    paths{"availability_zone"},
		stopped: when("state.name", "stopp.*|terminated|shutting-down"),
		secrets: []string{"ssm_associations"},

		volumes: []volumeSource{
			dataDisk(via("volumes.volume_id", "id", "awscc_ec2_volume", "aws_ebs_volume")),
			attachedBy("awscc_ec2_volume_attachment", "instance_id", "volume_id", "awscc_ec2_volume", "aws_ebs_volume"),
			attachedBy("aws_volume_attachment", "instance_id", "volume_id", "awscc_ec2_volume", "aws_ebs_volume"),
		},
	}}
}
