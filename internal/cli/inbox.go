package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
)

type inboxOptions struct {
	state, kind string
	limit       int
	search      string
}

func (a *app) inboxCommand() *cobra.Command {
	var opts inboxOptions
	cmd := &cobra.Command{
		Use:   "inbox [QUERY]",
		Short: "List cases, most urgent first",
		Long: "List cases, most urgent first: overdue, then exploited, then by severity.\n\nA query can hold:\n" +
			cases.QueryHelp + "\n\nPut -- before a query that starts with a minus.",
		Example: `  docket inbox
  docket inbox "path traversal" severity:high
  docket inbox --state filtered --limit 0 --json`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.search = strings.Join(args, " ")
			return a.inbox(cmd.Context(), opts)
		},
	}
	cmd.Flags().StringVar(&opts.state, "state", string(cases.Open), "open, waiting, deferred, held, filtered, closed or all")
	cmd.Flags().StringVar(&opts.kind, "kind", "", "cve, issue, pr, received, sent, finding or lead")
	cmd.Flags().IntVar(&opts.limit, "limit", 50, "list at most `N` cases; 0 is all")
	completeFlag(cmd, "state", append(cases.States(), "all")...)
	completeFlag(cmd, "kind", cases.Kinds()...)
	return cmd
}

func (opts inboxOptions) query() (q cases.Query, err error) {
	if opts.limit < 0 {
		return q, cases.Refuse("--limit cannot be negative; 0 lists all")
	}
	q, err = cases.ParseQuery(opts.state, opts.kind, opts.search)
	q.Limit = opts.limit
	return q, err
}

func (a *app) inbox(ctx context.Context, opts inboxOptions) error {
	q, err := opts.query()
	if err != nil {
		return err
	}
	err = a.withDesk(ctx, func(d *desk.Desk, who desk.Person) error {
		page, err := d.Inbox(ctx, who, q)
		if err != nil {
			return err
		}
		if err := a.printPage(page, q); err != nil {
			return err
		}
		tally, err := d.Tally(ctx, who)
		if err != nil {
			return err
		}
		a.explainPage(page, q, opts.search, tally)
		if who.PublicOnly {
			a.remark("confidential cases are left out in CI")
		}
		return nil
	})
	if errors.Is(err, desk.ErrNoLedger) {
		a.remark("%s", desk.ErrNoLedger)
		a.suggest(step{"run", "read the sources"})
		return nil
	}
	return err
}

func (a *app) printPage(page cases.Page, q cases.Query) error {
	switch {
	case a.json:
		return emit(a.out, cases.Rows(page.Cases)...)
	case !a.out.IsTerminal():
		return a.view.CaseLines(page.Cases)
	}
	var words []string
	for _, t := range q.Terms {
		words = append(words, t.Words...)
	}
	a.view.Cases(page.Cases, words)
	return nil
}

// explainPage says what was searched, what was cut, and where the rest is.
func (a *app) explainPage(page cases.Page, q cases.Query, search string, tally cases.Tally) {
	what := strings.Join(strings.Fields(string(q.State)+" "+q.Kind.Label()+" cases"), " ")
	if search != "" {
		what += " that match " + shellWord(escape.Truncate(search, 80))
	}
	if len(page.Cases) == 0 {
		a.remark("no %s; the ledger has %s", what, tallyLine(tally, q.Kind))
		switch {
		case search != "" && q.State != "":
			a.suggest(step{"inbox --state all -- " + shellWord(search), "search every state"})
		case tally.Count(q.Kind, cases.Held) > 0:
			a.suggest(step{"run", "open the worst of the held cases"})
		}
		return
	}

	if a.out.IsTerminal() {
		a.remark("")
	}
	if len(page.Cases) < page.Total {
		total := number(page.Total)
		if page.TotalCut {
			total = "over " + total
		}
		// A program is told too: it must not take a part for the whole.
		a.diag.Printf("showing %s of %s %s; --limit 0 lists all", number(len(page.Cases)), total, what)
	}
	if a.out.IsTerminal() {
		a.remark("%s", tallyLine(tally, q.Kind))
		a.suggest(step{"show " + page.Cases[0].ID.String(), "read the evidence"})
	}
}
