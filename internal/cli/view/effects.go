package view

import (
	"strings"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/term"
)

// Effects gives a line to each effect.
func (p Printer) Effects(effects []*cases.Effect) {
	styles := map[cases.EffectState]term.Style{cases.EffectSent: term.Good, cases.EffectFailed: term.Bad, cases.EffectUnknown: term.Bad}
	rows := make([][]string, len(effects))
	for i, e := range effects {
		rows[i] = []string{e.ID.String(), p.out.Paint(styles[e.State], string(e.State)), "", escape.Line(e.Action.String() + " " + e.Result)}
		if e.Case != 0 {
			rows[i][2] = e.Case.String()
		}
	}
	p.out.Table("  ", rows)
}

// EffectText shows exactly what an effect would send, and why it has not.
func (p Printer) EffectText(e *cases.Effect) {
	if e.Error != "" {
		p.out.Wrap("      ", p.out.Paint(term.Bad, escape.Line(e.Error)))
	}
	for _, text := range []string{e.Action.Title, e.Action.Text} {
		if text != "" {
			p.out.Wrap("      ", escape.Terminal(text))
		}
	}
}

// Proposed shows exactly what "docket approve" would send.
func (p Printer) Proposed(file *desk.File) {
	for _, e := range file.Effects {
		if e.State != cases.EffectProposed {
			continue
		}
		text := e.Action.Text
		if e.Action.Type == cases.ActionDispatch {
			text = string(e.Action.Params)
		}
		if text == "" {
			continue
		}
		p.Section("Would be sent: " + escape.Line(e.Action.String()))
		for line := range strings.SplitSeq(escape.Terminal(text), "\n") {
			p.out.Printf("  %s", line)
		}
	}
}
