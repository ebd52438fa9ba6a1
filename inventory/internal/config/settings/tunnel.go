package settings

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
)

// The ways of a [Passage].
const (
	SSM      = "ssm"
	IAP      = "iap"
	NoTunnel = "none"
)

// A Passage is one value of [Tunnel]: WAY, or GROUP=WAY.
type Passage struct {
	Group string // "" for the hosts that are not reached at a public address
	Way   string
}

// Passages are all values of [Tunnel].
type Passages []Passage

// Any reports whether some host could be sent through a tunnel.
func (ps Passages) Any() bool {
	return slices.ContainsFunc(ps, func(p Passage) bool { return p.Way != NoTunnel })
}

var passages = Type[Passages]{Form{Split: splitAtCommas, Pairs: true}, parsePassages}

func parsePassages(earlier Passages, text string) (Passages, error) {
	for item := range strings.SplitSeq(text, ",") {
		p := Passage{Way: strings.TrimSpace(item)}
		if group, way, found := strings.Cut(item, "="); found {
			p = Passage{strings.TrimSpace(group), strings.TrimSpace(way)}
			if err := ansible.CheckGroupName(p.Group); err != nil {
				return nil, err
			}
		}
		if err := CheckChoice(p.Way, []string{SSM, IAP, NoTunnel}); err != nil {
			return nil, err
		}
		earlier = append(earlier, p)
	}
	return earlier, nil
}
