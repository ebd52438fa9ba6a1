package terragrunt

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
)

// sources are the files of a configuration. They tell what render does not:
// which of its values rest on the outputs of a dependency.
type sources struct {
	files map[string]source // by path
	// wholeInputsLost is set if one such output may have cost a file all its inputs.
	wholeInputsLost bool
}

type source struct {
	text   []byte
	body   hcl.Body
	locals hcl.Attributes
}

// add passes over a file that cannot be parsed. Terragrunt says what is wrong with it.
func (s sources) add(dir string, names ...string) {
	for _, name := range names {
		path := inUnit(dir, name)
		if _, known := s.files[path]; known || name == "" {
			continue
		}
		file, err := syntax.ReadFile(path, path)
		if err != nil {
			continue
		}
		content, _, _ := file.Body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "locals"}}})
		s.files[path] = source{file.Bytes, file.Body, syntax.Locals(content.Blocks)}
	}
}

// only narrows the sources to one file, if that is among them.
func (s sources) only(path string) sources {
	if file, known := s.files[path]; known {
		s.files = map[string]source{path: file}
	}
	return s
}

func (s sources) anyFile(test func(source) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.files)), test)
}

func (s sources) have(attribute string) bool {
	return s.anyFile(func(file source) bool { return len(expressionsAt(file.body, []string{attribute})) > 0 })
}

// useOutputs reports whether the block at a path of types and labels does.
func (s sources) useOutputs(path ...string) bool {
	return s.anyFile(func(file source) bool { return file.usesOutputs(expressionsAt(file.body, path)...) })
}

func (s sources) inputUsesOutputs(name string) bool {
	if s.wholeInputsLost {
		return s.useOutputs("inputs")
	}
	return s.anyFile(func(file source) bool {
		return slices.ContainsFunc(expressionsAt(file.body, []string{"inputs"}), func(inputs hcl.Expression) bool {
			return file.usesOutputs(mayGive(inputs, name)...)
		})
	})
}

// mayGive returns the parts of a map's expression that a key's value can come from.
func mayGive(expression hcl.Expression, key string) []hcl.Expression {
	var parts []hcl.Expression
	if call, problems := hcl.ExprCall(expression); !problems.HasErrors() && call.Name == "merge" {
		for _, argument := range call.Arguments {
			parts = append(parts, mayGive(argument, key)...)
		}
		return parts
	}
	items, problems := hcl.ExprMap(expression)
	if problems.HasErrors() {
		return []hcl.Expression{expression}
	}
	for _, item := range items {
		if name, problems := item.Key.Value(nil); problems.HasErrors() || name.RawEquals(cty.StringVal(key)) {
			parts = append(parts, item.Value)
		}
	}
	return parts
}

// usesOutputs also sees local.shared.dependency, as read_terragrunt_config gives it.
func (file source) usesOutputs(expressions ...hcl.Expression) bool {
	return slices.ContainsFunc(syntax.References(expressions, file.locals), func(reference []string) bool {
		return reference[0] == "dependency" || len(reference) > 2 && reference[2] == "dependency"
	})
}

// expressionsAt returns those in the attribute or the blocks at a path of types and labels.
func expressionsAt(body hcl.Body, path []string) []hcl.Expression {
	if len(path) == 0 {
		return syntax.Expressions(body)
	}
	attributes, _ := body.JustAttributes() // it complains of blocks, and returns the rest
	if attribute := attributes[path[0]]; attribute != nil {
		return []hcl.Expression{attribute.Expr}
	}
	var expressions []hcl.Expression
	for _, block := range syntax.Blocks(body) {
		header := append([]string{block.Type}, block.Labels...)
		if len(header) <= len(path) && slices.Equal(header, path[:len(header)]) {
			expressions = append(expressions, expressionsAt(block.Body, path[len(header):])...)
		}
	}
	return expressions
}
