package tunnel

import (
	"cmp"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Choice is what the tunnel setting means for one host. It is zero if the setting does not cover the host.
type Choice struct {
	// Service is nil if Obstacle says why the host cannot go through a tunnel.
	Service  *Service
	Obstacle diag.Problem
	// ByGroup is set if the setting names a group of the host, and so covers it whatever its address.
	ByGroup bool
}

// Blocked reports whether the setting covers the host, and cannot be carried out.
func (c Choice) Blocked() bool { return c.Obstacle.What != "" }

// A Chooser applies the setting to the hosts of one inventory.
type Chooser struct {
	inv     *model.Inventory
	members map[string]map[*model.Host]bool // by group
}

// NewChooser returns a chooser for inv, whose groups must be finished.
func NewChooser(inv *model.Inventory) *Chooser {
	return &Chooser{inv, map[string]map[*model.Host]bool{}}
}

// CheckGroups fails if the setting names a group that does not exist, since its hosts would be reached directly.
func (c *Chooser) CheckGroups(rules settings.TunnelRules) error {
	var problems diag.List
	for _, rule := range rules {
		if rule.Group == "" || rule.Way == settings.NoTunnel || len(c.inv.Hosts) == 0 || len(c.membersOf(rule.Group)) > 0 {
			continue
		}
		_, err := c.inv.Members(rule.Group)
		for _, problem := range diag.From(err) {
			problems.Add(diag.New("%s", problem.What).
				Try("%s\nIf the group may be absent, declare it under children: {%s: []}", problem.Fix, rule.Group))
		}
	}
	return problems.Err()
}

// membersOf also takes the name of a host, as Ansible's patterns do.
func (c *Chooser) membersOf(group string) map[*model.Host]bool {
	if c.members[group] == nil {
		hosts, err := c.inv.Members(group)
		if h := c.inv.Host(group); err != nil && h != nil {
			hosts = []*model.Host{h}
		}
		c.members[group] = map[*model.Host]bool{}
		for _, h := range hosts {
			c.members[group][h] = true
		}
	}
	return c.members[group]
}

// Choose decides for a host that has some connection settings of its own.
func (c *Chooser) Choose(h *model.Host, own connection.Settings, rules settings.TunnelRules) Choice {
	var byGroup, byAddress []string
	for _, rule := range rules {
		switch {
		case rule.Group == "" && !h.Public:
			byAddress = append(byAddress, rule.Way)
		case rule.Group != "" && c.membersOf(rule.Group)[h]:
			byGroup = append(byGroup, rule.Way)
		}
	}
	choice, ways := Choice{ByGroup: true}, byGroup
	if len(byGroup) == 0 {
		choice, ways = Choice{}, byAddress
	}
	if len(ways) == 0 || slices.Contains(ways, settings.NoTunnel) || own.Kind == connection.Local || own.Tunnels() {
		return Choice{}
	}
	switch {
	case own.Kind != connection.SSH:
		choice.Obstacle = diag.New("only SSH can, and Ansible uses another connection").Try("Let Ansible use SSH.")
	case own.Proxy() != "":
		choice.Obstacle = diag.New("ssh obeys the proxy in the host's own variables").Try("Remove ProxyJump or ProxyCommand.")
	default:
		choice.Service, choice.Obstacle = serviceFor(h.Machine, ways)
	}
	return choice
}

func serviceFor(m model.Machine, ways []string) (*Service, diag.Problem) {
	if m.Kind == "" {
		return nil, diag.New("that takes a machine's id, and the host is not known to be a machine of the state").
			Try("Give each entry of the output an `id` or a `resource` field, and let tf-inventory read the whole state.")
	}
	i := slices.IndexFunc(ways, func(way string) bool { return Named(way).kind == m.Kind })
	if i < 0 {
		return nil, diag.New("%s reaches nothing but an instance of %s", ways[0], Named(ways[0]).cloud).
			Try("Each cloud has its own: tunnel: [%s, %s].", settings.SSM, settings.IAP)
	}
	service := Named(ways[i])
	required := service.required(m)
	switch {
	case slices.Contains(required, ""):
		return nil, diag.New("the state lacks or hides the machine's %s", service.found).Try("Run `terraform apply`.")
	case slices.ContainsFunc(append(required, cmp.Or(m.Region, m.ID)), func(word string) bool { return !readAsText(word) }):
		return nil, diag.New("%s would misread what the state gives as the machine's %s", service.programs[0].name, service.found).
			Try("See it with `tf-inventory explain HOST --tunnel none --format json`.")
	}
	return service, diag.Problem{}
}

// Serves reports whether the setting names the service that could reach a machine, for whichever hosts.
func Serves(rules settings.TunnelRules, m model.Machine) bool {
	return slices.ContainsFunc(rules, func(rule settings.TunnelRule) bool {
		return rule.Way != settings.NoTunnel && Named(rule.Way).kind == m.Kind
	})
}
