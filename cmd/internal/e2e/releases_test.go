//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// eachRelease runs a test for each folder in testdata/releases.
func eachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	t.Helper()
	recorders, _ := filepath.Glob(filepath.Join(repository, "testdata/releases/*/record.sh"))
	if len(recorders) == 0 {
		t.Fatal("testdata/releases holds no release")
	}
	for _, recorder := range recorders {
		dir := filepath.Dir(recorder)
		t.Run(filepath.Base(dir), func(t *testing.T) { test(t, dir) })
	}
}

// TestReleasedFiles runs each release's scripts among what it was given and what it wrote.
func TestReleasedFiles(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		testscript.Run(t, testscript.Params{
			Dir:                 dir,
			RequireExplicitExec: true,
			Setup: func(env *testscript.Env) error {
				env.Vars = append(env.Vars, environment(t.TempDir(), systemPath())...)
				if err := os.CopyFS(env.WorkDir, os.DirFS(filepath.Join(dir, "given"))); err != nil {
					return err
				}
				return os.CopyFS(env.WorkDir, os.DirFS(filepath.Join(dir, "written")))
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){
				"status": positive(status), "json": positive(jsonAt), "hosts": positive(hosts),
				"same-json": positive(sameJSON), "has-fields": positive(hasFields), "same-aliases": positive(sameAliases),
			},
		})
	})
}

func readJSON(ts *testscript.TestScript, name string) any {
	v, err := decode(ts.ReadFile(name))
	ts.Check(err)
	return v
}

// same-json FILE: the inventory on stdout is the file's, but for layout and for variables that were added since.
func sameJSON(ts *testscript.TestScript, args []string) {
	released, current := readJSON(ts, args[0]).(object), readJSON(ts, "stdout").(object)
	dropAdded := func(path ...string) {
		maps.DeleteFunc(objectAt(current, path), func(name string, _ any) bool {
			_, had := objectAt(released, path)[name]
			return !had
		})
	}
	dropAdded("all", "vars")
	for host := range objectAt(current, []string{"_meta", "hostvars"}) {
		// Our ssh options were in ansible_ssh_common_args, where they hid the user's. They must still be the same.
		vars := objectAt(current, []string{"_meta", "hostvars", host})
		if options, moved := vars["tf_ssh_options"]; moved && vars["ansible_ssh_common_args"] == nil {
			vars["ansible_ssh_common_args"] = options
		}
		dropAdded("_meta", "hostvars", host)
	}
	expectEqual(ts, released, current)
}

// objectAt returns nil if there is none.
func objectAt(o object, path []string) object {
	for _, name := range path {
		o, _ = o[name].(object)
	}
	return o
}

// same-aliases FILE: the inventory on stdout gives each host the HostKeyAlias that the file's does.
func sameAliases(ts *testscript.TestScript, args []string) {
	released := aliasesIn(readJSON(ts, args[0]))
	if len(released) == 0 {
		ts.Fatalf("%s has no alias", args[0])
	}
	expectEqual(ts, released, aliasesIn(readJSON(ts, "stdout")))
}

func aliasesIn(inventory any) object {
	alias := regexp.MustCompile(`HostKeyAlias=[\w-]+`)
	aliases := object{}
	for host, vars := range inventory.(object)["_meta"].(object)["hostvars"].(object) {
		if found := alias.FindAllString(fmt.Sprint(vars.(object)["ansible_ssh_common_args"], vars.(object)["tf_ssh_options"]), -1); found != nil {
			aliases[host] = found
		}
	}
	return aliases
}

// has-fields FILE: the JSON on stdout has each field of the file's, with its type. It may have more.
func hasFields(ts *testscript.TestScript, args []string) {
	if lost := lostFields(readJSON(ts, args[0]), readJSON(ts, "stdout")); len(lost) > 0 {
		ts.Fatalf("lost since %s: %q", args[0], lost)
	}
}

func lostFields(released, current any) []string {
	lost := fieldsOf("", released)
	for field := range fieldsOf("", current) {
		delete(lost, field)
	}
	return slices.Sorted(maps.Keys(lost))
}

// fieldsOf returns the path and type of everything in v, such as ".hosts[].name string".
func fieldsOf(path string, v any) map[string]bool {
	fields := map[string]bool{fmt.Sprintf("%s %T", path, v): true}
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			maps.Copy(fields, fieldsOf(path+"[]", item))
		}
	case object:
		for name, member := range v {
			maps.Copy(fields, fieldsOf(path+"."+name, member))
		}
	}
	return fields
}

func TestReleasedFieldsCheckCanFail(t *testing.T) {
	released := object{"ok": true, "hosts": []any{object{"name": "a", "zone": "z"}}}
	current := object{"ok": "yes", "hosts": []any{object{"name": "b", "added": "x"}}}
	want := []string{".hosts[].zone string", ".ok bool"}
	if got := lostFields(released, current); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
