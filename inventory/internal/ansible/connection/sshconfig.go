package connection

import (
	"context"
	"strconv"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// WithSSHConfig returns the settings of a host that seems to be reached directly, with the
// address, the port or the proxy that ssh's own config files give it.
func (s Settings) WithSSHConfig(ctx context.Context) Settings {
	if s.Kind != SSH || s.Library || !s.Direct() || s.EndpointErr != nil {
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
	s.Address = trust.options["hostname"]
	s.Port, _ = strconv.Atoi(trust.options["port"])
	return s
}
