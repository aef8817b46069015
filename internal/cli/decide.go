package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/term"
	"docket/internal/textfile"
)

// maxTyped bounds text that comes from standard input or an editor.
const maxTyped = 1 << 20

func (a *app) decideCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "decide ID... DISPOSITION",
		Short: "Record a decision on one or more cases",
		Long:  "Record a decision on one or more cases. Type a disposition in full, or:\n\n" + cases.DispositionHelp,
		Example: `  docket decide D-42 in
  docket decide D-42 defer 30d
  docket decide D-42 D-43 out "the check belongs to the route"
  docket decide CVE-2026-1234 duplicate-of-D-7`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: a.completeCases(liveStates(), "in", "defer", "out", "dup", "invalid", "risk", "info", "fixed"),
		RunE: func(cmd *cobra.Command, args []string) error {
			names, line := splitDecision(args)
			return a.change(cmd.Context(), describeState, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.Decide(cmd.Context(), who, names, line)
			})
		},
	}
}

// splitDecision finds where the cases end and the disposition starts. If nothing
// reads as one, all after the ids is taken for it, so that the error names it.
func splitDecision(args []string) (names []string, line string) {
	rest := args[1:]
	at := slices.IndexFunc(rest, func(arg string) bool { return cases.StartsDisposition(arg, true) })
	if at < 0 {
		at = slices.IndexFunc(rest, func(arg string) bool { return !strings.ContainsAny(arg, "0123456789") })
	}
	if at < 0 {
		at = len(rest) - 1
	}
	return args[:at+1], strings.Join(rest[at:], " ")
}

func (a *app) reopenCommand() *cobra.Command {
	var why string
	cmd := &cobra.Command{
		Use:               "reopen ID...",
		Short:             "Undo a decision, or pull a filtered or held case forward",
		Example:           "  docket reopen D-42\n  docket reopen D-7 --why \"we do call that parser\"",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeCases(cases.States()[1:]),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.change(cmd.Context(), describeState, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.Reopen(cmd.Context(), who, args, why)
			})
		},
	}
	cmd.Flags().StringVar(&why, "why", "", "the `REASON`, for the log")
	return cmd
}

func (a *app) noteCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "note ID TEXT",
		Short:             "Add a note to a case's log",
		Long:              `Add a note to a case's log. Notes can be searched, and are never sent anywhere.` + "\n" + `A TEXT of "-" is read from standard input.`,
		Example:           "  docket note D-42 \"only the Windows build calls it\"\n  git log -1 | docket note D-42 -",
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := a.textOf(args[1:])
			if err != nil {
				return err
			}
			noted := func(*cases.Case) string { return "has the note" }
			return a.change(cmd.Context(), noted, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.Note(cmd.Context(), who, args[0], text)
			})
		},
	}
}

// textOf joins arguments into a text, or reads it from standard input for "-".
func (a *app) textOf(args []string) (string, error) {
	if len(args) != 1 || args[0] != "-" {
		return strings.Join(args, " "), nil
	}
	return a.readStdin(maxTyped)
}

// readStdin returns standard input as text.
func (a *app) readStdin(limit int) (string, error) {
	data, err := textfile.ReadAll(a.Stdin, limit)
	if err != nil {
		return "", cases.Refuse("read standard input: %w", err)
	}
	return textfile.Text(data), nil
}

func (a *app) assignCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "assign ID... OWNER",
		Short:             `Give cases an owner: a name, "me" or "none"`,
		Example:           "  docket assign D-42 me\n  docket assign D-42 D-43 release-team\n  docket inbox owner:release-team",
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: a.completeCases(liveStates(), "me", "none"),
		RunE: func(cmd *cobra.Command, args []string) error {
			names, owner := args[:len(args)-1], args[len(args)-1]
			if id, ok := cases.ParseID(owner); ok && strings.EqualFold(owner, id.String()) {
				return cases.Refuse("%s is a case: put the owner last", id)
			}
			return a.change(cmd.Context(), describeOwner, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.Assign(cmd.Context(), who, names, owner)
			})
		},
	}
}

func (a *app) dueCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "due ID... WHEN",
		Short: "Set when cases need an answer",
		Long: `Set when cases need an answer: a date (to its end, in UTC), an ISO 8601 time,
a distance such as 4h, 3d or 2w, or "none". A case that is not closed by then
comes back at the top of the inbox.`,
		Example:           "  docket due D-42 3d\n  docket due D-42 2027-03-01T09:00+01:00\n  docket due D-42 none",
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: a.completeCases(liveStates(), "tomorrow", "3d", "1w", "none"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.change(cmd.Context(), describeDue, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.SetDue(cmd.Context(), who, args[:len(args)-1], args[len(args)-1])
			})
		},
	}
}

// change makes a change at the desk, and says of each case how it now stands.
func (a *app) change(ctx context.Context, describe func(*cases.Case) string, do func(*desk.Desk, desk.Person) (desk.Outcome, error)) error {
	return a.withDesk(ctx, func(d *desk.Desk, who desk.Person) error {
		outcome, err := do(d, who)
		if err != nil {
			return err
		}
		if a.json {
			if err := emit(a.out, cases.Rows(outcome.Cases)...); err != nil {
				return err
			}
			return a.warnOfEffects(outcome.Effects)
		}
		for _, c := range outcome.Cases {
			a.out.Printf("%s %s", a.out.Paint(term.Bold, escape.Line(c.Label())), escape.Line(describe(c)))
		}
		a.view.Effects(outcome.Effects)
		a.view.Effects(outcome.Offered)
		if err := a.printReportDrafts(ctx, d, who, outcome); err != nil {
			return err
		}
		if len(outcome.Offered) > 0 {
			id := outcome.Offered[0].Case.String()
			a.suggest(step{"approve " + id, "send it"}, step{"reject " + id, "send nothing"})
		} else if a.out.IsTerminal() && outcome.Cases[0].Decision != nil {
			if err := a.suggestNextCase(ctx, d, who); err != nil {
				return err
			}
		}
		return a.warnOfEffects(outcome.Effects)
	})
}

func (a *app) suggestNextCase(ctx context.Context, d *desk.Desk, who desk.Person) error {
	page, err := d.Inbox(ctx, who, cases.Query{State: cases.Open, Limit: 1})
	switch {
	case err != nil:
	case page.Total > 0:
		a.suggest(step{"show " + page.Cases[0].ID.String(), number(page.Total) + " still open"})
	default:
		a.suggest(step{"run", "nothing is open; look for more"})
	}
	return err
}

func describeState(c *cases.Case) string {
	if c.Decision == nil {
		return "is " + string(c.State)
	}
	return fmt.Sprintf("is %s: %s", c.State, c.Decision.Disposition)
}

func describeOwner(c *cases.Case) string {
	if c.Owner == "" {
		return "has no owner"
	}
	return "belongs to " + c.Owner
}

func describeDue(c *cases.Case) string {
	switch {
	case c.Due.IsZero():
		return "has no due time"
	case c.Overdue:
		return "is overdue since " + c.FormatTime(c.Due)
	}
	return "is due at " + c.FormatTime(c.Due)
}
