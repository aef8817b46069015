package term

import (
	"strings"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/vuln"
)

// A Style is a look from the terminal's own palette, so that it suits any theme.
type Style string

// The styles, as their SGR parameters.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Bad     Style = "31"
	Worst   Style = "1;31"
	Good    Style = "32"
	Caution Style = "33"
	Command Style = "36"
	Match   Style = "1;33"
)

// Paint gives text a style, where the screen shows styles.
func (s *Screen) Paint(style Style, text string) string {
	if !s.color || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[m"
}

// Severity returns a severity's name in its colour.
func (s *Screen) Severity(severity vuln.Severity) string {
	style := Faint
	switch severity {
	case vuln.Critical:
		style = Worst
	case vuln.High:
		style = Bad
	case vuln.Medium:
		style = Caution
	case vuln.Unknown:
		return s.Paint(style, "unrated")
	default:
	}
	return s.Paint(style, severity.String())
}

// Highlight escapes outside text, and paints it in a base style except where one
// of the words stands.
func (s *Screen) Highlight(base Style, text string, words []string) string {
	text = escape.Terminal(text)
	if !s.color {
		return text
	}
	var b strings.Builder
	for piece, matched := range cases.Highlights(text, words) {
		if matched {
			b.WriteString(s.Paint(Match, piece))
		} else {
			b.WriteString(s.Paint(base, piece))
		}
	}
	return b.String()
}
