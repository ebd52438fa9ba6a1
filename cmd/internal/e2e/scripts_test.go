//go:build unix

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestCLI needs nothing but the binary.
func TestCLI(t *testing.T) { runScripts(t, "cli", systemPath()) }

func TestTerraform(t *testing.T) {
	need(t, "terraform")
	runScripts(t, "terraform", systemPath())
}

func TestAnsible(t *testing.T) {
	eachAnsible(t, func(t *testing.T, path string) { runScripts(t, "ansible", path) })
}

func runScripts(t *testing.T, folder, path string, variables ...string) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(repository, "testdata/scripts", folder),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(env.Vars, environment(home, path)...)
			env.Vars = append(env.Vars, "BIN="+binary, "TESTDATA="+filepath.Join(repository, "testdata"))
			env.Vars = append(env.Vars, variables...)
			return os.Mkdir(home, 0o700)
		},
		Condition: condition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": positive(status), "fails": positive(fails), "stops": positive(stops),
			"hosts": positive(hosts), "groups": positive(groups), "json": positive(jsonAt),
			"mode": positive(mode), "files": positive(files), "example": positive(example),
			"await": positive(await), "gate": positive(gate), "ungate": positive(ungate),
			"sshd": positive(startSSHD), "backend": positive(backend), "postgres": positive(startPostgres), "listen": positive(listen),
		},
	})
}

func positive(command func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		command(ts, args)
	}
}

// status N PROGRAM ARGS: the program exits with N.
func status(ts *testscript.TestScript, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func expectStderr(ts *testscript.TestScript, pattern string) {
	unfolded := strings.ReplaceAll(ts.ReadFile("stderr"), "-\n", "-") // Ansible before 2.19 folds at hyphens too
	// Ansible folds long lines.
	stderr := strings.Join(strings.Fields(unfolded), " ")
	if !regexp.MustCompile(pattern).MatchString(stderr) {
		ts.Fatalf("stderr does not match %q", pattern)
	}
}

// fails PATTERN ARGS: tf-inventory exits 1 with the message, a next step, and nothing on stdout.
func fails(ts *testscript.TestScript, args []string) {
	status(ts, append([]string{"1", "tf-inventory"}, args[1:]...))
	expectStderr(ts, args[0])
	if stderr := ts.ReadFile("stderr"); ts.ReadFile("stdout") != "" || !strings.Contains(stderr, "\n  ") || strings.ContainsAny(stderr, "\x1b│") {
		ts.Fatalf("want an empty stdout, and a plain message with a next step")
	}
}

// stops PATTERN: --list fails for a shell, and stops a playbook before any play.
func stops(ts *testscript.TestScript, args []string) {
	fails(ts, []string{args[0], "--list"})
	playbook := filepath.Join(ts.Getenv("HOME"), "web.yml")
	ts.Check(os.WriteFile(playbook, []byte("- hosts: web\n  gather_facts: false\n  tasks: [{debug: {}}]\n"), 0o600))
	status(ts, []string{"1", "ansible-playbook", "-i", binary, playbook})
	expectStderr(ts, args[0])
	if strings.Contains(ts.ReadFile("stdout"), "PLAY") {
		ts.Fatalf("a play started")
	}
}

func decode(text string) (v any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&v)
	return v, err
}

// lookup follows a path such as _meta/hostvars/web1 into the JSON on stdout.
func lookup(ts *testscript.TestScript, path string) any {
	v, err := decode(ts.ReadFile("stdout"))
	ts.Check(err)
	for step := range strings.SplitSeq(strings.Trim(path, "/"), "/") {
		if list, ok := v.([]any); ok {
			i, err := strconv.Atoi(step)
			ts.Check(err)
			v = list[i]
		} else if fields, _ := v.(map[string]any); step != "" {
			v = fields[step]
		}
	}
	return v
}

func expectEqual(ts *testscript.TestScript, want, got any) {
	if diff := cmp.Diff(want, got); diff != "" {
		ts.Fatalf("(-want +got):\n%s", diff)
	}
}

// json PATH VALUE: the JSON on stdout has the value at the path.
func jsonAt(ts *testscript.TestScript, args []string) {
	want, err := decode(args[1])
	ts.Check(err)
	expectEqual(ts, want, lookup(ts, args[0]))
}

// hosts NAME=ADDRESS[:PORT]...: the inventory on stdout has exactly these hosts.
func hosts(ts *testscript.TestScript, args []string) {
	hostvars, _ := lookup(ts, "_meta/hostvars").(map[string]any)
	got := []string{}
	for _, name := range slices.Sorted(maps.Keys(hostvars)) {
		vars, _ := hostvars[name].(map[string]any)
		if address, ok := vars["ansible_host"]; ok {
			name += fmt.Sprint("=", address)
		}
		if port, ok := vars["ansible_port"]; ok {
			name += fmt.Sprint(":", port)
		}
		got = append(got, name)
	}
	expectEqual(ts, args, got)
}

// groups NAME=HOST,HOST...: the inventory on stdout has exactly these groups, besides all.
func groups(ts *testscript.TestScript, args []string) {
	inventory, _ := lookup(ts, "/").(map[string]any)
	got := []string{}
	for _, name := range slices.Sorted(maps.Keys(inventory)) {
		group, _ := inventory[name].(map[string]any)
		if members, _ := group["hosts"].([]any); name != "_meta" && name != "all" {
			got = append(got, name+"="+strings.ReplaceAll(strings.Trim(fmt.Sprint(members), "[]"), " ", ","))
		}
	}
	expectEqual(ts, args, got)
}

// mode FILE OCTAL: the file has these permissions.
func mode(ts *testscript.TestScript, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	expectEqual(ts, args[1], fmt.Sprintf("%o", info.Mode().Perm()))
}

// files DIR NAME...: the folder holds exactly these files and empty folders, at any depth.
func files(ts *testscript.TestScript, args []string) {
	root, got := ts.MkAbs(args[0]), []string{}
	ts.Check(filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if inside, _ := os.ReadDir(path); err == nil && path != root && (!entry.IsDir() || len(inside) == 0) {
			got = append(got, path[len(root)+1:])
		}
		return err
	}))
	expectEqual(ts, args[1:], got)
}

// example PAGE NAME FILE: saves the code block that follows <!-- example: NAME --> in a page of the docs.
func example(ts *testscript.TestScript, args []string) {
	page := ts.ReadFile(filepath.Join(repository, args[0]))
	block := regexp.MustCompile("(?s)<!-- example: " + args[1] + " -->\n```\\w*\n(.*?\n)```").FindStringSubmatch(page)
	if block == nil {
		ts.Fatalf("%s has no example %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(block[1]), 0o644))
}
