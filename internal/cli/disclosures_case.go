package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/disclosure"
	"docket/internal/escape"
)

func (a *app) updateDisclosureCommand() *cobra.Command {
	var typed disclosure.TypedUpdate
	cmd := &cobra.Command{
		Use:   "update ID",
		Short: "Record a reply, a new deadline or a state in a report's file",
		Example: `  docket disclosures update D-7 --replied today
  docket disclosures update D-7 --deadline 2027-06-01T12:00+02:00
  docket disclosures update D-7 --state published`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
				c, err := d.UpdateDisclosure(cmd.Context(), who, args[0], typed)
				if err != nil {
					return err
				}
				if a.json {
					return emit(a.out, c.Row())
				}
				a.view.Cases([]*cases.Case{c}, nil)
				if due := c.Disclosure.Deadline; !due.IsZero() {
					a.out.Printf("  deadline: %s", cases.FormatIn(due, d.Workspace().Disclosures.Zone))
				}
				return nil
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&typed.Replied, "replied", "", "the `DATE` on which the maintainers last wrote")
	flags.StringVar(&typed.Wrote, "wrote", "", "the `DATE` on which you last wrote")
	flags.StringVar(&typed.Deadline, "deadline", "", "the disclosure deadline, as a `TIME`, a date or a distance such as 30d")
	flags.StringVar(&typed.Stage, "state", "", "for a report tracked by hand, its `STATE`: triage, draft, published, closed or withdrawn")
	return cmd
}

func (a *app) remindCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "remind ID",
		Short:             "Draft a reminder, which goes out only when approved",
		Example:           "  docket disclosures remind D-7",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
				r, err := d.Remind(cmd.Context(), who, args[0])
				if err != nil {
					return err
				}
				if a.json {
					return emit(a.out, r)
				}
				a.out.Wrap("", escape.Terminal(r.Text))
				if r.Effect != 0 {
					a.suggest(step{"outbox send " + r.Effect.String(), "post it on the advisory"}, step{"outbox discard " + r.Effect.String(), "drop it"})
					return nil
				}
				a.remark("\ndocket cannot post this itself: send it to %s", escape.Line(cmp.Or(r.Where, "the maintainers")))
				a.suggest(step{fmt.Sprintf("disclosures update %s --wrote today", r.Case), "once you have"})
				return nil
			})
		},
	}
}

func (a *app) timelineCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "timeline ID",
		Short:             "Print a report's timeline in Markdown, for a write-up",
		Example:           "  docket disclosures timeline GHSA-2345-6789-cfgh >> write-up.md",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
				timeline, err := d.Timeline(cmd.Context(), who, args[0])
				if err != nil {
					return err
				}
				if a.json {
					return emit(a.out, timeline)
				}
				_, err = io.WriteString(a.out, timeline.Markdown())
				return err
			})
		},
	}
}
