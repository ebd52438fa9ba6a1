// Package config reads a config file strictly. Each mistake is reported with its
// file, line and column, and all of them in one run.
package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/yamlvalue"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

const maxBytes = 1 << 20

// A Config is all that the user asked for. Its paths are absolute if they come from a file.
type Config struct {
	Path   string // "" if there is no file
	Digest string

	Settings settings.Values
	Sources  []source.Spec
	Written  []source.Spec // the sources of the file, whatever a flag has picked
	Rules    rules.Set
	Machines machine.Taught
	Notes    diag.List
}

// With returns c overridden by flags and variables, which beat a source's own settings too.
func (c Config) With(given settings.Values) Config {
	switch {
	case given.Has(settings.Source.Row):
		c.Sources = source.Pick(c.Sources, settings.Source.In(given))
		if c.Settings.Has(settings.Backend.Row) { // that was the source
			c.Settings = c.Settings.With(settings.Backend.Row).With(settings.BackendConfig.Row)
		}
	case given.Has(settings.Backend.Row):
		c.Sources = source.PickBackend(c.Sources, settings.Backend.In(given))
	}
	c.Sources = source.Override(c.Sources, c.Settings, given)
	c.Settings = given.Completing(c.Settings).Over(c.Settings)
	return c
}

// Read reads the file at path. With an error it also returns what it understood.
func Read(path string) (Config, error) {
	text, err := readText(path)
	if err != nil {
		return Config{Path: path}, diag.At(paths.Shown(path), err)
	}
	return Parse(path, text)
}

func readText(path string) ([]byte, error) {
	// In UTF-16 a config within the limit takes up to twice the bytes.
	text, err := files.Read(path, 4*maxBytes>>20)
	if err != nil {
		return nil, diag.New("cannot read the config: %v", err).
			Try("Check --config and TF_INVENTORY_CONFIG, or run `tf-inventory init` to write one.")
	}
	return text, nil
}

// Parse is like [Read], for text that stands at path.
func Parse(path string, text []byte) (Config, error) {
	digest := sha256.Sum256(text)
	p := &parser{shown: path}
	p.config = Config{Path: paths.Absolute(path), Digest: hex.EncodeToString(digest[:]), Settings: settings.Values{}, Machines: machine.Taught{}}
	p.document(text)
	p.config.Written = p.config.Sources
	return p.config, p.problems.Err()
}

func (p *parser) document(encoded []byte) {
	text := value.ToUTF8(encoded)
	if len(text) > maxBytes {
		p.problems.Add(diag.New("the config is larger than the limit of 1 MiB").At(p.shown).Try("Keep large variables in Ansible's group_vars."))
		return
	}
	p.checkShebang(text)
	root, err := yamlvalue.Parse(text)
	for _, problem := range diag.From(err) {
		problem.Where = p.shown + ":" + problem.Where
		p.problems.Add(problem)
	}
	if err == nil && root != nil {
		p.object(root, "the config", p.topKeys())
	}
	if p.config.Settings.Has(settings.Backend.Row) && p.config.Sources == nil {
		p.config.Sources = []source.Spec{{Base: p.path(".")}}
	}
}

// checkShebang refuses an executable config that Ansible's YAML plugin would accept.
func (p *parser) checkShebang(text []byte) {
	if !bytes.HasPrefix(text, []byte("#!")) {
		return
	}
	name := filepath.Base(p.shown)
	if extension := filepath.Ext(name); slices.Contains([]string{"", ".yml", ".yaml", ".json"}, strings.ToLower(extension)) {
		p.problems.Add(diag.New("an executable config must not have a name that Ansible takes for YAML: "+
			"if tf-inventory fails, Ansible's YAML plugin reads the config as an inventory, hides the error and exits 0").
			At(p.shown+":1:1").Try("Rename it to %s.tfinv, or remove its #! line and its execute permission.", strings.TrimSuffix(name, extension)))
	}
}
