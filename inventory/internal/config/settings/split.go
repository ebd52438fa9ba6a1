package settings

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
)

func splitAtCommas(typed string) []string {
	var items []string
	for item := range strings.SplitSeq(typed, ",") {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			items = append(items, trimmed)
		}
	}
	return items
}

// splitLocations keeps the commas that are part of a path, a glob's braces or a URL.
func splitLocations(typed string) []string {
	mistypedURL := !strings.Contains(typed, "://") && paths.Shown(typed) != typed // a piece would show its password
	if exists(typed) || mistypedURL {
		return []string{typed}
	}
	return splitBefore(typed, func(item, next string) bool {
		inBraces := strings.Count(item, "{") > strings.Count(item, "}")
		return !inBraces && (!strings.Contains(item, "://") || strings.Contains(next, "://") || exists(next))
	})
}

func exists(path string) bool { return paths.Exists(paths.Home(path)) }

var startsPair = lazy.Regexp(`^[a-z_][a-z0-9_]*=`)

// splitItems keeps the commas that are part of a value, as in endpoints={s3="a",sts="b"}.
func splitItems(typed string) []string {
	return splitBefore(typed, func(item, next string) bool {
		open := strings.Count(item, "{")+strings.Count(item, "[") > strings.Count(item, "}")+strings.Count(item, "]")
		return !open && (!strings.Contains(item, "=") || startsPair().MatchString(next) || exists(next))
	})
}

// splitBefore splits at the commas between an item and the start of the next.
func splitBefore(typed string, starts func(item, next string) bool) []string {
	var items []string
	for piece := range strings.SplitSeq(typed, ",") {
		last := len(items) - 1
		if last >= 0 && !starts(items[last], strings.TrimSpace(piece)) {
			items[last] += "," + piece
		} else if trimmed := strings.TrimSpace(piece); trimmed != "" {
			items = append(items, trimmed)
		}
	}
	return items
}

// pythonList matches a list as AWX passes it in a variable.
var pythonList = lazy.Regexp(`^\['(.*)'\]$`)

func splitVariable(row *Row, typed string) []string {
	if list := pythonList().FindStringSubmatch(typed); list != nil {
		return strings.Split(list[1], "', '")
	}
	return row.Split(typed)
}
