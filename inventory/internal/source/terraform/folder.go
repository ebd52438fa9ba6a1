package terraform

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

var terragruntFiles = []string{"terragrunt.hcl", "terragrunt.hcl.json"}

// terragruntStack is a file from which Terragrunt generates units.
const terragruntStack = "terragrunt.stack.hcl"

// Backend types that this package treats in a way of their own.
const (
	localType  = "local"
	cloudType  = "cloud"
	remoteType = "remote"
	stateStore = "state_store" // not a backend: a provider keeps the state
)

// A folder is what the configuration files say about where the state is.
type folder struct {
	files      []configFile // those that count, overrides last
	backend    *hcl.Block   // nil if no file declares one
	problem    error        // why the files cannot be trusted to say
	encryption hcl.Blocks
	encrypted  bool
	modules    bool
	tofu       bool
	terragrunt bool // it is a unit
	copied     bool // it is where Terragrunt runs a unit
	digest     string
}

// A configFile is one parsed file of the root module.
type configFile struct {
	name   string
	source []byte
	body   hcl.Body
	blocks hcl.Blocks // those in fileSchema
}

var (
	fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "terraform"},
		{Type: "locals"},
		{Type: "variable", LabelNames: []string{"name"}},
		{Type: "module", LabelNames: []string{"name"}},
	}}
	settingsSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "backend", LabelNames: []string{"type"}},
		{Type: stateStore, LabelNames: []string{"type"}},
		{Type: cloudType},
		{Type: "encryption"},
	}}
)

// splitName takes x.tf.json apart into x, .tf and .json.
func splitName(name string) (stem, language, syntax string) {
	rest := strings.TrimSuffix(name, ".json")
	language = filepath.Ext(rest)
	return strings.TrimSuffix(rest, language), language, name[len(rest):]
}

func isConfigFile(name string) bool {
	_, language, _ := splitName(name)
	return name[0] != '.' && (language == ".tf" || language == ".tofu")
}

func isOverride(name string) bool {
	stem, _, _ := splitName(name)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// readFolder reads the files that binary would, or that OpenTofu would if binary is "".
func readFolder(dir, binary string) (folder, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return folder{}, diag.New("cannot list the folder: %v", errors.Unwrap(err)).Try("Check its permissions.")
	}
	f := loadFolder(configFiles(dir, entries), binary)
	for _, entry := range entries {
		name := entry.Name()
		f.terragrunt = f.terragrunt || slices.Contains(terragruntFiles, name)
		f.copied = f.copied || terragrunt.IsCopy(name)
		f.tofu = f.tofu || name == ".opentofu-version"
	}
	return f, nil
}

// A module has the means to parse each of its files, by name.
type module map[string]func() (*hcl.File, error)

func configFiles(dir string, entries []fs.DirEntry) module {
	files := module{}
	for _, entry := range entries {
		if name := entry.Name(); isConfigFile(name) && !entry.IsDir() {
			files[name] = func() (*hcl.File, error) { return parseFile(filepath.Join(dir, name), name) }
		}
	}
	return files
}

func loadFolder(files module, binary string) folder {
	isTofuFile := func(name string) bool {
		_, language, _ := splitName(name)
		return language == ".tofu"
	}
	names := value.Keys(files)
	if strings.HasPrefix(filepath.Base(binary), "terraform") {
		names = slices.DeleteFunc(names, isTofuFile)
	}
	f := folder{tofu: slices.ContainsFunc(names, isTofuFile)}
	var problems diag.List
	digest := sha256.New()
	for _, name := range loadOrder(names) {
		file, err := files.read(name)
		problems.Add(err)
		problems.Add(f.add(file))
		digest.Write(file.source)
	}
	f.problem = problems.Err()
	f.digest = hex.EncodeToString(digest.Sum(nil))
	return f
}

// loadOrder puts the overrides among sorted names last, and drops an x.tf that x.tofu hides.
func loadOrder(names []string) []string {
	var base, overrides []string
	for _, name := range names {
		stem, language, syntax := splitName(name)
		_, hasTwin := slices.BinarySearch(names, stem+".tofu"+syntax)
		switch {
		case language == ".tf" && hasTwin:
		case isOverride(name):
			overrides = append(overrides, name)
		default:
			base = append(base, name)
		}
	}
	return append(base, overrides...)
}

func (m module) read(name string) (configFile, error) {
	parsed, err := m[name]()
	if err != nil {
		return configFile{name: name}, err
	}
	content, _, problems := parsed.Body.PartialContent(fileSchema)
	return configFile{name, parsed.Bytes, parsed.Body, content.Blocks}, syntaxError(problems)
}

// add records what a file declares.
func (f *folder) add(file configFile) error {
	f.files = append(f.files, file)
	f.modules = f.modules || len(file.blocks.OfType("module")) > 0
	for _, block := range file.blocks.OfType("terraform") {
		settings, _, problems := block.Body.PartialContent(settingsSchema)
		if problems.HasErrors() {
			return syntaxError(problems)
		}
		for _, setting := range settings.Blocks {
			switch {
			case setting.Type == "encryption":
				f.encrypted = true
				f.encryption = append(f.encryption, setting)
			case f.backend == nil, isOverride(file.name):
				f.backend = setting
			default:
				return diag.New("%s and %s both say where the state is", place(f.backend.DefRange), place(setting.DefRange)).
					Try("Remove one of the two blocks, or move it to override.tf.")
			}
		}
	}
	return nil
}

// backendType is "" if no file declares a backend.
func (f *folder) backendType() string {
	switch {
	case f.backend == nil:
		return ""
	case f.backend.Type == "backend":
		return f.backend.Labels[0]
	}
	return f.backend.Type
}
