package find

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// namedLikeMachines returns the resources of unknown types that are named like machines.
func (f *finder) namedLikeMachines() []*state.Instance {
	isMachine := f.machineTypes()
	verdicts := map[string]bool{}
	var found []*state.Instance
	for _, inst := range f.state.Instances {
		like, judged := verdicts[inst.Type]
		if !judged {
			like = !isMachine(inst.Type) && machine.NamedLikeOne(inst.Type)
			verdicts[inst.Type] = like
		}
		if like && inst.Live() {
			found = append(found, inst)
		}
	}
	return found
}

func (f *finder) strangeTypes() []string {
	var types []string
	for _, inst := range f.namedLikeMachines() {
		types = append(types, inst.Type)
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// strangers returns those of them that are no host already, and have an address of their own. Beside
// machines, a type that is plainly a VM needs none: some providers record no address.
func (f *finder) strangers() []*state.Instance {
	return keep(f.namedLikeMachines(), func(inst *state.Instance) bool {
		likely := hasOwnAddress(inst) || f.gave(settings.Machines) && naming.PlainlyVM(inst.Type)
		return likely && !f.standsForHost(inst) && !f.ignored(inst.Address)
	})
}

func hasOwnAddress(inst *state.Instance) bool { return slices.ContainsFunc(inst.Clues, isOwnAddress) }

// LooksLikeMachine reports whether a resource is named like a machine, and has an address or is plainly a VM.
func LooksLikeMachine(inst *state.Instance) bool {
	return machine.NamedLikeOne(inst.Type) && (hasOwnAddress(inst) || naming.PlainlyVM(inst.Type))
}

// recognizeStrangers gives the hosts all the addresses of the resources behind them, so that an output
// of their other ones is no news.
func (f *finder) recognizeStrangers() {
	for _, inst := range keep(f.namedLikeMachines(), f.standsForHost) {
		for _, clue := range keep(inst.Clues, isOwnAddress) {
			f.entryAddresses[clue.Text] = true
		}
	}
}

// standsForHost reports whether a resource has a host's address or, since an output may reach it by
// another, an entry's name.
func (f *finder) standsForHost(inst *state.Instance) bool {
	namesEntry := func(name string) bool { return f.byName[name] != nil && f.byName[name].Machine == nil }
	return namesEntry(inst.Key.Text) || slices.ContainsFunc(inst.Clues, func(clue state.Clue) bool {
		return isOwnAddress(clue) && f.isHost(clue.Text) || isOwnName(clue) && namesEntry(clue.Text)
	})
}

func isOwnAddress(clue state.Clue) bool {
	a := address.Address{Host: clue.Text}
	attribute := clue.Path[strings.LastIndex(clue.Path, ".")+1:]
	if !a.IP().IsValid() || a.IP().IsUnspecified() || a.Reach() != address.Outside {
		return false
	}
	others := naming.Holds(clue.Path, naming.Route|naming.Role|naming.Reference)
	return !others && (naming.Holds(attribute, naming.Address) || strings.HasSuffix(attribute, "ip"))
}

func isOwnName(clue state.Clue) bool { return slices.Contains(nameAttributes, clue.Path) }

// nameAttributes are where providers put a machine's name, best first.
var nameAttributes = []string{"name", "hostname", "label", "display_name", "vm_name", "instance_name", "server_name"}

func (f *finder) doubtStranger(block []*state.Instance) diag.Doubt {
	where := blockOf(block[0].Resource)
	p := diag.New("it looks like a machine, but the type %s is not known", block[0].Type).At(where)
	if !slices.ContainsFunc(block, hasOwnAddress) {
		return p.Try("The state has no address for it. Add an output such as vm_ips that maps its name to one, "+
			"and set: %s", f.fromWith(settings.Outputs)).About(where)
	}
	lesson := "machines: [" + f.lessonFor(block[0].Type) + "]"
	fix := "To take it in, add to the config: " + lesson
	f.catalog.offer(lesson)
	if f.gave(settings.Outputs) && !f.gave(settings.Machines) || !f.tries(settings.Machines) {
		f.offerKind(settings.Machines)
		fix += "\nThen set: " + f.fromWith(settings.Machines)
	}
	return p.Try("%s", fix).About(where)
}

// lessonFor writes the item of `machines` that would teach a type, from what its instances hold.
func (f *finder) lessonFor(resourceType string) string {
	if lesson := f.lessons[resourceType]; lesson != "" {
		return lesson
	}
	kinds := map[string]address.Kind{} // by attribute
	nameRank := len(nameAttributes)
	for _, inst := range f.state.Instances {
		if inst.Type != resourceType || !inst.Live() {
			continue
		}
		for _, clue := range inst.Clues {
			if isOwnAddress(clue) && kinds[clue.Path] != address.Public && kinds[clue.Path] != address.Private {
				kinds[clue.Path] = address.Classify(address.Address{Host: clue.Text}, promisedKind(clue.Path))
			}
			if isOwnName(clue) {
				nameRank = min(nameRank, slices.Index(nameAttributes, clue.Path))
			}
		}
	}
	fields := []string{"type: " + resourceType}
	if nameRank < len(nameAttributes) {
		fields = append(fields, "name: "+expressionFor(nameAttributes[nameRank]))
	}
	for _, field := range machine.TaughtFields {
		if attribute := plainest(kinds, machine.AddressFacts[field]); attribute != "" {
			fields = append(fields, field+": "+expressionFor(attribute))
		}
	}
	f.lessons[resourceType] = "{" + strings.Join(fields, ", ") + "}"
	return f.lessons[resourceType]
}

// plainest returns the least nested and then the shortest of the attributes that hold a kind of address, or "".
func plainest(kinds map[string]address.Kind, kind address.Kind) string {
	var attributes []string
	for attribute, held := range kinds {
		if held == kind {
			attributes = append(attributes, attribute)
		}
	}
	if len(attributes) == 0 {
		return ""
	}
	return slices.MinFunc(attributes, func(a, b string) int {
		return cmp.Or(strings.Count(a, ".")-strings.Count(b, "."), len(a)-len(b), strings.Compare(a, b))
	})
}

var identifier = lazy.Regexp(`^[A-Za-z_][\w-]*$`)

// expressionFor writes a path as HCL within YAML. A path does not say which of its
// steps are lists, and need not: a splat takes a single object for a list of one.
func expressionFor(path string) string {
	var steps []string
	for step := range strings.SplitSeq(path, ".") {
		if identifier().MatchString(step) {
			steps = append(steps, "."+step)
		} else {
			steps = append(steps, "["+strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strconv.Quote(step))+"]")
		}
	}
	return diag.YAMLWord("attrs" + strings.Join(steps, "[*]"))
}
