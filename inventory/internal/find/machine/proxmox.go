package machine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

func ipconfigNames() []string {
	names := make([]string, 16)
	for i := range names {
		names[i] = "ipconfig" + strconv.Itoa(i)
	}
	return names
}

// firstIPConfig gives way to an ssh_host with a port of its own, which is a forward to the machine.
func firstIPConfig(attrs map[string]any) []string {
	if port, hasPort := address.ParsePort(value.Text(attrs["ssh_port"])); hasPort && port != sshPort {
		return nil
	}
	return addressesInIPConfig(attrs["ipconfig0"])
}

func ipconfigAddresses(attrs map[string]any) (found []string) {
	for _, name := range ipconfigNames() {
		found = append(found, addressesInIPConfig(attrs[name])...)
	}
	return found
}

// addressesInIPConfig reads settings such as "gw=10.0.0.1,ip=10.0.0.5/24".
func addressesInIPConfig(settings any) (found []string) {
	for setting := range strings.SplitSeq(value.Text(settings), ",") {
		if key, text, _ := strings.Cut(strings.TrimSpace(setting), "="); key == "ip" || key == "ip6" {
			found = append(found, text)
		}
	}
	return found
}

var virtualInterface = lazy.Regexp(`^(lo$|Loopback|docker|br-|veth|virbr|cni|flannel|cali|cilium|kube-|lxc|lxdbr|podman|tunl|vxlan|nodelocaldns|weave)`)

// agentAddresses reads the guest agent's lists, one for each interface in the
// guest. It keeps those whose MAC is that of one of the VM's own devices or, if
// no MAC tells, those neither named nor numbered like a container's bridge.
func agentAddresses(attribute path) source {
	s := private(at(attribute))
	s.extra = []string{"network_device", "mac_addresses", "network_interface_names"}
	s.pick = func(attrs map[string]any) []string {
		lists, _ := attrs[string(attribute)].([]any)
		macs, _ := attrs["mac_addresses"].([]any)
		names, _ := attrs["network_interface_names"].([]any)
		var own, plausible []string
		for _, device := range path("network_device.mac_address").texts(attrs) {
			for i, list := range lists[:min(len(lists), len(macs))] {
				if strings.EqualFold(value.Text(macs[i]), device) {
					own = append(own, value.Texts(list)...)
				}
			}
		}
		for i, list := range lists {
			if i >= len(names) || !virtualInterface().MatchString(value.Text(names[i])) {
				plausible = append(plausible, value.Texts(list)...)
			}
		}
		if slices.ContainsFunc(own, reaches(address.Bridge, address.Outside)) {
			return own
		}
		return slices.DeleteFunc(plausible, reaches(address.Bridge))
	}
	return s
}

func reaches(wanted ...address.Reach) func(text string) bool {
	return func(text string) bool {
		a, err := address.Parse(text)
		return err == nil && slices.Contains(wanted, a.Reach())
	}
}
