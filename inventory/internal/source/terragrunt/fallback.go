package terragrunt

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/tempdir"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/syntax"
)

// Render forgives a missing output only in its simplest uses. It fails on
// merge(dependency.vpc.outputs.tags, …), for one. Such a unit is rendered from an
// overlay of the checkout, in which each of those expressions has a fallback.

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

// inOverlay returns the place of an absolute path in an overlay, or the path itself if there is no overlay.
func inOverlay(overlay, path string) string {
	if overlay == "" {
		return path
	}
	return filepath.Join(overlay, path[len(filepath.VolumeName(path)):])
}

// makeOverlay returns a temporary folder that stands for the root. It holds the
// given files, the folders that lead to them and to dir, and links to all else.
func makeOverlay(dir string, files map[string][]byte) (overlay string, remove func(), err error) {
	overlay, remove, err = tempdir.New()
	if err != nil {
		return "", func() {}, err
	}
	overlay = paths.Physical(overlay) // as git will give it
	folders := map[string]bool{}
	addFolder := func(folder string) {
		err = errors.Join(err, os.MkdirAll(inOverlay(overlay, folder), 0o700))
		for ; !folders[folder]; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	addFolder(dir)
	for path, text := range files {
		addFolder(filepath.Dir(path))
		err = errors.Join(err, os.WriteFile(inOverlay(overlay, path), text, 0o600))
	}
	for _, folder := range value.Keys(folders) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			_ = os.Symlink(path, inOverlay(overlay, path)) // fails for what the overlay has its own of
		}
	}
	return overlay, remove, err
}
