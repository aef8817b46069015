package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
)

// A caseFilter holds the flags that narrow a list of cases.
type caseFilter struct{ state, kind string }

func (f *caseFilter) declare(cmd *cobra.Command, state cases.State) {
	cmd.Flags().StringVar(&f.state, "state", string(state), "only this `STATE`: open, waiting, deferred, held, filtered, closed or all")
	cmd.Flags().StringVar(&f.kind, "kind", "", "only this `KIND`: cve, issue, pr, received, sent, finding or lead")
	completeFlag(cmd, "state", append(cases.States(), "all")...)
	completeFlag(cmd, "kind", cases.Kinds()...)
}

type inboxOptions struct {
	caseFilter
	limit  int
	search string
}

func (a *app) inboxCommand() *cobra.Command {
	var opts inboxOptions
	cmd := &cobra.Command{
		Use:        "inbox [QUERY]",
		Short:      "List cases, most urgent first",
		SuggestFor: []string{"list", "ls", "search", "status"},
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
	cmd.Flags().IntVar(&opts.limit, "limit", 50, "list at most `N` cases; 0 is all")
	opts.declare(cmd, cases.Open)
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

// inEveryState returns the command that makes the same search without the state.
func (opts inboxOptions) inEveryState() string {
	command := "inbox --state all"
	if opts.kind != "" {
		command += " --kind " + shellWord(opts.kind)
	}
	if strings.HasPrefix(opts.search, "-") {
		command += " --"
	}
	return command + " " + shellWord(opts.search)
}

func (a *app) inbox(ctx context.Context, opts inboxOptions) error {
	q, err := opts.query()
	if err != nil {
		return err
	}
	return a.listAtDesk(ctx, func(d *desk.Desk, who desk.Person) error {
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
		a.explainPage(page, q, opts, tally)
		if who.PublicOnly {
			a.remark("confidential cases are left out in CI")
		}
		return nil
	})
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
func (a *app) explainPage(page cases.Page, q cases.Query, opts inboxOptions, tally cases.Tally) {
	what := strings.Join(strings.Fields(string(q.State)+" "+q.Kind.Label()+" cases"), " ")
	if opts.search != "" {
		what += " that match " + shellWord(escape.Truncate(opts.search, 80))
	}
	if len(page.Cases) == 0 {
		a.remark("no %s; the ledger has %s", what, tallyLine(tally, q.Kind))
		switch {
		case opts.search != "" && q.State != "" && !strings.Contains(opts.search, "state:"):
			a.suggest(step{opts.inEveryState(), "search every state"})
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
