// Package caller tells whether Ansible started this process as its inventory.
//
// Nothing in the arguments or the environment says so, which leaves the parent
// processes. Where they leave it open, the answer is yes: a wrong no would let a
// playbook succeed on no hosts.
package caller

import (
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/shirou/gopsutil/v4/process"
)

const maxAncestors = 256

// A relative is this process or one of its ancestors.
type relative struct {
	*process.Process
	args []string
}

// IsAnsible reports whether Ansible is reading this process's output as an inventory.
func IsAnsible() bool {
	var line []relative
	for pid := int32(os.Getpid()); pid > 0 && len(line) < maxAncestors; {
		p := &process.Process{Pid: pid}
		args, _ := p.CmdlineSlice()
		line = append(line, relative{p, args})
		pid, _ = p.Ppid()
	}
	for i := 1; i < len(line); i++ {
		ansible, child := line[i], line[i-1]
		if !isAnsible(ansible.args) {
			continue
		}
		// Tasks and their lookups run in a worker, which is a fork of the main process.
		if i+1 < len(line) && slices.Equal(ansible.args, line[i+1].args) {
			return false
		}
		if startedAsInventory(ansible, child) {
			return true
		}
	}
	return false
}

// startedAsInventory tells an inventory script from what else the main process
// starts: the commands of callbacks, vars plugins and lookups in a play's own keywords.
func startedAsInventory(ansible, child relative) bool {
	scripts, complete := inventoryScripts(launchOf(ansible))
	if slices.ContainsFunc(scripts, func(s script) bool { return s.runsAs(child.args) }) {
		return true
	}
	// A wrapper may have replaced itself with any other command, by exec.
	mayBeWrapper := !complete || slices.ContainsFunc(scripts, script.isWrapper)
	return mayBeWrapper && !hasOtherStreams(ansible, child)
}

// hasOtherStreams reports whether the child was surely not started as an inventory
// script is: with Ansible's own stdin, and a new pipe for stderr. A wrapper may
// have redirected either. Only Linux shows the streams.
func hasOtherStreams(ansible, child relative) bool {
	const stdin, stderr = 0, 2
	newPipe := func(fd int) bool {
		info := child.stream(fd)
		return info != nil && info.Mode()&fs.ModeNamedPipe != 0 && !os.SameFile(info, ansible.stream(fd))
	}
	if newPipe(stdin) { // as the pipe and lines lookups give it
		return !newPipe(stderr)
	}
	// A wrapper could open the same file as Ansible's stderr, but not the same pipe or terminal.
	null, _ := os.Stat(os.DevNull)
	own := child.stream(stderr)
	return os.SameFile(own, ansible.stream(stderr)) && !own.Mode().IsRegular() && !os.SameFile(own, null)
}

// stream returns nil for one that is closed, or cannot be seen.
func (r relative) stream(fd int) fs.FileInfo {
	info, _ := os.Stat(fmt.Sprintf("/proc/%d/fd/%d", r.Pid, fd))
	return info
}
