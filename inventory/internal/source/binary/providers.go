package binary

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

var lockSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "provider", LabelNames: []string{"address"}}}}

// skipProviders spares the session the hashing of every locked provider, which is
// most of the time of a read. Terraform hashes none that is said to be running
// already, and output, state pull and workspace list never connect to one.
func (x *session) skipProviders() {
	locks, err := syntax.ReadFile(filepath.Join(x.WorkingDir(), folder.LockFileName), folder.LockFileName)
	if err != nil {
		return // there is nothing to hash, or Terraform will say what is wrong
	}
	content, _, _ := locks.Body.PartialContent(lockSchema)
	nowhere := tfexec.ReattachConfigAddr{Network: "unix", String: filepath.Join(os.DevNull, "none")}
	unreachable := tfexec.ReattachConfig{Protocol: "grpc", ProtocolVersion: 5, Test: true, Addr: nowhere}
	running := tfexec.ReattachInfo{}
	for _, provider := range content.Blocks {
		running[provider.Labels[0]] = unreachable
	}
	// terraform-exec has an option for this, but not on Output.
	encoded, _ := json.Marshal(running) // it holds only text and numbers
	x.env["TF_REATTACH_PROVIDERS"] = string(encoded)
}
