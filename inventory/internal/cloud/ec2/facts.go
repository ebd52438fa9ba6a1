package ec2

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/secrecy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
)

// This file gives an instance's description the names and the types that it has in Ansible's aws_ec2 plugin.
// The tables hold what the XML does not show. They follow the shape Instance in botocore's model of EC2.

// An element is a part of a description.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// all returns the elements at a path.
func (e element) all(path ...string) (found []element) {
	if len(path) == 0 {
		return []element{e}
	}
	for _, child := range e.Children {
		if child.XMLName.Local == path[0] {
			found = append(found, child.all(path[1:]...)...)
		}
	}
	return found
}

func (e element) texts(path ...string) (texts []string) {
	for _, found := range e.all(path...) {
		texts = append(texts, found.Text)
	}
	return texts
}

// text is "" unless there is just one element at the path.
func (e element) text(path ...string) string {
	if texts := e.texts(path...); len(texts) == 1 {
		return texts[0]
	}
	return ""
}

// lists has the name of each element that holds items.
var lists = map[string]string{
	"blockDeviceMapping": "block_device_mappings", "productCodes": "product_codes", "licenseSet": "licenses",
	"networkInterfaceSet": "network_interfaces", "secondaryInterfaceSet": "secondary_interfaces", "groupSet": "groups",
	"privateIpAddressesSet": "private_ip_addresses", "privateIpAddressSet": "private_ip_addresses",
	"ipv6AddressesSet": "ipv6_addresses", "ipv4PrefixSet": "ipv4_prefixes", "ipv6PrefixSet": "ipv6_prefixes",
	"elasticGpuAssociationSet":                  "elastic_gpu_associations",
	"elasticInferenceAcceleratorAssociationSet": "elastic_inference_accelerator_associations",
}

// renamed has the other names that are more than respelled, by their path.
var renamed = map[string]string{
	"instanceState": "state", "reason": "state_transition_reason", "groupSet": "security_groups",
	"dnsName": live.PublicName, "ipAddress": "public_ip_address",
	"productCodes/productCode": "product_code_id", "productCodes/type": "product_code_type",
}

var (
	flags = strings.Fields(`configured deleteOnTermination ebsOptimized enabled enableResourceNameDnsAAAARecord enableResourceNameDnsARecord
		enaSrdEnabled enaSrdUdpEnabled enaSupport hiddenByDefault isPrimaryIpv6 managed primary sourceDestCheck`)
	numbers = strings.Fields(`amiLaunchIndex coreCount deviceIndex ebsCardIndex enaQueueCount httpPutResponseHopLimit networkCardIndex
		partitionNumber tcpEstablishedTimeout threadsPerCore udpStreamTimeout udpTimeout`)
	times = strings.Fields("attachTime elasticInferenceAcceleratorAssociationTime launchTime usageOperationUpdateTime")
)

// fields converts the children of an element. path is that of their parent, with a slash at its end.
func (e element) fields(path string) map[string]any {
	fields := map[string]any{}
	for _, child := range e.Children {
		tag := child.XMLName.Local
		fields[cmp.Or(renamed[path+tag], lists[tag], snakeCase(tag))] = child.value(path + tag)
	}
	return fields
}

// snakeCase makes dns_aaaa_record of dnsAAAARecord.
func snakeCase(name string) string {
	var b strings.Builder
	for i, r := range name {
		isUpper := func(i int) bool { return i < len(name) && unicode.IsUpper(rune(name[i])) }
		endsAcronym := i+1 < len(name) && unicode.IsLower(rune(name[i+1]))
		if i > 0 && isUpper(i) && (!isUpper(i-1) || endsAcronym) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// value leaves as text what does not have the type that it should.
func (e element) value(path string) any {
	tag := e.XMLName.Local
	switch {
	case lists[tag] != "":
		items := []any{}
		for _, item := range e.Children {
			items = append(items, item.fields(path+"/"))
		}
		return items
	case len(e.Children) > 0, tag == "association", strings.HasSuffix(tag, "Options"): // those may come empty
		return e.fields(path + "/")
	case slices.Contains(flags, tag):
		return e.Text == "true"
	case slices.Contains(numbers, tag), path == "instanceState/code":
		if n, err := strconv.Atoi(e.Text); err == nil {
			return json.Number(strconv.Itoa(n))
		}
	case slices.Contains(times, tag):
		if t, err := time.Parse(time.RFC3339, e.Text); err == nil {
			return strings.Replace(t.Format("2006-01-02T15:04:05.000000-07:00"), ".000000", "", 1) // as Python's isoformat
		}
	}
	return e.Text
}

// optional are the fields that rules often ask about, and that EC2 leaves out where they do not apply.
var optional = []string{"instance_lifecycle", "key_name", "platform", "private_ip_address", "public_ip_address", "subnet_id", "vpc_id"}

// facts are the whole description, with what aws_ec2 adds to it.
func (i instance) facts(m *live.Machine) map[string]any {
	facts := map[string]any{}
	for _, name := range optional {
		facts[name] = nil
	}
	maps.Copy(facts, i.fields(""))
	delete(facts, "tag_set")
	tags := map[string]any{} // no other field holds a user's text, and so a secret
	for key, text := range m.Tags {
		tags[key] = value.HideIf(secrecy.LikeSecretTag(key), text)
	}
	facts["ec2_tags"] = tags
	facts["owner_id"], facts["requester_id"], facts["reservation_id"] = i.reservation.Owner, i.reservation.Requester, i.reservation.ID
	if placement, has := facts["placement"].(map[string]any); has {
		placement["region"] = m.Handle.Region
	}
	return facts
}
