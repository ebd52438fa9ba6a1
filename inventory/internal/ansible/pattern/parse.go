package pattern

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// An operator says what a term does with its hosts. Ansible applies them in this order.
type operator int

const (
	union        operator = iota
	intersection          // &
	exclusion             // !
)

// A term is one item of a pattern, such as !web*[0].
type term struct {
	text      string // as it was written
	where     string // the file and line, if it came from one
	operator  operator
	name      string   // the text less its operator and subscript
	matcher   *matcher // nil if the name is taken literally
	subscript *subscript
}

func (t term) adds() bool { return t.operator == union }

// A list is the terms of some patterns, each once.
type list struct {
	terms []term
	// blank is set if a pattern or a file held nothing, and no other term picks hosts in its place.
	blank error
}

type parser struct {
	list
	inv      *model.Inventory
	seen     map[string]bool
	problems diag.List
}

func parse(inv *model.Inventory, patterns []string) (list, error) {
	p := parser{inv: inv, seen: map[string]bool{}}
	for _, pattern := range patterns {
		p.addPattern(strings.TrimSpace(pattern))
	}
	if slices.ContainsFunc(p.terms, term.adds) {
		p.blank = nil
	}
	return p.list, diag.OfKind(diag.Malformed, p.problems.Err())
}

func (p *parser) addPattern(pattern string) {
	if p.namesHost(pattern) {
		p.addTerm(pattern, "")
		return
	}
	items, err := split(pattern)
	p.problems.Add(err)
	if len(items) == 0 {
		p.blank = diag.New("the pattern %s names no host", diag.Quote(pattern)).
			Try("For every host, write all.")
	}
	for _, item := range items {
		path, isFile := strings.CutPrefix(item, "@")
		if isFile && !p.namesHost(item) {
			p.addFile(path)
		} else {
			p.addTerm(item, "")
		}
	}
}

// namesHost reports whether text is a host's exact name, with or without an operator.
func (p *parser) namesHost(text string) bool {
	_, name := cutOperator(text)
	return p.inv.Host(text) != nil || p.inv.Host(name) != nil
}

func cutOperator(text string) (operator, string) {
	if name, ok := strings.CutPrefix(text, "!"); ok {
		return exclusion, name
	}
	if name, ok := strings.CutPrefix(text, "&"); ok {
		return intersection, name
	}
	return union, text
}

// addFile takes each line for one term. It is not split, and cannot name another file.
func (p *parser) addFile(path string) {
	text, err := readFile(path)
	p.problems.Add(err)
	empty := true
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		isComment := strings.HasPrefix(line, "#") && !p.namesHost(line)
		if line != "" && !isComment {
			empty = false
			p.addTerm(line, fmt.Sprintf("%s:%d", path, i+1))
		}
	}
	if empty {
		p.blank = diag.New("the file names no host").At(path).
			Try("Ansible takes an empty file for every host. If you mean that, write all.")
	}
}

func readFile(path string) (string, error) {
	const maxBytes = 16 << 20
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", diag.New("there is no file of hosts at %s", diag.Quote(path)).
			Try("Check the path. If it holds a space or a colon, end the pattern with a comma.")
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxBytes):
		return "", diag.New("it is not a regular file of at most 16 MiB").At(path).
			Try("After @, name a file that has one host on each line.")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", diag.New("cannot read it: %v", errors.Unwrap(err)).At(path).Try("Check its permissions.")
	}
	defer file.Close()
	text, err := io.ReadAll(value.UTF8(file))
	if err != nil {
		return "", diag.New("cannot read it: %v", err).At(path).Try("Check the disk.")
	}
	return string(text), nil
}

func (p *parser) addTerm(text, where string) {
	if p.seen[text] {
		return
	}
	p.seen[text] = true
	t, err := p.term(text)
	t.text, t.where = text, where
	p.terms = append(p.terms, t)
	p.problems.Add(diag.At(where, err))
}

func (p *parser) term(text string) (t term, err error) {
	if p.inv.Host(text) != nil {
		return term{name: text}, nil
	}
	t.operator, t.name = cutOperator(text)
	switch {
	case t.name == "":
		return t, diag.New("nothing follows the %s", text).
			Try("Write a host or a group straight after it, with no space.")
	case p.inv.Host(t.name) != nil:
		return t, nil
	case t.name[0] == '~':
		t.matcher, err = newMatcher(t.name[1:], compileRegex)
		return t, err
	}
	t.name, t.subscript = cutSubscript(t.name)
	if strings.ContainsAny(t.name, "*?[") {
		t.matcher, err = newMatcher(t.name, compileGlob)
	}
	return t, err
}

var (
	colonItem   = lazy.Regexp(`(?:[^\s:\[\]]|\[[^\]]*\])+`)
	hostRange   = lazy.Regexp(`\[[[:alnum:]]+:[[:alnum:]]+(?::\d+)?\]`)
	hostAndPort = lazy.Regexp(`^(?:[\pL\pN_.-]+|\[[\pL\pN_.:-]+\]):\d+$`)
)

// split cuts a pattern at its commas. One with no comma is cut at its spaces and
// colons instead, but not inside brackets, and not if it is an address.
func split(pattern string) ([]string, error) {
	if strings.Contains(pattern, ",") {
		items := strings.Split(pattern, ",")
		for i, item := range items {
			items[i] = strings.TrimSpace(item)
		}
		return slices.DeleteFunc(items, func(item string) bool { return item == "" }), nil
	}
	if isAddress(pattern) {
		return []string{pattern}, nil
	}
	// Ansible would drop the bracket, and so take web[ for all of web.
	if strings.ContainsAny(colonItem().ReplaceAllString(pattern, ""), "[]") {
		return nil, diag.New("the brackets of the pattern %s do not pair up", diag.Quote(pattern)).
			Try("Close each [ with a ].")
	}
	return colonItem().FindAllString(pattern, -1), nil
}

// isAddress reports whether text is an IPv6 address or a host with a port. Either may hold ranges.
func isAddress(text string) bool {
	text = hostRange().ReplaceAllString(text, "0")
	_, err := netip.ParseAddr(text)
	return err == nil || hostAndPort().MatchString(text)
}
