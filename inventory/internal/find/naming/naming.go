// Package naming judges what a name suggests: that of an output, a field, a
// resource or its type. Every such judgement is a guess, made from one vocabulary.
package naming

import (
	"slices"
	"strings"
	"sync"
)

// A Meaning is what a word speaks of. A word may have several.
type Meaning uint32

// The meanings.
const (
	Address   Meaning = 1 << iota
	Public            // of an address
	Private           // of an address
	IPv6              // of an address
	Name              // what a thing is called
	Machine           // one machine
	Machines          // several
	Several           // machines, or their addresses
	Compute           // says what kind of machine, as in bare_metal_server
	Route             // an address that a machine uses, and that is not its own
	Service           // has an address, and is no host
	Role              // a job that a machine or a cloud's service can do
	Managed           // a product that runs on machines which are not the user's to configure
	Reference         // mentions addresses that belong to something else
	Accessory         // what a machine has or uses
	Job               // only runs something on a machine
	Protocol          // a way to log in, or a version of IP
	Crew              // machines, by their part in a cluster
	Visitor           // where connections come from
	Listener          // a program that has a port of its own
	Overlay           // a network that a machine joins after it is made
)

var vocabulary = sync.OnceValue(func() map[string]Meaning {
	meanings := map[string]Meaning{}
	for meaning, words := range map[Meaning]string{
		Address:  "addr address addresses ip ipaddress ips ipv4 ipv4s ipv6 ipv6s",
		Public:   "external public",
		Private:  "internal private",
		IPv6:     "ipv6 ipv6s",
		Name:     "hostname label name",
		Machine:  "baremetal container droplet guest host instance machine node server virtualmachine vm vps",
		Machines: "containers hosts instances machines nodes vms",
		Several:  "addresses containers hosts instances ips ipv4s ipv6s machines nodes servers vms",
		Compute:  "apple bare bms cloud compute dedicated ecs is lighthouse metal pi silicon virtual",
		Route:    "bmc broadcast dns endpoint gateway gw idrac ilo ipmi netmask",
		Service:  "accelerator alb egress elb gateway gateways nat natgw nlb outbound vip vips",
		Role: `balancer balancers dns lb lbs loadbalancer loadbalancers name nameserver nameservers ntp
			resolver resolvers router routers`,
		Managed: `alloydb cache database db dhcp efs elasticsearch filestore firewall fsx ingress kafka learning mariadb
			memcache mongodb mq mssql mysql postgres postgresql rabbitmq rdb rds redis service sql
			storage vpn`,
		Reference: `allow allowed allowlist allowlisted authorized blacklist blacklisted blocked blocklist denied
			denylist domains email endpoint endpoints mac permitted ports record records routes services
			trusted url urls whitelist whitelisted`,
		Protocol: "rdp ssh v4 v6 winrm",
		Crew:     "agents fleet inventory masters workers",
		Visitor:  "office source",
		Listener: "exporter exporters listener listeners metrics service vpn",
		Overlay:  "nebula overlay tailnet tailscale wg wireguard zerotier",
		Job: `ansible bootstrap config configure install inventory playbook provision provisioner ready
			setup wait`,
		Accessory: `account acl address addresses alarm assignment associate association attach attachment
			binding bucket cert certificate disk dns eip file firewall floatingip gateway id iface
			image integer interface ip ipaddress ipam key keypair lb listener member network nic
			object pair parameter password pet policy port profile record records recordset role route
			rule secgroup secret set sleep snapshot static string subnet subnetwork table tag template
			token user uuid volume vpc zone`,
	} {
		for word := range strings.FieldsSeq(words) {
			meanings[word] |= meaning
		}
	}
	return meanings
})

const separators = "_-."

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// Ends reports whether the last word of a name has one of the meanings.
func Ends(name string, meanings Meaning) bool {
	last := name[strings.LastIndexAny(name, separators)+1:]
	return vocabulary()[strings.ToLower(last)]&meanings != 0
}

// Holds reports whether some word of a name has one of the meanings.
func Holds(name string, meanings Meaning) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return vocabulary()[word]&meanings != 0 })
}

// Without returns a name less the words that have one of the meanings.
func Without(name string, meanings Meaning) string {
	kept := slices.DeleteFunc(words(name), func(word string) bool { return vocabulary()[word]&meanings != 0 })
	return strings.Join(kept, "_")
}

// Says reports whether a name has a word.
func Says(name, word string) bool { return slices.Contains(words(name), word) }

// LikeOthers reports whether an output is named as if it held other things with addresses than hosts.
// What ends like lb_nodes is about machines, whatever their job.
func LikeOthers(output string) bool {
	return ofVisitors(output) || Holds(output, Reference) || Holds(output, Service|Role) && !Ends(output, Machines)
}

// ofVisitors reports whether an output is named like office_ips, but not like office_server_ips or office_servers.
func ofVisitors(output string) bool {
	return Ends(output, Address) && Ends(Without(output, Address), Visitor)
}

// LikeHosts reports whether an output is named as if it held hosts.
func LikeHosts(output string) bool { return Ends(output, Several) && !LikeOthers(output) }

// HintsAtHosts is a wider test than [LikeHosts]: workers and ips_by_name pass it. It is enough for a doubt.
func HintsAtHosts(output string) bool {
	output, _, _ = strings.Cut(output, "_by_")
	output = strings.TrimSuffix(output, "_map")
	hints := Ends(output, Several|Crew) || Holds(output, Machine) && Ends(output, Address)
	return hints && !LikeOthers(output)
}

// LikeOneHost reports whether an output is named as if it held one machine's address, as server_ip is.
func LikeOneHost(output string) bool {
	return Ends(output, Address) && Holds(output, Machine) && !Holds(output, Managed) && !LikeOthers(output)
}

// LikeField tells a field such as "gateway" from a host such as "api-gateway".
func LikeField(key string) bool { return Ends(key, Address|Route) && !strings.ContainsAny(key, "-.") }
