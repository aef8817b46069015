package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk/threatmodel"
	"docket/internal/escape"
	"docket/internal/history"
	"docket/internal/privatefs"
	"docket/internal/threat"
	"docket/internal/yamlfile"
)

// threatFlags are the flags of threat-model.
type threatFlags struct {
	threatmodel.Request
	check, auto, interview, questions bool
	answers                           string
}

func (a *app) threatCommand() *cobra.Command {
	f := threatFlags{Request: threatmodel.Request{Options: history.Options{Limits: history.DefaultLimits()}}}
	cmd := &cobra.Command{
		Use:   "threat-model [DIR] | --check [FILE|DIR]",
		Short: "Draft, refresh or check a threat model",
		Long: `Draft threat-model.md from a repository or a plain folder: its assets, actors and
trust boundaries, and the attacker goals to test. No language model is used, and
the draft holds no verdict. A model that is already there is refreshed: its ids
and your edits are kept.

Past fixes become evidence with --bootstrap, which a terminal offers, or when
another trigger fires: T1 --parent, --vulns or --seed; T2 --prior; T3 the code
speaks of a parent; T4 it holds an earlier report.

Exit status: 0 done; 1 a named input could not be read, or --check found a
problem; 2 usage or refused input; 3 the repository cannot be read.`,
		Example: `  docket threat-model --bootstrap                 # writes audit_1/threat-model.md
  docket threat-model ../client --out /tmp/audit --parent ../amm --vulns audit.pdf
  docket threat-model --questions > answers.yml   # fill it in, then: --answers answers.yml
  docket threat-model --check docs/threat-model.md --pin HEAD`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runThreat(cmd, &f, args) },
	}
	flags := cmd.Flags()
	declareCode(flags, &f.Options)
	declareVulns(flags, &f.Options)
	declareParent(flags, &f.Options)
	flags.StringVar(&f.Out, "out", "", "the `DIR` for the model and its working material (default: audit_1)")
	flags.BoolVar(&f.Bootstrap, "bootstrap", false, "start from history, whether or not a trigger fires")
	flags.BoolVar(&f.Prior, "prior", false, "there was an earlier audit or incident")
	flags.StringVar(&f.Seed, "seed", "", "an earlier threat model `FILE`, whose ids and text are kept")
	flags.StringArrayVar(&f.DesignDocs, "design-doc", nil, "a `FILE` that says how the code is meant to work; repeats")
	flags.IntVar(&f.Cap, "cap", f.Cap, "list `N` crossings with a check, N without, and N/2 goals with evidence")
	flags.BoolVar(&f.auto, "auto", false, "ask nothing, even in a terminal")
	flags.BoolVar(&f.interview, "interview", false, "ask what the draft leaves open")
	flags.BoolVar(&f.questions, "questions", false, "draft, and print the open questions as an answers file")
	flags.StringVar(&f.answers, "answers", "", "take the interview's answers from this YAML `FILE`")
	flags.BoolVar(&f.check, "check", false, "check a threat model and its citations, at its own commit or --pin")
	cmd.MarkFlagsMutuallyExclusive("check", "interview", "questions", "answers")
	cmd.MarkFlagsMutuallyExclusive("auto", "interview")
	return cmd
}

func (a *app) runThreat(cmd *cobra.Command, f *threatFlags, args []string) error {
	var file string
	switch {
	case len(args) == 0:
	case f.check && !privatefs.IsDir(a.path(args[0])):
		file = args[0]
	case f.Repo != "":
		return cases.Refuse("name the code once, as DIR or with --repo")
	default:
		f.Repo = args[0]
	}
	if f.interview && a.json {
		return cases.Refuse("--interview needs a person: with --json, use --questions and --answers")
	}
	around, err := a.completeCode(cmd, &f.Options)
	if err != nil {
		return err
	}
	f.Out = cmp.Or(f.Out, threatmodel.DefaultFolder(around.root))
	if f.check {
		return a.checkThreatModel(cmd.Context(), cmp.Or(file, f.ModelPath()), f.Request)
	}
	return a.draftThreatModel(cmd.Context(), f)
}

func (a *app) draftThreatModel(ctx context.Context, f *threatFlags) error {
	answers := map[string]string{}
	if f.answers != "" {
		if err := yamlfile.Read(a.path(f.answers), &answers); err != nil {
			return refused(err)
		}
	}
	f.Team = f.interview
	person := a.diag.NewPrompter(a.Stdin)
	if person.AtTerminal() && a.Getenv("CI") == "" && !f.auto && !f.questions && f.answers == "" && !a.json {
		a.askHowToStart(ctx, person, &f.Request)
	}
	bar := a.diag.StartBar("drafting")
	draft, err := threatmodel.Draft(ctx, f.Request)
	bar.Stop()
	if err != nil {
		return historyError(err)
	}
	for _, problem := range draft.Problems {
		a.warn(problem)
	}
	open := draft.Questions
	switch {
	case f.questions:
		return cmp.Or(a.printQuestions(draft.Path), failedIf(draft.Failed))
	case f.Team:
		draft.Questions, err = a.interview(ctx, person, draft.Path)
	case f.answers != "":
		draft.Questions, err = threatmodel.Answer(draft.Path, answers)
	}
	if err != nil {
		return err
	}
	if draft.Questions < open {
		draft.Mode = threat.ModeOf(len(draft.Triggers) > 0, true)
	}
	return cmp.Or(a.printThreatDraft(draft), failedIf(draft.Failed))
}

// printThreatDraft prints counts, ids and names from the code, and so is fit for the log of a CI job.
func (a *app) printThreatDraft(d *threatmodel.Result) error {
	if a.json {
		return emit(a.out, d)
	}
	a.out.Printf("mode %s; triggers: %s", d.Mode, cmp.Or(strings.Join(d.Triggers, "; "), "none"))
	a.out.Table("  ", [][]string{
		{number(d.Entries), english.PluralWord(d.Entries, "entry point", "")},
		{number(d.Unvalidated), english.PluralWord(d.Unvalidated, "crossing", "") + " with no check found"},
		{number(d.Goals), fmt.Sprintf("%s, %d with evidence", english.PluralWord(d.Goals, "attacker goal", ""), d.Evidenced)},
		{number(d.Questions), english.PluralWord(d.Questions, "open question", "")},
	})
	if c := d.Changes; c != nil {
		list := func(lead string, rows []string) {
			a.out.Wrap(lead, cmp.Or(escape.Line(strings.Join(rows, ", ")), "none"))
		}
		list("added: ", c.Added)
		list("retired: ", c.Retired)
		list("re-cited: ", c.Recited)
		list("unverified: ", c.Unverified)
	}
	a.out.Printf("wrote %s", escape.Line(d.Path))
	if len(d.Triggers) == 0 && d.HasHistory {
		a.remark("the goals rest on the code alone: --bootstrap adds its past fixes, from git")
	}
	if d.Questions > 0 && a.diag.IsTerminal() {
		a.remark("--interview asks the open questions, and --questions prints them")
	}
	return nil
}

func (a *app) checkThreatModel(ctx context.Context, file string, opts threatmodel.Request) error {
	problems, err := threatmodel.Check(ctx, file, opts)
	if err != nil {
		return historyError(err)
	}
	if a.json {
		return cmp.Or(emit(a.out, problems...), failedIf(len(problems) > 0))
	}
	for _, p := range problems {
		a.out.Printf("%s:%d: %s: %s", escape.Line(file), max(p.Line, 1), p.Rule, escape.Line(p.Message))
	}
	if len(problems) == 0 {
		a.out.Printf("%s keeps the rules, and its citations hold", escape.Line(file))
	}
	return failedIf(len(problems) > 0)
}
