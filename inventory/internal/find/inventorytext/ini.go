package inventorytext

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

var (
	iniSection = lazy.Regexp(`^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$`)
	iniChild   = lazy.Regexp(`^([^:\]\s]+)\s*(?:#.*)?$`)
)

// An iniReader reads text as Ansible's ini plugin does. Its messages give the
// line's number and never its content, which may hold a password.
type iniReader struct {
	*Declaration
	current *model.Group
	section string            // "", "vars" or "children"
	defined map[string]bool   // groups with a section of hosts or children
	used    map[string]string // groups that need one, and the line that first does
	// awaiting has the parents of each child that was listed before its first section. Ansible adds it only there.
	awaiting map[string][]*model.Group
}

// INI reads text that is in Ansible's INI format.
func INI(text, origin string) *Declaration {
	d := New()
	d.Text = true
	r := iniReader{Declaration: d, used: map[string]string{}, awaiting: map[string][]*model.Group{}}
	r.defined = map[string]bool{ansible.All: true, ansible.Ungrouped: true}
	r.current = d.Group(ansible.Ungrouped, origin)
	number := 0
	for line := range strings.Lines(lineBreaks().Replace(text)) {
		number++
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		where := fmt.Sprintf("%s, line %d", origin, number)
		if err := r.line(line, where); err != nil {
			d.Problems.Add(diag.New("unsupported or invalid INI: %v", err).At(where).Try("Correct the template, or output an object instead of text."))
		}
		if !d.count(1, where) {
			return &Declaration{Problems: d.Problems}
		}
	}
	d.settleVars()
	for _, name := range value.Keys(r.used) {
		if !r.defined[name] {
			d.Problems.Add(diag.New("the group %s has no section of its own", diag.Quote(name)).At(r.used[name]).Try("Add one, even if it is empty."))
		}
	}
	d.orderImplicitGroups()
	return d
}

// lineBreaks are those of Python's splitlines.
func lineBreaks() *strings.Replacer {
	pairs := []string{"\r\n", "\n"}
	for _, r := range "\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029" {
		pairs = append(pairs, string(r), "\n")
	}
	return strings.NewReplacer(pairs...)
}

func (r *iniReader) use(group, where string) {
	if r.used[group] == "" {
		r.used[group] = where
	}
}

func (r *iniReader) line(line, where string) error {
	if header := iniSection().FindStringSubmatch(line); header != nil {
		r.current, r.section = r.Group(header[1], where), header[2]
		switch r.section {
		case "", "hosts", "children":
			r.defined[header[1]] = true
			for _, parent := range r.awaiting[header[1]] {
				r.addChild(parent, header[1], where)
			}
			delete(r.awaiting, header[1])
		case "vars":
			r.use(header[1], where)
		default:
			return errors.New("a section is [group], [group:vars] or [group:children]")
		}
		return nil
	}
	if line[0] == '[' && line[len(line)-1] == ']' {
		return errors.New("a section's name may hold no spaces")
	}
	switch r.section {
	case "vars":
		name, text, ok := strings.Cut(line, "=")
		if !ok {
			return errors.New("expected key=value")
		}
		v, err := r.variable(strings.TrimSpace(name), strings.TrimSpace(text), where)
		if err == nil {
			r.addGroupVars(r.current, v)
		}
		return err
	case "children":
		child := iniChild().FindStringSubmatch(line)
		if child == nil {
			return errors.New("expected a group's name")
		}
		r.childLine(child[1], where)
		return nil
	}
	return r.hostLine(line, where)
}

func (r *iniReader) childLine(child, where string) {
	r.use(child, where)
	if r.groups[child] == nil && child != ansible.All {
		r.awaiting[child] = append(r.awaiting[child], r.current)
		return
	}
	r.addChild(r.current, child, where)
}

func (r *iniReader) hostLine(line, where string) error {
	words, err := shellquote.Split(withoutComment(line))
	if err != nil || len(words) == 0 {
		return errors.New("a quote is not closed")
	}
	if strings.Contains(words[0], "=") || strings.HasSuffix(words[0], ":") || words[0] == "---" {
		return errors.New("expected a host's name first")
	}
	var vars []model.Var
	for _, word := range words[1:] {
		name, text, ok := strings.Cut(word, "=")
		if !ok {
			return errors.New("expected key=value after the host's name")
		}
		v, err := r.variable(name, text, where)
		if err != nil || r.pastLimit() {
			return err
		}
		vars = append(vars, v)
	}
	return r.addHosts(r.current, words[0], vars, where, true)
}

// withoutComment cuts a host's line at the first "#" outside quotes. Inside
// double quotes it also keeps the backslash before "$" and "`", which Python's
// shlex leaves alone and a shell would not.
func withoutComment(line string) string {
	var out strings.Builder
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(line):
			i++
			if quote == '"' && (line[i] == '$' || line[i] == '`') {
				out.WriteString(`\\`)
			}
			out.WriteByte('\\')
		case c == '#' && quote == 0:
			return out.String()
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
		out.WriteByte(line[i])
	}
	return out.String()
}

func (r *iniReader) variable(name, text, where string) (model.Var, error) {
	v, items, err := pythonLiteral(text)
	r.count(items, where)
	if err != nil {
		return model.Var{}, fmt.Errorf("the value of %s %w", diag.Quote(name), err)
	}
	return model.Var{Name: name, Value: v, Origin: where}, nil
}
