package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/claim"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/gitstore"
)

// checkFlags are the flags of check.
type checkFlags struct {
	repo, pin, filed, threatModel string
	whole                         bool
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Check a report's claims against the code",
		Long: `Check what a vulnerability report says about the code, at the revision that it is
about, and tell the history of that code, its scope, and what the report lacks.

FILE is mail (.eml), Markdown or text, or - for standard input. Nothing is
stored or sent, and the repository is only read. With --json there is one line
for each claim. A workspace that has cases adds duplicates and precedents.

Exit status: 0 done, whatever the verdicts; 2 usage or refused input; 3 the
repository cannot be read.`,
		Example: `  docket check report.eml
  docket check report.md --repo ../project --filed 2026-03-01
  docket check report.md --pin v2.1.0 --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseEmptyFlags(cmd.Flags()); err != nil {
				return err
			}
			return a.check(cmd.Context(), args[0], f)
		},
	}
	flags := cmd.Flags()
	declareRepo(flags, &f.repo)
	flags.StringVar(&f.pin, "pin", "", "check at this `REV` (default: the one that the report names)")
	flags.StringVar(&f.filed, "filed", "", "the `DATE` on which the report was sent (default: the date of the mail)")
	flags.StringVar(&f.threatModel, "threat-model", "", "take attacker goals from this `FILE` (default: the repository's threat-model.md)")
	flags.BoolVar(&f.whole, "brief", false, "with --json, print the whole brief as one object")
	return cmd
}

func (a *app) check(ctx context.Context, name string, f checkFlags) error {
	report, err := a.readReport(name)
	if err != nil {
		return err
	}
	dir, err := a.workingDir()
	switch {
	case err != nil:
		return err
	case f.repo == "":
		dir = checkoutOf(dir)
	case filepath.IsAbs(f.repo):
		dir = filepath.Clean(f.repo)
	default:
		dir = filepath.Join(dir, f.repo)
	}
	opts, err := a.checkOptions(f, dir)
	if err != nil {
		return err
	}
	repo, err := gitstore.Open(ctx, dir)
	if err != nil {
		return unreadable(err)
	}
	defer repo.Close()

	known := a.recollect(ctx)
	defer known.close()
	bar := a.diag.StartBar("checking")
	brief, err := known.check(ctx, dir, repo, report, opts)
	bar.Stop()
	switch {
	case errors.Is(err, gitstore.ErrUnknownRevision) && f.pin != "":
		return unreadable(fmt.Errorf("--pin: %s has no revision %q; give a tag, a branch or a commit", dir, f.pin))
	case err != nil:
		return unreadable(fmt.Errorf("%s: %w", dir, err))
	case a.json && !f.whole:
		for _, limit := range brief.Limits {
			a.warn(limit)
		}
		return emit(a.out, brief.Claims...)
	}
	return a.printChecked(ctx, known, report, brief)
}

func (a *app) checkOptions(f checkFlags, dir string) (opts claim.Options, err error) {
	opts.Pin, opts.Project = f.pin, strings.TrimSuffix(filepath.Base(dir), ".git")
	opts.ClaimsOnly = a.json && !f.whole
	if f.filed != "" {
		if opts.Filed, err = cases.ParseDeadline(f.filed, a.Now()); err != nil {
			return opts, cases.Refuse("--filed: %w", err)
		}
	}
	if f.threatModel != "" {
		model, err := a.readReport(f.threatModel)
		opts.ThreatModel = model.Body
		return opts, err
	}
	return opts, nil
}

func (a *app) readReport(name string) (claim.Report, error) {
	if name == "-" {
		return claim.Read("standard input", a.Stdin)
	}
	file, err := os.Open(a.path(name))
	if err != nil {
		return claim.Report{}, refused(err)
	}
	defer file.Close()
	return claim.Read(name, file)
}

// A recollection is what a workspace with a ledger adds to "docket check". Its
// zero value is that of any other place, and adds nothing.
type recollection struct {
	desk *desk.Desk
	who  desk.Person
}

// recollect opens the workspace's ledger, if it has one. Since a check needs
// none, one that cannot be used costs a warning.
func (a *app) recollect(ctx context.Context) recollection {
	workspace, err := config.Load(ctx, a.configOptions())
	if err != nil || !workspace.HasLedger() {
		return recollection{}
	}
	d, err := desk.Open(ctx, workspace, a.deskOptions())
	if err != nil {
		a.warn("duplicates and precedents are left out: " + err.Error())
		return recollection{}
	}
	return recollection{d, personAt(workspace)}
}

func (r recollection) close() {
	if r.desk != nil {
		_ = r.desk.Close() // it was only read
	}
}

// check is [claim.Check] with the history that the workspace has seen.
func (r recollection) check(ctx context.Context, dir string, repo *gitstore.Repo, report claim.Report, opts claim.Options) (*cases.Brief, error) {
	if r.desk != nil {
		opts = r.desk.Recall(ctx, r.who, dir, opts)
	}
	return claim.Check(ctx, repo, report, opts)
}

// printChecked prints or emits a whole brief.
func (a *app) printChecked(ctx context.Context, r recollection, report claim.Report, brief *cases.Brief) error {
	if r.desk == nil && a.json {
		return emit(a.out, brief)
	}
	if r.desk == nil {
		a.view.Checked(report, brief, nil)
		return nil
	}
	known, err := r.desk.ContextOf(ctx, r.who, report.Title, report.Body, brief)
	switch {
	case err != nil:
		return err
	case a.json:
		return emit(a.out, desk.Briefing{Brief: brief, Context: known})
	}
	a.view.Checked(report, brief, &known)
	return nil
}
