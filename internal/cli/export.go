package cli

import (
	"context"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/export"
	"docket/internal/privatefs"
)

type exportFlags struct {
	request        desk.ExportRequest
	format, output string
	caseFilter
}

func (a *app) exportCommand() *cobra.Command {
	var flags exportFlags
	cmd := &cobra.Command{
		Use:   "export [QUERY]",
		Short: "Write cases as JSON Lines, CSV or OpenVEX",
		Long: `Write the cases that match, in every state, as JSON Lines, CSV or OpenVEX. The
query is that of "docket inbox". Confidential cases are left out unless asked for.

"Out of scope" is not "not affected": OpenVEX says so only of a case for which a
person has recorded why, with "docket justify".`,
		Example: `  docket export > cases.jsonl
  docket export severity:high --output cases.csv
  docket export --format openvex --product pkg:npm/gateway@1.4.0`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.complete(strings.Join(args, " "), a.json); err != nil {
				return err
			}
			return a.withDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
				return a.export(cmd.Context(), d, who, flags)
			})
		},
	}
	set := cmd.Flags()
	set.StringVarP(&flags.format, "format", "f", "", "the `FORMAT`: jsonl, csv or openvex (default: by the name of the output, or jsonl)")
	set.StringVarP(&flags.output, "output", "o", "-", "write this `FILE`, which only you can read")
	set.BoolVar(&flags.request.Confidential, "confidential", false, "include confidential cases")
	set.StringVar(&flags.request.Product, "product", "", "the package `URL` that OpenVEX speaks of (default: from project.repo)")
	set.StringVar(&flags.request.Author, "author", "", "the `NAME` of OpenVEX's author (default: project.name)")
	completeFlag(cmd, "format", "jsonl", "csv", "openvex")
	flags.declare(cmd, "all")
	return cmd
}

func (f *exportFlags) complete(search string, json bool) (err error) {
	f.request.Format = export.FormatOf(f.output)
	if f.format != "" {
		if f.request.Format, err = export.ParseFormat(f.format); err != nil {
			return err
		}
	}
	if json && f.output == "-" && f.request.Format.Name != "jsonl" {
		return cases.Refuse("--json and --format %s both write to standard output: add --output FILE", f.request.Format.Name)
	}
	f.request.Query, err = cases.ParseQuery(f.state, f.kind, search)
	return err
}

func (a *app) export(ctx context.Context, d *desk.Desk, who desk.Person, flags exportFlags) error {
	var w io.Writer = a.out
	keep := func(export.Account) error { return nil }
	if flags.output != "-" {
		file, err := privatefs.Create(a.path(flags.output))
		if err != nil {
			return refused(err)
		}
		defer file.Cleanup() //nolint:errcheck // it only removes what a failure left
		w, keep = file, func(account export.Account) error {
			if err := file.CloseAtomicallyReplace(); err != nil || !a.json {
				return err
			}
			return emit(a.out, account)
		}
	}
	account, err := d.Export(ctx, who, w, flags.request)
	if err == nil {
		err = keep(account)
	}
	if err != nil {
		return err
	}
	a.explainExport(account, flags.request)
	return nil
}

func (a *app) explainExport(account export.Account, request desk.ExportRequest) {
	line := english.Plural(account.Written, "case", "") + " exported"
	if left := account.Skipped + account.Unjustified; left > 0 {
		line += ", and " + number(left) + " without a statement left out"
	}
	if !request.Confidential {
		line += "; confidential ones only with --confidential"
	}
	a.remark("%s", line)
	if account.Unjustified > 0 {
		a.remark(`"out of scope" is not "not affected": no justification is recorded for %s`, english.Plural(account.Unjustified, "dismissed case", ""))
		a.suggest(step{"justify --help", "record one"})
	}
}

func (a *app) justifyCommand() *cobra.Command {
	var impact string
	grounds := []string{"none"}
	for _, ground := range cases.Grounds() {
		grounds = append(grounds, string(ground))
	}
	cmd := &cobra.Command{
		Use:   "justify ID... JUSTIFICATION",
		Short: "Record why the project is not affected, for OpenVEX",
		Long: `Record why the project is not affected by a case that is out of scope or invalid.
Only then does "docket export" state not_affected. The justification lapses when
the case is reopened, and "none" withdraws it. It is one of:

` + cases.GroundHelp(),
		Example:           "  docket justify D-42 component_not_present\n  docket justify D-7 vulnerable_code_not_in_execute_path --impact \"Only the client is linked.\"",
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: a.completeCases([]cases.State{cases.Closed}, grounds...),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.change(cmd.Context(), describeJustification, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.Justify(cmd.Context(), who, args[:len(args)-1], args[len(args)-1], impact)
			})
		},
	}
	cmd.Flags().StringVar(&impact, "impact", "", "a `TEXT` that explains it, and is published with it")
	return cmd
}

func describeJustification(c *cases.Case) string {
	if c.Decision == nil || c.Decision.Justification == nil {
		return "has no justification"
	}
	return "does not affect the project: " + c.Decision.Justification.String()
}
