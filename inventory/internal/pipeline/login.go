package pipeline

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/login"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

func loginsTrace(sources []source.Source) bool {
	return slices.ContainsFunc(sources, func(s source.Source) bool { return login.Traces(s.Place().Settings) })
}

// stackOf keeps what the logins need of a state, which is nil if it could not be read.
func stackOf(place source.Place, st *state.State) login.Stack {
	stack := login.Stack{Settings: place.Settings, Passing: place.Passing}
	if st != nil && settings.Key.In(place.Settings).InState() {
		stack.Keys = login.KeysIn(st)
	}
	return stack
}

func saveKeys(files []login.KeyFile) error {
	for _, file := range files {
		if err := file.Save(); err != nil {
			return err
		}
	}
	return nil
}
