package folder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A Module is what the configuration files say about where the state is.
type Module struct {
	Files      []File     // those that count, overrides last
	Backend    *hcl.Block // nil if no file declares one
	Encryption hcl.Blocks
	// ForTofu is set if some of the files are only OpenTofu's.
	ForTofu bool

	problem error // why the files cannot be trusted to say
}

// A File is one parsed file of a module.
type File struct {
	Name   string
	Source []byte
	Body   hcl.Body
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
		{Type: StateStore, LabelNames: []string{"type"}},
		{Type: Cloud},
		{Type: "encryption"},
	}}
)

// splitName takes x.tf.json apart into x, .tf and .json.
func splitName(name string) (stem, language, suffix string) {
	rest := strings.TrimSuffix(name, ".json")
	language = filepath.Ext(rest)
	return strings.TrimSuffix(rest, language), language, name[len(rest):]
}

// IsCode reports whether a name is that of a module's file.
func IsCode(name string) bool {
	_, language, _ := splitName(name)
	return name[0] != '.' && (language == ".tf" || language == ".tofu")
}

func isOverride(name string) bool {
	stem, _, _ := splitName(name)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// Files has the means to parse each file of a module, by name.
type Files map[string]func() (*hcl.File, error)

// FilesIn lists the Terraform files in dir. With an error, the result is empty but can be added to.
func FilesIn(dir string) (Files, error) {
	found := Files{}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); IsCode(name) && !entry.IsDir() {
			found[name] = func() (*hcl.File, error) { return syntax.ReadFile(filepath.Join(dir, name), name) }
		}
	}
	return found, err
}

// Load parses the files that a program would, or that OpenTofu would for "".
func (all Files) Load(program string) Module {
	isTofuFile := func(name string) bool {
		_, language, _ := splitName(name)
		return language == ".tofu"
	}
	names := value.Keys(all)
	if strings.HasPrefix(filepath.Base(program), "terraform") {
		names = slices.DeleteFunc(names, isTofuFile)
	}
	m := Module{ForTofu: slices.ContainsFunc(names, isTofuFile)}
	var problems diag.List
	for _, name := range loadOrder(names) {
		file, err := all.read(name)
		problems.Add(err)
		problems.Add(m.add(file))
	}
	m.problem = problems.Err()
	return m
}

// loadOrder puts the overrides among sorted names last, and drops an x.tf that x.tofu hides.
func loadOrder(names []string) []string {
	var base, overrides []string
	for _, name := range names {
		stem, language, suffix := splitName(name)
		_, hasTwin := slices.BinarySearch(names, stem+".tofu"+suffix)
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

func (all Files) read(name string) (File, error) {
	parsed, err := all[name]()
	if err != nil {
		return File{Name: name}, err
	}
	content, _, problems := parsed.Body.PartialContent(fileSchema)
	return File{name, parsed.Bytes, parsed.Body, content.Blocks}, syntax.Error(problems)
}

// add records what a file declares.
func (m *Module) add(file File) error {
	m.Files = append(m.Files, file)
	for _, block := range file.blocks.OfType("terraform") {
		content, _, problems := block.Body.PartialContent(settingsSchema)
		if problems.HasErrors() {
			return syntax.Error(problems)
		}
		for _, setting := range content.Blocks {
			switch {
			case setting.Type == "encryption":
				m.Encryption = append(m.Encryption, setting)
			case m.Backend == nil, isOverride(file.Name):
				m.Backend = setting
			default:
				return diag.New("%s and %s both say where the state is", syntax.Place(m.Backend.DefRange), syntax.Place(setting.DefRange)).
					Try("Remove one of the two blocks, or move it to override.tf.")
			}
		}
	}
	return nil
}

// BackendType is "" if no file declares a backend.
func (m Module) BackendType() string {
	switch {
	case m.Backend == nil:
		return ""
	case m.Backend.Type == "backend":
		return m.Backend.Labels[0]
	}
	return m.Backend.Type
}

// CallsModules reports whether the files have a module block.
func (m Module) CallsModules() bool { return len(m.blocks().OfType("module")) > 0 }

func (m Module) blocks() hcl.Blocks {
	var all hcl.Blocks
	for _, file := range m.Files {
		all = append(all, file.blocks...)
	}
	return all
}

// EarlyVariables returns the names of those that the backend or the encryption uses.
func (m Module) EarlyVariables() []string {
	var expressions []hcl.Expression
	for _, block := range append(hcl.Blocks{m.Backend}, m.Encryption...) {
		if block != nil {
			expressions = append(expressions, syntax.Expressions(block.Body)...)
		}
	}
	var names []string
	for _, reference := range syntax.References(expressions, syntax.Locals(m.blocks())) {
		if reference[0] == "var" && len(reference) > 1 {
			names = append(names, reference[1])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
