package machine

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

const sshPort = 22

func readAddresses(m *Machine, sources []source, companions *index) {
	replaced := false
	for i := range sources {
		s := &sources[i]
		start := len(m.Addresses)
		add := func(f found) {
			if _, hidden := f.value.(value.Secret); hidden {
				m.HiddenAddress = true
			}
			c, ok := s.candidate(f)
			if !ok {
				return
			}
			if replaced && c.Kind == address.Public && !s.replaces && c.Network == "" {
				c.Kind = address.Alias
			}
			m.Addresses = append(m.Addresses, c)
			if s.guest {
				m.Reported = append(m.Reported, c)
			}
		}
		if s.pick == nil {
			companions.walk(m.Instance, s.place, s.port, add)
		} else {
			m.HiddenAddress = m.HiddenAddress || s.picksSecret(m.Attrs)
			for _, text := range s.pick(m.Attrs) {
				add(found{value: text, owner: m.Instance})
			}
		}
		added := m.Addresses[start:]
		if s.sorted {
			slices.SortStableFunc(added, func(a, b address.Candidate) int { return strings.Compare(a.Network, b.Network) })
		}
		replaced = replaced || s.replaces && len(added) > 0
	}
	// Whoever asks for a network by name gets its IPv4 address, however the provider lists them.
	slices.SortStableFunc(m.Addresses, func(a, b address.Candidate) int { return family(a) - family(b) })
}

// picksSecret reports whether pick passes over a sensitive value.
func (s *source) picksSecret(attrs map[string]any) bool {
	isSecret := func(name string) bool { return value.HasSecret(attrs[name]) }
	return isSecret(s.path.root()) || slices.ContainsFunc(s.extra, isSecret)
}

func family(c address.Candidate) int {
	if c.Kind == address.IPv6 {
		return 6
	}
	return 4
}

func (s *source) candidate(f found) (address.Candidate, bool) {
	text, ok := f.value.(string)
	if !ok || text == "" && s.kind != address.Published {
		return address.Candidate{}, false
	}
	if s.kind == address.Published && (text == "" || text == "0.0.0.0" || text == "::") {
		// The port is bound on every interface of the container's host.
		if len(s.hops) > 0 {
			return address.Candidate{}, false
		}
		text = "127.0.0.1"
	}
	a, err := address.Parse(text)
	switch {
	case err != nil,
		s.kind != address.Published && a.Reach() == address.Loopback,
		s.guest && a.Reach() == address.Bridge,
		s.only4 && a.IP().Is6(),
		// A word such as "disabled" is valid as a DNS name.
		!a.IP().IsValid() && !strings.Contains(a.Host, "."):
		return address.Candidate{}, false
	}
	port, hasPort := address.ParsePort(f.port)
	if s.kind == address.Published && !hasPort {
		return address.Candidate{}, false
	}
	if hasPort && port != sshPort {
		a.Port = port
	}
	return address.Candidate{
		Address: a,
		Kind:    address.Classify(a, s.kind),
		Network: value.Text(f.holder[s.network]),
		Field:   string(s.path),
		Owner:   f.owner.Address,
	}, true
}
