package machine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A path leads into a resource's attributes. Its steps are separated by dots:
//
//	name             an attribute or a map's key
//	*                every value of a map, in the order of the keys
//	name[0]          one item of a list
//	name[key=text]   the items whose key has that value; several are joined by ","
//
// Lists on the way are entered, item by item. Sensitive values are not.
type path string

// root returns the top-level attribute that p reads.
func (p path) root() string {
	if i := strings.IndexAny(string(p), ".["); i >= 0 {
		return string(p[:i])
	}
	return string(p)
}

// require adds to need as little as holds the values at p.
func (p path) require(need *state.Need, resourceType string) {
	block, rest, nested := strings.Cut(string(p), ".")
	if nested && block == p.root() && path(rest).root() == rest && rest != "*" {
		need.KeepPart(resourceType, block, rest)
	} else {
		need.Keep(resourceType, p.root())
	}
}

// walk calls visit with each value at p, and the map that holds it.
func (p path) walk(in map[string]any, visit func(v any, holder map[string]any)) {
	step, rest, _ := strings.Cut(string(p), ".")
	name, filter, _ := strings.Cut(strings.TrimSuffix(step, "]"), "[")
	top := in[name]
	if top == nil && name != "*" {
		return
	}
	var enter func(v any)
	enter = func(v any) {
		switch v := v.(type) {
		case nil:
		case []any:
			for _, item := range v {
				enter(item)
			}
		case map[string]any:
			if !matches(v, filter) {
				return
			}
			if rest == "" {
				visit(v, in)
				return
			}
			path(rest).walk(v, visit)
		default:
			if _, hidden := v.(value.Secret); hidden || rest == "" {
				visit(v, in)
			}
		}
	}
	if name == "*" {
		for _, key := range value.Keys(in) {
			enter(in[key])
		}
		return
	}
	if list, ok := top.([]any); ok && filter != "" && !strings.Contains(filter, "=") {
		i, _ := strconv.Atoi(filter)
		if i >= len(list) {
			return
		}
		top = list[i]
	}
	enter(top)
}

func matches(item map[string]any, filter string) bool {
	if !strings.Contains(filter, "=") {
		return true
	}
	for condition := range strings.SplitSeq(filter, ",") {
		key, want, _ := strings.Cut(condition, "=")
		if !strings.EqualFold(value.Text(item[key]), want) {
			return false
		}
	}
	return true
}

// values returns the values at p that are not null.
func (p path) values(in map[string]any) (values []any) {
	p.walk(in, func(v any, _ map[string]any) { values = append(values, v) })
	return values
}

// texts returns the non-empty texts at p.
func (p path) texts(in map[string]any) (texts []string) {
	p.walk(in, func(v any, _ map[string]any) {
		if text := value.Text(v); text != "" {
			texts = append(texts, text)
		}
	})
	return texts
}

// paths are alternatives, best first.
type paths []path

// first returns the first non-empty text at any of the paths.
func (ps paths) first(in map[string]any) (first string) {
	for _, p := range ps {
		p.walk(in, func(v any, _ map[string]any) {
			if first == "" {
				first = value.Text(v)
			}
		})
		if first != "" {
			break
		}
	}
	return first
}

func (ps paths) roots() []string {
	roots := make([]string, len(ps))
	for i, p := range ps {
		roots[i] = p.root()
	}
	return slices.DeleteFunc(roots, func(root string) bool { return root == "" })
}
