package cli

import (
	"context"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
)

func (a *app) modelsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "models [DATE]",
		Short:   "Show what was sent to language models",
		Long:    "Show the use of language models by day, or what was sent where on one DATE.",
		Example: "  docket models\n  docket models today\n  docket models 2027-03-01 --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.listAtDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) (err error) {
				if len(args) == 0 {
					return a.printModelUse(cmd.Context(), d)
				}
				day := a.Now()
				if !strings.EqualFold(args[0], "today") {
					if day, err = cases.ParseTime(args[0]); err != nil {
						return err
					}
				}
				return a.printModelCalls(cmd.Context(), d, who, day)
			})
		},
	}
}

func (a *app) printModelUse(ctx context.Context, d *desk.Desk) error {
	days, err := d.ModelUse(ctx)
	switch {
	case err != nil:
		return err
	case a.json:
		return emit(a.out, days...)
	case len(days) == 0:
		a.remark("no model has been called")
		return nil
	}
	rows := make([][]string, len(days))
	for i, day := range days {
		rows[i] = []string{day.Date, english.Plural(day.Calls, "call", ""), number(day.Failed) + " failed", english.Plural(day.Tokens, "token", "")}
	}
	a.out.Table("", rows)
	a.suggest(step{"models " + days[len(days)-1].Date, "what was sent where"})
	return nil
}

func (a *app) printModelCalls(ctx context.Context, d *desk.Desk, who desk.Person, day time.Time) error {
	calls, err := d.ModelCalls(ctx, who, day)
	switch {
	case err != nil:
		return err
	case a.json:
		return emit(a.out, calls...)
	case len(calls) == 0:
		a.remark("no model was called on %s", day.UTC().Format(time.DateOnly))
		return nil
	}
	rows := make([][]string, len(calls))
	for i, call := range calls {
		rows[i] = []string{
			call.At.Format(time.TimeOnly), call.Case.String(), escape.Line(call.Ref), string(call.Purpose), english.Plural(call.Tokens, "token", ""),
			escape.Line(call.Model + " at " + call.Address + " " + call.Error),
		}
	}
	a.out.Table("", rows)
	return nil
}
