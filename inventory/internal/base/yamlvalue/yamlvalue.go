// Package yamlvalue reads YAML into values as Ansible would, within limits.
package yamlvalue

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// maxAliased bounds the nodes, and the kilobytes of text, that aliases may add to a document.
const maxAliased = 200_000

// Position returns a node's place as LINE:COLUMN.
func Position(n *yaml.Node) string { return fmt.Sprintf("%d:%d", n.Line, n.Column) }

// Parse returns the root of the only document in text, or nil if there is none.
// It refuses duplicate keys, and any tag but YAML's own and those in extraTags.
// Problems are placed at LINE:COLUMN.
func Parse(text []byte, extraTags ...string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, second yaml.Node
	err := decoder.Decode(&document)
	if err == nil {
		err = decoder.Decode(&second)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, syntaxError(err)
	}
	if len(second.Content) > 0 && !IsNull(second.Content[0]) {
		return nil, diag.New("a second YAML document starts here").At(Position(&second)).
			Try("Remove the --- line, or merge the two.")
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	c := checker{extraTags: extraTags, bareTags: bareTags(text), sizes: map[*yaml.Node]size{}}
	c.check(document.Content[0], 0)
	return document.Content[0], c.problems.Err()
}

func syntaxError(err error) error {
	message, place := err.Error(), "1:1"
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		message = load.Message
		place = fmt.Sprintf("%d:%d", max(load.Mark.Line, 1), max(load.Mark.Column, 1))
	}
	// This is the one message that quotes the text, and a password may well start with a star.
	if strings.Contains(message, "unknown anchor") {
		return diag.New(`invalid YAML: a value starts with "*", and so is an alias, but no anchor has its name`).At(place).
			Try("If it is text, quote it.")
	}
	return diag.New("invalid YAML: %s", diag.Clip(message, 200)).At(place).
		Try(`Indent with spaces, and quote text that holds ": " or " #" or starts with a symbol.`)
}

type checker struct {
	extraTags []string
	bareTags  map[[2]int]bool
	sizes     map[*yaml.Node]size // of each anchor that has been walked
	aliased   int
	stopped   bool
	problems  diag.List
}

// A size is what a node amounts to once its aliases are expanded.
type size struct{ nodes, depth int }

func (c *checker) stop(n *yaml.Node, p diag.Problem) size {
	if !c.stopped {
		c.problems.Add(p.At(Position(n)))
	}
	c.stopped = true
	return size{}
}

func (c *checker) check(n *yaml.Node, depth int) size {
	if n.Kind == yaml.AliasNode {
		s, walked := c.sizes[n.Alias]
		c.aliased += s.nodes
		switch {
		case !walked:
			return c.stop(n, diag.New("this alias refers to a value that holds it").Try("Remove it."))
		case c.aliased > maxAliased:
			return c.stop(n, diag.New("aliases expand past the limit of %d values", maxAliased).Try("Use fewer nested aliases."))
		case depth+s.depth > value.MaxDepth:
			return c.stop(n, value.ErrTooDeep)
		}
		return s
	}
	if depth > value.MaxDepth {
		return c.stop(n, value.ErrTooDeep)
	}
	c.checkTag(n)
	c.checkKeys(n)
	s := size{nodes: 1 + len(n.Value)/1024}
	for _, child := range n.Content {
		if c.stopped {
			break
		}
		inner := c.check(child, depth+1)
		s.nodes += inner.nodes
		s.depth = max(s.depth, inner.depth+1)
	}
	if n.Anchor != "" {
		c.sizes[n] = s
	}
	return s
}

var coreTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"}

// VaultTag marks encrypted text. It is among the tags that [Parse] takes only if asked.
const VaultTag = "!vault"

// Without a password, Ansible before 2.19 evaluates what stands under the tag. So that must be nothing but a cipher.
var vaulted = lazy.Regexp(`^\$ANSIBLE_VAULT;[\w.;-]+\r?\n[0-9a-f\s]+$`)

// checkTag matters most for expressions: YAML reads the "!" of `!can(x)` or
// `! can(x)` as a tag, and so would drop the negation without a word.
func (c *checker) checkTag(n *yaml.Node) {
	tagged := n.Style&yaml.TaggedStyle != 0
	if n.Tag == VaultTag && slices.Contains(c.extraTags, VaultTag) && !vaulted().MatchString(n.Value) {
		c.problems.Add(diag.New("this !vault value is not what ansible-vault writes").At(Position(n)).
			Try("Paste what `ansible-vault encrypt_string` prints, with the | and the line breaks."))
	}
	if tagged && (slices.Contains(coreTags, n.Tag) || slices.Contains(c.extraTags, n.Tag)) {
		return
	}
	if tagged || n.Kind == yaml.ScalarNode && c.bareTags[[2]int{n.Line, n.Column}] {
		c.problems.Add(diag.New(`YAML reads a leading "!" as a tag, and this one is not supported`).At(Position(n)).
			Try(`Quote an expression that starts with "!". Keep !vault values in Ansible's group_vars.`))
	}
}

// bareTags returns the line and column of each "! ". The parser does not tell of that tag.
func bareTags(text []byte) map[[2]int]bool {
	places := map[[2]int]bool{}
	line, column, previous := 1, 0, ' '
	for _, r := range string(text) {
		if previous == '!' && r == ' ' {
			places[[2]int{line, column}] = true
		}
		column, previous = column+1, r
		if r == '\n' {
			line, column = line+1, 0
		}
	}
	return places
}

func (c *checker) checkKeys(n *yaml.Node) {
	if n.Kind != yaml.MappingNode {
		return
	}
	seen := map[string]*yaml.Node{}
	for i := 0; i < len(n.Content); i += 2 {
		key := Resolve(n.Content[i])
		if key.Kind != yaml.ScalarNode {
			c.problems.Add(diag.New("a key must be plain text").At(Position(key)).
				Try(`Quote a value that starts with "{{".`))
		} else if first, ok := seen[key.Value]; ok {
			c.problems.Add(diag.New("the key %s is repeated from line %d", diag.Quote(key.Value), first.Line).
				At(Position(key)).Try("Keep one of them, or join their values under one key."))
		}
		seen[key.Value] = key
	}
}

// Resolve follows an alias.
func Resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// IsNull reports whether n is absent or null.
func IsNull(n *yaml.Node) bool {
	return n == nil || (Resolve(n).Kind == yaml.ScalarNode && Value(n) == nil)
}

// A Pair is an entry of a mapping.
type Pair struct{ Key, Value *yaml.Node }

// Pairs returns a mapping's entries in PyYAML's order: first those that "<<" merges in, from the last mapping on.
func Pairs(mapping *yaml.Node) []Pair {
	var own, merged []Pair
	content := Resolve(mapping).Content
	for i := 0; i+1 < len(content); i += 2 {
		key, v := Resolve(content[i]), Resolve(content[i+1])
		switch {
		case key.Tag != "!!merge" || v.Kind == yaml.ScalarNode:
			own = append(own, Pair{key, v})
		case v.Kind == yaml.MappingNode:
			merged = append(merged, Pairs(v)...)
		default:
			for _, item := range slices.Backward(v.Content) {
				merged = append(merged, Pairs(item)...)
			}
		}
	}
	if merged == nil {
		return own
	}
	var pairs []Pair
	places := map[string]int{}
	for _, p := range append(merged, own...) {
		if i, repeated := places[p.Key.Value]; repeated {
			pairs[i] = p
		} else {
			places[p.Key.Value], pairs = len(pairs), append(pairs, p)
		}
	}
	return pairs
}

// Value converts a node of a document that [Parse] accepted.
func Value(n *yaml.Node) any {
	n = Resolve(n)
	switch n.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for _, p := range Pairs(n) {
			fields[p.Key.Value] = Value(p.Value)
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = Value(item)
		}
		return items
	}
	if n.Tag == VaultTag {
		return value.Vaulted(n.Value)
	}
	unquoted := n.Style == 0
	typedByTag := n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str" && slices.Contains(coreTags, n.Tag)
	if unquoted || typedByTag {
		return plainScalar(n.Value)
	}
	return n.Value
}
