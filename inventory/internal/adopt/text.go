package adopt

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// Rules are a part of a config.
type Rules struct {
	// Settings are those that were given, and address and jump.
	Settings settings.Values
	// Notes tell what was left behind, though no host shows it.
	Notes diag.List

	source     string
	sections   map[string][]line
	children   map[string][]string
	outputVars map[string][]line
	groupVars  map[string][]line
	filter     string // only offered
	liveVars   settings.FieldNames
}

type line struct{ text, remark string }

// The keys of a config that hold expressions.
const (
	hostnamesKey = "hostnames"
	composeKey   = "compose"
	groupsKey    = "groups"
	keyedKey     = "keyed_groups"
)

// ListMark stands beside each rule that goes by hosts' names.
const ListMark = "a list of names: a new machine must be added by hand"

func (r *Rules) add(key string, l line) { r.sections[key] = append(r.sections[key], l) }

// addFormula adds an item to a list if name is "".
func (d *deriver) addFormula(key, name string, f formula) {
	if evaluator(f.expr) == nil { // there is none, or it is too long: a difference remains
		return
	}
	l := line{text: "- " + yamlExpression(f.expr), remark: d.remarkOnAddress(f.expr)}
	if name != "" {
		l.text = yamlText(name) + ": " + yamlExpression(f.expr)
	}
	if f.listed {
		l.remark = ListMark
	}
	d.add(key, l)
}

// Text returns the rules as YAML, without the settings.
func (r *Rules) Text() string {
	var b strings.Builder
	section := func(indent, key string, lines []line) {
		if len(lines) > 0 {
			fmt.Fprintf(&b, "%s%s:\n", indent, key)
		}
		for _, l := range lines {
			if text := indent + "  " + l.text; l.remark == "" {
				fmt.Fprintln(&b, text)
			} else {
				fmt.Fprintf(&b, "%-29s # %s\n", text, l.remark)
			}
		}
	}
	fmt.Fprintf(&b, "\n# From %s. `tf-inventory check --same-as` compares the two.\n", yamlText(r.source))
	if r.filter != "" {
		fmt.Fprintf(&b, "# filter: %s # leaves out the hosts that it lacks\n", yamlExpression(r.filter))
	}
	if r.liveVars != "" {
		fmt.Fprintf(&b, "%-29s # each field of live is a variable\n", settings.LiveVars.Key+": "+yamlText(string(r.liveVars)))
	}
	section("", hostnamesKey, r.sections[hostnamesKey])
	var families []line
	for _, parent := range value.Keys(r.children) {
		families = append(families, line{text: yamlText(parent) + ": " + joined("[", model.Distinct(slices.Clone(r.children[parent])), yamlText, "]")})
	}
	section("", settings.Children.Key, families)
	section("", groupsKey, r.sections[groupsKey])
	section("", keyedKey, r.sections[keyedKey])
	section("", "vars", r.groupVars[ansible.All])
	byGroup := func(key string, groups []string, lines map[string][]line) {
		if len(groups) > 0 {
			b.WriteString(key + ":\n")
		}
		for _, group := range groups {
			section("  ", yamlText(group), lines[group])
		}
	}
	byGroup("group_vars", without(value.Keys(r.groupVars), []string{ansible.All}), r.groupVars)
	byGroup("output_vars", value.Keys(r.outputVars), r.outputVars)
	section("", composeKey, r.sections[composeKey])
	return b.String()
}

func joined[T any](open string, items []T, text func(T) string, end string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return open + strings.Join(texts, ", ") + end
}

var (
	yamlWord    = lazy.Regexp(`^[A-Za-z_/][\w./-]*$`)
	yamlKeyword = lazy.Regexp(`^(?i:null|true|false|yes|no|on|off)$`)
	hclName     = lazy.Regexp(`^[A-Za-z_]\w*$`)
)

// yamlText writes a string that YAML takes for no other type. Go's escapes are YAML's too.
func yamlText(text string) string {
	if yamlWord().MatchString(text) && !yamlKeyword().MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// yamlExpression uses single quotes, since HCL has the double ones. An expression holds only printable characters.
func yamlExpression(expr string) string {
	if yamlWord().MatchString(expr) {
		return expr
	}
	return "'" + strings.ReplaceAll(expr, "'", "''") + "'"
}

func yamlValue(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return yamlText(v)
	case json.Number:
		if !strings.Contains(string(v), ".") { // without a point, YAML takes 1e+20 for text
			return strings.Replace(string(v), "e", ".0e", 1)
		}
	case []any:
		return joined("[", v, yamlValue, "]")
	case map[string]any:
		return joined("{", value.Keys(v), func(key string) string { return yamlText(key) + ": " + yamlValue(v[key]) }, "}")
	}
	return value.Text(v)
}

// fitsHCL reports whether an expression can give a value as it is. It drops a null, writes 1.0 as 1, and composes accents.
func fitsHCL(v any) bool {
	return v != nil && !holds(v, func(part any) bool {
		switch part := part.(type) {
		case json.Number:
			return strings.HasSuffix(string(part), ".0") || strings.ContainsAny(string(part), "eE") || len(part) > 100
		case string:
			return part != ansible.Composed(part)
		}
		return false
	})
}

func holdsJinja(v any) bool {
	return holds(v, func(part any) bool { return ansible.HasJinja(value.Text(part)) })
}

// holds reports whether a test is true of a value, or of any key or value within it.
func holds(v any, test func(any) bool) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return holds(item, test) })
	case map[string]any:
		return slices.ContainsFunc(value.Keys(v), func(key string) bool { return test(key) || holds(v[key], test) })
	}
	return test(v)
}

// hclText writes text for use between quotes, where it may stand beside an interpolation.
func hclText(text string) string {
	var b strings.Builder
	for i, r := range text {
		opensTemplate := (r == '$' || r == '%') && strings.HasPrefix(text[i+1:]+"{", "{")
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case r > 0xFFFF && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\U%08x`, r)
		case opensTemplate || !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func hclKey(name string) string {
	if hclName().MatchString(name) && !slices.Contains([]string{"for", "null", "true", "false"}, name) {
		return name
	}
	return hclValue(name)
}

// hclStep goes from a map to one of its fields.
func hclStep(name string) string {
	if hclName().MatchString(name) {
		return "." + name
	}
	return "[" + hclValue(name) + "]"
}

func hclValue(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return `"` + hclText(v) + `"`
	case []any:
		return joined("[", v, hclValue, "]")
	case map[string]any:
		return joined("{", value.Keys(v), func(key string) string { return hclKey(key) + " = " + hclValue(v[key]) }, "}")
	}
	return value.Text(v)
}
