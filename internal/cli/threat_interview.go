package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"docket/internal/desk/threatmodel"
	"docket/internal/escape"
	"docket/internal/term"
	"docket/internal/threat"
)

// askHowToStart asks a person at a terminal what the flags have left unsaid.
func (a *app) askHowToStart(ctx context.Context, person *term.Prompter, r *threatmodel.Request) {
	if !r.Prior && !r.Bootstrap {
		r.Prior = person.Confirm(ctx, "Was this code audited before, or has it had an incident?", false)
	}
	if !r.Prior && !r.Bootstrap && r.Parent == "" && r.Seed == "" && len(r.Vulns) == 0 && isRepository(ctx, a.path(r.Repo)) {
		r.Bootstrap = person.Confirm(ctx, "Take its past fixes from git as evidence?", true)
	}
	r.Team = r.Team || person.Confirm(ctx, "Is a member of the team on hand to answer design questions?", false)
}

// interview asks a model's open questions, files each answer as it is given, and
// returns the number that stay open.
func (a *app) interview(ctx context.Context, person *term.Prompter, model string) (int, error) {
	questions, err := threatmodel.Questions(model)
	open := len(questions)
	if open > 0 {
		a.diag.Wrap("", "The draft leaves "+english.Plural(open, "question", "")+" open. Enter skips one, and Ctrl-D ends the interview.")
	}
	for n, q := range questions {
		a.diag.Blank()
		a.diag.Wrap(fmt.Sprintf("%d/%d ", n+1, len(questions)), escape.Line(q.Text))
		answer, ok := answerTo(ctx, person, q)
		if !ok {
			break
		}
		if answer == "" {
			continue
		}
		if open, err = threatmodel.Answer(model, map[string]string{q.ID: answer}); err != nil {
			break
		}
	}
	return open, err
}

// answerTo asks until it gets a choice, if the question has any, or a blank line.
func answerTo(ctx context.Context, person *term.Prompter, q threat.Question) (string, bool) {
	for {
		answer, ok := person.Ask(ctx, strings.TrimSpace(strings.Join(q.Choices, ", ")+" >"))
		if _, valid := q.Choose(answer); valid || !ok || answer == "" {
			return answer, ok
		}
	}
}

// printQuestions prints a model's open questions as a file for --answers.
func (a *app) printQuestions(model string) error {
	questions, err := threatmodel.Questions(model)
	if err != nil {
		return err
	}
	if a.json {
		return emit(a.out, questions...)
	}
	a.out.Printf("# Answer what you can, and pass this file to --answers.")
	for _, q := range questions {
		a.out.Printf("\n# %s", escape.Line(q.Text))
		if len(q.Choices) > 0 {
			a.out.Printf("# One of: %s", strings.Join(q.Choices, ", "))
		}
		a.out.Printf(`%s: ""`, q.ID)
	}
	return nil
}
