package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/disclosure"
	"docket/internal/escape"
	"docket/internal/term"
	"docket/internal/vuln"
)

func (a *app) addDisclosuresCommand() *cobra.Command {
	var byHand disclosure.HandReport
	var sent, severity string
	cmd := &cobra.Command{
		Use:   "add [URL|REPO...]",
		Short: "Track reports that you have already sent",
		Long: `Track advisories by their addresses, or all that you sent to a repository by its
name. Without arguments they are read from standard input.

With --contact, track one report that went by e-mail or through another platform.
The argument is then the project's name.`,
		Example: `  docket disclosures add acme/gateway
  docket disclosures add < advisories.txt
  docket disclosures add libwidget --contact security@example.org --sent 2027-01-04`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if !slices.ContainsFunc([]string{"contact", "channel", "title", "sent", "severity"}, cmd.Flags().Changed) {
				return a.addDisclosures(cmd.Context(), args)
			}
			byHand.Project = strings.Join(args, " ")
			if err := byHand.Severity.UnmarshalText([]byte(severity)); err != nil {
				return refused(err)
			}
			return a.withAnyDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
				if byHand.Sent, err = disclosure.ParsePast(sent, d.Workspace().Disclosures.Zone, d.Now()); err != nil {
					return cases.Refuse("--sent: %w", err)
				}
				added, err := d.AddDisclosureByHand(cmd.Context(), who, byHand)
				if err != nil {
					return err
				}
				return a.printAdditions(who, []disclosure.Addition{added})
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&byHand.Contact, "contact", "", "the `ADDRESS` that a report tracked by hand went to")
	flags.StringVar(&byHand.Channel, "channel", "", "the `NAME` of the way it went, such as email or hackerone")
	flags.StringVar(&byHand.Title, "title", "", "its `TITLE`")
	flags.StringVar(&sent, "sent", "today", "the `DATE` on which it went")
	flags.StringVar(&severity, "severity", vuln.Unknown.String(), "its `RATING`")
	return cmd
}

func (a *app) addDisclosures(ctx context.Context, words []string) (err error) {
	if len(words) == 0 || slices.Equal(words, []string{"-"}) {
		if words, err = a.pastedWords(); err != nil {
			return err
		}
	}
	return a.withAnyDesk(ctx, func(d *desk.Desk, who desk.Person) error {
		added, err := d.AddDisclosures(ctx, who, words)
		if err != nil {
			return err
		}
		return a.printAdditions(who, added)
	})
}

// pastedWords reads standard input, without its comment lines.
func (a *app) pastedWords() ([]string, error) {
	const limit = 4 << 20
	if a.diag.IsTerminal() {
		a.remark("reading addresses from standard input; ctrl-d ends them")
	}
	text, err := a.readStdin(limit)
	if err != nil {
		return nil, err
	}
	var words []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(" "+line, " #")
		words = append(words, strings.Fields(strings.ReplaceAll(line, ",", " "))...)
	}
	return words, nil
}

func (a *app) printAdditions(who desk.Person, additions []disclosure.Addition) (err error) {
	var rows [][]string
	var added, failed int
	for _, addition := range additions {
		switch name := escape.Line(addition.Repo + " " + addition.GHSA); {
		case addition.Error != "":
			if failed++; !who.PublicOnly {
				a.warn(addition.Error)
			}
		case addition.Known:
			rows = append(rows, []string{a.out.Paint(term.Faint, "known"), name, escape.Line(addition.File)})
		default:
			added++
			rows = append(rows, []string{a.out.Paint(term.Good, "added"), name, escape.Line(addition.File)})
		}
	}
	switch {
	case who.PublicOnly && a.json:
		err = emit(a.out, map[string]int{"added": added, "known": len(rows) - added, "failed": failed})
	case who.PublicOnly:
		a.out.Printf("%d added, %d known, %d failed", added, len(rows)-added, failed)
	case a.json:
		err = emit(a.out, additions...)
	default:
		a.out.Table("", rows)
	}
	if len(rows) > 0 {
		a.suggest(step{"disclosures", "see what moved and what went silent"})
	}
	if err != nil {
		return err
	}
	return failedIf(failed > 0)
}

func (a *app) submitCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "submit FILE",
		Short: "Send a draft as a private report, after showing it",
		Long: `Show a draft, ask, and send it as a private report, once only. If its repository
has private reporting off, the draft is watched until that is on.

A draft is Markdown whose frontmatter has repo and summary, and may have severity
or cvss, cwe, package, ecosystem and affected.`,
		Example: "  docket disclosures submit disclosures/gateway.md",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := a.path(args[0])
			return a.withAnyDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error { return a.submit(cmd.Context(), d, who, path, yes) })
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "send without asking")
	return cmd
}

func (a *app) submit(ctx context.Context, d *desk.Desk, who desk.Person, path string, yes bool) error {
	if who.PublicOnly {
		return cases.Refuse("a draft is shown before it is sent, and a CI log is public: submit it elsewhere, or list ci under confidential.allow")
	}
	s, err := d.SubmitDraft(ctx, who, path, func(draft *disclosure.Draft) error {
		a.printDraft(draft)
		if yes || a.diag.NewPrompter(a.Stdin).Confirm(ctx, fmt.Sprintf("send this to the maintainers of %s?", draft.Repo), false) {
			return nil
		}
		return cmp.Or(ctx.Err(), cases.Refuse("nothing was sent: answer y, or pass --yes"))
	})
	switch {
	case err != nil:
		return err
	case a.json:
		err = emit(a.out, s)
	case s.URL != "":
		a.out.Printf("sent as %s, and tracked as %s: %s", s.GHSA, s.Case, escape.Line(s.URL))
	}
	if err == nil && s.URL == "" {
		return fmt.Errorf("nothing was sent: the repository has private reporting off; the draft is watched as %s, and a check says when that is on", s.Case)
	}
	return err
}

// printDraft writes to standard error, where the question is asked.
func (a *app) printDraft(draft *disclosure.Draft) {
	r := draft.Report
	rows := [][]string{{"to", draft.Repo.String()}, {"summary", escape.Line(r.Summary)}, {"severity", r.Severity.String()}}
	if r.Vector != "" {
		rows[2][1] = escape.Line(r.Vector)
	}
	if len(r.CWEs) > 0 {
		rows = append(rows, []string{"weaknesses", vuln.JoinCWEs(r.CWEs)})
	}
	for _, v := range r.Vulnerabilities {
		rows = append(rows, []string{"affects", escape.Line(v.Package.Ecosystem + " " + v.Package.Name + " " + v.Affected)})
	}
	a.diag.Definitions("", rows)
	a.diag.Blank()
	a.diag.Wrap("  ", escape.Terminal(r.Description))
	a.diag.Blank()
	if draft.Redacted {
		a.warn("text that looks like a credential was taken out, as shown; if the report needs it, use GitHub's web form")
	}
}
