package check

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// Executable returns why Ansible could not run the config at path, if it is meant
// to be run. We are never started then, so no other check can see this.
func Executable(path string) diag.List {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		return diag.From(diag.At(path, err))
	}
	text := value.ToUTF8(saved)
	line, _, _ := strings.Cut(string(text), "\n")
	command, hasShebang := strings.CutPrefix(line, "#!")
	executable := info.Mode()&0o111 != 0
	meantToRun := strings.EqualFold(filepath.Ext(path), settings.ExecutableExtension) || hasShebang && executable
	if !meantToRun {
		return nil
	}

	var failures diag.List
	fail := func(why, fix string) {
		failures.Add(diag.New("Ansible cannot run it, and would go on without its hosts: %s", why).At(path).Try("%s", fix))
	}
	if !bytes.Equal(saved, text) {
		fail("it starts with a byte order mark", "Save it as UTF-8 without one.")
	}
	if !hasShebang {
		fail("its first line does not start with #!",
			"Make `#!/usr/bin/env tf-inventory` its first line. If it is only for --config, name it *.yml.")
	}
	if hasShebang && strings.Contains(line, "\r") {
		fail("its #! line has a Windows line end (CRLF)",
			"Save it with LF line ends, and keep Git from changing them: put `*.tfinv text eol=lf` in .gitattributes.")
	}
	if runtime.GOOS == "windows" { // Ansible runs elsewhere
		return failures
	}
	if !executable {
		fail("it has no execute bit", "Run chmod +x on it, and commit that.")
	}
	if program := missingProgram(command); hasShebang && program != "" {
		fail("its #! line names "+diag.Quote(program)+", which is not a program here or on PATH",
			"Put tf-inventory on PATH, or give its full path after the #!.")
	}
	return failures
}

// missingProgram returns what the command of a #! line needs and cannot find, or "".
func missingProgram(command string) string {
	words := strings.Fields(command)
	if len(words) == 0 {
		return "#!"
	}
	needed := []string{words[0]}
	if !strings.Contains(words[0], "/") { // the kernel does not search PATH
		needed[0] = "./" + words[0]
	}
	if filepath.Base(words[0]) == "env" && len(words) > 1 {
		needed = append(needed, programOfEnv(words[1:]))
	}
	for _, program := range needed {
		if _, err := exec.LookPath(program); err != nil && !errors.Is(err, exec.ErrDot) {
			return program
		}
	}
	return ""
}

// programOfEnv returns the program that env would look for, or env itself if options leave that open.
func programOfEnv(args []string) string {
	split := args[0] == "-S"
	if split {
		args = args[1:]
	}
	switch {
	case len(args) == 0, strings.HasPrefix(args[0], "-"), strings.ContainsAny(args[0], `=$"'\`):
		return "env"
	case !split && runtime.GOOS == "linux": // it passes them as one argument
		return strings.Join(args, " ")
	}
	return args[0]
}
