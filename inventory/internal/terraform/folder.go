package terraform

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

var terragruntFiles = []string{"terragrunt.hcl", "terragrunt.hcl.json"}

// A folder is what the configuration files say about where the state is.
type folder struct {
	backend    string // "" if no file declares one
	local      localPaths
	unclear    bool // a file does not parse, or several declare a backend
	encrypted  bool
	tofu       bool
	terragrunt bool
	digest     string
}

// localPaths are the settings of the local backend.
type localPaths struct {
	Path         string `json:"path"`
	WorkspaceDir string `json:"workspace_dir"`
}

func isConfigFile(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(name, ".json"))
	return name[0] != '.' && (extension == ".tf" || extension == ".tofu")
}

func readFolder(dir string) (folder, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return folder{}, diag.New("cannot list the folder: %v", errors.Unwrap(err)).Try("Check its permissions.")
	}
	f := folder{encrypted: os.Getenv("TF_ENCRYPTION") != ""}
	digest := sha256.New()
	for _, entry := range entries {
		name := entry.Name()
		f.terragrunt = f.terragrunt || slices.Contains(terragruntFiles, name)
		f.tofu = f.tofu || name == ".opentofu-version"
		if !isConfigFile(name) || entry.IsDir() {
			continue
		}
		f.tofu = f.tofu || strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tofu")
		source, err := readText(filepath.Join(dir, name))
		understood := err == nil && f.parse(name, source)
		f.unclear = f.unclear || !understood
		digest.Write(source)
	}
	f.digest = hex.EncodeToString(digest.Sum(nil))
	return f, nil
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(value.UTF8(file))
}

var (
	fileSchema     = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "terraform"}}}
	settingsSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "backend", LabelNames: []string{"type"}},
		{Type: "state_store", LabelNames: []string{"type"}},
		{Type: "cloud"},
		{Type: "encryption"},
	}}
)

// parse records what one file declares, and reports whether all of it was understood.
func (f *folder) parse(name string, source []byte) bool {
	var file *hcl.File
	var problems hcl.Diagnostics
	if strings.HasSuffix(name, ".json") {
		file, problems = hcljson.Parse(source, name)
	} else {
		file, problems = hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	}
	if problems.HasErrors() {
		return false
	}
	content, _, problems := file.Body.PartialContent(fileSchema)
	understood := !problems.HasErrors()
	for _, block := range content.Blocks {
		settings, _, problems := block.Body.PartialContent(settingsSchema)
		understood = understood && !problems.HasErrors()
		for _, block := range settings.Blocks {
			if block.Type == "encryption" {
				f.encrypted = true
				continue
			}
			understood = understood && f.backend == ""
			f.backend = block.Type
			if block.Type == "backend" {
				f.backend = block.Labels[0]
			}
			if f.backend == "local" {
				understood = f.local.parse(block.Body) && understood
			}
		}
	}
	return understood
}

func (p *localPaths) parse(body hcl.Body) bool {
	attributes, problems := body.JustAttributes()
	fields := map[string]*string{"path": &p.Path, "workspace_dir": &p.WorkspaceDir}
	for name, attribute := range attributes {
		v, problems := attribute.Expr.Value(&hcl.EvalContext{})
		if problems.HasErrors() || fields[name] == nil || v.Type() != cty.String || v.IsNull() {
			return false
		}
		*fields[name] = v.AsString()
	}
	return !problems.HasErrors()
}

// A pointer is the file in which init records the backend. Despite its name,
// terraform.tfstate in the data directory, it is no state.
type pointer struct {
	backend string // "" if init recorded none
	local   localPaths
	unclear bool
	digest  string
}

func readPointer(dataDir string) pointer {
	source, err := readText(filepath.Join(dataDir, stateName))
	if errors.Is(err, os.ErrNotExist) || err == nil && len(bytes.TrimSpace(source)) == 0 {
		return pointer{}
	}
	var doc struct {
		Backend struct {
			Type   string         `json:"type"`
			Config map[string]any `json:"config"`
		} `json:"backend"`
		StateStore any `json:"state_store"`
		Remote     any `json:"remote"`
	}
	unclear := err != nil || json.Unmarshal(source, &doc) != nil || doc.StateStore != nil || doc.Remote != nil
	digest := sha256.Sum256(source)
	return pointer{
		backend: doc.Backend.Type,
		local:   localPaths{value.Text(doc.Backend.Config["path"]), value.Text(doc.Backend.Config["workspace_dir"])},
		unclear: unclear,
		digest:  hex.EncodeToString(digest[:]),
	}
}
