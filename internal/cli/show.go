package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
)

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show ID",
		Short:             "Show one case whole: text, evidence, brief and log",
		Example:           "  docket show D-42\n  docket show CVE-2026-1234 --json",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
				file, err := d.Read(cmd.Context(), who, args[0])
				if err == nil {
					file.Brief, err = d.Brief(cmd.Context(), who, file.Case)
				}
				if err != nil {
					return err
				}
				if a.json {
					return emit(a.out, file)
				}
				a.view.File(file)
				a.suggest(append(approvalSteps(file), nextSteps(file.Case)...)...)
				return nil
			})
		},
	}
}

func nextSteps(c *cases.Case) []step {
	id := c.ID.String()
	switch {
	case c.State == cases.Waiting && c.Decision == nil:
		return nil
	case c.State == cases.Waiting:
		return []step{{"decide " + id + " fixed", "when the work has landed"}}
	case c.State != cases.Open:
		return []step{{"reopen " + id, "put it in the inbox"}}
	case c.Suggestion != nil && !c.Suggestion.Disposition.IsZero():
		return []step{{"decide " + id + " " + shellWord(c.Suggestion.Disposition.String()), "as suggested"}}
	case c.Disclosure != nil && slices.Contains(c.Disclosure.Needs, cases.NeedNudge):
		return []step{
			{"disclosures remind " + id, "read the drafted reminder"},
			{"disclosures update " + id + " --replied today", "they have answered elsewhere"},
		}
	}
	dismissal := step{"decide " + id + ` out "REASON"`, "it is not ours"}
	if c.Lead != nil || c.Finding != nil {
		dismissal = step{"decide " + id + ` invalid "REASON"`, "it is no flaw"}
	}
	return []step{{"decide " + id + " in", "it needs work"}, {"decide " + id + " defer 30d", "look again later"}, dismissal}
}
