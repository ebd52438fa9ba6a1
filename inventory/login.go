package inventory

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/tunnel"
)

// loginsOf keeps what the logins need of a state, which is nil if it could not be read.
func loginsOf(place source.Place, st *state.State) login.Stack {
	s := login.Stack{Settings: place.Settings, ReadOnce: place.ReadOnce, Identity: identityAt(place)}
	if st != nil && settings.Key.In(place.Settings).InState() {
		s.Keys = login.KeysIn(st)
	}
	return s
}

// identityAt returns who opens the tunnels of a source.
func identityAt(place source.Place) tunnel.Identity {
	if !settings.Tunnel.In(place.Settings).Any() {
		return tunnel.Identity{}
	}
	values, err := folder.ReadItems("--"+settings.LiveConfig.Flag, settings.LiveConfig.In(place.Settings))
	if err != nil {
		return tunnel.Identity{Err: err}
	}
	return tunnel.IdentityOf(values, paths.Absolute(place.Base))
}

// withLogins returns the inventory with each host's route and key, and the files of the keys that came from a state.
func (r Request) withLogins(inv *Inventory, stacks []stack) (*Inventory, []login.KeyFile, error) {
	if r.Logins == NoLogins {
		return inv, nil, nil
	}
	logins := make([]login.Stack, len(stacks))
	for i, s := range stacks {
		logins[i] = s.login
		logins[i].Prefix = s.found.Prefix
		for _, h := range s.found.Catalog.Hosts {
			logins[i].Found = append(logins[i].Found, h.Name)
		}
	}
	inv, keys, err := login.Apply(inv, r.Settings, logins)
	if err != nil || r.Logins == UnsavedLogins {
		return inv, keys, err
	}
	for _, key := range keys {
		if err := key.Save(); err != nil {
			return nil, nil, err
		}
	}
	return inv, keys, nil
}
