package ec2

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// An instance is a description, and the reservation that it came in.
type instance struct {
	element
	reservation *reservation
}

func (i instance) id() string    { return i.text("instanceId") }
func (i instance) state() string { return i.text("instanceState", "name") }

var statuses = map[string]live.Status{
	"pending": live.Running, "running": live.Running,
	"stopping": live.Stopped, "stopped": live.Stopped,
	"shutting-down": live.Gone, "terminated": live.Gone,
}

var instanceID = lazy.Regexp(`^i-[0-9a-z]{1,40}$`)

func (i instance) isSound() bool {
	_, known := statuses[i.state()]
	return known && instanceID().MatchString(i.id())
}

func (i instance) machine(region string) *live.Machine {
	m := &live.Machine{
		Handle:  model.Machine{Kind: model.EC2, ID: i.id(), Account: i.reservation.Owner, Region: region},
		Status:  statuses[i.state()],
		Report:  "EC2 says that " + i.id() + " is " + i.state(),
		Tags:    map[string]any{},
		Zone:    i.text("placement", "availabilityZone"),
		Windows: strings.EqualFold(i.text("platform"), "windows"),
	}
	for _, tag := range i.all("tagSet", "item") {
		m.Tags[tag.text("key")] = tag.text("value")
	}
	if m.Status != live.Gone {
		m.Addresses = i.addresses()
	}
	m.Facts = i.facts(m)
	return m
}

// addresses puts the primary one of each kind first.
func (i instance) addresses() []address.Candidate {
	var all []address.Candidate
	add := func(kind address.Kind, field string, texts []string) {
		for _, c := range address.Among(texts) {
			repeated := slices.ContainsFunc(all, func(other address.Candidate) bool { return other.Host == c.Host })
			if !repeated && c.Reach() != address.Loopback {
				c.Kind, c.Field, c.Owner = kind, field, i.id()+" in EC2"
				all = append(all, c)
			}
		}
	}
	add(address.Public, "public_ip_address", i.texts("ipAddress"))
	add(address.Private, "private_ip_address", i.texts("privateIpAddress"))
	add(address.IPv6, "ipv6_address", i.texts("ipv6Address"))
	interfaces := i.all("networkInterfaceSet", "item")
	slices.SortStableFunc(interfaces, func(a, b element) int { return deviceIndex(a) - deviceIndex(b) })
	for _, nic := range interfaces {
		add(address.Public, "network_interfaces", nic.texts("privateIpAddressesSet", "item", "association", "publicIp"))
		add(address.Private, "network_interfaces", nic.texts("privateIpAddressesSet", "item", "privateIpAddress"))
		add(address.IPv6, "network_interfaces", nic.texts("ipv6AddressesSet", "item", "ipv6Address"))
	}
	add(address.Alias, live.PublicName, i.texts("dnsName"))
	add(address.Alias, live.PrivateName, i.texts("privateDnsName"))
	return all
}

func deviceIndex(nic element) int {
	index, _ := strconv.Atoi(nic.text("attachment", "deviceIndex")) // it has none while it is being attached
	return index
}
