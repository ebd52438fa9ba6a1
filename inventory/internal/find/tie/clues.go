package tie

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Require adds to need what ties are made from. The need must also have what [machine.Require] adds.
func Require(need *state.Need) {
	need.Clues, need.Unsearched = true, nil
	// The table tells all about a known machine but the addresses that it cannot use.
	need.Described = machine.Attributes()
}

// SkipStorage has need pass over disks and their attachments. They are often most of a state, and none holds a host's address.
func SkipStorage(need *state.Need) {
	need.Unsearched = []string{"_disk", "_disk_attachment", "_volume", "_volume_attachment", "_volume_attach_v2", "_volume_v3"}
}

// leadsNowhere reports whether a resource is an accessory with no address. Its id and its name would only crowd out a machine's.
func leadsNowhere(inst *state.Instance) bool {
	// An output may give a random value as a host's id, and is not stale for that.
	if strings.HasPrefix(inst.Type, "random_") || slices.ContainsFunc(inst.Clues, func(c state.Clue) bool { return c.IsAddress }) {
		return false
	}
	return accessoryType(inst.Type)
}

// plainAddress reports whether an attribute is named for a resource's own address, as
// private_ip is and leader_ip is not. A word that is missing here can only make a host unsure.
func plainAddress(attribute string) bool {
	return attribute == "fqdn" || plain(attribute, naming.Address, naming.OwnAddress)
}

// plainName is like [plainAddress], for hostname as against key_name.
func plainName(attribute string) bool {
	return plain(attribute, naming.Name, naming.OwnName)
}

// plain takes the whole value of a terraform_data for its own, too.
func plain(attribute string, meaning, qualifiers naming.Meaning) bool {
	holder, inside, _ := strings.Cut(attribute, ".")
	if holder == "input" || holder == "output" {
		attribute = inside
	}
	return attribute == "" || naming.Holds(attribute, meaning) && naming.Without(attribute, meaning|qualifiers) == ""
}

// Trigger reports whether an attribute only says when a [Generic] resource runs again.
func Trigger(attribute string) bool { return strings.HasPrefix(attribute, "triggers") }
