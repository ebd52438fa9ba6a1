package find

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/doubt"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/stack"
)

// guess returns the outputs that could hold the hosts.
func guess(s *stack.Stack) []*output.Output {
	keyed := s.Maps()
	if s.OfGlob {
		keyed = slice.Keep(keyed, (*output.Output).NamedLikeHosts)
	}
	likely := slices.DeleteFunc(slices.Clone(keyed), (*output.Output).GivesWay)
	if len(likely) > 1 && !slice.Every(likely, s.ListsServices) {
		likely = slices.DeleteFunc(likely, s.ListsServices)
	}
	hostsElsewhere := func(o *output.Output) bool { return o.NamedLikeHosts() && o.HoldsAddresses() }
	if len(likely) == 0 && len(keyed) == 1 && !slices.ContainsFunc(s.All(), hostsElsewhere) {
		return keyed
	}
	return likely
}

func ambiguous(guessed []*output.Output) bool {
	return len(guessed) > 1 && slices.ContainsFunc(guessed, func(o *output.Output) bool { return !o.LikeHosts })
}

// sound reports whether a guess gives hosts, with no error and no doubt.
func sound(guessed []*output.Output) bool {
	flawed := func(o *output.Output) bool { return len(o.Problems) > 0 || o.Unclear != "" || o.GivesWay() }
	hasHosts := func(o *output.Output) bool { return len(o.Hosts) > 0 }
	return !ambiguous(guessed) && !slices.ContainsFunc(guessed, flawed) && slices.ContainsFunc(guessed, hasHosts)
}

func (t *taking) guessedOutputs(guessed []*output.Output) {
	names := output.Names(guessed)
	if len(guessed) == 0 {
		t.noHosts()
		return
	}
	if ambiguous(guessed) {
		t.Problems.Add(diag.New("several outputs could hold the hosts: %s", diag.Join(names)).
			Try("%s", doubt.AdviseOutputs(t.view())))
		return
	}
	t.Found(settings.Outputs, "the outputs that map names to addresses: "+diag.Join(names))
	t.outputs(guessed, nil)
	for _, o := range guessed {
		o.Guessed = true
	}
	t.leaveOutUnguessed()
}

func (t *taking) leaveOutUnguessed() {
	for _, o := range t.stack.All() {
		if o.Guessed || o.Sensitive || !o.HoldsAddresses() {
			continue
		}
		why := "it suggests something other than hosts, and so"
		if !o.Keyed {
			why = "it holds addresses but no names, and so"
		} else if t.stack.OfGlob && !o.SpeaksOfOthers() {
			why = "under a glob it"
		}
		t.LeaveOut(o.Origin, why+" is read only if --output names it")
	}
}

// outputsBesideMachines takes the entries that are no machine's: all those of the guess, and the likely ones of other outputs.
func (t *taking) outputsBesideMachines(guessed []*output.Output) {
	if ambiguous(guessed) || len(guessed) == 1 && guessed[0].GivesWay() {
		guessed = slice.Keep(guessed, func(o *output.Output) bool { return o.LikeHosts })
	}
	isGuessed := make(map[*output.Output]bool, len(guessed))
	for _, o := range guessed {
		isGuessed[o] = true
	}
	v := t.view()
	var rests []*output.Output
	for _, o := range v.All() {
		if o.Sensitive || o.Unclear != "" {
			continue
		}
		rest, hintsAtHosts := *o, o.HintsAtHosts()
		rest.Hosts = slice.Keep(o.Hosts, func(entry *candidate.Host) bool {
			likely := isGuessed[o] || entry.Entry.Forwarded || hintsAtHosts && v.IsExtra(entry)
			return likely && v.At(entry) == nil && !v.NamesMachine(entry)
		})
		if !isGuessed[o] {
			rest.Problems = nil
		}
		if len(rest.Hosts)+len(rest.Problems) > 0 {
			rests = append(rests, &rest)
		}
	}
	if len(rests) > 0 {
		t.Found(settings.Outputs, "the other entries of the outputs "+diag.Join(output.Names(rests)))
		t.outputs(rests, nil)
	}
}
