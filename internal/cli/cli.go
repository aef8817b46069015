// Package cli is docket's command line. A command parses its arguments, calls
// the desk or a job, and renders the result; the rules are elsewhere.
//
// Results go to standard output. Progress, problems and the next command to
// type go to standard error, in lower case and without a full stop. With --json,
// standard output has one object a line and nothing else.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"docket/internal/cases"
	"docket/internal/cli/view"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/escape"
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
	fitHelp(root, a.out.Width())
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		err = usageError(command, err)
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
	if errors.Is(err, config.ErrUntrusted) {
		err = fmt.Errorf("%w\nif the checkout is somebody else's, leave it untrusted and work from a folder of your own", err)
	}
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

// listAtDesk is [app.withDesk] for a listing, which without a ledger is empty.
func (a *app) listAtDesk(ctx context.Context, list func(*desk.Desk, desk.Person) error) error {
	workspace, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	if err := atDesk(ctx, workspace, a.deskOptions(), list); !errors.Is(err, desk.ErrNoLedger) {
		return err
	}
	a.remark("%s: %s", escape.Line(workspace.Root), desk.ErrNoLedger)
	a.suggest(append(setupSteps(workspace), step{"run", "read the sources"})...)
	return nil
}

func atDesk(ctx context.Context, workspace *config.Workspace, opts desk.Options, work func(*desk.Desk, desk.Person) error) error {
	d, err := desk.Open(ctx, workspace, opts)
	if errors.Is(err, desk.ErrNoLedger) {
		return fmt.Errorf("%s: %w", workspace.Root, err) // it may be the wrong folder
	}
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

// path resolves an argument against -C.
func (a *app) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.dir, name)
}
