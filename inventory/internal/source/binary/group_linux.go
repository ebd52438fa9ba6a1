package binary

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// supervise runs a command of terraform-exec. If ctx ends first, it kills the
// command's process group, of which terraform-exec would end only the leader.
//
// terraform-exec does not tell the leader's id, but Linux lists children by the
// thread that started them, and this thread starts nothing else meanwhile.
func supervise(ctx context.Context, command func(context.Context) error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread := syscall.Gettid()
	others := children(thread)

	// A leader that has exited stays listed until terraform-exec gives up on it.
	commandCtx, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	spare := context.AfterFunc(ctx, func() {
		for _, leader := range children(thread) {
			if !slices.Contains(others, leader) {
				_ = syscall.Kill(-leader, syscall.SIGKILL) // fails only if the group is gone
			}
		}
		giveUp()
	})
	err := command(commandCtx)
	spared := spare()
	if !spared {
		<-commandCtx.Done() // the thread must stay ours until the killing is over
	}
	return err
}

func children(thread int) []int {
	list, _ := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/children", thread))
	var pids []int
	for field := range strings.FieldsSeq(string(list)) {
		if pid, err := strconv.Atoi(field); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}
