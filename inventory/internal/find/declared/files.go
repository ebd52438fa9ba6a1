package declared

import (
	"encoding/base64"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// The resources of the hashicorp/local provider that write a file.
const (
	fileResource          = "local_file"
	sensitiveFileResource = "local_sensitive_file"
)

// RequireFiles adds to need the files that the stack writes, which may be inventories.
func RequireFiles(need *state.Need) {
	for _, resourceType := range []string{fileResource, sensitiveFileResource} {
		need.Keep(resourceType, "filename", "content", "sensitive_content", "content_base64")
	}
}

func filenameOf(inst *state.Instance) string {
	name, _ := value.Reveal(inst.Attrs["filename"])
	return value.Text(name)
}

// ContentOf returns the text of a file. It does not rely on the marks alone:
// Terraform before 1.8 records none that come from a schema.
func ContentOf(inst *state.Instance) (text string, sensitive bool) {
	for _, attribute := range []string{"content", "sensitive_content", "content_base64"} {
		v, marked := value.Reveal(inst.Attrs[attribute])
		text = value.Text(v)
		if attribute == "content_base64" && text != "" {
			text = decodeText(text)
		}
		if text != "" {
			return text, marked || attribute == "sensitive_content" || inst.Type == sensitiveFileResource
		}
	}
	return "", false
}

// decodeText returns the text that is in base64, or "".
func decodeText(encoded string) string {
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return ""
	}
	return string(value.ToUTF8(decoded))
}

// Files returns those that the stack writes.
func Files(st *state.State) []*state.Instance {
	return slice.Keep(st.Instances, func(inst *state.Instance) bool {
		return inst.Live() && (inst.Type == fileResource || inst.Type == sensitiveFileResource)
	})
}

// Inventories returns the files that are meant as inventories.
func Inventories(st *state.State) []*state.Instance {
	return slice.Keep(Files(st), func(inst *state.Instance) bool {
		text, _ := ContentOf(inst)
		return inventorytext.IsInventory(filenameOf(inst), text)
	})
}
