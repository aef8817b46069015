package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"
	xterm "golang.org/x/term"

	"docket/internal/desk/threatmodel"
	"docket/internal/escape"
	"docket/internal/term"
	"docket/internal/threat"
)

// An interviewer asks on standard error, and reads a line for each answer.
type interviewer struct {
	screen *term.Screen
	lines  *bufio.Scanner
	// atTerminal is set if a person can be asked without having asked for it.
	atTerminal bool
}

func (a *app) newInterviewer() *interviewer {
	file, ok := a.Stdin.(*os.File)
	return &interviewer{a.diag, bufio.NewScanner(a.Stdin), ok && xterm.IsTerminal(int(file.Fd())) && a.diag.IsTerminal() && a.Getenv("CI") == ""}
}

// ask returns a line, or false at the end of the input or on an interrupt.
func (i *interviewer) ask(ctx context.Context, prompt string) (string, bool) {
	if ctx.Err() != nil {
		return "", false
	}
	fmt.Fprint(i.screen, prompt+" ")
	scanned := make(chan bool, 1)
	go func() { scanned <- i.lines.Scan() }()
	select {
	case ok := <-scanned:
		if ok {
			return strings.TrimSpace(i.lines.Text()), true
		}
	case <-ctx.Done():
	}
	i.screen.Blank()
	return "", false
}

func (i *interviewer) confirm(ctx context.Context, question string) bool {
	answer, _ := i.ask(ctx, question+" [y/N]")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// interview asks a model's open questions, files each answer as it is given, and
// returns the number that stay open.
func (i *interviewer) interview(ctx context.Context, model string) (int, error) {
	questions, err := threatmodel.Questions(model)
	open := len(questions)
	if open > 0 {
		i.screen.Wrap("", "The draft leaves "+english.Plural(open, "question", "")+" open. Enter skips one, and Ctrl-D ends the interview.")
	}
	for n, q := range questions {
		i.screen.Blank()
		i.screen.Wrap(fmt.Sprintf("%d/%d ", n+1, len(questions)), escape.Line(q.Text))
		answer, ok := i.answer(ctx, q)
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

// answer asks until it gets a choice, if the question has any, or a blank line.
func (i *interviewer) answer(ctx context.Context, q threat.Question) (string, bool) {
	for {
		answer, ok := i.ask(ctx, strings.TrimSpace(strings.Join(q.Choices, ", ")+" >"))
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
