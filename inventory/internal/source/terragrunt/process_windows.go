package terragrunt

import "os/exec"

// endWithChildren does nothing: Windows has no process group to kill.
func endWithChildren(*exec.Cmd) {}
