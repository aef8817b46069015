// Package cli is docket's command line. A command parses its arguments, calls
// the desk or a job, and renders the result; the rules are elsewhere.
//
// Results go to standard output. Progress, problems and the next command to
// type go to standard error, in lower case and without a full stop. With --json,
// standard output has one object a line and nothing else.
package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/cli/view"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/redact"
	"docket/internal/term"
)

// A System is what a command can see of its process.
type System struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Now            func() time.Time
	// HTTP may be nil.
	HTTP *http.Client
}

// Main runs the process's command line and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop, and a second one ends the process.
	context.AfterFunc(ctx, stop)
	return Run(ctx, os.Args[1:], System{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, Now: time.Now})
}

// Run runs one command line and returns its exit status.
func Run(ctx context.Context, args []string, system System) int {
	a := &app{System: system, out: term.New(system.Stdout, system.Getenv), diag: term.New(system.Stderr, system.Getenv)}
	a.view = view.On(a.out)
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		err = cases.Refuse("%w\n\"%s --help\" says how to use it", err, command.CommandPath())
	}
	if err == nil {
		err = a.out.Err()
	}
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted; what was done so far is kept")
	}
	if err != nil && !errors.Is(err, errReported) {
		a.warn(err.Error())
	}
	return exitStatus(err)
}

// An app is what the commands of one invocation share.
type app struct {
	System
	out, diag *term.Screen
	view      view.Printer // draws on out

	// The global flags.
	dir, configFile string
	json            bool
	// started is set once the arguments have been accepted.
	started bool
}

func (a *app) configOptions() config.Options {
	return config.Options{Dir: a.dir, File: a.configFile, Getenv: a.Getenv}
}

func (a *app) workspace(ctx context.Context) (*config.Workspace, error) {
	workspace, err := config.Load(ctx, a.configOptions())
	return workspace, refused(err)
}

func (a *app) deskOptions() desk.Options { return desk.Options{Now: a.Now, HTTP: a.HTTP} }

// withDesk runs work at the workspace's desk, which must have a ledger.
func (a *app) withDesk(ctx context.Context, work func(*desk.Desk, desk.Person) error) error {
	workspace, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	return atDesk(ctx, workspace, a.deskOptions(), work)
}

// withAnyDesk is [app.withDesk] for a command that may be a workspace's first.
func (a *app) withAnyDesk(ctx context.Context, work func(*desk.Desk, desk.Person) error) error {
	workspace, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	opts := a.deskOptions()
	opts.Create = true
	return atDesk(ctx, workspace, opts, work)
}

func atDesk(ctx context.Context, workspace *config.Workspace, opts desk.Options, work func(*desk.Desk, desk.Person) error) error {
	d, err := desk.Open(ctx, workspace, opts)
	if err != nil {
		return err
	}
	return errors.Join(work(d, personAt(workspace)), d.Close())
}

// personAt returns who is typing. What a CI job prints is public.
func personAt(workspace *config.Workspace) desk.Person {
	return desk.Person{
		Name:       cases.Actor(workspace.Env.User),
		PublicOnly: workspace.Env.CI && !workspace.Confidential.Allow.Permits(true, cases.ToCI),
	}
}

// warn prints a problem, which may hold outside text.
func (a *app) warn(message string) {
	a.diag.Printf("%s %s", a.diag.Paint(term.Bad, "docket:"), escape.Terminal(redact.Secrets(message)))
}

// remark prints something that is neither a result nor a problem.
func (a *app) remark(format string, args ...any) {
	if !a.json {
		a.diag.Printf(format, args...)
	}
}

// A step is a command that a person might type next, without "docket".
type step struct{ command, purpose string }

// suggest prints the next commands to type, with this one's -C and --config.
func (a *app) suggest(steps ...step) {
	if a.json || len(steps) == 0 {
		return
	}
	program := "docket"
	if a.dir != "" {
		program += " -C " + shellWord(a.dir)
	}
	if a.configFile != "" {
		program += " --config " + shellWord(a.configFile)
	}
	rows := make([][]string, len(steps))
	for i, s := range steps {
		rows[i] = []string{"", a.diag.Paint(term.Command, program+" "+s.command), a.diag.Paint(term.Faint, "# "+s.purpose)}
	}
	rows[0][0] = "next:"
	a.diag.Blank()
	a.diag.Table("", rows)
}

// shellWord quotes text so that it can be pasted into a shell.
func shellWord(text string) string {
	text = escape.Line(text)
	if text != "" && !strings.ContainsAny(text, " !\"#$&'()*;<>?[\\]^`{|}~") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// emit writes each value as one line of JSON.
func emit[T any](w io.Writer, values ...T) error {
	buffered := bufio.NewWriter(w)
	encoder := jsontext.NewEncoder(buffered, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	for _, value := range values {
		if err := json.MarshalEncode(encoder, value); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// path resolves an argument against -C.
func (a *app) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.dir, name)
}
