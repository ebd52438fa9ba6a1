package terragrunt

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/tempdir"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/binary"
)

// Render forgives a missing output only in its simplest uses. It fails on
// merge(dependency.vpc.outputs.tags, …), for one. Such a unit is rendered from a
// mirror of the checkout, in which each of those expressions has a fallback.

// fallback returns what can stand in for an attribute, or "".
func fallback(attribute string) string {
	switch attribute {
	case "inputs", "env_vars":
		return "{}"
	case "arguments", "required_var_files", "optional_var_files":
		return "[]"
	case "execute":
		return `["-"]`
	case "contents":
		return `""`
	}
	return ""
}

// withFallbacks returns, by path, the files that need a fallback, with it.
func (s sources) withFallbacks() map[string][]byte {
	edited := map[string][]byte{}
	for path, file := range s.files {
		attributes := slices.DeleteFunc(syntax.Attributes(file.body), func(a *hcl.Attribute) bool {
			return fallback(a.Name) == "" || !file.usesOutputs(a.Expr)
		})
		if len(attributes) == 0 || strings.HasSuffix(path, ".json") {
			continue
		}
		slices.SortFunc(attributes, func(a, b *hcl.Attribute) int { return b.Range.Start.Byte - a.Range.Start.Byte })
		text := slices.Clone(file.text)
		for _, attribute := range attributes { // from the last, so that the others' places hold
			at := attribute.Expr.Range()
			closing := ", " + fallback(attribute.Name) + ")"
			if strings.HasPrefix(string(at.SliceBytes(file.text)), "<<") {
				closing = "\n" + closing // a heredoc's last line is its own
			}
			text = slices.Insert(text, at.End.Byte, []byte(closing)...)
			text = slices.Insert(text, at.Start.Byte, []byte("try(")...)
		}
		edited[path] = text
	}
	return edited
}

// makeMirror returns a temporary one in which some files are edited, with the folders that lead to them and to dir.
func makeMirror(dir string, files map[string][]byte) (mirror binary.Mirror, remove func(), err error) {
	root, remove, err := tempdir.New()
	if err != nil {
		return "", func() {}, err
	}
	dirs := binary.AndAbove(dir)
	for path := range files {
		dirs = append(dirs, binary.AndAbove(filepath.Dir(path))...)
	}
	slices.Sort(dirs)
	mirror = binary.Mirror(paths.Physical(root)) // as git will give it
	return mirror, remove, mirror.Fill(slices.Compact(dirs), files, func(string) bool { return false })
}
