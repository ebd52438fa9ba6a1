package starter

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/adopt"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// A draft is a config to be written, for a person to go on with.
type draft struct {
	Sources  []draftSource
	Settings settings.Values
	Offers   []offer
	Like     *adopt.Rules // nil unless it is to be like another inventory

	stacks         []stack
	lacksAddresses bool // some host has none
}

// An offer is a line that the state suggests. Unless it is taken, it is written as a comment.
type offer struct {
	Under      string // the key of the map that holds it, if any
	Key, Value string
	Why        string
	Taken      bool
}

// offerTo adds an offer to a source or, if that is the only one, to the top level.
func (d *draft) offerTo(source int, o offer) {
	if len(d.Sources) == 1 {
		d.Offers = append(d.Offers, o)
	} else {
		d.Sources[source].Offers = append(d.Sources[source].Offers, o)
	}
}

// A draftSource is a source, and what its comments tell.
type draftSource struct {
	source.Spec
	Rule       string   // how its hosts are found
	Candidates []string // the outputs that hold addresses
	Offers     []offer
}

// maxOutputs is how many outputs a draft lists where it has the choice. More would not be read, or not even fit.
const maxOutputs = 100

const draftHead = "# Where Ansible's hosts come from. Paths are relative to this file.\n# `tf-inventory explain` shows the result.\n"

const draftTail = `# vars:                       # for every host; Jinja works here
#   ansible_python_interpreter: /usr/bin/python3
# groups:                     # expressions are HCL
#   databases: try(tags.Role, "") == "db"
# keyed_groups:
#   - {key: zone, prefix: az, default_value: unknown}
`

// Text returns the config as it is to stand at path.
func (d *draft) Text(path string) []byte {
	w := &writer{dir: filepath.Dir(path)}
	w.WriteString(draftHead + "sources:\n")
	for _, s := range d.Sources {
		w.source(s)
	}
	var hints []string
	for _, row := range settings.Table() {
		switch {
		case row.Is(settings.NoKey | settings.OfSource):
		case d.Settings.Has(row):
			w.setting("", row, d.Settings.Texts(row))
		case row.Example != "":
			hints = append(hints, "# "+row.Key+": "+row.Example+"\n")
		}
	}
	w.offers("", d.Offers)
	if d.Like != nil {
		w.WriteString(d.Like.Text())
		return w.Bytes()
	}
	w.WriteString("\n" + strings.Join(hints, "") + draftTail)
	return w.Bytes()
}

type writer struct {
	bytes.Buffer
	dir string
}

func (w *writer) source(s draftSource) {
	const indent = "    "
	if backend := settings.Backend.In(s.Settings); backend != "" {
		fmt.Fprintf(w, "  - backend: %s\n", config.Scalar(backend))
	} else {
		fmt.Fprintf(w, "  - path: %s\n", config.Scalar(s.MapPath(w.relative)))
	}
	if s.Prefix != "" {
		fmt.Fprintf(w, "%sprefix: %s\n", indent, config.Scalar(s.Prefix))
	}
	for _, row := range settings.Table() {
		writtenApart := row == settings.Backend.Row || row == settings.Output.Row
		if row.Is(settings.OfSource) && s.Settings.Has(row) && !writtenApart {
			w.setting(indent, row, s.Settings.Texts(row))
		}
	}
	w.offers(indent, s.Offers)
	w.outputs(s, indent)
}

func (w *writer) offers(indent string, offers []offer) {
	for _, o := range offers {
		start := indent
		if !o.Taken {
			start += "# "
		}
		if o.Under != "" {
			fmt.Fprintf(w, "%s%s:\n", start, o.Under)
			start += "  "
		}
		line := start + o.Key + ": " + config.Scalar(o.Value)
		fmt.Fprintf(w, "%-29s # %s\n", line, strings.Join(strings.Fields(o.Why), " "))
	}
}

// outputs lists those that are taken, one a line, and the other candidates as comments.
func (w *writer) outputs(s draftSource, indent string) {
	taken := s.Settings.Texts(settings.Output.Row)
	isTaken := map[string]bool{}
	for _, name := range taken {
		isTaken[name] = true
	}
	others := slices.DeleteFunc(slices.Clone(s.Candidates), func(name string) bool { return isTaken[name] })
	others = others[:min(len(others), maxOutputs)]
	comment := "  # "
	if len(taken) > 0 {
		fmt.Fprintf(w, "%soutputs:\n", indent)
	} else {
		fmt.Fprintf(w, "%s# The hosts are %s.\n", indent, strings.Join(strings.Fields(s.Rule), " "))
		comment = "#   "
	}
	if len(taken) == 0 && len(others) > 0 {
		fmt.Fprintf(w, "%s# outputs:\n", indent)
	}
	for _, name := range taken {
		fmt.Fprintf(w, "%s  - %s\n", indent, config.Scalar(name))
	}
	for _, name := range others {
		fmt.Fprintf(w, "%s%s- %s\n", indent, comment, config.Scalar(name))
	}
}

func (w *writer) setting(indent string, row *settings.Row, texts []string) {
	var items []string
	for _, text := range texts {
		switch {
		case row.Switch:
			text = strconv.FormatBool(settings.IsOn(text))
		case row.IsPath != nil && row.IsPath(text):
			text = w.relative(text)
			if !row.IsPath(text) {
				text = "./" + text
			}
		}
		items = append(items, config.Scalar(text))
	}
	written := strings.Join(items, ", ")
	if row.Split != nil {
		written = "[" + written + "]"
	}
	fmt.Fprintf(w, "%s%s: %s\n", indent, row.Key, written)
}

// relative returns a path as the config must spell it.
func (w *writer) relative(path string) string { return paths.Relative(w.dir, path) }
