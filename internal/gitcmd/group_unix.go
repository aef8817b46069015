//go:build unix

package gitcmd

import (
	"os/exec"
	"syscall"
)

// stopAsGroup has a command's context end the programs that it starts too. Git
// leaves the network to helpers, which would go on waiting for a server without it.
func stopAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
