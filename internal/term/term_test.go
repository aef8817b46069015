package term_test

import (
	"io"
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

func TestLinksAndPathsStayUsable(t *testing.T) {
	const link = "https://github.com/acme/gateway/security/advisories/GHSA-2345-6789-cfgh"
	var out strings.Builder
	screen := term.NewTerminal(&out, 40, false)
	screen.Wrap("link  ", link)
	if got, want := out.String(), "link  "+link+"\n"; got != want {
		t.Errorf("wrote %q, want %q", got, want)
	}
	if got, want := screen.FitPath("/srv/feeds/nvd.json", 12), "…ds/nvd.json"; got != want {
		t.Errorf("on a terminal: %q, want %q", got, want)
	}
	if got, want := term.New(nil, nil).FitPath("/srv/feeds/nvd.json", 12), "/srv/feeds/nvd.json"; got != want {
		t.Errorf("in a pipe: %q, want %q", got, want)
	}
}

func TestConfirm(t *testing.T) {
	for _, test := range []struct {
		typed       string
		usual, want bool
	}{
		{"YES\r\n", false, true}, {"\n", false, false}, {"\n", true, true}, {"n\n", true, false}, {"", true, false},
	} {
		prompter := term.New(io.Discard, nil).NewPrompter(strings.NewReader(test.typed))
		if got := prompter.Confirm(t.Context(), "Go on?", test.usual); got != test.want {
			t.Errorf("%q, where the usual answer is %t: got %t", test.typed, test.usual, got)
		}
	}
}
