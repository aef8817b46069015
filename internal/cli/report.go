package cli

import (
	"context"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/report"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Act on a private report that you received",
		Long: `Act on a private report that you received. accept, close, update and request-cve
only propose: "docket approve" sends. "docket show" has the brief, and what
publication still needs.`,
		Example: "  docket report accept D-42\n  docket report update D-42 --patched 1.4.1\n  docket approve D-42",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		a.proposeCommand("accept", "Propose to accept it as a draft advisory", cases.ActionAcceptReport),
		a.proposeCommand("close", "Propose to close it on GitHub", cases.ActionCloseReport),
		a.amendCommand(),
		a.proposeCommand("request-cve", "Propose to ask GitHub for a CVE id", cases.ActionRequestCVE),
		a.embargoCommand(),
		a.repliedCommand(),
	)
	return cmd
}

func (a *app) proposeCommand(name, short string, action cases.ActionType) *cobra.Command {
	return &cobra.Command{
		Use:               name + " ID",
		Short:             short,
		Example:           "  docket report " + name + " D-42",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.change(cmd.Context(), describeState, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.ProposeOnReport(cmd.Context(), who, args[0], action)
			})
		},
	}
}

func (a *app) amendCommand() *cobra.Command {
	var m report.Amendment
	var severity string
	var cwes []string
	cmd := &cobra.Command{
		Use:   "update ID",
		Short: "Propose to update the advisory's versions, weakness and credit",
		Long: `Propose to update the advisory. Where neither it nor a flag says, the affected
versions come from the history of the cited code, the weakness from the report's
text, and the credit goes to the reporter.`,
		Example:           "  docket report update D-42\n  docket report update D-42 --patched 1.4.1 --cwe 22 --severity high",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := m.Rate(severity, cwes); err != nil {
				return err
			}
			return a.change(cmd.Context(), describeState, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.ProposeAmendment(cmd.Context(), who, args[0], m)
			})
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&m.Affected.Versions, "affected", "", "the `RANGE` of affected versions, such as \">= 1.2, < 1.4.1\"")
	flags.StringVar(&m.Affected.Patched, "patched", "", "the `VERSION` that has the fix")
	flags.StringVar(&m.Affected.Package, "package", "", "the `NAME` of the package (default: the advisory's first)")
	flags.StringVar(&m.Affected.Ecosystem, "ecosystem", "", "GitHub's `NAME` for its registry, such as go, npm or pip")
	flags.StringVar(&severity, "severity", "", "`LEVEL` is critical, high, medium or low")
	flags.StringSliceVar(&cwes, "cwe", nil, "add the weakness with this `NUMBER`")
	flags.StringSliceVar(&m.Credits, "credit", nil, "thank this `LOGIN` as a reporter")
	return cmd
}

func (a *app) embargoCommand() *cobra.Command {
	describe := func(c *cases.Case) string {
		if c.Report.Embargo.IsZero() {
			return "has no embargo"
		}
		return "is under embargo until " + cases.FormatTime(c.Report.Embargo)
	}
	return &cobra.Command{
		Use:               "embargo ID WHEN",
		Short:             `Set when its embargo ends: a date, a distance such as 30d, or "none"`,
		Example:           "  docket report embargo D-42 2027-04-01",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeCases(liveStates(), "30d", "90d", "none"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.change(cmd.Context(), describe, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.SetEmbargo(cmd.Context(), who, args[0], args[1])
			})
		},
	}
}

func (a *app) repliedCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "replied ID",
		Short:             "Record that you answered it outside docket, as by mail",
		Example:           "  docket report replied D-42",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			describe := func(c *cases.Case) string { return "is answered, and " + describeDue(c) }
			return a.change(cmd.Context(), describe, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.RecordResponse(cmd.Context(), who, args[0])
			})
		},
	}
}

// printReportDrafts shows the words that an approval would put before a reporter.
func (a *app) printReportDrafts(ctx context.Context, d *desk.Desk, who desk.Person, outcome desk.Outcome) error {
	for _, c := range outcome.Cases {
		if c.Report == nil || len(outcome.Offered) == 0 {
			continue
		}
		file, err := d.Read(ctx, who, c.ID.String())
		if err != nil {
			return err
		}
		a.view.Proposed(file)
	}
	return nil
}
