package address

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

// A Reach says from how far away an address leads to the machine that lists it.
type Reach uint8

// The reaches, nearest first.
const (
	Loopback Reach = iota // or link-local
	Bridge                // what Docker, Podman, libvirt or Kubernetes gives by default to a bridge inside a guest
	Outside
)

var defaultBridge = lazy.Regexp(`^(172\.(1[7-9]|2\d|3[01])\.0\.1|192\.168\.122\.1|10\.88\.0\.1|10\.(42|244)\.\d+\.[01])$`)

// isDefaultBridge looks at the last number first, which spares most addresses the expression.
func isDefaultBridge(host string) bool {
	return (strings.HasSuffix(host, ".0") || strings.HasSuffix(host, ".1")) && defaultBridge().MatchString(host)
}

// Reach returns the reach of a. That of a DNS name is [Outside].
func (a Address) Reach() Reach {
	ip := a.IP()
	switch {
	case ip.IsLoopback(), ip.IsLinkLocalUnicast():
		return Loopback
	case ip.IsPrivate() && isDefaultBridge(a.Host):
		return Bridge
	}
	return Outside
}

// Farthest keeps those of one machine's addresses that reach farthest, since a
// guest lists its own loopback and bridges too.
func Farthest(candidates []Candidate) []Candidate {
	if len(candidates) < 2 {
		return candidates
	}
	farthest := Loopback
	for _, c := range candidates {
		farthest = max(farthest, c.Reach())
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return c.Reach() < farthest })
}

// Among returns the addresses among texts, and passes over the rest.
func Among(texts []string) []Candidate {
	var found []Candidate
	for _, text := range texts {
		if a, err := Parse(text); err == nil {
			found = append(found, Candidate{Address: a})
		}
	}
	return found
}
