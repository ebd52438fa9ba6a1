package connection

import (
	"context"
	"strconv"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// WithSSHConfig returns where ssh's own config files send a host that has no proxy in its
// variables: through a proxy after all, or else to an endpoint, with no more than it takes to probe that.
func (s Settings) WithSSHConfig(ctx context.Context) Settings {
	if s.Kind != SSH || s.Library || s.Route.Kind != model.Direct || s.Program != "" || s.EndpointErr != nil {
		return s
	}
	trust, err := s.Trust(ctx)
	if err != nil { // the login will say why
		return s
	}
	for _, option := range []string{"proxyjump", "proxycommand"} {
		if via := trust.options[option]; via != "" {
			s.Route = model.Route{Kind: model.OwnProxy, Via: via}
			return s
		}
	}
	port, _ := strconv.Atoi(trust.options["port"])
	return Settings{Kind: SSH, Address: trust.options["hostname"], Port: port, Sensitive: s.Sensitive}
}
