package export

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/secrecy"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// secretMark is the second line of a file that holds a masked value. Unlike its mode, that outlives a checkout.
const secretMark = "# It holds secrets. Keep it private.\n"

// newFile puts the header before a file's body.
func newFile(path, body string, secret bool) File {
	head := header(path)
	if secret {
		head += secretMark
	}
	return File{path, []byte(head + body), secret}
}

func firstSensitive(inv *model.Inventory) string {
	for owner, v := range inv.AllVars() {
		if v.Secrecy() == secrecy.Sensitive {
			return v.Name + " of " + owner
		}
	}
	return ""
}

// heldSecret reports whether the difference from an old text could show a secret. A
// file may lack the mark, so the names in the lines that would go are judged too.
func heldSecret(old, fresh string) bool {
	if strings.Contains(old, strings.TrimSpace(secretMark)) {
		return true
	}
	stays := map[string]bool{}
	for line := range strings.Lines(fresh) {
		stays[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(old) {
		if !stays[strings.TrimSpace(line)] && namesSecret(line) {
			return true
		}
	}
	return false
}

// namesSecret judges whatever stands before a colon or an equals sign, as names do in YAML and INI.
func namesSecret(line string) bool {
	pieces := strings.Split(strings.ReplaceAll(line, "=", ":"), ":")
	return slices.ContainsFunc(pieces[:len(pieces)-1], func(piece string) bool {
		return secrecy.LikeSecret(strings.Trim(piece, ` "`))
	})
}
