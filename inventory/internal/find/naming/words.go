package naming

import (
	"slices"
	"strings"
	"sync"
)

// A Meaning is what a word speaks of. A word may have several.
type Meaning uint64

// The meanings. [Table] says what each is.
const (
	Address Meaning = 1 << iota
	Public
	Private
	IPv6
	Name
	Machine
	Machines
	Several
	Crew
	Compute
	Route
	Service
	Role
	Managed
	Visitor
	Reference
	Mention
	Register
	Whole
	Part
	Interface
	Accessory
	Job
	OwnAddress
	OwnName
	Protocol
	Listener
	Overlay
	Floating
	SSH
	Computer
	PlainVM
	Fleet
	Owner
	AddressField
	VagueField
	NameField
	NameAttribute
	ErrorField
)

// A Row is the words that have one meaning.
type Row struct {
	Meaning  Meaning
	Suggests string // as the manual says it
	Words    string
}

// Table has every word by which a name is judged. The manual prints it.
//
// Where the state has evidence, that comes first. A word belongs here only if
// its absence would give a wrong host, or a false doubt about an ordinary stack.
func Table() []Row {
	return []Row{
		{Address, "An address", "addr address addresses ip ipaddress ips ipv4 ipv4s ipv6 ipv6s"},
		{Public, "A public one", "external public"},
		{Private, "A private one", "internal private"},
		{IPv6, "An IPv6 one", "ipv6 ipv6s"},
		{Name, "What a thing is called", "hostname label name"},
		{Machine, "One machine", "baremetal container droplet guest host instance machine node server virtualmachine vm vps"},
		{Machines, "Several machines, whatever their job", "containers hosts instances machines nodes vms"},
		{Several, "Hosts, at the end of an output's name", "addresses containers hosts instances ips ipv4s ipv6s machines nodes servers vms"},
		{Crew, "Perhaps hosts, which is enough for a doubt", "agents fleet inventory masters workers"},
		{Compute, "A kind of machine, in a cloud's type", "apple bare bms cloud compute dedicated ecs is lighthouse metal pi silicon virtual"},
		{Route, "An address that a machine only uses", "dns endpoint gateway gw ipmi netmask"},
		{Service, "No host, though it has an address", "alb egress elb gateway gateways nat natgw nlb outbound vip vips"},
		{Role, "A job that a machine or a cloud's service can do", `balancer balancers dns lb lbs loadbalancer loadbalancers
			name nameserver nameservers ntp resolver resolvers router routers`},
		{Managed, "A product whose machines are not yours", `alloydb cache database db dhcp filestore firewall fsx ingress
			mssql mysql postgres postgresql rds redis service sql storage vpn`},
		{Visitor, "Where connections come from", "office source"},
		{Reference, "Addresses that belong to something else", `allow allowed allowlist allowlisted authorized blacklist blacklisted
			blocked blocklist denied denylist domains email endpoint endpoints mac permitted ports record records routes services
			trusted url urls whitelist whitelisted`},
		{Mention, "The same, in an attribute", "backend discovery members peer rule rules source target targets"},
		{Register, "A type that only keeps a record of a machine", "ansible awx consul infoblox monitor monitoring nagios netbox zabbix"},
		{Whole, "A service itself, at the end of a type", "alb balancer cache cluster elb gateway instance lb nlb server"},
		{Part, "A part of one, which only points at machines", "attachment firewall_address group lease member policy pool record recordset rule set target"},
		{Interface, "A type that owns its addresses", "cluster eip endpoint floatingip interface nic port"},
		{Accessory, "What a machine has or uses", `account address addresses assignment associate association attach attachment
			bucket cert certificate disk dns eip file firewall floatingip gateway id image integer interface ip ipaddress key keypair
			lb member network nic object pair parameter password pet policy port profile record records recordset role route rule
			secgroup secret security_group set sleep snapshot static string subnet subnetwork table tag target_group template token user uuid volume vpc zone`},
		{Job, "What only runs something on a machine", "ansible bootstrap config configure install inventory playbook provision provisioner setup wait"},
		{OwnAddress, "Still a resource's own address", `access config default elastic external fixed floating guest interface interfaces
			internal management network networks nic nics primary private public v4 v6 vm`},
		{OwnName, "Still its own name", "computer display instance tags vm"},
		{Protocol, "A way to log in, or a version of IP", "rdp ssh v4 v6 winrm"},
		{Listener, "A program with a port of its own", "exporter listeners metrics service vpn"},
		{Overlay, "A network that a machine joins later", "overlay tailscale wg wireguard"},
		{Floating, "An entry for an address that moves between hosts", "vip"},
		{SSH, "An output whose ports are for logging in", "ssh"},
		{Computer, "A machine at the end of any cloud's type", "bare_metal metal_device virtual_machine vm"},
		{PlainVM, "A type that is a machine even with no address", "cloned_vm virtual_machine vm"},
		{Fleet, "A type that runs machines, however it ends", "from_machine_image from_template instance_set scale_set stateful_set"},
		{Owner, "A type that owns its addresses, however it ends", "forwarding_rule mount_target"},
		{AddressField, "An entry's address, best first", `ansible_ssh_host ansible_host public_ip public_ip_address public_ipv4 external_ip
			ip ip_address ipv4_address default_ipv4_address ipv4 private_ip private_ip_address private_ipv4 internal_ip ipv6 ipv6_address`},
		{VagueField, "The same, if it has none of those", "public private address host fqdn"},
		{NameField, "An entry's name, best first", "inventory_hostname name hostname"},
		{NameAttribute, "A resource's name, best first", "name hostname label display_name vm_name instance_name server_name"},
		{ErrorField, "A saved error, in place of a state", "error errors message"},
	}
}

var vocabulary = sync.OnceValue(func() map[string]Meaning {
	meanings := map[string]Meaning{}
	for _, row := range Table() {
		for word := range strings.FieldsSeq(row.Words) {
			meanings[word] |= row.Meaning
		}
	}
	return meanings
})

// Words returns those that have a meaning, in the table's order.
func Words(meaning Meaning) []string {
	rows := Table()
	return strings.Fields(rows[slices.IndexFunc(rows, func(row Row) bool { return row.Meaning == meaning })].Words)
}
