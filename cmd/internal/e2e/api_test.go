//go:build unix

package e2e

import (
	"bytes"
	"flag"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

var updateAPI = flag.Bool("update-api", false, "write each release's api.bin from its git revision")

func TestReleasedAPI(t *testing.T) {
	current := loadAPI(t, repository)
	eachRelease(t, func(t *testing.T, dir string) {
		path := filepath.Join(dir, "api.bin")
		if *updateAPI {
			writeAPI(t, filepath.Base(dir), path)
		}
		released, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, change := range incompatibleChanges(t, released, current) {
			t.Error(change)
		}
	})
}

func TestReleasedAPICheckCanFail(t *testing.T) {
	const source = `package inventory
		import "example.com/m/internal/model"
		var _ model.Host
		const Limit = 2
		type Host struct{ Name string }
		func (Host) Port() int { return 0 }
		func Load(path string) *Host { return nil }`
	load := func(t *testing.T, source string) *types.Package {
		b := builder(t)
		b.write("go.mod", "module example.com/m\n")
		b.write("inventory/api.go", source)
		b.write("internal/model/model.go", `package model
			type Host struct{ Label string }
			func (Host) Port() int { return 0 }`)
		return loadAPI(t, b.dir)
	}
	released := encodeAPI(t, load(t, source))
	for _, c := range []struct{ name, from, to, want string }{
		{"a new field", "Name string", "Name, Zone string", ""},
		{"a renamed field", "Name string", "Label string", "Host.Name: removed"},
		{"an alias of a type that lacks a field", "struct{ Name string }\n\t\tfunc (Host) Port() int { return 0 }",
			"= model.Host", "Host: changed"},
		{"a hidden method", "Port", "port", "Host.Port: removed"},
		{"a new parameter", "path string", "path, workspace string", "Load: changed"},
		{"another value", "Limit = 2", "Limit = 3", "Limit: value changed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			changed := load(t, strings.Replace(source, c.from, c.to, 1))
			got := strings.Join(incompatibleChanges(t, released, changed), "\n")
			if !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// loadAPI returns the types of package inventory in the module at dir.
func loadAPI(t *testing.T, dir string) *types.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedTypes}, "./inventory")
	if err != nil {
		t.Fatal(err)
	}
	if len(loaded[0].Errors) > 0 {
		t.Fatal(loaded[0].Errors)
	}
	return loaded[0].Types
}

// encodeAPI gives x/tools' own format, which unlike the compiler's does not change with Go.
// With no file set, the data names no file.
func encodeAPI(t *testing.T, api *types.Package) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := gcexportdata.Write(&data, nil, api); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func writeAPI(t *testing.T, revision, path string) {
	t.Helper()
	b := builder(t)
	b.run("git", "-C", repository, "archive", "--output", filepath.Join(b.dir, "source.tar"), revision)
	b.run("tar", "-xf", "source.tar")
	if err := os.WriteFile(path, encodeAPI(t, loadAPI(t, b.dir)), 0o644); err != nil {
		t.Fatal(err)
	}
}

func incompatibleChanges(t *testing.T, released []byte, current *types.Package) []string {
	t.Helper()
	imports := map[string]*types.Package{}
	old, err := gcexportdata.Read(bytes.NewReader(released), token.NewFileSet(), imports, current.Path())
	if err != nil {
		t.Fatalf("%v\nIf x/tools has dropped this format, run the test with -update-api.", err)
	}
	var messages []string
	for _, change := range apidiff.Changes(old, current).Changes {
		if !change.Compatible {
			messages = append(messages, change.Message)
		}
	}
	return messages
}
