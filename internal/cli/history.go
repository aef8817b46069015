package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/escape"
	"docket/internal/gitcmd"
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
			if err := a.completeHistory(cmd, &opts); err != nil {
				return err
			}
			if detect {
				return a.detectTriggers(cmd.Context(), opts)
			}
			return a.collectHistory(cmd.Context(), opts)
		},
	}
	flags, limits := cmd.Flags(), history.DefaultLimits()
	flags.SortFlags = false
	flags.StringVar(&opts.Repo, "repo", "", "the top `DIR` of a repository, or a bare one (default: the workspace)")
	flags.StringVar(&opts.Out, "out", "", "the run `DIR`: new, empty or from an earlier run (default: "+history.DefaultOut+")")
	flags.StringVar(&opts.Pin, "pin", "HEAD", "mine the ancestry of this `REV`")
	flags.StringArrayVar(&opts.Paths, "paths", nil, "a `PATHSPEC` in scope; repeats (default: the source files found)")
	flags.StringVar(&opts.Parent, "parent", "", "the fork's parent, as an https `URL` or a folder")
	flags.StringArrayVar(&opts.ParentPaths, "parent-paths", nil, "a `PATHSPEC` in the parent's scope; repeats")
	flags.StringVar(&opts.Import, "import", "", "the `REV` that copied the parent's code in (default: the root commit)")
	flags.StringArrayVar(&opts.Vulns, "vulns", nil, "a `FILE` or https URL about earlier vulnerabilities; repeats")
	flags.StringVar(&opts.Keywords, "keywords", "", "more message keywords, as a `PATTERN` such as 'drain|bypass'")
	flags.StringArrayVar(&opts.Packs, "pack", nil, "a `FILE` of further guard rules; repeats")
	flags.StringVar(&opts.ProgramID, "program-id", "", "the program `ID` to look up in --audit-mem-db")
	flags.StringVar(&opts.AuditMemDB, "audit-mem-db", "", "the audit-mem `FILE` to read earlier rulings from")
	flags.BoolVar(&opts.Offline, "offline", false, "record URLs without fetching them")
	flags.BoolVar(&detect, "detect", false, "print the triggers T3 and T4, and write nothing")
	flags.IntVar(&opts.Cap, "cap", limits.Cap, "show `N` rows of each list in history.md")
	flags.IntVar(&opts.Small, "small", limits.Small, "a quiet fix changes at most `N` lines")
	flags.IntVar(&opts.FixCeiling, "fix-ceiling", limits.FixCeiling, "a keyword commit with ADDED rows changes at most `N` lines")
	return cmd
}

// completeHistory fills in what the flags leave to the workspace.
func (a *app) completeHistory(cmd *cobra.Command, opts *history.Options) (err error) {
	// An empty value is usually a shell variable that was not set.
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" {
			err = cases.Refuse("--%s is empty", flag.Name)
		}
	})
	if err != nil {
		return err
	}
	root, _, err := config.Locate(a.configOptions())
	if err != nil {
		return refused(err)
	}
	settings, err := a.historySettings(cmd.Context())
	if err != nil {
		return err
	}
	if opts.Dir, err = filepath.Abs(a.dir); err == nil {
		opts.Dir, err = filepath.EvalSymlinks(opts.Dir)
	}
	if opts.Repo == "" {
		opts.Repo = root
		if top, ok := gitcmd.TopLevel(root); ok {
			opts.Repo = top
		}
		if len(opts.Paths) == 0 {
			opts.Paths = settings.Paths
		}
	}
	for i, pack := range opts.Packs {
		opts.Packs[i] = a.path(pack)
	}
	opts.Out = cmp.Or(opts.Out, filepath.Join(root, history.DefaultOut))
	opts.Keywords = cmp.Or(opts.Keywords, settings.Keywords)
	opts.Packs = slices.Concat(settings.Packs, opts.Packs)
	opts.HTTP, opts.Getenv = a.HTTP, a.Getenv
	return refused(err)
}

// historySettings goes on without a docket.yml that was merely found and cannot
// be used: the checkout under audit must not be able to stop the audit.
func (a *app) historySettings(ctx context.Context) (config.History, error) {
	workspace, err := a.workspace(ctx)
	switch {
	case err == nil:
		return workspace.History, nil
	case a.configFile != "" || a.Getenv("DOCKET_CONFIG") != "":
		return config.History{}, err
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	a.warn("going on without the workspace's settings: " + cause)
	return config.History{}, nil
}

// historyError gives an error of package history its exit status.
func historyError(err error) error {
	if _, ok := errors.AsType[*history.RepositoryError](err); ok {
		return repositoryError{err}
	}
	return err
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
		{"R2", number(line.Reverts), "reverts"},
		{"R3a", number(line.Removed), "guards removed"},
		{"R3b", number(line.AddedQuiet), "added quietly"},
		{"R3c", number(line.Added), "added by keyword commits"},
		{"R3d", number(line.Changed), "changed"},
	}
	if r.Fork != nil && r.Fork.Point != nil {
		rows = append(rows, []string{"R5d", number(line.Absent), "added by the parent since " + r.Fork.Point.ID.Short() + ", and absent here"})
	}
	a.out.Table("  ", append(rows, []string{"R7", number(line.Inputs), "inputs"}))
	a.out.Printf("wrote %s", escape.Line(filepath.Join(dir, history.MarkdownFile)))
	return nil
}
