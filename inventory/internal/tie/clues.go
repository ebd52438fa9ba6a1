package tie

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// Clues returns the texts in an instance's attributes that could be a host's
// name, address or id. They are compared and never shown, so sensitive ones serve too.
func Clues(inst *state.Instance) []state.Clue {
	const maxLength = 255
	var clues []state.Clue
	var walk func(path []string, v any)
	hasAddress := false
	onlyAddresses := machine.Known(inst.Type) // the table tells the rest
	walk = func(path []string, v any) {
		switch v := v.(type) {
		case value.Secret:
			walk(path, v.Value)
		case []any:
			for _, item := range v {
				walk(path, item)
			}
		case map[string]any:
			for key, field := range v {
				walk(append(path, key), field)
			}
		case string:
			if v = strings.TrimSpace(v); v == "" || len(v) > maxLength || strings.ContainsAny(v, " \n") {
				return
			}
			var a address.Address
			if strings.ContainsAny(v, ".:") && !strings.HasPrefix(v, "arn:") {
				a, _ = address.Parse(v)
			}
			if onlyAddresses && !a.IP().IsValid() {
				return
			}
			hasAddress = hasAddress || a.Host != ""
			clues = append(clues, state.Clue{Path: strings.Join(path, "."), Text: cmp.Or(a.Host, v)})
		}
	}
	walk(make([]string, 0, 8), inst.Attrs)
	if !hasAddress && Accessory(inst.Type) {
		return nil
	}
	slices.SortFunc(clues, func(a, b state.Clue) int {
		return cmp.Or(strings.Compare(a.Text, b.Text), strings.Compare(a.Path, b.Path))
	})
	return slices.Clip(slices.Compact(clues))
}

// accessoryWords end the names of things that a machine has or uses.
var accessoryWords = wordSet(`account acl address addresses alarm assignment associate association attach attachment
	binding bucket cert certificate disk dns eip file firewall floatingip gateway iface image integer interface ip ipaddress
	ipam key keypair lb listener member network nic object pair parameter password pet policy port profile record records
	recordset role route rule secgroup secret set sleep snapshot static string subnet subnetwork table tag template token
	user uuid id volume vpc zone`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func lastWord(name string) string {
	return name[strings.LastIndexAny(name, "_-.")+1:]
}

// Accessory reports whether a resource type is plainly not a machine, nor a group of machines.
func Accessory(resourceType string) bool {
	name := withoutVersion(resourceType)
	switch {
	case machine.Known(resourceType), strings.HasSuffix(name, "scale_set"), strings.HasSuffix(name, "_from_template"),
		strings.HasSuffix(name, "_from_machine_image"), strings.HasSuffix(name, "stateful_set"):
		return false
	case strings.HasPrefix(name, "ansible_"), strings.HasSuffix(name, "security_group"), strings.HasSuffix(name, "target_group"):
		return true
	}
	return accessoryWords[lastWord(name)]
}

// namedLikeAccessory is the weaker hint in a resource's own name, such as terraform_data.dns.
func namedLikeAccessory(inst *state.Instance) bool {
	word := lastWord(inst.Name)
	return !MachineLike(inst.Type) && (accessoryWords[word] || accessoryWords[strings.TrimSuffix(word, "s")] || jobWords[word])
}

var machineWords = wordSet("container droplet guest host instance machine node server vm vps")

// MachineLike reports whether a resource type is a machine, or is named like one.
func MachineLike(resourceType string) bool {
	return machine.Known(resourceType) || machineWords[lastWord(withoutVersion(resourceType))]
}

func withoutVersion(resourceType string) string {
	return strings.TrimSuffix(strings.TrimSuffix(resourceType, "_v2"), "_v3")
}

// jobWords end the names of resources that only run something on a machine.
var jobWords = wordSet("ansible bootstrap config configure install inventory playbook provision provisioner ready setup wait")

var ownAddressWords = wordSet("ip ips ipv4 ipv6 addr address addresses host input output")

// holdsOwnAddress reports whether an attribute is named as if it held the
// resource's own address, and not a gateway's or a peer's.
func holdsOwnAddress(path string) bool {
	return ownAddressWords[lastWord(path)]
}

func holdsOwnName(path string) bool {
	word := strings.ToLower(lastWord(path))
	return word == "name" || word == "hostname" || word == "label" || path == "input" || path == "output"
}
