package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A rig is a scratch folder with a freshly built docket in it.
type rig struct {
	dir, docket string
	// env is the whole environment of what the rig runs.
	env []string
}

// withRig builds docket from the module in the current folder, as a release is
// built, and removes all of it after work.
func withRig(ctx context.Context, work func(*rig) error) error {
	dir, err := os.MkdirTemp("", "docket-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	r := &rig{dir: dir, docket: filepath.Join(dir, "docket"), env: []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}}
	build := exec.CommandContext(ctx, "go", "build", "-o", r.docket, "docket/cmd/docket")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build docket: %w\n%s", err, out)
	}
	return work(r)
}

// A cost is what one whole process took.
type cost struct {
	wall, cpu time.Duration
	// peakBytes is zero if it was less than the benchmark's own memory.
	peakBytes int64
}

func (c cost) String() string {
	return fmt.Sprintf("%9.1f ms wall %9.1f ms CPU %6d MB", c.wall.Seconds()*1000, c.cpu.Seconds()*1000, c.peakBytes>>20)
}

// program returns a command that runs in the rig's folder.
func (r *rig) program(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

// time runs a program and discards its standard output.
func (r *rig) time(ctx context.Context, program string, args ...string) (cost, error) {
	var stderr bytes.Buffer
	cmd := r.program(ctx, program, args...)
	cmd.Stderr = &stderr
	// Linux starts a child's peak at its parent's, so ours is first reset.
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // which only Linux has
	inherited := memoryOf(os.Getpid(), "VmHWM") + 1<<20
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	c := cost{wall: time.Since(start), cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok && usage.Maxrss<<10 > inherited {
		c.peakBytes = usage.Maxrss << 10 // Linux counts it in KiB
	}
	return c, nil
}

// memoryOf returns a size from a process's status in /proc, or 0 off Linux.
func memoryOf(pid int, field string) (bytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(rest, &bytes)
	return bytes << 10
}

// ticksOf returns the processor time that a process has used, or 0 off Linux.
func ticksOf(pid int) (ticks int) {
	const user, system = 13, 14 // among the fields of its stat file
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	for i, field := range strings.Fields(string(stat)) {
		if n, _ := strconv.Atoi(field); i == user || i == system {
			ticks += n
		}
	}
	return ticks
}

// median measures something several times, and returns the run in the middle.
func median(runs int, measure func(run int) (cost, error)) (cost, error) {
	costs := make([]cost, runs)
	for run := range costs {
		var err error
		if costs[run], err = measure(run); err != nil {
			return cost{}, err
		}
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.wall - b.wall) })
	return costs[runs/2], nil
}

// absolute makes paths usable from the rig's folder.
func absolute(paths []string) ([]string, error) {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		var err error
		if resolved[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return resolved, nil
}
