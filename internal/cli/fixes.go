package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/history"
	"docket/internal/rank"
	"docket/internal/term"
)

const (
	defaultFixes = 20
	untiedShown  = 8
)

func (a *app) fixesCommand() *cobra.Command {
	var opts history.Options
	var limit int
	cmd := &cobra.Command{
		Use:   "fixes",
		Short: "Rank commits by how likely they fixed a vulnerability",
		Long: `Rank every commit, merges included, by its message and its diff, to find the
security fixes whether they were announced or not. Each has a score from 0 to 100,
its reasons, and a likely class of weakness. These are leads, not findings.

Advisories from --vulns, and the CVE cases of the workspace, are tied to the
commits that they refer to. Nothing is written, and no model service is used.

Exit status: 0 done; 1 done, but a --vulns source could not be read; 2 usage or
refused input; 3 the repository cannot be read.`,
		Example: `  docket fixes                                    # the 20 likeliest
  docket fixes --repo ../client --pin v2.1 --paths 'src/*.c'
  docket fixes --vulns advisories.json --limit 0 --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit < 0 {
				return cases.Refuse("--limit takes a number of commits, or 0 for all")
			}
			if err := a.completeHistory(cmd, &opts); err != nil {
				return err
			}
			opts.Known = a.knownAdvisories(cmd.Context())
			return a.rankFixes(cmd.Context(), opts, limit)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.Repo, "repo", "", "the top `DIR` of a repository, or a bare one (default: the workspace)")
	flags.StringVar(&opts.Pin, "pin", "HEAD", "rank the ancestry of this `REV`")
	flags.IntVar(&limit, "limit", defaultFixes, "show the first `N` commits; 0 shows all")
	flags.StringArrayVar(&opts.Paths, "paths", nil, "rank only the changes to this `PATHSPEC`; repeats")
	flags.StringArrayVar(&opts.Vulns, "vulns", nil, "a `FILE` or https URL with advisories; repeats")
	flags.StringArrayVar(&opts.Packs, "pack", nil, "a `FILE` of further guard rules; repeats")
	flags.BoolVar(&opts.Offline, "offline", false, "do not fetch URLs")
	return cmd
}

// knownAdvisories returns the CVE cases of the workspace, if it has a ledger.
// Mining needs none, and so goes on without one that cannot be read.
func (a *app) knownAdvisories(ctx context.Context) (known []rank.Advisory) {
	workspace, err := a.workspace(ctx)
	if err != nil {
		return nil // historySettings has said so
	}
	err = atDesk(ctx, workspace, a.deskOptions(), func(d *desk.Desk, who desk.Person) (err error) {
		known, err = d.Advisories(ctx, who)
		return err
	})
	if err != nil && !errors.Is(err, desk.ErrNoLedger) {
		a.warn("going on without the ledger's CVE cases: " + err.Error())
	}
	return known
}

func (a *app) rankFixes(ctx context.Context, opts history.Options, limit int) error {
	postponeCollection(historyHeap)
	bar := a.diag.StartBar("reading history")
	ranking, err := history.Rank(ctx, opts)
	bar.Stop()
	if err != nil {
		return historyError(err)
	}
	top := ranking.Commits
	if limit > 0 {
		top = top[:min(len(top), limit)]
	}
	if err := a.printFixes(top); err != nil {
		return err
	}
	for _, problem := range ranking.Problems {
		a.warn(problem)
	}
	if untied := ranking.Untied; len(untied) > 0 {
		list := strings.Join(untied[:min(len(untied), untiedShown)], ", ")
		if len(untied) > untiedShown {
			list += " and " + number(len(untied)-untiedShown) + " more"
		}
		a.warn("no commit found for " + list)
	}
	a.remark("%s of %s shown; a score of %d or more is a likely fix", number(len(top)), english.Plural(len(ranking.Commits), "commit", ""), rank.LikelyScore)
	return failedIf(ranking.Failed)
}

func (a *app) printFixes(commits []*rank.Commit) error {
	w := bufio.NewWriter(a.out)
	for _, commit := range commits {
		switch fix := history.FixOf(commit); {
		case a.json:
			if err := emit(w, fix); err != nil {
				return err
			}
		case a.out.IsTerminal():
			a.showFix(fix)
		default:
			fmt.Fprintf(w, "%s\t%.0f\t%s\t%s\t%s\t%s\n",
				fix.ID, math.Floor(fix.Score), fix.Date, fix.Class, escape.Line(fix.Subject), escape.Line(strings.Join(fix.Reasons, "; ")))
		}
	}
	return w.Flush()
}

func (a *app) showFix(fix history.Fix) {
	style := term.Faint
	if fix.Score >= rank.LikelyScore {
		style = term.Caution
	}
	score := a.out.Paint(style, fmt.Sprintf("%3.0f", math.Floor(fix.Score)))
	a.out.Fit(fmt.Sprintf("%s %s %s", score, fix.ID.Short(), a.out.Paint(term.Bold, escape.Line(fix.Subject))))
	facts := []string{fix.Date}
	if fix.Class != rank.Unknown {
		facts = append(facts, string(fix.Class))
	}
	if len(fix.Files) > 0 {
		facts = append(facts, escape.Line(strings.Join(fix.Files, ", ")))
	}
	a.out.Fit("    " + a.out.Paint(term.Faint, strings.Join(facts, "  ")))
	for _, reason := range fix.Reasons {
		a.out.Wrap("    - ", escape.Line(reason))
	}
	a.out.Blank()
}
