package inventorytext

import (
	"encoding/json"
	"errors"
	"math/big"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/yamlvalue"
)

var (
	errNotLiteral  = errors.New("is no Python literal")
	errOddLiteral  = errors.New("is a kind of Python literal that is not supported; quote it, or make it a list")
	pythonInteger  = lazy.Regexp(`^[-+]?(0(_?0)*|[1-9](_?\d)*|0[xX](_?[\da-fA-F])+|0[oO](_?[0-7])+|0[bB](_?[01])+)$`)
	pythonFloat    = lazy.Regexp(`^[-+]?((\d(_?\d)*\.(\d(_?\d)*)?|\.\d(_?\d)*)([eE][-+]?\d+)?|\d(_?\d)*[eE][-+]?\d+)$`)
	pythonUnusual  = lazy.Regexp(`^(\.\.\.|set\(\)|[-+]?[\d.]+([-+][\d.]+)?[jJ])$|^(?i:[bru]|br|rb)['"]`)
	pythonKeywords = map[string]any{"True": true, "False": false, "None": nil}
)

// pythonLiteral types an INI value as Ansible does: it is what Python's literal_eval makes
// of it, and text if that fails. It counts the value's items, and gives up past the limit on them.
func pythonLiteral(text string) (v any, items int, err error) {
	p := literalParser{rest: text}
	v, err = p.item(0)
	if err == nil {
		v, err = p.tuple(v, 0, 0)
	}
	if err == nil && !p.at(0) {
		err = errNotLiteral
	}
	switch {
	case p.items > value.MaxItems:
		return nil, p.items, nil
	case pythonUnusual().MatchString(text):
		return nil, 1, errOddLiteral
	case errors.Is(err, errNotLiteral):
		return text, 1, nil
	}
	return v, p.items, err
}

type literalParser struct {
	rest  string
	items int
}

func (p *literalParser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t") }

// at reports whether c comes next. The zero byte stands for the end, or a comment.
func (p *literalParser) at(c byte) bool {
	p.skipSpace()
	if p.rest == "" || p.rest[0] == '#' {
		return c == 0
	}
	return p.rest[0] == c && c != 0
}

func (p *literalParser) atQuote() bool { return p.at('"') || p.at('\'') }

// take consumes c if it comes next.
func (p *literalParser) take(c byte) bool {
	found := p.at(c)
	if found && c != 0 {
		p.rest = p.rest[1:]
	}
	return found
}

// separator consumes the comma after an item, which only the last may lack.
func (p *literalParser) separator(end byte) error {
	if p.take(',') || p.at(end) {
		return nil
	}
	return errNotLiteral
}

func (p *literalParser) item(depth int) (any, error) {
	p.items++
	switch {
	case p.items > value.MaxItems:
		return nil, errTooMany
	case depth > value.MaxDepth:
		return nil, errOddLiteral
	case p.take('['):
		return p.sequence(']', depth+1)
	case p.take('('):
		return p.parenthesized(depth + 1)
	case p.take('{'):
		return p.dict(depth + 1)
	case p.atQuote():
		return p.text()
	}
	return keywordOrNumber(p.word())
}

// word consumes all up to the end of an item.
func (p *literalParser) word() string {
	end := strings.IndexAny(p.rest, ",:)]}#")
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return strings.TrimRight(word, " \t")
}

func keywordOrNumber(word string) (any, error) {
	if v, ok := pythonKeywords[word]; ok {
		return v, nil
	}
	if strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") { // space may follow a sign
		word = word[:1] + strings.TrimLeft(word[1:], " \t")
	}
	digits := strings.ReplaceAll(word, "_", "")
	if len(word) < 1000 && pythonInteger().MatchString(word) {
		n, _ := new(big.Int).SetString(digits, 0)
		return json.Number(n.String()), nil
	}
	if !pythonFloat().MatchString(word) {
		return nil, errNotLiteral
	}
	if n, ok := yamlvalue.Float(digits); ok {
		return n, nil
	}
	return nil, errOddLiteral
}

func (p *literalParser) parenthesized(depth int) (any, error) {
	if p.take(')') {
		return []any{}, nil
	}
	first, err := p.item(depth)
	if err != nil {
		return nil, err
	}
	return p.tuple(first, ')', depth)
}

// tuple reads up to end what follows a first item. With a comma that is a tuple, which Ansible makes a list.
func (p *literalParser) tuple(first any, end byte, depth int) (any, error) {
	if p.take(end) {
		return first, nil
	}
	if !p.take(',') {
		return nil, errNotLiteral
	}
	rest, err := p.sequence(end, depth)
	return append([]any{first}, rest...), err
}

func (p *literalParser) sequence(end byte, depth int) ([]any, error) {
	items := []any{}
	for !p.take(end) {
		item, err := p.item(depth)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
		if err := p.separator(end); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (p *literalParser) dict(depth int) (any, error) {
	fields := map[string]any{}
	for !p.take('}') {
		key, err := p.item(depth)
		if err != nil {
			return nil, err
		}
		p.items-- // a key and its value are one item, as in JSON
		name, isText := key.(string)
		if !p.take(':') || !isText { // a set, or a key that JSON cannot hold
			return nil, errOddLiteral
		}
		if fields[name], err = p.item(depth); err != nil {
			return nil, err
		}
		if err := p.separator('}'); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// text reads quoted strings, which Python joins when they stand side by side.
func (p *literalParser) text() (any, error) {
	var out strings.Builder
	for p.atQuote() {
		if strings.HasPrefix(p.rest, `"""`) || strings.HasPrefix(p.rest, "'''") {
			return nil, errOddLiteral
		}
		quote := p.rest[0]
		for p.rest = p.rest[1:]; !strings.HasPrefix(p.rest, string(quote)); {
			if err := p.character(&out); err != nil {
				return nil, err
			}
		}
		p.rest = p.rest[1:]
	}
	return out.String(), nil
}

func (p *literalParser) character(out *strings.Builder) error {
	switch {
	case len(p.rest) < 2:
		return errNotLiteral
	case p.rest[0] == '\\' && strings.IndexByte(`'"`, p.rest[1]) >= 0:
		out.WriteByte(p.rest[1])
		p.rest = p.rest[2:]
	case p.rest[0] == '\\' && strings.IndexByte(`\abfnrtvxuUN01234567`, p.rest[1]) >= 0:
		r, _, rest, err := strconv.UnquoteChar(p.rest, 0)
		if err != nil && strings.IndexByte("xuU", p.rest[1]) >= 0 {
			return errNotLiteral
		} else if err != nil {
			return errOddLiteral
		}
		out.WriteRune(r)
		p.rest = rest
	default:
		out.WriteByte(p.rest[0])
		p.rest = p.rest[1:]
	}
	return nil
}
