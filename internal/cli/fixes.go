package cli

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"docket/internal/cases"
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
				return cases.Refuse("--limit cannot be negative; 0 lists all")
			}
			around, err := a.completeCode(cmd, &opts)
			if err != nil {
				return err
			}
			opts.Known = a.knownAdvisories(cmd.Context(), around)
			return a.rankFixes(cmd.Context(), opts, limit)
		},
	}
	flags := cmd.Flags()
	declareCode(flags, &opts)
	declareVulns(flags, &opts)
	flags.IntVar(&limit, "limit", defaultFixes, "list at most `N` commits; 0 is all")
	return cmd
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
