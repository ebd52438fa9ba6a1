package config

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/yamlvalue"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// A parser reads typed values from YAML nodes, and collects the problems.
type parser struct {
	config   Config
	shown    string // the path as the user gave it
	problems diag.List
}

// keys maps the keys of an object to what reads their values.
type keys map[string]func(*yaml.Node)

func (p *parser) where(n *yaml.Node) string { return p.shown + ":" + yamlvalue.Position(n) }

func (p *parser) fail(n *yaml.Node, err error) { p.problems.Add(diag.At(p.where(n), err)) }

func (p *parser) wrongType(n *yaml.Node, want, example string) {
	p.fail(n, diag.New("expected %s, found %s", want, value.Kind(yamlvalue.Value(n))).Try("For example: %s", example))
}

// pairs returns the entries of a map. It may be left empty.
func (p *parser) pairs(n *yaml.Node) []yamlvalue.Pair {
	if yamlvalue.IsNull(n) {
		return nil
	}
	if yamlvalue.Resolve(n).Kind != yaml.MappingNode {
		p.wrongType(n, "a map", "key: value")
		return nil
	}
	return yamlvalue.Pairs(n)
}

// mayBeEmpty are the keys whose entries can all be commented out. Any other that
// is empty, such as a workspace that a template left blank, must not pass for the default.
var mayBeEmpty = []string{"vars", "group_vars", "output_vars", "compose", "groups", "children", "keyed_groups", "machines"}

// object reads a map, which must have one of the required keys.
func (p *parser) object(n *yaml.Node, what string, known keys, required ...string) {
	problems := len(p.problems)
	present := map[string]bool{}
	for _, pair := range p.pairs(n) {
		read := known[pair.Key.Value]
		switch {
		case read == nil:
			p.fail(pair.Key, diag.New("%s is not a key of %s", diag.Quote(pair.Key.Value), what).Try("%s", diag.Choose(pair.Key.Value, value.Keys(known))))
		case !yamlvalue.IsNull(pair.Value):
			present[pair.Key.Value] = true
			read(pair.Value)
		case !slices.Contains(mayBeEmpty, pair.Key.Value):
			p.fail(pair.Key, diag.New("%s has no value", pair.Key.Value).Try("Fill it in, or remove the key."))
		}
	}
	lacking := len(required) > 0 && !slices.ContainsFunc(required, func(key string) bool { return present[key] })
	if lacking && len(p.problems) == problems {
		p.fail(n, diag.New("%s has no %s", what, strings.Join(required, " or ")).Try("Add `%s:`.", required[0]))
	}
}

// items returns the items of a list. A single item needs no brackets.
func items(n *yaml.Node) []*yaml.Node {
	n = yamlvalue.Resolve(n)
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

// anyText returns a scalar as it was written, so that a workspace can be called "no" or "010".
func (p *parser) anyText(n *yaml.Node) (string, bool) {
	n = yamlvalue.Resolve(n)
	if n.Kind != yaml.ScalarNode || yamlvalue.IsNull(n) {
		p.wrongType(n, "text", `a word, or "anything in quotes"`)
		return "", false
	}
	return n.Value, true
}

func (p *parser) text(n *yaml.Node, check func(string) error) string {
	text, ok := p.anyText(n)
	switch {
	case !ok:
	case text == "":
		p.fail(n, diag.New("the value is empty").Try("Fill it in, or remove the key."))
	case check != nil:
		p.fail(n, check(text))
	}
	return text
}

// pairsOrText hands add a text, or each entry of a map as KEY=VALUE.
func (p *parser) pairsOrText(n *yaml.Node, spell func(*yaml.Node) string, add func(string) error) {
	if yamlvalue.Resolve(n).Kind != yaml.MappingNode {
		p.text(n, add)
		return
	}
	for _, pair := range yamlvalue.Pairs(n) {
		p.fail(pair.Key, add(pair.Key.Value+"="+spell(pair.Value)))
	}
}

// argument spells a value as --backend-config takes it.
func (p *parser) argument(n *yaml.Node) string {
	if yamlvalue.Resolve(n).Kind != yaml.ScalarNode {
		return syntax.Literal(yamlvalue.Value(n))
	}
	text, _ := p.anyText(n)
	return text
}

// names spells a list, which may be left empty, with commas.
func (p *parser) names(n *yaml.Node) string {
	var names []string
	if !yamlvalue.IsNull(n) {
		each(func(item *yaml.Node) { names = append(names, p.text(item, nil)) })(n)
	}
	return strings.Join(names, ",")
}

func (p *parser) flag(n *yaml.Node) bool {
	flag, ok := yamlvalue.Value(n).(bool)
	if !ok {
		p.wrongType(n, "true or false", "true")
	}
	return flag
}

// path resolves a path against the config's folder.
func (p *parser) path(text string) string {
	return paths.From(filepath.Dir(p.config.Path), paths.Home(text))
}

func (p *parser) exclusion(n *yaml.Node) (exclusion source.Exclusion) {
	p.text(n, func(text string) (err error) {
		exclusion, err = source.ParseExclusion(paths.Home(text))
		return err
	})
	return exclusion
}

func (p *parser) expression(n *yaml.Node, variables []string) *expr.Expr {
	n = yamlvalue.Resolve(n)
	if n.Kind != yaml.ScalarNode {
		p.fail(n, diag.New("expected an expression, found %s", value.Kind(yamlvalue.Value(n))).Try(`Quote an expression that starts with "[" or "{", or holds ": ".`))
		return nil
	}
	e, err := expr.Compile(n.Value, p.where(n), variables)
	p.fail(n, err)
	return e
}
