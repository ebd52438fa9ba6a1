// Package export renders an inventory as static files, and writes them so that
// a failure leaves the old ones as they were.
package export

import (
	"net/netip"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A File is a rendered file.
type File struct {
	Path string // inside the export's folder, with slashes; "" for an export of one file
	Data []byte
	// Secret is set if it holds a value that reports mask.
	Secret bool
}

// An Export is the files for one inventory.
type Export struct {
	Files []File
	// Sensitive names a variable or address that is known to be a secret, or is "".
	Sensitive string
	// Notes say what the format leaves out.
	Notes diag.List
}

// spelledWith reports whether name is made of letters, digits, underscores and,
// after its first character, the given symbols.
func spelledWith(name, symbols string) bool {
	for i, r := range name {
		inWord := r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
		if !inWord && (i == 0 || !strings.ContainsRune(symbols, r)) {
			return false
		}
	}
	return name != ""
}

var endsInPort = lazy.Regexp(`:\d*$`)

// checkHostNames refuses names that a static file would expand, though --list takes them literally.
func checkHostNames(inv *model.Inventory, problems *diag.List) {
	for _, h := range inv.Hosts {
		if _, err := netip.ParseAddr(h.Name); err == nil {
			continue
		}
		if strings.Contains(h.Name, "[") || endsInPort().MatchString(h.Name) {
			problems.Add(diag.New("in a static inventory, Ansible reads this name as a range or as having a port").
				At("host " + h.Name).Try("Rename it with `hostnames` in the config."))
		}
	}
}
