package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

func containers() []row {
	const joinANetwork = "Put the container on a network of its own, such as `bridge`."
	return []row{{
		types: []string{"docker_container"},
		name:  paths{"name"},
		addresses: []source{
			{place: at("network_data.ip_address"), kind: address.Private, network: "network_name", sorted: true},
			private(at("ip_address")),
			{place: at("network_data.global_ipv6_address"), kind: address.IPv6, network: "network_name", sorted: true},
			published(at("ports[internal=22,protocol=tcp].ip"), "external"),
			published(at("ports[internal=22,protocol=].ip"), "external"),
		},
		tags: pairsAt("labels", "label"),
		// A read of a stopped container sets exit_code and clears must_run. Both outlast a start by hand.
		stopped: []test{all(has(at("exit_code")), is(at("must_run"), "false")), is(at("start"), "false")},
		started: []test{has(at("network_data.ip_address")), has(at("ip_address"))},
		windows: namesWindows("platform"),
		secrets: []string{"env", "upload", "command", "container_logs"},
		lacks: slices.Concat(
			unrecorded(is(at("network_mode"), "host|none|container:.*"), joinANetwork),
			unrecorded(is(at("network_data.network_name"), "host|none"), joinANetwork),
		),

		volumes: []volumeSource{
			dataDisk(via("volumes.volume_name", "name", "docker_volume")),
			dataDisk(via("mounts[type=volume].source", "name", "docker_volume")),
		},
	}, {
		types:    []string{"lxd_instance", "incus_instance"},
		name:     paths{"name"},
		identity: paths{"mac_address"},
		addresses: []source{
			{place: at("device"), kind: address.Private, pick: accessDeviceAddresses},
			guest(at("ipv4_address")), ipv6(at("ipv6_address")),
			guest(at("interfaces.*.ips.address")), guest(at("interfaces.*.ips")),
			guest(at("interfaces.*.ip_addresses[scope=global].address")),
		},
		tags:    []tagSource{{place: at("config"), prefix: "user."}, {place: at("profiles")}},
		zone:    paths{"location", "target", "remote"},
		stopped: []test{is(at("status"), "stopped|frozen"), is(at("running"), "false")},
		secrets: []string{"config", "file"},

		volumes: []volumeSource{dataDisk(
			via("device.properties.source", "name", "lxd_volume", "lxd_storage_volume", "incus_storage_volume").within("pool"),
		)},
	}}
}

// accessDeviceAddresses returns those that an LXD or Incus instance is given on the interface that it is reached by.
func accessDeviceAddresses(attrs map[string]any) (found []string) {
	config, _ := attrs["config"].(map[string]any)
	access := cmp.Or(value.Text(config["user.access_interface"]), "eth0")
	path("device[type=nic].properties").walk(attrs, func(v any, device map[string]any) {
		properties, _ := v.(map[string]any)
		if cmp.Or(value.Text(properties["name"]), value.Text(device["name"])) != access {
			return
		}
		for _, key := range []string{"ipv4.address", "ipv6.address"} {
			first, _, _ := strings.Cut(value.Text(properties[key]), ",")
			found = append(found, first)
		}
	})
	return found
}
