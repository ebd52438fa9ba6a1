package folder

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// A Record is the file in which init notes the backend. Despite its name,
// terraform.tfstate in the data directory, it is no state.
type Record struct {
	Type    string // "" if init recorded none
	values  backend.Values
	unclear bool
	hash    string // of the backend block as it was then, without what -backend-config gave
}

// ReadRecord returns the zero record if init was never run.
func ReadRecord(dataDir string) Record {
	source, err := files.Read(filepath.Join(dataDir, StateName), syntax.MaxFileMiB)
	source = value.ToUTF8(source)
	blank := err == nil && len(bytes.TrimSpace(source)) == 0
	if blank || errors.Is(err, os.ErrNotExist) {
		return Record{}
	}
	parsed, _ := value.ParseJSON(source)
	doc, isObject := parsed.(map[string]any)
	record, _ := doc["backend"].(map[string]any)
	values, _ := record["config"].(map[string]any)
	workspaces, _ := values["workspaces"].(map[string]any)
	if tags, ok := workspaces["tags"].(map[string]any); ok {
		workspaces["tags"] = tags["value"] // they can be of several types, so init records theirs too
	}
	return Record{
		Type:    value.Text(record["type"]),
		values:  values,
		hash:    value.Text(record["hash"]),
		unclear: !isObject || doc[StateStore] != nil || doc["remote"] != nil,
	}
}

// Initialised reports whether init recorded where the state is. A stack with no
// backend block never is, and needs no init.
func (f Folder) Initialised() bool { return f.Record.Type != "" || f.Record.unclear }

// Recorded returns the backend that init recorded. Its Type is "" if there is
// none, or if it is one that only Terraform can read.
func (f Folder) Recorded() Backend {
	return Backend{Type: f.Record.Type, Values: f.Record.values, Dir: f.Dir}
}

// CheckRecorded refuses a [Folder.Recorded] that contradicts the files. Terraform
// would notice by itself if they were edited since init, but a direct reader would not.
func (f Folder) CheckRecorded() error {
	const fix = "Run `terraform init` again, or choose the backend with --backend-config."
	switch {
	case f.Record.unclear:
		return diag.New("what init recorded is damaged, or is not a backend").Try(fix)
	case f.problem != nil:
		return f.problem
	case f.BackendType() != f.Record.Type:
		return diag.New("init recorded the %s backend, which the files do not declare", diag.Quote(f.Record.Type)).
			Try(fix)
	}
	declared, _ := f.OwnArguments() // init may have been told what is unknown here
	for _, name := range value.Keys(declared) {
		if contradicts(declared[name], f.Record.values[name]) {
			return diag.New("the files and what init recorded disagree on the backend's argument %s", name).Try(fix)
		}
	}
	if name := f.Record.removedFrom(declared); name != "" {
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
	recordedFields := cloud.BlockFields(recorded)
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

// locating are the arguments that say which state a backend holds.
var locating = []string{
	"address", "bucket", "container_name", "hostname", "key", "organization", "path", "prefix", "schema_name",
	"secret_suffix", "storage_account_name", "workspace_key_prefix", "workspaces",
}

// LeadsElsewhere returns, in order, the arguments by which b names another state than the record does.
func (r Record) LeadsElsewhere(b Backend) []string {
	agrees := func(name string) bool { return !contradicts(b.Values[name], r.values[name]) }
	return slices.DeleteFunc(slices.Clone(locating), agrees)
}

// Follows reports whether b has every argument that r records.
func (r Record) Follows(b Backend) bool {
	return r.Type == b.Type && !slices.ContainsFunc(value.Keys(r.values), func(name string) bool {
		given := b.Values[name]
		if value.Text(r.values[name]) == "" {
			given = cloud.Structured(given)
		}
		return contradicts(r.values[name], given)
	})
}
