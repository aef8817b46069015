package render

import (
	"bufio"
	"iter"
	"strings"

	"docket/internal/escape"
	"docket/internal/packet"
	"docket/internal/packet/scrub"
)

func writeMarkdown(w *bufio.Writer, p *packet.Packet) error {
	var pairs []string
	for _, marker := range scrub.Markers() {
		pairs = append(pairs, escape.Markdown(string(marker)), `\`+string(marker))
	}
	document{&markdown{w: w, markers: strings.NewReplacer(pairs...)}, p}.write()
	return nil
}

type markdown struct {
	w *bufio.Writer
	// markers spells an escaped redaction marker so that the source shows it too.
	markers *strings.Replacer
	started bool
}

// block starts a block, after a blank line.
func (m *markdown) block(texts ...string) {
	if m.started {
		put(m.w, "\n")
	}
	m.started = true
	put(m.w, texts...)
}

func (m *markdown) readable(escaped string) string {
	if !strings.Contains(escaped, "&lt;REDACTED") {
		return escaped
	}
	return m.markers.Replace(escaped)
}

func (m *markdown) escape(s string) string { return m.readable(escape.Markdown(s)) }

func (m *markdown) spans(spans ...span) {
	for _, s := range spans {
		switch s.style {
		case outside:
			s.text = m.escape(s.text)
		case strong:
			s.text = "**" + m.escape(s.text) + "**"
		case mono, reference:
			s.text = escape.CodeSpan(s.text)
		case own, rating:
		}
		if s.link != "" {
			put(m.w, "[", s.text, "](", s.link, ")")
		} else {
			put(m.w, s.text)
		}
	}
}

func (m *markdown) banner(b packet.Banner) { m.block("> **", b.Label, "** ", m.escape(b.Text), "\n") }

func (m *markdown) cover(title, subtitle string, lines [][]span) {
	m.heading(1, "", title)
	m.paragraph(text(subtitle))
	for _, line := range lines {
		m.paragraph(line...)
	}
}

func (m *markdown) heading(level int, _, text string) {
	m.block(strings.Repeat("#", level), " ", m.escape(text), "\n")
}

func (m *markdown) paragraph(spans ...span) {
	m.block()
	m.spans(spans...)
	put(m.w, "\n")
}

func (m *markdown) notice(label, text string) { m.block("**", label, "** ", m.escape(text), "\n") }

func (m *markdown) list(items [][]span) {
	m.block()
	for _, item := range items {
		put(m.w, "- ")
		m.spans(item...)
		put(m.w, "\n")
	}
}

func (m *markdown) table(head []string, rows iter.Seq[[]span]) {
	m.block("| ", strings.Join(head, " | "), " |\n", strings.Repeat("|---", len(head)), "|\n")
	for row := range rows {
		for _, cell := range row {
			put(m.w, "| ")
			m.spans(cell)
			put(m.w, " ")
		}
		put(m.w, "|\n")
	}
}

func (*markdown) charts(*packet.Packet) {}

func (m *markdown) finding(e *packet.Entry, body func()) {
	m.block("### ", e.ShortID, ": ", m.escape(e.Title), "\n")
	body()
}

func (m *markdown) facts(facts []fact) {
	m.block()
	for _, f := range facts {
		put(m.w, "- ", f.label, ": ")
		m.spans(f.value...)
		put(m.w, "\n")
	}
}

func (m *markdown) prose(label, text string) {
	m.block("**", label, "**\n")
	if text != "" {
		// As a quotation, outside text cannot pass for a line of the packet's own.
		m.block(m.readable(escape.MarkdownQuote(text)), "\n")
	}
}

func (m *markdown) code(language, text string) { m.block(escape.CodeBlock(language, text), "\n") }
