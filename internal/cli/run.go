package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/escape"
)

const (
	// listedInFull is how many cases a list holds in JSON and in a step summary.
	listedInFull = 200
	// problemsNamed bounds the problems of one source that are printed.
	problemsNamed = 50
)

func (a *app) runCommand() *cobra.Command {
	var dryRun bool
	var since string
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Read every source once, then list what needs a person",
		Long: `Read every source once, send what is approved, and list what needs a person.

An online source is read from where the last run stopped, or 30 days back at
first. A file is read whole. The exit status is 1 if a source, a record or a
send failed; everything else is still done.`,
		Example: "  docket run\n  docket run --dry-run\n  docket run --since 2026-06-01",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			opts := desk.RunOptions{Listed: listedInFull}
			if cmd.Flags().Changed("since") {
				if opts.Since, err = cases.ParseTime(since); err != nil {
					return fmt.Errorf("--since: %w", err)
				}
				if opts.Since.After(a.Now()) {
					return cases.Refuse("--since: %s is in the future", cases.FormatTime(opts.Since))
				}
			}
			return a.run(cmd.Context(), opts, dryRun)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would happen, and store and send nothing")
	cmd.Flags().StringVar(&since, "since", "", "read online sources from this ISO 8601 `TIME`")
	return cmd
}

func (a *app) run(ctx context.Context, opts desk.RunOptions, dryRun bool) error {
	workspace, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	if workspace.Found {
		trust := ""
		if !workspace.Trusted {
			trust = " (not trusted, so nothing is sent)"
		}
		a.diag.Printf("using %s%s", escape.Line(workspace.File), trust)
	}
	if warning := desk.TokenWarning(ctx, workspace, a.deskOptions()); warning != "" {
		a.warn("warning: " + warning)
	}

	summary, err := a.pass(ctx, workspace, opts, dryRun)
	if err != nil {
		return err
	}
	if a.json {
		err = a.emitSummary(summary)
	} else {
		a.printSummary(summary)
	}
	a.warnOfReadings(summary.Readings)
	_ = a.warnOfEffects(summary.Sent) // counted in summary.Failed
	a.suggest(stepsAfter(summary, workspace)...)
	if err := errors.Join(err, writeStepSummary(workspace, summary)); err != nil {
		return err
	}
	return failedIf(summary.Failed())
}

func (a *app) pass(ctx context.Context, workspace *config.Workspace, opts desk.RunOptions, dryRun bool) (summary *desk.Summary, err error) {
	bar := a.diag.StartBar("starting")
	defer bar.Stop()
	opts.Progress = bar.Set
	deskOpts := a.deskOptions()
	if dryRun {
		return desk.Rehearse(ctx, workspace, deskOpts, personAt(workspace), opts)
	}
	deskOpts.Create, deskOpts.SpareBlank = true, true
	err = atDesk(ctx, workspace, deskOpts, func(d *desk.Desk, who desk.Person) error {
		summary, err = d.Run(ctx, who, opts)
		return err
	})
	return summary, err
}

func (a *app) warnOfReadings(readings []cases.Reading) {
	for _, reading := range readings {
		for i, problem := range reading.Problems {
			if i == problemsNamed && !a.json {
				a.warn(fmt.Sprintf("%s: %s more; --json lists them", reading.Source, english.Plural(len(reading.Problems)-i, "problem", "")))
				break
			}
			a.warn(problem)
		}
		if reading.Error != "" {
			a.warn(reading.Source + " failed: " + reading.Error)
		}
	}
}

func stepsAfter(summary *desk.Summary, workspace *config.Workspace) []step {
	steps := setupSteps(workspace)
	if summary.DryRun {
		return append(steps, step{"run", "do it for real"})
	}
	if len(summary.Open) > 0 {
		id := summary.Open[0].Cases[0].ID.String()
		steps = append(steps, step{"show " + id, "read the evidence"}, step{"decide " + id + " in", `or: defer 30d, out "REASON"`})
	}
	if summary.Filtered.Total > 0 {
		steps = append(steps, step{"inbox --state filtered", "check what the rules turned away"})
	}
	if len(summary.Unsent) > 0 {
		steps = append(steps, step{"outbox", "see what has not been sent"})
	}
	return steps
}
