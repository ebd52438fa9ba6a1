package login

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/tunnel"
)

// tunnelTimeout is in seconds. The vendor's command starts, signs in and opens
// a session within ssh's time-out, and a play starts one for each of its forks at once.
const tunnelTimeout = 60

var unfitForTunnel = note{
	Where: "tunnel",
	What:  "the setting does not apply to %s, since Ansible uses another connection than SSH, or the host's own proxy",
	Fix:   "To use it, let Ansible use SSH, with no ProxyJump or ProxyCommand.",
}

// checkTunnels finds a group that is misspelt.
func (p *planner) checkTunnels() {
	for _, s := range p.stacks {
		for _, problem := range diag.From(p.tunnels.CheckGroups(settings.Tunnel.In(s.Settings))) {
			p.fail(problem.At("tunnel"))
		}
	}
}

// tunnelTo returns the route through a service. It reports any problem.
func (p *planner) tunnelTo(h *model.Host, service *tunnel.Service) route {
	command, err := service.Command(h.Machine, p.stacks[h.Source].Identity)
	for _, problem := range diag.From(err) {
		p.fail(problem.At("live_config"))
	}
	m := h.Machine
	return route{
		Route:          model.Route{Kind: model.Tunnel, Via: strings.Join([]string{m.Project, m.Zone, m.ID}, "/"), Service: service.Name},
		command:        proxyCommand(command, false),
		libraryCommand: proxyCommand(command, true),
		origin:         "the tunnel " + service.Name,
	}
}

// proxyCommand leaves the port to ssh or the library, since a play can change it.
func proxyCommand(c tunnel.Command, library bool) string {
	port := " %p"
	if c.Joined {
		port = "%p"
	}
	return strings.TrimSpace(connection.ProxyWords(c.Before, library) + port + " " + connection.ProxyWords(c.After, library))
}

// refuseTunnel stops the run for a host that should go through a tunnel, and cannot.
func (p *planner) refuseTunnel(h *model.Host, obstacle diag.Problem) {
	n := note{
		Where: "tunnel",
		What:  "%s cannot go through the tunnel: " + strings.ReplaceAll(obstacle.What, "%", "%%"),
		Fix:   obstacle.Fix + "\nTo do without it for a group or a host, add NAME=none to the setting.",
	}
	p.refused[n] = append(p.refused[n], h.Name)
}

// timeoutVars allow for a tunnel's slow start, unless the host has a time-out of its own, or Ansible a longer one.
// Ansible 2.17 would not evaluate ansible_ssh_timeout in `meta: reset_connection`.
func timeoutVars(own connection.Settings, way route) []model.Var {
	if way.Service == "" || own.HasTimeout {
		return nil
	}
	least := strconv.Itoa(tunnelTimeout)
	longest := "{{ [" + least + ", " + configured("timeout") + ", hostvars.localhost.ansible_timeout | default(0)] | map('int') | max }}"
	return []model.Var{{Name: connection.TimeoutVar, Value: longest, Plain: least, Origin: way.origin, Trusted: true}}
}

// The variables of the connection plugin amazon.aws.aws_ssm. With none, it takes the address for the id, in us-east-1.
const (
	ssmInstanceVar = "ansible_aws_ssm_instance_id"
	ssmRegionVar   = "ansible_aws_ssm_region"
)

// usesSSMPlugin reports whether any host could have that connection.
func usesSSMPlugin(inv *model.Inventory) bool {
	names := func(vars model.Vars) bool {
		v := vars.Get(connection.PluginVar)
		return v != nil && connection.IsSSM(v.Text())
	}
	return names(inv.Vars) ||
		slices.ContainsFunc(inv.Groups, func(g *model.Group) bool { return names(g.Vars) }) ||
		slices.ContainsFunc(inv.Hosts, func(h *model.Host) bool { return names(h.Vars) })
}

// withSSMVars returns h with those of the plugin's variables that the user has not set.
func withSSMVars(h *model.Host, inherited model.Vars) *model.Host {
	if h.Machine.Kind != model.EC2 {
		return h
	}
	out := new(*h)
	out.Vars = slices.Clone(h.Vars)
	for name, text := range map[string]string{ssmInstanceVar: h.Machine.ID, ssmRegionVar: h.Machine.Region} {
		if text != "" && inherited.Get(name) == nil {
			out.Vars.Set(model.Var{Name: name, Value: text, Origin: "the machine, for aws_ssm"})
		}
	}
	return out
}
