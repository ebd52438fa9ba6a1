// Package config reads a config file strictly. Each mistake is reported with its
// file, line and column, and all of them in one run.
package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/yamlvalue"
)

const maxBytes = 1 << 20

// A File is a config. Its paths are absolute.
type File struct {
	Path   string
	Digest string

	Sources []Source
	Reading // the defaults for every source

	Address         []string
	User            string
	AlwaysTerraform bool
	SkipMissing     bool
	AllowEmpty      bool
	TrustTemplates  bool
	Timeout, Cache  time.Duration
	OnError         string
	Snapshot        string

	Rules rules.Set
	Notes diag.List
}

// Reading holds the settings that a source can have for itself.
type Reading struct {
	Workspace, Binary string
	Outputs, From     []string
}

// A Source is an entry of sources.
type Source struct {
	Path, Name, Prefix string
	Reading
	Vars model.Vars
}

// Read reads the file at path. With an error it also returns what it understood.
func Read(path string) (*File, error) {
	text, err := readText(path)
	if err != nil {
		return &File{Path: path}, diag.At(path, err)
	}
	return Parse(path, text)
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		var text []byte
		if text, err = io.ReadAll(io.LimitReader(value.UTF8(file), maxBytes+1)); len(text) > maxBytes {
			return nil, diag.New("the config is larger than the limit of 1 MiB").Try("Keep large variables in Ansible's group_vars.")
		} else if err == nil {
			return text, nil
		}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return nil, diag.New("cannot read the config: %v", err).Try("Check --config and TF_INVENTORY_CONFIG, or run `tf-inventory init` to write one.")
}

// Parse is like [Read], for text that stands at path.
func Parse(path string, text []byte) (*File, error) {
	absolute, err := filepath.Abs(path)
	digest := sha256.Sum256(text)
	p := &parser{file: &File{Path: absolute, Digest: hex.EncodeToString(digest[:])}, shown: path}
	if err != nil {
		return p.file, err
	}
	p.checkShebang(text)
	root, err := yamlvalue.Parse(text)
	for _, problem := range diag.From(err) {
		problem.Where = path + ":" + problem.Where
		p.problems.Add(problem)
	}
	if err == nil && root != nil {
		p.object(root, "the config", p.topKeys())
	}
	return p.file, p.problems.Err()
}

// checkShebang refuses an executable config that Ansible's YAML plugin would accept.
func (p *parser) checkShebang(text []byte) {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	if !bytes.HasPrefix(line, []byte("#!")) {
		return
	}
	name := filepath.Base(p.shown)
	if extension := filepath.Ext(name); slices.Contains([]string{"", ".yml", ".yaml", ".json"}, strings.ToLower(extension)) {
		p.problems.Add(diag.New("an executable config must not have a name that Ansible takes for YAML: "+
			"if tf-inventory fails, Ansible's YAML plugin reads the config as an inventory, hides the error and exits 0").
			At(p.shown+":1:1").Try("Rename it to %s.tfinv, or remove its #! line and its execute permission.", strings.TrimSuffix(name, extension)))
	}
	if bytes.HasSuffix(line, []byte("\r")) {
		p.file.Notes.Add(diag.New("the #! line ends in CRLF, so Ansible cannot execute the file").At(p.shown + ":1:1").Try("Save it with LF line endings."))
	}
}
