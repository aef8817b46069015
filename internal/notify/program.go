package notify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"docket/internal/escape"
	"docket/internal/redact"
)

// A Program is run without a shell, and with no variable but those in Env.
type Program struct {
	// Path is absolute, as config.Workspace.Program returns it.
	Path string
	Args []string
	Dir  string
	// Env is the whole environment, as NAME=value; see [Environment].
	Env []string
	// Timeout bounds one run. Zero means 30 seconds.
	Timeout time.Duration
}

// Environment returns the variables that any program needs and that hold no
// secret, followed by those that the configuration passes on by name.
func Environment[S ~string](lookup func(string) S, passed ...string) []string {
	var env []string
	for _, name := range append(strings.Fields("PATH HOME USER LANG LC_ALL TZ TMPDIR SSL_CERT_FILE SSL_CERT_DIR"), passed...) {
		if value := lookup(name); value != "" {
			env = append(env, name+"="+string(value))
		}
	}
	return env
}

// Run gives the program its input and returns the first [MaxOutput] bytes of its
// standard output. Any error is an [*Error]; an exit status other than 0 is one,
// which quotes the program's standard error.
func (p Program) Run(ctx context.Context, input []byte) ([]byte, error) {
	timeout := cmp.Or(p.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stdout, stderr capped
	cmd := exec.CommandContext(ctx, p.Path, p.Args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Dir, bytes.NewReader(input), &stdout, &stderr
	cmd.Env = append([]string{}, p.Env...) // nil would inherit ours
	cmd.WaitDelay = time.Second

	name := filepath.Base(p.Path)
	if err := cmd.Start(); err != nil {
		return nil, &Error{Err: fmt.Errorf("start %s: %w", name, err)}
	}
	switch err := cmd.Wait(); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay): // it left a child of its own running
		return stdout, nil
	case ctx.Err() != nil:
		return nil, &Error{Err: fmt.Errorf("%s was stopped: it has %s to finish", name, timeout), MaybeDelivered: true}
	default:
		return stdout, &Error{Err: fmt.Errorf("%s: %w%s", name, err, p.quote(string(stderr)))}
	}
}

// quote returns the start of what the program said, without the values that were
// passed on to it.
func (p Program) quote(said string) string {
	const shortestSecret, longestQuote = 8, 300
	for _, variable := range p.Env {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortestSecret && !filepath.IsAbs(value) {
			said = strings.ReplaceAll(said, value, "$"+name)
		}
	}
	if said = strings.TrimSpace(escape.Line(redact.Secrets(said))); said == "" {
		return ""
	}
	return ": " + escape.Truncate(said, longestQuote)
}

// capped keeps the first [MaxOutput] bytes that are written to it.
type capped []byte

func (c *capped) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), MaxOutput-len(*c))]...)
	return len(p), nil
}
