// Package export renders an inventory as static files, and writes them so that
// a failure leaves the old ones as they were.
package export

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory"
)

// A File is a rendered file.
type File struct {
	Path string // inside the export's folder, with slashes; "" for an export of one file
	Data []byte
}

// An Export is the files for one inventory.
type Export struct {
	Files []File
	// Sensitive names a variable or address that makes the files secret, or is "".
	Sensitive string
}

// header marks a file as ours. In a folder it also names the file, so that a
// user's copy of it under another name is not taken for ours.
func header(path string) string {
	if path != "" {
		path = " as " + path
	}
	return "# Written by tf-inventory" + path + ". Edits will be lost.\n"
}

// findings collects what a format cannot express.
type findings []inventory.Problem

func (f *findings) add(where, fix, format string, args ...any) {
	*f = append(*f, inventory.Problem{Where: where, What: fmt.Sprintf(format, args...), Fix: fix})
}

func (f findings) err() error {
	if len(f) == 0 {
		return nil
	}
	return &inventory.Error{Problems: f}
}

func fail(where, fix, format string, args ...any) error {
	var f findings
	f.add(where, fix, format, args...)
	return f.err()
}

func firstSensitive(inv *inventory.Inventory) string {
	find := func(owner string, vars inventory.Vars) string {
		if i := slices.IndexFunc(vars, func(v inventory.Var) bool { return v.Sensitive }); i >= 0 {
			return vars[i].Name + " of " + owner
		}
		return ""
	}
	for _, h := range inv.Hosts {
		if found := find(h.Name, h.Vars); found != "" {
			return found
		}
	}
	for _, g := range inv.Groups {
		if found := find(g.Name, g.Vars); found != "" {
			return found
		}
	}
	return find("all", inv.Vars)
}

// spelledWith reports whether name is made of letters, digits, underscores and,
// after its first character, the given symbols.
func spelledWith(name, symbols string) bool {
	return name != "" && strings.IndexAny(name, symbols) != 0 && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) && !strings.ContainsRune(symbols, r)
	})
}

var endsInPort = regexp.MustCompile(`:\d*$`)

// checkHostNames refuses names that a static file would expand, though --list takes them literally.
func checkHostNames(inv *inventory.Inventory, f *findings) {
	for _, h := range inv.Hosts {
		if _, err := netip.ParseAddr(h.Name); err != nil && (strings.Contains(h.Name, "[") || endsInPort.MatchString(h.Name)) {
			f.add("host "+h.Name, "Rename it with `hostnames` in the config.", "in a static inventory, Ansible reads this name as a range or as having a port")
		}
	}
}
