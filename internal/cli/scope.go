package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/feed"
	"docket/internal/scope"
	"docket/internal/term"
	"docket/internal/vuln"
	"docket/internal/watch"
)

func (a *app) scopeCommand() *cobra.Command {
	var profile string
	var replay, printSource bool
	cmd := &cobra.Command{
		Use:   "scope FILE... | --replay | --print",
		Short: "Classify the records of feed files by shape",
		Long: `Classify every record of feed files by the shape of its flaw, without keywords
and without a ledger. With --replay, show instead which past decisions the
profile would contradict.`,
		Example: `  docket scope nvdcve-2.0-2026.json.gz --profile tool-arguments
  docket scope --print --profile tool-arguments > profile.yml
  docket scope --replay --profile profile.yml`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if (len(files) > 0) == (replay || printSource) || (replay && printSource) {
				return cases.Refuse("give one of: feed files, --replay or --print")
			}
			if printSource && a.json {
				return cases.Refuse("--print writes YAML, and so takes no --json")
			}
			name, err := a.profileName(cmd.Context(), profile)
			if err != nil {
				return err
			}
			if printSource {
				return a.printProfile(name)
			}
			loaded, err := desk.LoadProfile(name)
			if err != nil {
				return err
			}
			if replay {
				return a.replay(cmd.Context(), loaded)
			}
			return a.classify(cmd.Context(), loaded, files)
		},
	}
	cmd.Flags().StringVar(&profile, "profile", "", "a `FILE`, or one of "+strings.Join(scope.Builtins(), ", ")+" (default: watch.profile)")
	cmd.Flags().BoolVar(&replay, "replay", false, "compare the profile with past decisions")
	cmd.Flags().BoolVar(&printSource, "print", false, "print a built-in profile, to copy and edit")
	return cmd
}

func (a *app) profileName(ctx context.Context, flag string) (string, error) {
	switch {
	case slices.Contains(scope.Builtins(), flag):
		return flag, nil
	case flag != "":
		return a.path(flag), nil
	}
	workspace, err := a.workspace(ctx)
	if err != nil {
		return "", err
	}
	return workspace.Watch.Profile, nil
}

func (a *app) printProfile(name string) error {
	source, ok := scope.Source(name)
	if !ok {
		return cases.Refuse("--print takes a built-in profile: %s", strings.Join(scope.Builtins(), " or "))
	}
	_, err := a.out.Write(source)
	return err
}

// A verdictLine is one record's verdict in JSON.
type verdictLine struct {
	ID        string   `json:"id"`
	Candidate bool     `json:"candidate"`
	Shape     string   `json:"shape"`
	Reasons   []string `json:"reasons"`
	Advice    string   `json:"advice,omitempty"`
}

func lineOf(id string, v scope.Verdict) verdictLine {
	return verdictLine{id, v.Candidate, v.Shape, cases.Lines(v.Reasons), v.Advice}
}

func (a *app) classify(ctx context.Context, profile *scope.Profile, files []string) error {
	for _, file := range files {
		if _, err := os.Stat(a.path(file)); err != nil {
			return refused(err)
		}
	}
	// The results are their own progress when they scroll past.
	bar := term.New(nil, a.Getenv).StartBar("")
	if !a.out.IsTerminal() {
		bar = a.diag.StartBar("starting")
	}
	defer bar.Stop()

	var records, candidates int
	readings := make([]cases.Reading, len(files))
	for i, file := range files {
		readings[i].Source = file
		for batch, err := range feed.ReadFile(ctx, a.path(file), feed.TextOnly()) {
			if err != nil {
				readings[i].Error = err.Error()
				break
			}
			for _, problem := range batch.Problems {
				readings[i].Problems = append(readings[i].Problems, problem.String())
			}
			admitted, err := a.printVerdicts(profile, batch.Records)
			if err != nil {
				return err
			}
			records, candidates = records+len(batch.Records), candidates+admitted
			bar.Set(file, batch.Done, batch.Total)
		}
	}
	bar.Stop()
	a.warnOfReadings(readings)
	a.remark("%s read with profile %s: %s, %s not", english.Plural(records, "record", ""), escape.Line(profile.Name()), english.Plural(candidates, "candidate", ""), number(records-candidates))
	return failedIf(slices.ContainsFunc(readings, cases.Reading.Failed))
}

func (a *app) printVerdicts(profile *scope.Profile, records []vuln.Record) (candidates int, err error) {
	var lines []verdictLine
	var table [][]string
	w := bufio.NewWriter(a.out)
	for i := range records {
		id, verdict := records[i].ID, profile.Judge(&records[i])
		word, style := "out", term.Faint
		if verdict.Candidate {
			word, style = "candidate", term.Caution
			candidates++
		}
		why := verdict.Reasons[0]
		switch {
		case a.json:
			lines = append(lines, lineOf(id, verdict))
		case a.out.IsTerminal():
			table = append(table, []string{escape.Line(id), a.out.Paint(style, word), a.out.Highlight(term.Plain, escape.Line(why.String()), why.Matches)})
		default:
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", escape.Line(id), word, escape.Line(verdict.Shape), escape.Line(why.String()))
		}
	}
	a.out.Table("", table)
	if err := emit(w, lines...); err != nil {
		return 0, err
	}
	return candidates, w.Flush()
}

// A contradictionLine is one line of "scope --replay --json".
type contradictionLine struct {
	verdictLine
	Ref         string            `json:"ref"`
	Disposition cases.Disposition `json:"disposition"`
	New         bool              `json:"new"`
}

func (a *app) replay(ctx context.Context, profile *scope.Profile) error {
	return a.withDesk(ctx, func(d *desk.Desk, _ desk.Person) error {
		contradicted := 0
		decisions, err := d.Replay(ctx, profile, func(clash watch.Contradiction) error {
			contradicted++
			return a.showContradiction(clash)
		})
		if err == nil {
			a.remark("profile %s contradicts %s of %s on scope", escape.Line(profile.Name()), number(contradicted), english.Plural(decisions, "past decision", ""))
		}
		return err
	})
}

func (a *app) showContradiction(clash watch.Contradiction) error {
	c, would := clash.Case, "filter"
	if a.json {
		return emit(a.out, contradictionLine{lineOf(c.ID.String(), clash.Verdict), c.Ref, c.Decision.Disposition, clash.Fresh})
	}
	if clash.Verdict.Candidate {
		would = "file"
	}
	if clash.Fresh {
		would = "now " + would
	}
	a.out.Wrap("", fmt.Sprintf("%s was decided %s, but this profile would %s it",
		a.out.Paint(term.Bold, escape.Line(c.Label())), escape.Line(c.Decision.Disposition.String()), would))
	a.view.Reasons(clash.Verdict.Reasons[:1])
	return nil
}
