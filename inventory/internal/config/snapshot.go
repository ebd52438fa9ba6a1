package config

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"go.yaml.in/yaml/v4"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/yamlvalue"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// snapshotHead starts a config that is made only to name the snapshot.
const snapshotHead = "# tf-inventory stops if this snapshot is lost, since a play on tf_pending would run on nothing.\n"

// In returns the path of the config in a folder, whether or not that exists.
func In(dir string) string {
	return append(existing(dir), filepath.Join(dir, settings.ConfigName))[0]
}

// NamesSnapshot reports whether there is a config at path, and it has the key snapshot.
func NamesSnapshot(path string) bool {
	c, _ := Read(path)
	return c.Settings.Has(settings.Snapshot.Row)
}

// IsOnlyForSnapshot reports whether the config at path is as [NameSnapshot] made it.
func IsOnlyForSnapshot(path string) bool {
	text, _ := readText(path)
	rest, ours := strings.CutPrefix(string(text), snapshotHead+settings.Snapshot.Key+":")
	return ours && strings.Count(rest, "\n") == 1
}

// NameSnapshot adds the key snapshot to the config at path, which it makes if need be.
// Runs that do so at the same time write the same text.
func NameSnapshot(path, snapshot string) error {
	line := settings.Snapshot.Key + ": " + Scalar(paths.Relative(filepath.Dir(path), snapshot))
	failure := func(why any) error {
		return diag.New("cannot name the snapshot in the config: %v", why).At(path).
			Try("Add this to it, so that the loss of the snapshot stops a run, and try again: %s", line)
	}
	text, mode := []byte(snapshotHead), fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		if text, err = readText(path); err != nil {
			return failure(err)
		}
	}
	if c, _ := Parse(path, text); c.Settings.Has(settings.Snapshot.Row) {
		return nil
	}
	text = withLine(value.ToUTF8(text), line)
	if c, err := Parse(path, text); err != nil || !c.Settings.Has(settings.Snapshot.Row) {
		return failure("a line cannot be added at its end")
	}
	if err := maybe.WriteFile(paths.Physical(path), text, mode); err != nil {
		return failure(err)
	}
	return nil
}

// withLine adds an entry to a YAML map, in the style of its text.
func withLine(text []byte, line string) []byte {
	if root, _ := yamlvalue.Parse(text); root != nil && root.Style&yaml.FlowStyle != 0 {
		lines := bytes.SplitAfter(text, []byte("\n"))
		lines[root.Line-1] = bytes.Replace(lines[root.Line-1], []byte("{"), []byte("{"+line+", "), 1)
		return bytes.Join(lines, nil)
	}
	end := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		end = "\r\n"
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		line = end + line
	}
	return append(text, line+end...)
}
