//go:build unix

package connection

import (
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
)

// awkward returns texts made of what some reader on the way acts on.
func awkward(n int) []string {
	pieces := strings.Split(`a|b| |'|"|\|%|%h|{|{{|{%|{#|}|$|!|#|=|~|*|;|é|`+"`", "|")
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, n)
	for i := range texts {
		for range 1 + random.IntN(6) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	return texts
}

func tool(t *testing.T, name string) string {
	t.Helper()
	pinned, _ := filepath.Abs(filepath.Join("../../../../.tools/main/bin", name))
	for _, candidate := range []string{pinned, name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Skipf("skipped: there is no %s", name)
	return ""
}

func TestWordsAreSplitAsInPython(t *testing.T) {
	const script = `
import json, shlex, sys
def split(text):
    try:
        return [word.strip() for word in shlex.split(text) if word.strip()]
    except ValueError:
        return None
json.dump([split(text) for text in json.load(sys.stdin.buffer)], sys.stdout)`
	texts := awkward(3000)
	input, _ := json.Marshal(texts)
	cmd := exec.Command(tool(t, "python3"), "-c", script)
	cmd.Stdin = strings.NewReader(string(input))
	output, err := cmd.Output()
	var want [][]string
	if err != nil || json.Unmarshal(output, &want) != nil {
		t.Fatalf("python: %v\n%s", err, output)
	}
	for i, text := range texts {
		got, ok := splitWords(text)
		if ok != (want[i] != nil) || ok && !slices.Equal(got, want[i]) {
			t.Errorf("%q gives %q, %v; in Python %q", text, got, ok, want[i])
		}
	}
}

func TestJoinedArgumentsAreText(t *testing.T) {
	for _, text := range awkward(3000) {
		args := []string{"-o", "X=" + text + "."}
		joined := JoinArgs(args)
		if got, _ := splitWords(joined); !slices.Equal(got, args) || ansible.HasJinja(joined) {
			t.Errorf("%q is written as %s, and read as %q", args, joined, got)
		}
	}
}

func TestShellsReadWordsAlike(t *testing.T) {
	texts := awkward(500)
	words := []string{`printf '%s\n'`}
	for _, text := range texts {
		words = append(words, shellWord(text))
	}
	command := strings.Join(words, " ")
	for shell, noStartUpFiles := range map[string]string{"sh": "-e", "bash": "--norc", "zsh": "-f", "fish": "--no-config"} {
		t.Run(shell, func(t *testing.T) {
			cmd := exec.Command(tool(t, shell), noStartUpFiles, "-c", command)
			cmd.Env = []string{"HOME=" + t.TempDir(), "LANG=C.UTF-8"}
			output, err := cmd.Output()
			if want := strings.Join(texts, "\n") + "\n"; err != nil || string(output) != want {
				t.Errorf("%v; got:\n%s\nwant:\n%s", err, output, want)
			}
		})
	}
}

// A library replaces its three tokens wherever they stand, and splits the command with no shell.
func TestLibrarysProxyCommandKeepsItsWords(t *testing.T) {
	for _, text := range awkward(500) {
		jump := Settings{Address: "jump", User: "<" + text + ">"}
		command := strings.NewReplacer("%h", "target", "%p", "22", "%r", "me").Replace(jump.ProxyCommand(true))
		want := []string{"ssh", "-W", "[target]:22", "-l", jump.User, "--", "jump"}
		if got, _ := splitWords(command); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// FuzzSSHArguments checks that the user's arguments mean the same once we have written them again.
func FuzzSSHArguments(f *testing.F) {
	f.Add(`-o ProxyCommand="ssh -W %h:%p 'a b'" -4Ci "my \"key" -o 'User {{ x }}' -p`)
	f.Fuzz(func(t *testing.T, text string) {
		words, ok := splitWords(text)
		if !ok {
			return
		}
		written := JoinArgs(words)
		again, ok := splitWords(written)
		if !ok || !slices.Equal(words, again) || ansible.HasJinja(written) {
			t.Fatalf("%q became %q, by way of %s", words, again, written)
		}
	})
}
