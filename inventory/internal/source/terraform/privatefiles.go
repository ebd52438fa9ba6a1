package terraform

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// privateFiles returns, by name, the configuration of a private folder. The secrets
// are the values of its variables, any of which may be a passphrase.
func (s *Stack) privateFiles(b Backend) (files map[string][]byte, secrets []string, err error) {
	block, err := b.block()
	if err != nil {
		return nil, nil, err
	}
	files = map[string][]byte{"tf-inventory-backend.tf": block}
	if !s.Encrypted() {
		return files, nil, nil
	}

	// OpenTofu evaluates only the variables and locals that the encryption uses, so all can come along.
	for _, file := range s.folder.files {
		files[file.name] = encryptionPart(file)
	}
	variables, err := s.readVariables()
	if err != nil {
		return nil, nil, err
	}
	given := map[string]any{}
	for name, v := range variables.given {
		given[name], _ = plain(v) // an invalid one is null, which OpenTofu refuses if it matters
		secrets = append(secrets, leafTexts(given[name])...)
	}
	files["terraform.tfvars.json"], err = json.Marshal(given)
	return files, secrets, err
}

// block writes b as Terraform's configuration.
func (b Backend) block() ([]byte, error) {
	header := "backend " + literal(b.Type)
	if b.Type == cloudType {
		header = cloudType
	}
	var block bytes.Buffer
	fmt.Fprintf(&block, "terraform {\n%s {\n", header)
	err := writeArguments(&block, b.Type, b.Values)
	block.WriteString("}\n}\n")
	return block.Bytes(), err
}

// Terraform's schemas are not at hand, and text alone does not tell a map from the
// JSON in gcs's credentials. So these name the arguments that are not text.
var (
	blockArguments = []string{
		"cloud.workspaces", "remote.workspaces", "kubernetes.exec", "cos.assume_role", "oss.assume_role",
	}
	collectionArguments = []string{
		"allowed_account_ids", "assume_role", "assume_role_policy_arns", "assume_role_tags",
		"assume_role_transitive_tag_keys", "assume_role_with_web_identity", "config_paths", "endpoints",
		"forbidden_account_ids", "headers", "impersonate_service_account_delegates", "labels", "lock_tags",
		"shared_config_files", "shared_credentials_files", "state_tags",
	}
)

// writeArguments writes the inside of a block, which is a backend or is within one.
func writeArguments(w *bytes.Buffer, block string, values backend.Values) error {
	for _, name := range value.Keys(values) {
		v := values[name]
		switch {
		case !hclsyntax.ValidIdentifier(name):
			return diag.New("%s is not the name of an argument", diag.Quote(name)).
				Try("Correct the backend's configuration.")
		case v == nil:
		case slices.Contains(blockArguments, block+"."+name):
			fields := blockFields(v)
			if fields == nil && len(value.Flatten(v)) > 0 {
				return diag.New("the backend's argument %s is not one block or object", name).Try("Correct it.")
			}
			if fields == nil {
				continue
			}
			fmt.Fprintf(w, "%s {\n", name)
			if err := writeArguments(w, name, fields); err != nil {
				return err
			}
			w.WriteString("}\n")
		case slices.Contains(collectionArguments, name):
			fmt.Fprintf(w, "%s = %s\n", name, literal(backend.Structured(v)))
		default:
			fmt.Fprintf(w, "%s = %s\n", name, literal(v))
		}
	}
	return nil
}

// literal writes a value in HCL, which reads JSON but for templates and two escapes.
func literal(v any) string {
	encoded, _ := json.Marshal(v) // every type of package value can be encoded
	toHCL := strings.NewReplacer("${", "$${", "%{", "%%{", `\\`, `\\`, `\b`, `\u0008`, `\f`, `\u000c`)
	return toHCL.Replace(string(encoded))
}

// blockFields returns the arguments of a block, which may be text or alone in a list. It is nil for anything else.
func blockFields(v any) map[string]any {
	items := value.Flatten(backend.Structured(v))
	if len(items) != 1 {
		return nil
	}
	fields, _ := items[0].(map[string]any)
	return fields
}

// encryptionPart returns a file with only its encryption, variables and locals left.
func encryptionPart(file configFile) []byte {
	body, isNative := file.body.(*hclsyntax.Body)
	if !isNative {
		return encryptionPartOfJSON(file.source)
	}
	var part bytes.Buffer
	for _, block := range body.Blocks {
		if block.Type == "variable" || block.Type == "locals" {
			fmt.Fprintf(&part, "%s\n", block.Range().SliceBytes(file.source))
		}
		for _, setting := range block.Body.Blocks {
			if block.Type == "terraform" && setting.Type == "encryption" {
				fmt.Fprintf(&part, "terraform {\n%s\n}\n", setting.Range().SliceBytes(file.source))
			}
		}
	}
	return part.Bytes()
}

func encryptionPartOfJSON(source []byte) []byte {
	parsed, _ := value.ParseJSON(source) // if it is lost, OpenTofu says that the state is encrypted
	doc, _ := parsed.(map[string]any)
	settings := []any{}
	for _, block := range value.Flatten(doc["terraform"]) {
		settings = append(settings, map[string]any{"encryption": blockFields(block)["encryption"]})
	}
	part := map[string]any{"terraform": settings}
	for _, name := range []string{"variable", "locals"} {
		if doc[name] != nil {
			part[name] = doc[name]
		}
	}
	encoded, _ := json.Marshal(part) // it was JSON
	return encoded
}
