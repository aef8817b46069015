package term_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"docket/internal/term"
)

func TestTerminalTextFitsAndAligns(t *testing.T) {
	var out strings.Builder
	screen := term.NewTerminal(&out, 40, true)
	long := strings.Repeat("wide 界 ", 12)
	screen.Table("", [][]string{{screen.Paint(term.Bold, "D-1"), "", long}, {"D-100", "", "short"}})
	screen.Definitions("  ", [][]string{{"name", long}})

	lines := strings.Split(ansi.Strip(out.String()), "\n")
	for _, line := range lines {
		if ansi.StringWidth(line) > 40 {
			t.Errorf("too wide: %q", line)
		}
	}
	if !strings.HasPrefix(lines[0], "D-1    wide") || !strings.HasSuffix(lines[0], "…") || lines[1] != "D-100  short" {
		t.Errorf("the table is %q", lines[:2])
	}
	if got := strings.Count(strings.Join(lines[2:], ""), "界"); got != 12 {
		t.Errorf("wrapping kept %d of 12 words", got)
	}
}

func TestHighlight(t *testing.T) {
	text, words := "Exec calls\x1b[2J noexec", []string{"exec"}
	if got, want := term.NewTerminal(nil, 80, true).Highlight(term.Plain, text, words), "\x1b[1;33mExec\x1b[m calls\\x1b[2J noexec"; got != want {
		t.Errorf("on a terminal: %q, want %q", got, want)
	}
	if got, want := term.New(nil, nil).Highlight(term.Faint, text, words), `Exec calls\x1b[2J noexec`; got != want {
		t.Errorf("in a pipe: %q, want %q", got, want)
	}
}
