package folder

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// ReadBackendConfig reads items as init reads -backend-config. Each is KEY=VALUE,
// whose value stays text, or the path of an HCL or JSON file. A later item replaces
// an earlier one's argument or block whole. No message quotes a value.
func ReadBackendConfig(items []string) (backend.Values, error) {
	values := backend.Values{}
	if err := new(scope).addItems(values, items); err != nil {
		return nil, err
	}
	return values, nil
}

// ReadItems is [ReadBackendConfig] for another flag that takes the same forms.
func ReadItems(flag string, items []string) (backend.Values, error) {
	if err := checkItems(flag, items); err != nil {
		return nil, err
	}
	return ReadBackendConfig(items)
}

// NamesFile reports whether an item is a path. As for Terraform, one with a "=" is
// not, except that an absolute path always is: the "=" may be in a folder's name.
func NamesFile(item string) bool {
	return filepath.IsAbs(item) || item != "" && !strings.Contains(item, "=")
}

var argumentName = lazy.Regexp(`^[a-z][a-z0-9_]*$`)

// CheckItems refuses an item that is neither KEY=VALUE nor a file. That may be a
// secret whose KEY= was forgotten, so it is quoted only if it is named like a backend's file.
func CheckItems(items []string) error { return checkItems("--backend-config", items) }

func checkItems(flag string, items []string) error {
	var problems diag.List
	for i, item := range items {
		name, text, _ := strings.Cut(item, "=")
		namedLikeFile := slices.Contains([]string{".tfbackend", ".hcl", ".tfvars", ".json"}, filepath.Ext(item))
		switch {
		case item == "":
		case !NamesFile(item) && (!argumentName().MatchString(name) || text == "="): // as base64 ends
			problems.Add(diag.New(`item %d of %s has a "=" that does not follow an argument's name`, i+1, flag).
				Try(`Write KEY=VALUE, with KEY in lower case and no spaces around the "=". ` +
					`Give a file whose name has a "=" by its absolute path.`))
		case NamesFile(item) && !paths.Exists(item) && (!namedLikeFile || paths.Shown(item) != item):
			problems.Add(diag.New("item %d of %s is not KEY=VALUE, and there is no such file", i+1, flag).
				Try("Put its KEY= before it, or correct the path. It is not shown, as it may be a secret."))
		}
	}
	return problems.Err()
}

// addItems sets the arguments that values lacks. Going from the strongest to the
// weakest spares evaluating an argument that another replaces.
func (sc *scope) addItems(values backend.Values, items []string) error {
	if err := CheckItems(items); err != nil {
		return err
	}
	var problems diag.List
	for _, item := range slices.Backward(items) {
		name, text, _ := strings.Cut(item, "=")
		_, replaced := values[name]
		switch {
		case item == "":
		case NamesFile(item):
			problems.Add(sc.addFile(values, item))
		case !replaced:
			values[name] = text
		}
	}
	return problems.Err()
}

func (sc *scope) addFile(values backend.Values, path string) error {
	file, err := syntax.ReadFile(path, path)
	if err != nil {
		return err
	}
	return sc.addBody(values, file.Body)
}

// addBody sets those of a body's arguments and blocks that values lacks.
func (sc *scope) addBody(values backend.Values, body hcl.Body) error {
	attributes, blocks, err := contents(body)
	problems := diag.From(err)
	for _, name := range value.Keys(attributes) {
		if _, replaced := values[name]; replaced {
			continue
		}
		v, err := sc.argument(attributes[name])
		problems.Add(err)
		if err == nil {
			values[name] = v
		}
	}
	for _, name := range value.Keys(blocks) {
		if _, replaced := values[name]; replaced {
			continue
		}
		fields := map[string]any{}
		problems.Add(sc.addBody(fields, blocks[name]))
		values[name] = fields
	}
	return problems.Err()
}

// contents takes a body apart without its schema. In JSON, a block reads as an attribute.
func contents(body hcl.Body) (hcl.Attributes, map[string]hcl.Body, error) {
	attributes, problems := body.JustAttributes()
	native, isNative := body.(*hclsyntax.Body)
	if !isNative {
		return attributes, nil, syntax.Error(problems)
	}
	blocks := map[string]hcl.Body{}
	for _, block := range native.Blocks {
		where := syntax.Place(block.TypeRange)
		switch {
		case len(block.Labels) > 0:
			return nil, nil, diag.New("a %s block is not an argument of a backend", block.Type).At(where).
				Try("Keep only the arguments, with no block around them.")
		case blocks[block.Type] != nil, attributes[block.Type] != nil:
			return nil, nil, diag.New("%s is given twice", block.Type).At(where).Try("Remove one.")
		}
		blocks[block.Type] = block.Body
	}
	return attributes, blocks, nil
}

// A flag is one of Terraform's, with its value.
type flag struct{ name, value string }

// cliArgs returns the arguments that an environment adds to a command.
func cliArgs(getenv func(string) string, command string) ([]string, error) {
	var words []string
	for _, variable := range []string{"TF_CLI_ARGS_" + command, "TF_CLI_ARGS"} {
		more, err := shellquote.Split(getenv(variable))
		if err != nil {
			return nil, diag.New("%s has an unfinished quote or escape", variable).Try("Correct it, or unset it.")
		}
		words = append(words, more...)
	}
	return words, nil
}

// FlagValues returns the values of one of Terraform's flags among its arguments.
func FlagValues(words []string, name string) []string {
	var values []string
	for _, flag := range flagsAmong(words, name) {
		values = append(values, flag.value)
	}
	return values
}

func flagsAmong(words []string, names ...string) []flag {
	var flags []flag
	for i, word := range words {
		name, text, joined := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if !strings.HasPrefix(word, "-") || !slices.Contains(names, name) {
			continue
		}
		if !joined && i+1 < len(words) {
			text = words[i+1]
		}
		flags = append(flags, flag{name, text})
	}
	return flags
}
