package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
)

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE...",
		Short: "Make cases of private reports, SARIF and other findings",
		Long: `Make cases of files, each told by its content: SARIF, a findings workspace or a
pending.jsonl. An .eml, Markdown or text file is a private report that you received.
Importing again adds nothing and keeps every decision.`,
		Example: "  docket import scan.sarif\n  docket import workspace/\n  docket import report.eml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			paths := make([]string, len(args))
			for i, arg := range args {
				paths[i] = a.path(arg)
			}
			if err := desk.CheckImports(paths); err != nil {
				return err // before a ledger is made for nothing
			}
			return a.withAnyDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
				readings, err := d.Import(cmd.Context(), who, paths)
				if err != nil {
					return err
				}
				return a.printImport(readings)
			})
		},
	}
}

func (a *app) printImport(readings []cases.Reading) error {
	if !a.json {
		a.printReadings(readings)
	} else if err := emit(a.out, readings...); err != nil {
		return err
	}
	a.warnOfReadings(readings)
	if slices.ContainsFunc(readings, func(r cases.Reading) bool { return r.Error == "" }) {
		a.suggest(step{"inbox", "see what needs you"})
	}
	return failedIf(slices.ContainsFunc(readings, cases.Reading.Failed))
}
