// Package caller tells whether Ansible started this process as its inventory.
//
// Nothing in the arguments or the environment says so, which leaves the parent processes.
package caller

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

const maxAncestors = 16

// IsAnsible reports whether Ansible is reading this process's output as an inventory.
func IsAnsible() bool {
	var ancestors [][]string
	for pid := int32(os.Getppid()); pid > 0 && len(ancestors) < maxAncestors; {
		p := &process.Process{Pid: pid}
		args, _ := p.CmdlineSlice()
		ancestors = append(ancestors, args)
		pid, _ = p.Ppid()
	}
	return inventoryCall(ancestors)
}

// inventoryCall takes the command lines of the ancestors, nearest first.
func inventoryCall(ancestors [][]string) bool {
	for i, args := range ancestors {
		if isAnsible(args) {
			// Tasks and lookups run in a worker, which is a fork of the main process.
			return i+1 == len(ancestors) || !slices.Equal(args, ancestors[i+1])
		}
		isWrapper := slices.Contains(strings.Fields(strings.Join(args, " ")), "--list")
		if !isWrapper {
			return false
		}
	}
	return false
}

var (
	ansibleProgram = regexp.MustCompile(`^\.?ansible(-(playbook|inventory|console|pull))?(-?[\d.]+|-wrapped_*)?$`)
	ansibleModule  = regexp.MustCompile(`^ansible(\.cli\.\w+)?$`)
	interpreter    = regexp.MustCompile(`(?i)^(platform-)?(python|pypy)`)
)

func isAnsible(args []string) bool {
	if len(args) > 0 && interpreter.MatchString(filepath.Base(args[0])) {
		for args = args[1:]; len(args) > 1 && strings.HasPrefix(args[0], "-"); args = args[1:] {
			switch args[0] {
			case "-m":
				return ansibleModule.MatchString(args[1])
			case "-W", "-X":
				args = args[1:]
			}
		}
	}
	return len(args) > 0 && ansibleProgram.MatchString(filepath.Base(args[0]))
}
