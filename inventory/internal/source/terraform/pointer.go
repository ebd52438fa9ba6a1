package terraform

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"os"
	"path/filepath"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// A pointer is the file in which init records the backend. Despite its name,
// terraform.tfstate in the data directory, it is no state.
type pointer struct {
	backend string // "" if init recorded none
	values  backend.Values
	unclear bool
	digest  string
	hash    string // of the backend block as it was then, without what -backend-config gave
}

func readPointer(dataDir string) pointer {
	source, err := readText(filepath.Join(dataDir, stateName))
	blank := err == nil && len(bytes.TrimSpace(source)) == 0
	if blank || errors.Is(err, os.ErrNotExist) {
		return pointer{}
	}
	parsed, _ := value.ParseJSON(source)
	doc, isObject := parsed.(map[string]any)
	record, _ := doc["backend"].(map[string]any)
	values, _ := record["config"].(map[string]any)
	workspaces, _ := values["workspaces"].(map[string]any)
	if tags, ok := workspaces["tags"].(map[string]any); ok {
		workspaces["tags"] = tags["value"] // they can be of several types, so init records theirs too
	}
	digest := sha256.Sum256(source)
	return pointer{
		backend: value.Text(record["type"]),
		values:  values,
		hash:    value.Text(record["hash"]),
		unclear: !isObject || doc[stateStore] != nil || doc["remote"] != nil,
		digest:  hex.EncodeToString(digest[:]),
	}
}

// Initialised reports whether init recorded where the state is. A stack with no
// backend block never is, and needs no init.
func (s *Stack) Initialised() bool { return s.pointer.backend != "" || s.pointer.unclear }

// Recorded returns the backend that init recorded. Its Type is "" if there is
// none, or if it is one that only Terraform can read.
func (s *Stack) Recorded() Backend {
	return Backend{Type: s.pointer.backend, Values: s.pointer.values, Dir: s.dir}
}

// CheckRecorded refuses a [Stack.Recorded] that contradicts the files. Terraform
// would notice by itself if they were edited since init, but a direct reader would not.
func (s *Stack) CheckRecorded() error {
	const fix = "Run `terraform init` again, or choose the backend with --backend-config."
	switch {
	case s.pointer.unclear:
		return diag.New("what init recorded is damaged, or is not a backend").Try(fix)
	case s.folder.problem != nil:
		return s.folder.problem
	case s.folder.backendType() != s.pointer.backend:
		return diag.New("init recorded the %s backend, which the files do not declare", diag.Quote(s.pointer.backend)).
			Try(fix)
	}
	declared, _ := s.ownArguments() // init may have been told what is unknown here
	for _, name := range value.Keys(declared) {
		if contradicts(declared[name], s.pointer.values[name]) {
			return diag.New("the files and what init recorded disagree on the backend's argument %s", name).Try(fix)
		}
	}
	if name := s.pointer.removedFrom(declared); name != "" {
		return diag.New("the backend's argument %s was removed from the files since init", name).Try(fix)
	}
	return nil
}

// contradicts allows for init's changes of type and order, and for an empty placeholder in the files.
func contradicts(declared, recorded any) bool {
	fields, isObject := declared.(map[string]any)
	if !isObject {
		texts := textSet(declared)
		return len(texts) > 0 && !maps.Equal(texts, textSet(recorded))
	}
	recordedFields := blockFields(recorded)
	for name, field := range fields {
		if contradicts(field, recordedFields[name]) {
			return true
		}
	}
	return false
}

func textSet(v any) map[string]bool {
	set := map[string]bool{}
	for _, text := range value.Texts(v) {
		set[text] = true
	}
	return set
}
