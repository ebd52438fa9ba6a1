package naming

import (
	"slices"
	"strings"
	"testing"
)

func TestJudgements(t *testing.T) {
	isCloud := func(provider string) bool {
		return slices.Contains([]string{"aws", "azurerm", "google", "ibm", "ovh", "tencentcloud"}, provider)
	}
	for name, c := range map[string]struct {
		judge   func(string) bool
		yes, no string
	}{
		"LikeHosts": {
			LikeHosts,
			"ips web_ips Web-IPs db_hosts k8s_nodes lb_nodes gateway_vms auth_service_ips ip_addresses",
			"web_ip fleet ships nat_ips nat_gateway_ips lb_ips dns_servers name_servers allowed_hosts mac_addresses",
		},
		"HintsAtHosts": {
			HintsAtHosts, "web_ips workers node_ip_map worker_ips_by_name inventory", "network office_ips nat_ips_by_zone node_ip_config vm_ip_range",
		},
		"PlainlyVM": {
			PlainlyVM, "ovirt_vm proxmox_cloned_vm acme_virtual_machine", "acme_server netbox_virtual_machine azurerm_backup_policy_vm",
		},
		"LikeService": {
			LikeService, "aws_db_instance aws_nat_gateway aws_lb",
			`aws_eip aws_network_interface acme_dns_record acme_dhcp_server_lease cloudflare_load_balancer_pool
			azurerm_lb_backend_address_pool_address fortios_firewall_address aws_service_discovery_instance`,
		},
		"LikeOneHost": {
			LikeOneHost, "server_ip vm_ipv4_address instance_public_ip", "ip bastion_ip server dns_server_ip db_instance_address",
		},
		"LikeOthers": {
			LikeOthers,
			"lb gateways endpoints allowlist dns_records nat_ips whitelisted_ips ssh_source_ips router_ips",
			"fleet web_ips lb_nodes national_ips source_vms office_servers office_server_ips",
		},
		"LikeField": {LikeField, "gateway dns default_gw vpn_ip endpoint", "web api-gateway dns.example.com dns1"},
		"LikeMachine": {
			func(resourceType string) bool { return LikeMachine(resourceType, isCloud) },
			`acme_server acme_web_server acme_vm acme_host acme_compute_instance_v2 acme_bare_metal_device ibm_pi_instance
			ibm_is_bare_metal_server ovh_dedicated_server google_compute_instance_from_machine_image google_tpu_v2_vm
			azurerm_dev_test_linux_virtual_machine tencentcloud_lighthouse_instance ibm_compute_bare_metal acme_instancev2`,
			`server acme_db_instance acme_dns_server acme_server_network acme_lb_node acme_iot_device aws_db_instance
			aws_iam_instance_profile aws_transfer_server azurerm_bastion_host azurerm_mssql_virtual_machine
			azurerm_virtual_machine_extension google_apigee_instance google_compute_target_instance
			tencentcloud_ckafka_instance zabbix_host acme_monitoring_host redis_instance netbox_virtual_machine ansible_host terraform_data
			nsxt_policy_dhcp_server`,
		},
		"OwnsAddresses": {
			OwnsAddresses,
			`aws_eip aws_nat_gateway aws_db_instance aws_network_interface google_compute_address hcloud_load_balancer
			openstack_networking_floatingip_v2 kubernetes_service_v1 aws_efs_mount_target
			google_compute_forwarding_rule google_alloydb_instance`,
			`acme_server null_resource local_file aws_security_group_rule aws_lb_target_group_attachment
			openstack_lb_member_v2 google_dns_record_set consul_service netbox_ip_address`,
		},
		"LikeMention": {LikeMention, "allowed_ips rule.source_ips backend.address", "address endpoint primary_endpoint_address"},
	} {
		for want, names := range map[bool]string{true: c.yes, false: c.no} {
			for text := range strings.FieldsSeq(names) {
				if c.judge(text) != want {
					t.Errorf("%s(%q) is not %v", name, text, want)
				}
			}
		}
	}
}

func TestWithout(t *testing.T) {
	if got := Without("App-Public_IPs", Address|Public); got != "app" {
		t.Errorf("got %q", got)
	}
}
