//go:build !unix

package gitcmd

import "os/exec"

func stopAsGroup(*exec.Cmd) {}
