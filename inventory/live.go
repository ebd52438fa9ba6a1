package inventory

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/ec2"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// aws lasts as long as the process, so that all sources share a sign-in.
var aws ec2.Cloud

// Ask returns how the machines of a state are now, or nil if the setting live is off.
func (r Request) Ask(ctx context.Context, place source.Place, st *state.State) (*live.Answer, error) {
	if !settings.Live.In(place.Settings) {
		return nil, nil
	}
	if known := r.Known[IDOf(place)].Live; known != nil {
		return known, nil
	}
	arguments, err := liveArguments(place.Settings)
	if err != nil {
		return nil, err
	}
	if !st.HasResources() {
		return nil, diag.New("--live needs resources, but the input holds only outputs").
			Try("Read the stack's folder or its state instead.")
	}
	question, err := find.Question(st, r.FindOptions(place))
	if err != nil {
		return nil, err
	}
	answer, err := aws.Ask(ctx, arguments, question)
	return answer, diag.At("--live", err)
}

func liveArguments(given settings.Values) (map[string]any, error) {
	arguments, err := folder.ReadItems("--"+settings.LiveConfig.Flag, settings.LiveConfig.In(given))
	if err != nil {
		return nil, err
	}
	known := ec2.ArgumentNames()
	var problems diag.List
	for _, name := range cloud.UnknownArguments(arguments, known) {
		problems.Add(diag.New("--live-config has no argument %s", cloud.ShownName(name)).
			Try("%s", diag.Suggest(name, known, "It takes those with which an s3 backend signs in, and endpoints.ec2.")))
	}
	return arguments, problems.Err()
}

// addLiveVars applies the setting live_vars. A variable that the stack itself gives a host wins.
func addLiveVars(place source.Place, catalog *find.Catalog) {
	names := settings.LiveVars.In(place.Settings)
	if names == "" {
		return
	}
	for _, h := range catalog.Hosts {
		if h.Vouched == nil {
			continue
		}
		h.Vars = slices.Clone(h.Vars)
		for field, v := range h.Vouched.Live.Facts {
			if v != nil {
				v = value.HideIf(h.Vouched.HiddenAddress, v)
				h.Vars.SetDefault(model.NewVar(names.Of(field), v, "the setting "+settings.LiveVars.Key))
			}
		}
	}
}

// asksCloud reports whether any source has the setting live.
func (r Request) asksCloud() bool {
	return slices.ContainsFunc(r.specs(), func(s source.Spec) bool { return settings.Live.In(s.Settings.Over(r.Settings)) })
}

// checkAsked refuses the setting live if it vouches for nothing, though there are hosts.
func checkAsked(found []*rules.Source) error {
	isLive := func(s *rules.Source) bool { return s.Catalog.Live != nil && len(s.Catalog.Hosts) > 0 }
	wasAsked := func(s *rules.Source) bool { return s.Catalog.Live != nil && len(s.Catalog.Live.Asked) > 0 }
	if !slices.ContainsFunc(found, isLive) || slices.ContainsFunc(found, wasAsked) {
		return nil
	}
	return diag.New("--live has nothing to ask about: no state has an EC2 instance or an AWS scaling group").
		Try("Only AWS is asked. Leave the setting out, and refresh the state instead.")
}
