package machine

func azure() []row {
	// A dynamic azurerm_public_ip is empty until a refresh, so the VM's own value comes first.
	addresses := []source{
		public(at("public_ip_address")), public(at("public_ip_addresses")),
		private(at("private_ip_address")), private(at("private_ip_addresses")),
	}
	for _, from := range []path{"primary_network_interface_id", "network_interface_ids"} {
		nic := via(from, "id", "azurerm_network_interface")
		publicIP := nic.via("ip_configuration.public_ip_address_id", "id", "azurerm_public_ip")
		addresses = append(addresses,
			public(publicIP.at("ip_address")), public(publicIP.at("fqdn")),
			private(nic.at("private_ip_address")), private(nic.at("ip_configuration.private_ip_address")))
	}
	sshRule := via("network_interface_ids", "network_interface_id", "azurerm_network_interface_nat_rule_association").
		via("nat_rule_id", "id", "azurerm_lb_nat_rule").
		where(all(is(at("backend_port"), "22"), is(at("protocol"), "tcp|all")))
	frontend := sshRule.via("loadbalancer_id", "id", "azurerm_lb").
		via("frontend_ip_configuration.public_ip_address_id", "id", "azurerm_public_ip").
		fromBlockNamedBy("frontend_ip_configuration_name")
	addresses = append(addresses, published(frontend.at("ip_address"), "frontend_port"))
	nicID := via("network_interface_ids", "id", "azurerm_network_interface").at("id")
	// Only azurerm_virtual_machine has no attribute for its address.
	foreignNIC := unrecorded(
		all(not(inSchema("private_ip_address")), not(has(nicID))),
		"Add a `data \"azurerm_network_interface\"` for its interface.")
	volumes := []volumeSource{
		bootDisk(via("os_managed_disk_id", "id", "azurerm_managed_disk")),
		bootDisk(via("storage_os_disk.managed_disk_id", "id", "azurerm_managed_disk")),
		dataDisk(via("storage_data_disk.managed_disk_id", "id", "azurerm_managed_disk")),
		attachedBy("azurerm_virtual_machine_data_disk_attachment",
			"virtual_machine_id", "managed_disk_id", "azurerm_managed_disk"),
		dataDisk(via("id", "virtual_machine_id", "azurerm_virtual_machine_implicit_data_disk_from_source")),
	}
	vm := func(resourceType string, windows ...test) row {
		return row{
			types:     []string{resourceType},
			name:      paths{"name", "computer_name", "os_profile.computer_name"},
			identity:  paths{"virtual_machine_id"},
			handle:    azureHandle(),
			addresses: addresses,
			lacks:     foreignNIC,
			tags:      tagsAt("tags"),
			login:     loginAt("admin_username", "os_profile.admin_username"),
			zone:      paths{"location"},
			windows:   windows,
			secrets:   []string{"additional_unattend_content", "additional_unattend_config"},
			volumes:   volumes,
		}
	}
	return []row{
		vm("azurerm_linux_virtual_machine"),
		vm("azurerm_windows_virtual_machine", is(at("id"), ".*"), is(at("name"), ".*")),
		vm("azurerm_virtual_machine",
			is(at("os_profile_windows_config"), "block"), is(at("storage_os_disk.os_type"), "windows")),
	}
}
