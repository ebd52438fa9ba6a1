package tie

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// Require adds to need what ties are made from.
func Require(need *state.Need) {
	need.Clues, need.Sight = cluesOf, sightOf
}

// SkipStorage has need drop disks and their attachments. They are often most of a state,
// and none holds a host's address. Those whose attributes were asked for are kept.
func SkipStorage(need *state.Need) {
	need.Sight = func(resourceType string) state.Sight {
		storage := naming.Says(resourceType, "volume") || naming.Says(resourceType, "disk")
		if storage && accessoryType(resourceType) {
			return state.Sight{Nothing: true}
		}
		return sightOf(resourceType)
	}
}

// sightOf spares the work of decoding what the table describes, and what cannot lead to a host.
func sightOf(resourceType string) state.Sight {
	switch {
	case machine.Known(resourceType):
		return state.Sight{FieldsOnly: true}
	// An output may give a random value as a host's id, and is not stale for that.
	case accessoryType(resourceType) && !strings.HasPrefix(resourceType, "random_"):
		return state.Sight{OnlyIf: holdsAddress}
	}
	return state.Sight{}
}

// holdsAddress reports whether some string in a JSON text is an IP address or a dotted name.
func holdsAddress(json []byte) bool {
	start, marks := 0, 0 // an address has a dot, or two colons
	for i, c := range json {
		switch c {
		case '.':
			marks += 2
		case ':':
			marks++
		case '"':
			if marks > 1 && mayBeAddress(json[start:i]) && addressIn(string(json[start:i])).Host != "" {
				return true
			}
			start, marks = i+1, 0
		}
	}
	return false
}

// mayBeAddress is a quick test that most other texts fail.
func mayBeAddress[T string | []byte](text T) bool {
	dots, colons := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '.':
			dots++
		case c == ':' && dots+colons == 0 && i > len("[fe80"): // as in a time of day, after its date
			return false
		case c == ':':
			colons++
		case c <= ' ', c == ',', colons > 0 && dots == 0 && c > 'f':
			return false
		}
	}
	return dots > 0 || colons > 1
}

func startsLikeIP(text string) bool {
	const longestGroup = len("[fe80:")
	return '0' <= text[0] && text[0] <= '9' || strings.Contains(text[:min(len(text), longestGroup)], ":")
}

func addressIn(text string) address.Address {
	if !mayBeAddress(text) {
		return address.Address{}
	}
	a, _ := address.Parse(text)
	return a
}

// cluesOf returns the texts in an instance's attributes that could be a host's name,
// address or id. They are compared and never shown, so sensitive ones serve too.
func cluesOf(inst *state.Instance) []state.Clue {
	const maxLength = 255
	var clues []state.Clue
	known := machine.Known(inst.Type)
	walk(make([]string, 0, 8), inst.Attrs, func(path []string, text string) {
		// Of a known machine, the table tells all but the addresses that it cannot use.
		if text == "" || len(text) > maxLength || known && !startsLikeIP(text) || strings.ContainsAny(text, " \n") {
			return
		}
		a := addressIn(text)
		if known && !isIP(a.Host) {
			return
		}
		attribute := strings.Join(path, ".")
		clues = append(clues, state.Clue{Path: attribute, Text: cmp.Or(a.Host, text)})
		if a.Port != 0 {
			clues = append(clues, state.Clue{Path: attribute, Text: a.String()})
		}
	})
	slices.SortFunc(clues, func(a, b state.Clue) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Text, b.Text))
	})
	return slices.Clip(slices.Compact(clues))
}

func walk(path []string, v any, visit func(path []string, text string)) {
	switch v := v.(type) {
	case value.Secret:
		walk(path, v.Value, visit)
	case []any:
		for _, item := range v {
			walk(path, item, visit)
		}
	case map[string]any:
		for key, field := range v {
			walk(append(path, key), field, visit)
		}
	case string:
		visit(path, strings.TrimSpace(v))
	}
}

// plainAddress reports whether an attribute is named for a resource's own address, as
// private_ip is and leader_ip is not. A word that is missing here can only make a host unsure.
func plainAddress(attribute string) bool {
	const qualifiers = "access config default elastic fixed floating guest interface interfaces lan main " +
		"management mgmt network networks nic nics primary private public internal external v4 v6 vm"
	return attribute == "fqdn" || plain(attribute, naming.Address, qualifiers)
}

// plainName is like [plainAddress], for hostname as against key_name.
func plainName(attribute string) bool {
	return plain(attribute, naming.Name, "computer display instance tags vm")
}

// plain takes the whole value of a terraform_data for its own, too.
func plain(attribute string, meaning naming.Meaning, qualifiers string) bool {
	holder, inside, _ := strings.Cut(attribute, ".")
	if holder == "input" || holder == "output" {
		attribute = inside
	}
	for word := range strings.SplitSeq(naming.Without(attribute, meaning), "_") {
		if word != "" && !strings.Contains(" "+qualifiers+" ", " "+word+" ") {
			return false
		}
	}
	return attribute == "" || naming.Holds(attribute, meaning)
}

// Trigger reports whether an attribute only says when a [Generic] resource runs again.
func Trigger(attribute string) bool { return strings.HasPrefix(attribute, "triggers") }
