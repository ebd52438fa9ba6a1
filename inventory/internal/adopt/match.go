package adopt

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// An identity is what a host is known by.
type identity struct {
	ids, addresses []string
	name, port     string
}

// evidence are the ways to recognize a host, the surest first.
var evidence = []func(identity) []string{
	func(i identity) []string { return i.ids },
	func(i identity) []string { return i.addresses },
	func(i identity) []string { return suffixed(i.addresses, " "+i.name) },
	func(i identity) []string { return suffixed(i.addresses, " "+i.port) },
	func(i identity) []string { return []string{i.name} },
}

func suffixed(texts []string, suffix string) (all []string) {
	for _, text := range texts {
		all = append(all, text+suffix)
	}
	return all
}

// match returns the other's host for each of ours that has one. A pair needs evidence that fits no third host.
func match(ours, others []*model.Host) map[*model.Host]*model.Host {
	ourRest, otherRest := map[*model.Host]identity{}, map[*model.Host]identity{}
	for _, h := range ours {
		ourRest[h] = ourIdentity(h)
	}
	for _, h := range others {
		otherRest[h] = otherIdentity(h)
	}
	pairs := map[*model.Host]*model.Host{}
	for _, keysOf := range evidence {
		ourHolders := soleHolders(maps.Keys(ourRest), func(h *model.Host) []string { return keysOf(ourRest[h]) })
		otherHolders := soleHolders(maps.Keys(otherRest), func(h *model.Host) []string { return keysOf(otherRest[h]) })
		for _, other := range others {
			for _, key := range keysOf(otherRest[other]) {
				if our := ourHolders[key]; our != nil && pairs[our] == nil && otherHolders[key] == other {
					pairs[our] = other
					delete(ourRest, our)
					delete(otherRest, other)
					break
				}
			}
		}
	}
	return pairs
}

// soleHolders returns the host that has each key, or nil for a key that several have.
func soleHolders[H any](hosts iter.Seq[*H], keysOf func(*H) []string) map[string]*H {
	holders := map[string]*H{}
	for h := range hosts {
		for _, key := range keysOf(h) {
			if holder, seen := holders[key]; seen && holder != h {
				holders[key] = nil
			} else {
				holders[key] = h
			}
		}
	}
	return holders
}

func ourIdentity(h *model.Host) identity {
	ids := []any{h.Machine.ID, at(h.Facts, "attrs", "id"), at(h.Facts, "attrs", "instance_id")}
	return identity{ids: value.Texts(ids), addresses: ourAddresses(h), name: h.Name, port: portOf(h)}
}

func ourAddresses(h *model.Host) []string {
	return value.Texts([]any{
		h.Address, h.Facts["public_ip"], h.Facts["private_ip"], h.Facts["ipv6"],
		at(h.Facts, "attrs", "public_dns"), at(h.Facts, "attrs", "private_dns"),
	})
}

func otherIdentity(h *model.Host) identity {
	known := identity{ids: []string{h.Name}, addresses: []string{addressOf(h.Vars, h.Name)}, name: h.Name, port: portOf(h)}
	if isIP(h.Name) {
		known.addresses = append(known.addresses, h.Name)
	}
	for _, v := range h.Vars {
		if isID(v) {
			known.ids = append(known.ids, v.Text())
		}
	}
	return known
}

// isID knows the variables in which the clouds' plugins give a machine's id.
func isID(v model.Var) bool {
	named := slices.Contains([]string{"id", "tf_id", "hcloud_id", "proxmox_vmid"}, v.Name) || strings.HasSuffix(v.Name, "instance_id")
	return named && v.Text() != ""
}

func portOf(h *model.Host) string { return strconv.Itoa(cmp.Or(connection.From(h.Vars, "").Port, 22)) }

// addressOf returns where Ansible connects, given a host's variables and its name.
func addressOf(vars model.Vars, name string) string {
	if v := vars.Get(ansible.SSHHostVar, ansible.HostVar); v != nil && v.Text() != "" {
		return v.Text()
	}
	return name
}

func isIP(text string) bool { return address.Address{Host: text}.IP().IsValid() }
