package binary

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// privateFiles returns, by name, the configuration of a private folder. The secrets
// are the values of its variables, any of which may be a passphrase.
func privateFiles(f folder.Folder, b folder.Backend) (code map[string][]byte, secrets []string, err error) {
	block, err := b.Block()
	if err != nil {
		return nil, nil, err
	}
	code = map[string][]byte{"tf-inventory-backend.tf": block}
	if !f.Encrypted() {
		return code, nil, nil
	}

	// OpenTofu evaluates only the variables and locals that the encryption uses, so all can come along.
	for _, file := range f.Files {
		code[file.Name] = encryptionPart(file)
	}
	given, err := f.GivenVariables()
	if err != nil {
		return nil, nil, err
	}
	code["terraform.tfvars.json"], err = json.Marshal(given)
	return code, folder.LeafTexts(given), err
}

// encryptionPart returns a file with only its encryption, variables and locals left.
func encryptionPart(file folder.File) []byte {
	body, isNative := file.Body.(*hclsyntax.Body)
	if !isNative {
		return encryptionPartOfJSON(file.Source)
	}
	var part bytes.Buffer
	for _, block := range body.Blocks {
		if block.Type == "variable" || block.Type == "locals" {
			fmt.Fprintf(&part, "%s\n", block.Range().SliceBytes(file.Source))
		}
		for _, setting := range block.Body.Blocks {
			if block.Type == "terraform" && setting.Type == "encryption" {
				fmt.Fprintf(&part, "terraform {\n%s\n}\n", setting.Range().SliceBytes(file.Source))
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
		fields, _ := block.(map[string]any)
		settings = append(settings, map[string]any{"encryption": fields["encryption"]})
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
