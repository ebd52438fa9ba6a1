package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

const useYAML = "Use `export yaml`, which can hold it."

const iniSymbols = ".:@+/-"

// INI renders one file for Ansible's ini plugin, which reads each value as a Python literal.
func INI(inv *model.Inventory) (*Export, error) {
	w := &iniWriter{}
	checkHostNames(inv, &w.problems)
	w.WriteString("\n[all]\n")
	for _, h := range inv.HostsInOrder() {
		if !spelledWith(h.Name, iniSymbols) {
			w.problems.Add(diag.New("INI cannot hold this name").At("host " + h.Name).Try(useYAML))
		}
		w.WriteString(h.Name)
		for _, v := range h.Vars {
			// A host's line is split like a shell's before its values are read.
			literal := w.literal("host "+h.Name, v)
			if strings.ContainsAny(literal, `" `) {
				literal = "'" + literal + "'"
			}
			fmt.Fprintf(w, " %s=%s", v.Name, literal)
		}
		w.WriteString("\n")
	}
	w.groupVars("all", inv.Vars)
	w.groups(inv.Groups)
	return &Export{Files: []File{newFile("", w.String(), w.secret)}, Sensitive: firstSensitive(inv)}, w.problems.Err()
}

type iniWriter struct {
	bytes.Buffer
	problems diag.List
	secret   bool // a masked variable has been written
}

// groups writes last the children that are not in the order of their names:
// Ansible puts a child whose own section is yet to come after the others.
func (w *iniWriter) groups(groups []*model.Group) {
	var late []*model.Group
	for _, g := range groups {
		sorted := slices.IsSorted(g.Children)
		if len(g.Hosts) > 0 || len(g.Children) == 0 || !sorted {
			w.section(g.Name, g.Hosts)
		}
		switch {
		case !sorted:
			late = append(late, g)
		case len(g.Children) > 0:
			w.section(g.Name+":children", g.Children)
		}
		w.groupVars(g.Name, g.Vars)
	}
	for _, g := range late {
		w.section(g.Name+":children", g.Children)
	}
}

func (w *iniWriter) section(name string, lines []string) {
	fmt.Fprintf(w, "\n[%s]\n", name)
	for _, line := range lines {
		w.WriteString(line + "\n")
	}
}

func (w *iniWriter) groupVars(group string, vars model.Vars) {
	var lines []string
	for _, v := range vars {
		lines = append(lines, v.Name+"="+w.literal("group "+group, v))
	}
	if len(lines) > 0 {
		w.section(group+":vars", lines)
	}
}

func (w *iniWriter) literal(owner string, v model.Var) string {
	w.secret = w.secret || v.Masked()
	if !spelledWith(v.Name, iniSymbols) {
		w.problems.Add(diag.New("INI cannot hold a variable named %q", v.Name).At(owner).Try(useYAML))
	}
	if text, ok := v.Value.(string); ok && plain(text) {
		return text
	}
	unsafe, vaulted := false, false
	literal := python(v.Value, func(part any) {
		_, isVaulted := part.(value.Vaulted)
		unsafe, vaulted = unsafe || v.Unsafe(value.Text(part)), vaulted || isVaulted
	})
	if vaulted {
		w.problems.Add(diag.New("%s holds a !vault value, and INI has no way to write one", v.Name).At(owner).Try(useYAML))
	}
	if unsafe {
		w.problems.Add(diag.New("%s holds Jinja, and INI cannot keep Ansible from evaluating it", v.Name).At(owner).
			Try(useYAML))
	}
	return literal
}

// python writes v as a literal with no single quote in it, and shows each of its parts to see.
func python(v any, see func(part any)) string {
	see(v)
	var parts []string
	switch v := v.(type) {
	case bool:
		if v {
			return "True"
		}
		return "False"
	case json.Number:
		return string(v)
	case string:
		return strings.ReplaceAll(strconv.Quote(v), "'", `\x27`)
	case []any:
		for _, item := range v {
			parts = append(parts, python(item, see))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range value.Keys(v) {
			parts = append(parts, python(key, see)+": "+python(v[key], see))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "None"
}
