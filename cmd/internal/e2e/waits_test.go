//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptPatience bounds each wait of a script.
const scriptPatience = 2 * time.Minute

// condition answers [have:TOOL], and [terraform:1.14] for that version or a later one.
func condition(text string) (bool, error) {
	wanted, isVersion := strings.CutPrefix(text, "terraform:")
	if !isVersion {
		return have(strings.TrimPrefix(text, "have:"))
	}
	installed, err := terraformVersion()
	recent := version.Compare("go"+installed, "go"+wanted) >= 0
	if err == nil && !recent && os.Getenv("REQUIRE_TOOLS") != "" {
		err = fmt.Errorf("terraform %s is required, but this is %s", wanted, installed)
	}
	return recent, err
}

var terraformVersion = sync.OnceValues(func() (string, error) {
	cmd := exec.Command("terraform", "version")
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	printed, err := cmd.Output()
	match := regexp.MustCompile(`Terraform v(\d+\.\d+)`).FindSubmatch(printed)
	if match == nil {
		return "", errors.Join(errors.New("terraform does not tell its version"), err)
	}
	return string(match[1]), nil
})

func poll(ts *testscript.TestScript, what string, done func() bool) {
	for deadline := time.Now().Add(scriptPatience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("waited in vain for %s", what)
		}
	}
}

// await FILE [TEXT]: waits until the file exists, and holds the text.
func await(ts *testscript.TestScript, args []string) {
	poll(ts, args[0], func() bool {
		content, err := os.ReadFile(ts.MkAbs(args[0]))
		return err == nil && strings.Contains(string(content), strings.Join(args[1:], " "))
	})
}

// gate FILE: makes a pipe that holds up whoever reads it, until ungate or until the script's patience ends.
func gate(ts *testscript.TestScript, args []string) {
	path := ts.MkAbs(args[0])
	ts.Check(syscall.Mkfifo(path, 0o600))
	timer := time.AfterFunc(scriptPatience, func() { _ = openGate(path) })
	ts.Defer(func() { timer.Stop() })
}

// ungate FILE: lets the reader of a gate go on.
func ungate(ts *testscript.TestScript, args []string) {
	poll(ts, "a reader of "+args[0], func() bool { return openGate(ts.MkAbs(args[0])) == nil })
}

// openGate leaves an empty file for any later read. It fails if nobody is reading yet.
func openGate(path string) error {
	pipe, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer pipe.Close()
	return errors.Join(os.WriteFile(path+".plain", nil, 0o600), os.Rename(path+".plain", path))
}
