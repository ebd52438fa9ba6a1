package folder

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// The types of backend that are treated in a way of their own.
const (
	Local      = "local"
	Cloud      = "cloud"
	Remote     = "remote"
	StateStore = "state_store" // not a backend: a provider keeps the state
)

// A Backend says where a stack's states are.
type Backend struct {
	// Type is the label of the backend block, or "cloud".
	Type   string
	Values backend.Values
	// Dir is where relative paths among the values start.
	Dir string
}

// NeedsWorkspaceName reports whether b is a cloud block that leaves its workspace to TF_WORKSPACE.
func (b Backend) NeedsWorkspaceName() bool {
	workspaces := cloud.BlockFields(b.Values["workspaces"])
	return b.Type == Cloud && value.Text(workspaces["name"]) == "" && workspaces["tags"] == nil
}

// CLIName returns what the binary calls a workspace, which on HCP Terraform may not be its own name.
func (b Backend) CLIName(workspace string) string {
	workspaces := cloud.BlockFields(b.Values["workspaces"])
	name := value.Text(workspaces["name"])
	switch {
	case b.Type == Cloud && name != "" && workspace == backend.DefaultWorkspace:
		return name
	case b.Type == Remote && workspace == name:
		return backend.DefaultWorkspace
	case b.Type == Remote:
		return strings.TrimPrefix(workspace, value.Text(workspaces["prefix"]))
	}
	return workspace
}

// Workspace returns the chosen workspace, or the default one for "". It refuses a name that would lead elsewhere.
func Workspace(chosen string) (string, error) {
	name := cmp.Or(chosen, backend.DefaultWorkspace)
	if url.PathEscape(name) != name || strings.Trim(name, ".") == "" {
		return "", diag.New("%s is not a valid workspace name", diag.Quote(name)).
			Try("Run `terraform workspace list` for the names.")
	}
	return name, nil
}

// UnknownWorkspace reports a workspace that is not among those of a backend.
func UnknownWorkspace(name string, known []string) diag.Problem {
	return diag.New("the workspace %s does not exist", diag.Quote(name)).Try("%s", diag.Choose(name, known))
}

// Block writes b as Terraform's configuration.
func (b Backend) Block() ([]byte, error) {
	header := "backend " + syntax.Literal(b.Type)
	if b.Type == Cloud {
		header = Cloud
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
			fields := cloud.BlockFields(v)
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
			fmt.Fprintf(w, "%s = %s\n", name, syntax.Literal(cloud.Structured(v)))
		default:
			fmt.Fprintf(w, "%s = %s\n", name, syntax.Literal(v))
		}
	}
	return nil
}
