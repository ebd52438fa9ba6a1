package settings

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
)

// The ways of a [TunnelRule].
const (
	SSM      = "ssm"
	IAP      = "iap"
	NoTunnel = "none"
)

// A TunnelRule is one value of [Tunnel]: WAY, or GROUP=WAY.
type TunnelRule struct {
	Group string // "" for the hosts that are not reached at a public address
	Way   string
}

// TunnelRules are all values of [Tunnel].
type TunnelRules []TunnelRule

// Any reports whether some host could be sent through a tunnel.
func (rules TunnelRules) Any() bool {
	return slices.ContainsFunc(rules, func(rule TunnelRule) bool { return rule.Way != NoTunnel })
}

var tunnelRules = Type[TunnelRules]{Form{Split: splitAtCommas, Pairs: true}, parseTunnelRules}

func parseTunnelRules(earlier TunnelRules, text string) (TunnelRules, error) {
	for item := range strings.SplitSeq(text, ",") {
		rule := TunnelRule{Way: strings.TrimSpace(item)}
		if group, way, found := strings.Cut(item, "="); found {
			rule = TunnelRule{strings.TrimSpace(group), strings.TrimSpace(way)}
			if err := ansible.CheckGroupName(rule.Group); err != nil {
				return nil, err
			}
		}
		if err := CheckChoice(rule.Way, []string{SSM, IAP, NoTunnel}); err != nil {
			return nil, err
		}
		earlier = append(earlier, rule)
	}
	return earlier, nil
}
