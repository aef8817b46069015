package term

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// A Prompter asks questions on a screen, and reads a line for each answer.
type Prompter struct {
	screen *Screen
	input  io.Reader
	lines  *bufio.Scanner
}

// NewPrompter returns a prompter that reads input, which nothing else may read.
func (s *Screen) NewPrompter(input io.Reader) *Prompter {
	return &Prompter{screen: s, input: input, lines: bufio.NewScanner(input)}
}

// AtTerminal reports whether a person would see a question, and could answer it.
func (p *Prompter) AtTerminal() bool {
	file, ok := p.input.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && p.screen.IsTerminal()
}

// Ask returns a line, or false at the end of the input or once ctx has ended.
func (p *Prompter) Ask(ctx context.Context, prompt string) (string, bool) {
	if ctx.Err() != nil {
		return "", false
	}
	fmt.Fprint(p.screen, prompt+" ")
	scanned := make(chan bool, 1)
	go func() { scanned <- p.lines.Scan() }()
	select {
	case ok := <-scanned:
		if ok {
			return strings.TrimSpace(p.lines.Text()), true
		}
	case <-ctx.Done():
	}
	p.screen.Blank()
	return "", false
}

// Confirm asks for a yes or a no. An empty line gives the usual answer, and no
// line at all is a no.
func (p *Prompter) Confirm(ctx context.Context, question string, usual bool) bool {
	choices := " [y/N]"
	if usual {
		choices = " [Y/n]"
	}
	answer, ok := p.Ask(ctx, question+choices)
	if ok && answer == "" {
		return usual
	}
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}
