package export

import (
	"bytes"
	"encoding/json"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// ansible-lint allows lines of 160 characters.
const (
	foldAt       = 120
	maxLineWidth = 160
)

// An emitter writes YAML 1.1 for Ansible and its linter. The encoder of go.yaml.in/yaml v4.0.0 will not do:
// it needs the whole tree, which at 10,000 hosts triples the memory and doubles the time. It also folds only at
// spaces, so a long token fails the linter, and `export --check` would have to parse what users have committed.
type emitter struct {
	bytes.Buffer
	// continued is set after a "- ", where the next entry goes on the same line.
	continued bool
	secret    bool // a masked variable has been written
}

func (e *emitter) indent(depth int) {
	if !e.continued {
		e.WriteString(strings.Repeat("  ", depth))
	}
	e.continued = false
}

func (e *emitter) column() int {
	return utf8.RuneCount(e.Bytes()[bytes.LastIndexByte(e.Bytes(), '\n')+1:])
}

// key writes "name:" and leaves the line open.
func (e *emitter) key(depth int, name string) {
	e.indent(depth)
	quoted := strconv.Quote(name)
	switch {
	case 2*depth+len(quoted) > foldAt:
		e.WriteString("? ")
		e.folded(depth+1, name)
		e.WriteString("\n")
		e.indent(depth)
	case plain(name):
		e.WriteString(name)
	default:
		e.WriteString(quoted)
	}
	e.WriteString(":")
}

// open starts a map under a key. Its entries, if it has any, must follow.
func (e *emitter) open(depth int, name string, entries int) {
	e.key(depth, name)
	if entries == 0 {
		e.WriteString(" {}")
	}
	e.WriteString("\n")
}

func (e *emitter) vars(depth int, vars model.Vars) {
	for _, v := range vars {
		e.secret = e.secret || v.Masked()
		e.key(depth, v.Name)
		e.value(depth+1, v, v.Value, false)
	}
}

// value finishes the line that a key or a dash began.
func (e *emitter) value(depth int, owner model.Var, v any, afterDash bool) {
	list, _ := v.([]any)
	fields, _ := v.(map[string]any)
	switch {
	case len(list)+len(fields) == 0:
		e.WriteString(" ")
		e.scalar(depth, owner, v)
		e.WriteString("\n")
	case afterDash:
		e.WriteString(" ")
		e.continued = true
	default:
		e.WriteString("\n")
	}
	for _, item := range list {
		e.indent(depth)
		e.WriteString("-")
		e.value(depth+1, owner, item, true)
	}
	for _, key := range value.Keys(fields) {
		e.key(depth, key)
		e.value(depth+1, owner, fields[key], false)
	}
}

func (e *emitter) scalar(depth int, owner model.Var, v any) {
	switch v := v.(type) {
	case nil:
		e.WriteString("null")
	case bool:
		e.WriteString(strconv.FormatBool(v))
	case json.Number:
		e.WriteString(yamlNumber(string(v)))
	case []any:
		e.WriteString("[]")
	case map[string]any:
		e.WriteString("{}")
	case value.Vaulted:
		e.WriteString("!vault |")
		for line := range strings.FieldsSeq(string(v)) {
			e.WriteString("\n")
			e.indent(depth)
			e.WriteString(line)
		}
	case string:
		if plain(v) && e.column()+len(v) <= foldAt {
			e.WriteString(v)
			return
		}
		if owner.Unsafe(v) {
			e.WriteString("!unsafe ")
		}
		e.folded(depth, v)
	}
}

// folded writes text in double quotes. A backslash at the end of a line joins
// it to the next, so it can break anywhere.
func (e *emitter) folded(depth int, text string) {
	e.WriteString(`"`)
	column := e.column()
	for _, r := range text {
		quoted := strconv.Quote(string(r))
		piece := quoted[1 : len(quoted)-1]
		if column > max(foldAt, 2*depth+20) {
			e.WriteString("\\\n")
			e.indent(depth)
			column = 2 * depth
			if r == ' ' {
				piece = `\ `
			}
		}
		e.WriteString(piece)
		column += utf8.RuneCountInString(piece)
	}
	e.WriteString(`"`)
}

var (
	plainWord  = lazy.Regexp(`^[A-Za-z_/][\w./@-]*$`)
	typedWords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null", "none"}
)

// plain reports whether text needs no quotes, in YAML or in INI.
func plain(text string) bool {
	if plainWord().MatchString(text) {
		return !slices.Contains(typedWords, strings.ToLower(text))
	}
	ip, err := netip.ParseAddr(text)
	return err == nil && ip.Is4()
}

// yamlNumber gives a float the dot and the signed exponent without which YAML 1.1 reads it as text.
func yamlNumber(number string) string {
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(number), "e")
	if !scientific {
		return number
	}
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	if exponent[0] != '-' && exponent[0] != '+' {
		exponent = "+" + exponent
	}
	return mantissa + "e" + exponent
}

// file returns the finished document.
func (e *emitter) file(path string) File {
	body := "---\n" + e.String()
	// Only a number or a nesting of absurd size leaves such a line.
	for line := range strings.Lines(header(path) + body) {
		if utf8.RuneCountInString(line) > maxLineWidth {
			return newFile(path, "# yamllint disable rule:line-length\n"+body, e.secret)
		}
	}
	return newFile(path, body, e.secret)
}
