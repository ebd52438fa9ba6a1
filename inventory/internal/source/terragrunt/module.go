package terragrunt

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

const usesOutputs = "%s uses the outputs of a dependency"

// moduleDir returns where the unit's module is on disk, or "" if it was never downloaded.
func (r *resolution) moduleDir() string { return cmp.Or(r.config.Module(), r.copy()) }

func filesIn(dir string) folder.Files {
	code, _ := folder.FilesIn(dir) // a module that is not downloaded has none
	return code
}

// moduleFiles returns the paths of the module's folder and its Terraform files.
func (r *resolution) moduleFiles() []string {
	dir := r.moduleDir()
	all := []string{dir}
	for name := range filesIn(dir) {
		all = append(all, filepath.Join(dir, name))
	}
	return all
}

// loadModule lays the files out as Terragrunt does: the module's, then the unit's, then those that it generates.
func (r *resolution) loadModule() error {
	code := filesIn(r.moduleDir())
	maps.Copy(code, filesIn(r.config.Dir))
	generated, err := r.generated()
	if err != nil {
		return err
	}
	var mocked []string
	for _, file := range generated {
		name := filepath.Clean(file.Path)
		_, exists := code[name]
		switch {
		case filepath.Dir(name) != "." || !folder.IsCode(name):
		case file.Disable && strings.HasPrefix(file.IfDisabled, "remove"):
			delete(code, name)
		case file.Disable, exists && file.IfExists == "skip":
		default:
			code[name] = func() (*hcl.File, error) { return syntax.Parse([]byte(file.Contents), name) }
			if file.Mocked {
				mocked = append(mocked, name)
			}
		}
	}
	r.folder.Module = code.Load(r.config.Binary)
	return r.checkModule(mocked)
}

// generated returns the files that Terragrunt writes.
func (r *resolution) generated() ([]File, error) {
	remote := r.config.RemoteState
	if remote == nil {
		return r.config.Generated, nil
	}
	if remote.Mocked {
		return nil, diag.New(usesOutputs, "remote_state")
	}
	if remote.Generate == nil {
		return r.config.Generated, nil
	}
	block, err := folder.Backend{Type: remote.Backend, Values: remote.Config}.Block()
	file := *remote.Generate
	file.Contents = string(block) + encryptionBlock(remote.Encryption)
	return append(slices.Clone(r.config.Generated), file), err
}

// encryptionBlock writes what Terragrunt makes of remote_state's encryption, whose names the state records.
func encryptionBlock(encryption map[string]any) string {
	const block = `terraform {
encryption {
key_provider %[1]q "default" {
%[2]s}
method "aes_gcm" "default" { keys = key_provider.%[1]s.default }
state { method = method.aes_gcm.default }
}
}
`
	if len(encryption) == 0 {
		return ""
	}
	var arguments bytes.Buffer
	for _, name := range value.Keys(encryption) {
		if v := encryption[name]; name != "key_provider" && v != "" {
			fmt.Fprintf(&arguments, "%s = %s\n", name, syntax.Literal(v))
		}
	}
	return fmt.Sprintf(block, value.Text(encryption["key_provider"]), &arguments)
}

// checkModule makes sure that the files say where the state is. The mocked ones were generated from a dependency's outputs.
func (r *resolution) checkModule(mocked []string) error {
	f, remote := &r.folder, r.config.RemoteState
	if f.Backend == nil && remote != nil {
		// Terragrunt insists on an empty block, which is in a module that was not downloaded.
		f.Backend = &hcl.Block{Type: "backend", Labels: []string{remote.Backend}, Body: hcl.EmptyBody()}
	}
	for _, name := range mocked {
		inFile := func(block *hcl.Block) bool { return block != nil && block.DefRange.Filename == name }
		// With no mock for an output the file is empty, so it may have been the backend's.
		empty := func(file folder.File) bool { return file.Name == name && len(file.Source) == 0 }
		lost := f.Backend == nil && slices.ContainsFunc(f.Files, empty)
		if lost || inFile(f.Backend) || slices.ContainsFunc(f.Encryption, inFile) {
			return diag.New(usesOutputs, "the generated "+name)
		}
	}
	for _, extra := range r.config.For(readCommands...) {
		if extra.Mocked {
			return diag.New(usesOutputs, "extra_arguments "+diag.Quote(extra.Name))
		}
	}
	if f.Backend == nil && r.moduleDir() == "" {
		return diag.New("its backend is up to its module, which is not downloaded")
	}
	return nil
}

// useInputs makes variables of those of the unit's inputs that OpenTofu's backend or encryption uses.
func (r *resolution) useInputs() error {
	used := r.folder.EarlyVariables()
	generatesValues := slices.ContainsFunc(r.config.Generated, func(file File) bool {
		return !file.Disable && strings.Contains(file.Path, ".tfvars")
	})
	if len(used) > 0 && generatesValues {
		return diag.New("its backend or encryption uses var.%s, and it generates a tfvars file", used[0])
	}
	// Terragrunt copies these too, and they beat the inputs.
	if len(used) > 0 && r.moduleHasValues() {
		return diag.New("its backend or encryption uses var.%s, and its module has a tfvars file", used[0])
	}
	if mocked := r.config.addInputs(r.folder); len(mocked) > 0 {
		return diag.New(usesOutputs, "the input "+diag.Quote(mocked[0])+", which its backend or encryption needs,")
	}
	return nil
}

// moduleHasValues reports whether the module has an automatic tfvars file that none of the unit's replaces.
func (r *resolution) moduleHasValues() bool {
	own := folder.AutomaticVarFiles(r.config.Dir)
	return slices.ContainsFunc(folder.AutomaticVarFiles(r.moduleDir()), func(file string) bool { return !slices.Contains(own, file) })
}

// addInputs adds to a folder's Env the inputs for its early variables, and returns those that it could not.
func (c *Config) addInputs(f folder.Folder) (mocked []string) {
	for _, name := range f.EarlyVariables() {
		v, isMocked := c.Input(name)
		_, set := f.Env.Lookup("TF_VAR_" + name)
		switch {
		case set:
		case isMocked:
			mocked = append(mocked, name)
		case v != nil:
			f.Env["TF_VAR_"+name] = asText(v)
		}
	}
	return mocked
}
