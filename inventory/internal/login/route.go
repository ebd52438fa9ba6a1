package login

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

var (
	ownProxy = note{
		Where: "jump",
		What:  "the setting does not apply to %s, whose own variables name a proxy",
		Fix:   "To use it, remove ProxyJump or ProxyCommand.",
	}
	winRMJump = note{
		Where: "jump",
		What:  "the setting does not apply to %s, since WinRM cannot go through an SSH jump host",
		Fix:   "Reach it over a VPN or a tunnel, or let Ansible use SSH.",
	}
)

// A route is the way to a host, with all that the host's variables need in order to take it.
type route struct {
	model.Route
	// command and libraryCommand connect ssh, and paramiko or libssh, to the host.
	// They hold a [loginMark] for each jump host, and are "" if we add nothing to the host's variables.
	command, libraryCommand string

	origin    string // of those variables
	sensitive bool
	jumps     []string // the jump hosts on the way, as Ansible names them, in the order in which they are reached
}

// options returns ssh's arguments for the route.
func (r route) options() []string {
	if r.command == "" {
		return nil
	}
	return []string{"-o", "ProxyCommand=" + r.command}
}

// routeTo chooses the way to h. If h is a jump host, behind are the hosts whose way leads through it.
// A tunnel comes first. The jump host serves the private hosts that no tunnel can reach.
func (p *planner) routeTo(h *model.Host, own connection.Settings, behind []string) route {
	jump := p.jumpOf(h)
	choice := p.tunnels.Choose(h, own, settings.Tunnel.In(p.stacks[h.Source].Settings))
	switch {
	case choice.Service != nil:
		return p.tunnelTo(h, choice.Service)
	case !choice.Blocked():
	case !choice.ByGroup && (own.Kind != connection.SSH || own.Proxy() != ""):
		p.note(unfitForTunnel, h.Name)
	case choice.ByGroup || jump.None():
		p.refuseTunnel(h, choice.Obstacle)
	}
	switch {
	case jump.None(), h.Public, !own.Kind.HasEndpoint():
	case own.Kind == connection.WinRM:
		p.note(winRMJump, h.Name)
	case own.Proxy() != "":
		p.note(ownProxy, h.Name)
	default:
		return p.routeThrough(jump, append(slices.Clip(behind), h.Name))
	}
	return route{Route: own.Route}
}

// jumpOf returns the jump host of h's source. That host itself has the one for all sources, and that one has none.
func (p *planner) jumpOf(h *model.Host) jumpHost {
	for _, given := range []settings.Values{p.stacks[h.Source].Settings, p.settings} {
		if jump := (jumpHost{settings.Jump.In(given), h.Source}); p.hostNamed(jump) != h {
			return jump
		}
	}
	return jumpHost{}
}
