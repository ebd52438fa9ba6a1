package naming

import (
	"slices"
	"strings"
)

// isRegister reports whether a type only keeps a record of a machine, as those of monitoring systems
// and inventories do.
func isRegister(resourceType string) bool {
	registers := strings.Fields(`aap ansible awx bigip checkmk citrixadc consul freeipa haproxy icinga2 infoblox
		librenms monitor monitored monitoring nagios nautobot netbox phpipam tower zabbix`)
	return slices.ContainsFunc(words(resourceType), func(word string) bool { return slices.Contains(registers, word) })
}

// split returns the provider of a resource type and its other words, less a version.
func split(resourceType string) (provider, rest string) {
	provider, rest, _ = strings.Cut(resourceType, "_")
	for _, version := range []string{"v1", "v2", "v3"} {
		rest = strings.TrimSuffix(rest, version)
	}
	return provider, strings.TrimSuffix(rest, "_")
}

// LikeMachine reports whether a resource type is named like a machine. A cloud calls each of its hundreds
// of services an instance or a server, so there such a type counts only if its other words all say "computer".
func LikeMachine(resourceType string, isCloud func(provider string) bool) bool {
	provider, rest := split(resourceType)
	rest, _, _ = strings.Cut(rest, "_from_")
	switch {
	case isRegister(resourceType), Holds(resourceType, Service|Role|Managed|Reference):
		return false
	case strings.HasSuffix(rest, "metal_device"), strings.HasSuffix(rest, "virtual_machine"),
		strings.HasSuffix(rest, "_vm"), strings.HasSuffix(rest, "bare_metal"):
		return true
	}
	return Ends(rest, Machine) && (!isCloud(provider) || Without(rest, Machine|Compute) == "")
}

// PlainlyVM reports whether a resource type is called a virtual machine and nothing else.
func PlainlyVM(resourceType string) bool {
	_, rest := split(resourceType)
	return slices.Contains([]string{"vm", "cloned_vm", "virtual_machine"}, rest) && !isRegister(resourceType)
}

// LikeService reports whether a resource type is a database, a gateway or a load balancer itself,
// and not a part of one, which may well point at a machine.
func LikeService(resourceType string) bool {
	_, rest := split(resourceType)
	wholes := strings.Fields("accelerator alb balancer broker cache cluster elb gateway instance lb nlb server")
	return slices.Contains(wholes, lastWord(rest)) && OwnsAddresses(resourceType) && Holds(rest, Service|Role|Managed)
}

func lastWord(name string) string { return name[strings.LastIndex(name, "_")+1:] }

// OwnsAddresses reports whether a resource type is no machine, and has addresses of its own: a database, a
// gateway, a floating IP. The members, rules and records of such a thing only mention the addresses of others.
func OwnsAddresses(resourceType string) bool {
	_, rest := split(resourceType)
	switch {
	case slices.Contains([]string{"api_management", "compute_forwarding_rule", "compute_global_forwarding_rule"}, rest),
		strings.HasSuffix(rest, "mount_target"):
		return true
	case Says(rest, "backend"), Says(rest, "discovery"), strings.HasSuffix(rest, "firewall_address"):
		return false
	}
	switch lastWord(rest) {
	case "attachment", "group", "lease", "member", "policy", "pool", "record", "recordset", "rule", "set", "target":
		return false
	case "cluster", "eip", "endpoint", "floatingip", "interface", "nic", "port":
		return true
	}
	return !isRegister(resourceType) && (Ends(rest, Address) || Holds(rest, Service|Role|Managed))
}

// LikeMention reports whether an attribute is named as if it held the addresses of others: those that
// a database lets in, or that a load balancer sends to. An endpoint is the resource's own.
func LikeMention(attribute string) bool {
	mentions := []string{"backend", "members", "peer", "rule", "rules", "source", "target", "targets"}
	if slices.ContainsFunc(mentions, func(word string) bool { return Says(attribute, word) }) {
		return true
	}
	return Holds(attribute, Reference) && !Holds(attribute, Route)
}
