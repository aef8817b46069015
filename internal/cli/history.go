package cli

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"docket/internal/escape"
	"docket/internal/history"
	"docket/internal/history/rundir"
)

func (a *app) historyCommand() *cobra.Command {
	var opts history.Options
	var detect bool
	cmd := &cobra.Command{
		Use:   "history",
		Short: "Mine a repository's history for what already went wrong",
		Long: `List a repository's announced fixes, reverts, guards that were removed, added
or changed, churn, provenance and earlier reports, and what a fork's parent fixed
since. The rows are leads, not findings.

The repository may be hostile: it is only read, and nothing that it configures
runs. The network is used only for an https URL in --parent or --vulns.

Exit status: 0 done, even if a parent or an input could not be read; 2 usage,
refused input or an unsafe run directory; 3 the repository cannot be read.`,
		Example: `  docket history                                  # writes audit_1/bootstrap/history.md
  docket history --repo ../client --out /tmp/run --pin v2.1 --paths 'src/*.c'
  docket history --parent https://github.com/acme/amm --vulns audit.pdf
  docket history --detect                         # is it a fork? was it audited?`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			around, err := a.completeCode(cmd, &opts)
			if err != nil {
				return err
			}
			opts.Out = cmp.Or(opts.Out, filepath.Join(around.root, history.DefaultOut))
			if detect {
				return a.detectTriggers(cmd.Context(), opts)
			}
			return a.collectHistory(cmd.Context(), opts)
		},
	}
	flags, limits := cmd.Flags(), history.DefaultLimits()
	declareCode(flags, &opts)
	declareVulns(flags, &opts)
	declareParent(flags, &opts)
	flags.StringVar(&opts.Out, "out", "", "the run `DIR`: new, empty or from an earlier run (default: "+history.DefaultOut+")")
	flags.StringVar(&opts.Keywords, "keywords", "", "more message keywords, as a `PATTERN` such as 'drain|bypass'")
	flags.StringVar(&opts.ProgramID, "program-id", "", "the program `ID` to look up in --audit-mem-db")
	flags.StringVar(&opts.AuditMemDB, "audit-mem-db", "", "the audit-mem `FILE` to read earlier rulings from")
	flags.BoolVar(&detect, "detect", false, "print the triggers T3 and T4, and write nothing")
	flags.IntVar(&opts.Cap, "cap", limits.Cap, "show `N` rows of each list in history.md")
	flags.IntVar(&opts.Small, "small", limits.Small, "a quiet fix changes at most `N` lines")
	flags.IntVar(&opts.FixCeiling, "fix-ceiling", limits.FixCeiling, "a keyword commit with ADDED rows changes at most `N` lines")
	return cmd
}

func (a *app) detectTriggers(ctx context.Context, opts history.Options) error {
	triggers, err := history.Detect(ctx, opts)
	if err != nil {
		return historyError(err)
	}
	if a.json {
		return emit(a.out, triggers)
	}
	for _, line := range triggers.Lines() {
		a.out.Printf("%s", line)
	}
	return nil
}

func (a *app) collectHistory(ctx context.Context, opts history.Options) error {
	dir, err := rundir.Open(ctx, opts.Dir, opts.Out)
	if err != nil {
		// Git fails on the run directory too when it is the repository that is broken.
		if _, cause := history.Detect(ctx, opts); cause != nil {
			return historyError(cause)
		}
		return refused(err)
	}
	postponeCollection(historyHeap)
	bar := a.diag.StartBar("reading history")
	report, err := history.Collect(ctx, opts)
	if err == nil {
		err = refused(report.Save(ctx, dir))
	}
	bar.Stop()
	if err != nil {
		return historyError(err)
	}
	for _, problem := range report.Problems() {
		a.warn(problem)
	}
	return a.printHistory(report, dir.Path())
}

// A historyLine is the summary of a run. It has counts only, and so is fit for
// the log of a CI job.
type historyLine struct {
	Out            string `json:"out"`
	Pin            string `json:"pin"`
	Commits        int    `json:"commits"`
	KeywordCommits int    `json:"keyword_commits"`
	Reverts        int    `json:"reverts"`
	Removed        int    `json:"removed"`
	AddedQuiet     int    `json:"added_quiet"`
	Added          int    `json:"added"`
	Changed        int    `json:"changed"`
	Absent         int    `json:"absent"`
	Inputs         int    `json:"inputs"`
	Problems       int    `json:"problems"`
}

func (a *app) printHistory(r *history.Report, dir string) error {
	line := historyLine{
		Out: dir, Pin: r.Pin.String(), Commits: r.CommitsInScope, KeywordCommits: len(r.Announced), Reverts: len(r.Reverts),
		Removed: len(r.Guards.Removed), AddedQuiet: len(r.Guards.AddedQuiet), Added: len(r.Guards.Added), Changed: len(r.Guards.Changed),
		Inputs: len(r.Inputs), Problems: len(r.Problems()),
	}
	if r.Fork != nil {
		line.Absent = len(r.Fork.Absent())
	}
	if a.json {
		return emit(a.out, line)
	}
	a.out.Printf("%s in scope up to %s", english.Plural(line.Commits, "commit", ""), r.Pin.Short())
	rows := [][]string{
		{"R1", number(line.KeywordCommits), "with a keyword in the message"},
		{"R2", number(line.Reverts), english.PluralWord(line.Reverts, "revert", "")},
		{"R3a", number(line.Removed), english.PluralWord(line.Removed, "guard", "") + " removed"},
		{"R3b", number(line.AddedQuiet), "added quietly"},
		{"R3c", number(line.Added), "added by keyword commits"},
		{"R3d", number(line.Changed), "changed"},
	}
	if r.Fork != nil && r.Fork.Point != nil {
		rows = append(rows, []string{"R5d", number(line.Absent), "added by the parent since " + r.Fork.Point.ID.Short() + ", and absent here"})
	}
	a.out.Table("  ", append(rows, []string{"R7", number(line.Inputs), english.PluralWord(line.Inputs, "input", "")}))
	a.out.Printf("wrote %s", escape.Line(filepath.Join(dir, history.MarkdownFile)))
	return nil
}
