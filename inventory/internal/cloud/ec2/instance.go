package ec2

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

type instance struct {
	ID           string `xml:"instanceId"`
	State        string `xml:"instanceState>name"`
	Type         string `xml:"instanceType"`
	Lifecycle    string `xml:"instanceLifecycle"`
	Image        string `xml:"imageId"`
	Architecture string `xml:"architecture"`
	Platform     string `xml:"platform"`
	KeyName      string `xml:"keyName"`
	LaunchTime   string `xml:"launchTime"`
	Zone         string `xml:"placement>availabilityZone"`
	VPC          string `xml:"vpcId"`
	Subnet       string `xml:"subnetId"`
	Tags         []tag  `xml:"tagSet>item"`

	PublicIP    string `xml:"ipAddress"`
	PrivateIP   string `xml:"privateIpAddress"`
	IPv6        string `xml:"ipv6Address"`
	PublicName  string `xml:"dnsName"`
	PrivateName string `xml:"privateDnsName"`

	Interfaces     []networkInterface `xml:"networkInterfaceSet>item"`
	SecurityGroups []struct {
		ID   string `xml:"groupId"`
		Name string `xml:"groupName"`
	} `xml:"groupSet>item"`
}

type tag struct {
	Key   string `xml:"key"`
	Value string `xml:"value"`
}

type networkInterface struct {
	Index      int      `xml:"attachment>deviceIndex"`
	PublicIPs  []string `xml:"privateIpAddressesSet>item>association>publicIp"`
	PrivateIPs []string `xml:"privateIpAddressesSet>item>privateIpAddress"`
	IPv6       []string `xml:"ipv6AddressesSet>item>ipv6Address"`
}

var statuses = map[string]live.Status{
	"pending": live.Running, "running": live.Running,
	"stopping": live.Stopped, "stopped": live.Stopped,
	"shutting-down": live.Gone, "terminated": live.Gone,
}

var instanceID = lazy.Regexp(`^i-[0-9a-z]{1,40}$`)

func (i *instance) isSound() bool {
	_, known := statuses[i.State]
	return known && instanceID().MatchString(i.ID)
}

func (i *instance) machine(account, region string) *live.Machine {
	m := &live.Machine{
		Handle:  model.Machine{Kind: model.EC2, ID: i.ID, Account: account, Region: region},
		Status:  statuses[i.State],
		Report:  "EC2 says that " + i.ID + " is " + i.State,
		Tags:    map[string]any{},
		Zone:    i.Zone,
		Windows: strings.EqualFold(i.Platform, "windows"),
	}
	for _, t := range i.Tags {
		m.Tags[t.Key] = t.Value
	}
	if m.Status != live.Gone {
		m.Addresses = i.addresses()
	}
	m.Facts = i.facts(m)
	return m
}

// addresses puts the primary one of each kind first.
func (i *instance) addresses() []address.Candidate {
	var all []address.Candidate
	add := func(kind address.Kind, field string, texts ...string) {
		for _, c := range address.Among(texts) {
			repeated := slices.ContainsFunc(all, func(other address.Candidate) bool { return other.Host == c.Host })
			if !repeated && c.Reach() != address.Loopback {
				c.Kind, c.Field, c.Owner = kind, field, i.ID+" in EC2"
				all = append(all, c)
			}
		}
	}
	add(address.Public, "public_ip_address", i.PublicIP)
	add(address.Private, "private_ip_address", i.PrivateIP)
	add(address.IPv6, "ipv6_address", i.IPv6)
	slices.SortStableFunc(i.Interfaces, func(a, b networkInterface) int { return cmp.Compare(a.Index, b.Index) })
	for _, nic := range i.Interfaces {
		add(address.Public, "network_interfaces", nic.PublicIPs...)
		add(address.Private, "network_interfaces", nic.PrivateIPs...)
		add(address.IPv6, "network_interfaces", nic.IPv6...)
	}
	add(address.Alias, live.PublicName, i.PublicName)
	add(address.Alias, live.PrivateName, i.PrivateName)
	return all
}

// facts have the names that Ansible's aws_ec2 plugin gives them. One that does not apply is null.
func (i *instance) facts(m *live.Machine) map[string]any {
	groups := []any{}
	for _, g := range i.SecurityGroups {
		groups = append(groups, map[string]any{"group_id": g.ID, "group_name": g.Name})
	}
	return map[string]any{
		"instance_id":        i.ID,
		"instance_type":      value.OrNull(i.Type),
		"instance_lifecycle": value.OrNull(i.Lifecycle),
		"image_id":           value.OrNull(i.Image),
		"architecture":       value.OrNull(i.Architecture),
		"platform":           value.OrNull(i.Platform),
		"key_name":           value.OrNull(i.KeyName),
		"launch_time":        value.OrNull(i.LaunchTime),
		"owner_id":           m.Handle.Account,
		"state":              map[string]any{"name": i.State},
		"placement":          map[string]any{"region": m.Handle.Region, "availability_zone": value.OrNull(i.Zone)},
		"public_ip_address":  value.OrNull(i.PublicIP),
		"private_ip_address": value.OrNull(i.PrivateIP),
		live.PublicName:      value.OrNull(i.PublicName),
		live.PrivateName:     value.OrNull(i.PrivateName),
		"vpc_id":             value.OrNull(i.VPC),
		"subnet_id":          value.OrNull(i.Subnet),
		"security_groups":    groups,
		"ec2_tags":           m.Tags,
	}
}
