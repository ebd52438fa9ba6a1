package find

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// outputs returns the reading of each output but the declared inventory, in the order of their names.
func (f *finder) outputs() []*output {
	if f.readings != nil {
		return f.readings
	}
	f.readings = []*output{}
	for _, name := range value.Keys(f.state.Outputs) {
		if name == inventoryOutput {
			continue
		}
		o := f.readOutput(name, "")
		o.likeHosts = o.likeHosts || o.mayHoldMachines() && f.listsMachines(o)
		f.readings = append(f.readings, o)
		if o.Sensitive && o.mapsNames() {
			f.leaveOutSensitive(name)
		}
	}
	return f.readings
}

func (f *finder) outputsThat(holds func(*output) bool) []*output {
	return keep(f.outputs(), holds)
}

func keep[T any](items []T, holds func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !holds(item) })
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func setOf(outputs []*output) map[*output]bool {
	set := make(map[*output]bool, len(outputs))
	for _, o := range outputs {
		set[o] = true
	}
	return set
}

func namesOf(outputs []*output) []string {
	names := make([]string, len(outputs))
	for i, o := range outputs {
		names[i] = o.name
	}
	return names
}

// keyedOutputs returns the outputs that map names to addresses and are not sensitive.
func (f *finder) keyedOutputs() []*output {
	return f.outputsThat(func(o *output) bool { return o.mapsNames() && !o.Sensitive })
}

// guess returns the outputs that could hold the hosts. See the table in docs/sources.md.
func (f *finder) guess() []*output {
	keyed := f.keyedOutputs()
	if f.ofGlob {
		keyed = keep(keyed, (*output).namedLikeHosts)
	}
	likely := slices.DeleteFunc(slices.Clone(keyed), (*output).givesWay)
	if len(likely) > 1 && !every(likely, f.listsServices) {
		likely = slices.DeleteFunc(likely, f.listsServices)
	}
	hostsElsewhere := func(o *output) bool { return o.namedLikeHosts() && o.holdsAddresses() }
	if len(likely) == 0 && len(keyed) == 1 && !slices.ContainsFunc(f.outputs(), hostsElsewhere) {
		return keyed
	}
	return likely
}

func ambiguous(guess []*output) bool {
	return len(guess) > 1 && slices.ContainsFunc(guess, func(o *output) bool { return !o.likeHosts })
}

// sound reports whether a guess gives hosts, with no error and no doubt.
func sound(guess []*output) bool {
	flawed := func(o *output) bool { return len(o.problems) > 0 || o.unclear != "" || o.givesWay() }
	hasHosts := func(o *output) bool { return len(o.hosts) > 0 }
	return !ambiguous(guess) && !slices.ContainsFunc(guess, flawed) && slices.ContainsFunc(guess, hasHosts)
}

func (f *finder) takeGuess(guess []*output) {
	if ambiguous(guess) {
		f.problems.Add(diag.New("several outputs could hold the hosts: %s", diag.Join(namesOf(guess))).
			Try("%s", f.adviseOutputs()))
		return
	}
	f.found(settings.Outputs, "the outputs that map names to addresses: "+diag.Join(namesOf(guess)))
	f.take(guess)
	for _, o := range guess {
		f.doubtGuessedPorts(o)
	}
	for _, o := range f.outputsThat((*output).holdsAddresses) {
		switch {
		case o.taken, o.Sensitive:
		case o.keyed && f.ofGlob && !o.speaksOfOthers():
			f.catalog.leaveOut(o.origin, "under a glob it is read only if --output names it")
		case o.keyed:
			f.catalog.leaveOut(o.origin, "it suggests something other than hosts, "+
				"and so is read only if --output names it")
		default:
			f.catalog.leaveOut(o.origin, "it holds addresses but no names, and so is read only if --output names it")
		}
	}
	if o := guess[0]; len(guess) == 1 && o.speaksOfOthers() && !f.listsMachines(o) {
		f.addDoubt(diag.New("it is the only output that maps names to addresses, "+
			"but its name or keys suggest something other than hosts").
			At(o.origin).Try("If they are the hosts, name it: %s", adviseSetting(settings.Output.Row, o.name)).About(o.about()))
	}
}

// takeBesideMachines takes the entries that are no machine's: those of the guess, and the strays of lists.
func (f *finder) takeBesideMachines(guess []*output) {
	if ambiguous(guess) || len(guess) == 1 && guess[0].givesWay() {
		guess = keep(guess, func(o *output) bool { return o.likeHosts })
	}
	noMachine := func(entry *Host) bool { return f.locator.at(entry) == nil && !f.namesMachine(entry) }
	forwarded := func(entry *Host) bool { return f.locator.forwarded[entry] }
	mayBeHost := func(entry *Host) bool { return forwarded(entry) || f.isStray(entry) }
	guessed := setOf(guess)
	var rests []*output
	for _, o := range f.outputs() {
		rest := *o
		switch {
		case o.Sensitive, o.unclear != "":
			continue
		case guessed[o]:
			rest.hosts = keep(o.hosts, noMachine)
		case o.hintsAtHosts():
			rest.hosts, rest.problems = keep(keep(o.hosts, mayBeHost), noMachine), nil
		default:
			rest.hosts, rest.problems = keep(keep(o.hosts, forwarded), noMachine), nil
		}
		if len(rest.hosts)+len(rest.problems) > 0 {
			rests = append(rests, &rest)
		}
	}
	if len(rests) > 0 {
		f.found(settings.Outputs, "the other entries of the outputs "+diag.Join(namesOf(rests)))
		f.take(rests)
	}
}
