// Package view draws cases, with their briefs and effects, for the command line.
package view

import (
	"time"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/term"
)

// A Printer draws on one screen. It escapes all outside text.
type Printer struct{ out *term.Screen }

// On returns a printer for a screen.
func On(screen *term.Screen) Printer { return Printer{screen} }

// Section starts a part of the output under a title, which must be safe text.
func (p Printer) Section(title string) {
	p.out.Blank()
	p.out.Heading(title)
}

// Facts holds named values, which may be outside text.
type Facts [][2]string

// Add leaves out an empty value.
func (f *Facts) Add(name, value string) {
	if value != "" {
		*f = append(*f, [2]string{name, value})
	}
}

// Facts draws named values in two columns.
func (p Printer) Facts(f Facts) {
	rows := make([][]string, len(f))
	for i, fact := range f {
		rows[i] = []string{p.out.Paint(term.Faint, fact[0]), escape.Line(fact[1])}
	}
	p.out.Definitions("  ", rows)
}

// addTime leaves out a zero time. Before is the start of the value.
func (f *Facts) addTime(name, before string, t time.Time) {
	if !t.IsZero() {
		f.Add(name, before+cases.FormatTime(t))
	}
}
