// Package gitcmd runs git in a checkout that may be hostile.
//
// A repository's own configuration can name programs that git starts: a file
// system monitor, hooks, a pager, diff and filter drivers, a transport for
// missing objects. This package is the one place that starts git, and it lets
// none of them run. It passes on no secret and ignores the system's and the
// user's configuration. [Run] offers only commands that read; [Clone] alone
// writes, and uses the network.
package gitcmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// MaxOutput is the most that [Run] takes from git, in bytes.
const MaxOutput = 64 << 20

const maxDiagnostics = 4 << 10

var (
	// ErrNotInstalled reports that [FindProgram] finds no git.
	ErrNotInstalled = errors.New("git is not installed")
	// ErrTooMuchOutput reports that git was stopped at [MaxOutput].
	ErrTooMuchOutput = errors.New("output is above the limit of 64 MiB")
)

// An ExitError reports that git ran and failed.
type ExitError struct {
	Status int
	Stderr string // outside text, cut to a few kilobytes
}

func (e *ExitError) Error() string {
	reason, _, _ := strings.Cut(strings.TrimSpace(e.Stderr), "\n")
	if reason == "" {
		return fmt.Sprintf("exit status %d", e.Status)
	}
	return fmt.Sprintf("exit status %d: %q", e.Status, reason)
}

// Run runs a git command in dir and returns its standard output. The first
// argument is the command, which must be one that only reads the repository.
//
// The other arguments are the caller's to vouch for: put outside text after
// "--end-of-options" or "--", and ask for no conversion (--textconv)
// or comparison with the work tree (ls-files --modified), which runs drivers.
func Run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return run(ctx, dir, MaxOutput, args)
}

func run(ctx context.Context, dir string, limit int, args []string) ([]byte, error) {
	hardened, err := harden(args)
	if err != nil {
		return nil, err
	}
	out, err := invocation{dir: dir, limit: limit, args: hardened}.run(ctx)
	if err != nil {
		return nil, fmt.Errorf("run git %s in %s: %w", args[0], dir, err)
	}
	return out, nil
}

// An invocation is one start of git.
type invocation struct {
	dir   string
	args  []string
	env   []string // overrides the scrubbed environment
	limit int      // of standard output
}

func (in invocation) run(ctx context.Context) ([]byte, error) {
	git, ok := FindProgram("git", os.Getenv("PATH"), in.dir)
	if !ok {
		return nil, ErrNotInstalled
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout := boundedBuffer{limit: in.limit, overflow: func() { stop(ErrTooMuchOutput) }}
	stderr := boundedBuffer{limit: maxDiagnostics, overflow: func() {}}
	cmd := exec.CommandContext(ctx, git, in.args...)
	cmd.Dir, cmd.Env = in.dir, append(environment(git), in.env...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second
	stopAsGroup(cmd)

	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = &ExitError{Status: exit.ExitCode(), Stderr: stderr.kept.String()}
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	return stdout.kept.Bytes(), nil
}

// harden surrounds a command with the options that keep programs from running.
// It offers only the commands that docket needs. Some others (status, diff, blame)
// cannot be made safe: they use drivers, whose names the repository chooses.
func harden(args []string) ([]string, error) {
	if len(args) == 0 {
		return nil, errors.New("run git: no command")
	}
	var flags []string
	switch args[0] {
	case "log":
		flags = []string{"--no-ext-diff", "--no-textconv"}
	case "config", "ls-files", "show-ref":
	default:
		return nil, fmt.Errorf("run git %s: not known to be safe in a hostile checkout", args[0])
	}
	return slices.Concat(safeOptions(), args[:1], flags, args[1:]), nil
}

func safeOptions() []string {
	return []string{
		"--no-pager",
		"-c", "core.fsmonitor=",
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.alternateRefsCommand=true",
		"-c", "core.quotePath=false",
		"-c", "color.ui=never",
		"-c", "diff.submodule=short",
		"-c", "log.diffMerges=separate",
		"-c", "log.showSignature=false",
		"-c", "gpg.program=" + os.DevNull,
		"-c", "gpg.ssh.program=" + os.DevNull,
		"-c", "gpg.x509.program=" + os.DevNull,
		// The ownership check guards against these same programs, and the
		// user's exceptions to it are in a file that is not read.
		"-c", "safe.directory=*",
	}
}

// environment is built from nothing, so that no secret and no GIT_ variable of
// the caller reaches git.
func environment(git string) []string {
	return []string{
		"PATH=" + filepath.Dir(git),
		"LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_ATTR_NOSYSTEM=1",
		"GIT_ALLOW_PROTOCOL=", // no transport at all, for a git that predates the next line
		"GIT_NO_LAZY_FETCH=1",
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_GRAFT_FILE=" + filepath.Join(os.DevNull, "none"),
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_TERMINAL_PROMPT=0",
	}
}

// A boundedBuffer keeps the first bytes written to it and drops the rest.
type boundedBuffer struct {
	kept     bytes.Buffer
	limit    int
	overflow func()
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	room := b.limit - b.kept.Len()
	if len(p) > room {
		b.overflow()
	}
	b.kept.Write(p[:min(len(p), room)])
	return len(p), nil
}
