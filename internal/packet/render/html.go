package render

import (
	"bufio"
	_ "embed"
	"html"
	"iter"
	"strconv"
	"strings"

	"docket/internal/escape"
	"docket/internal/packet"
)

//go:embed packet.css
var stylesheet string

// policy lets the page load and run nothing, should any text ever get past escaping.
const policy = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

// writeHTML writes by hand, since a template takes many times as long on
// thousands of findings. All text passes through [inline] or [block].
func writeHTML(w *bufio.Writer, p *packet.Packet) error {
	put(w, "<!doctype html>\n", `<html lang="en"><head><meta charset="utf-8">`,
		`<meta http-equiv="Content-Security-Policy" content="`, policy, `">`,
		`<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="referrer" content="no-referrer">`,
		"\n<title>", inline(title(p)), "</title>\n<style>\n", stylesheet, "</style></head>\n<body><main>\n")
	document{htmlPage{w}, p}.write()
	put(w, "</main></body></html>\n")
	return nil
}

func inline(s string) string { return html.EscapeString(escape.Line(s)) }
func block(s string) string  { return html.EscapeString(escape.Terminal(s)) }

type htmlPage struct{ w *bufio.Writer }

func (h htmlPage) spans(spans ...span) {
	for _, s := range spans {
		if s.link != "" {
			put(h.w, `<a href="`, inline(s.link), `">`)
		}
		switch s.style {
		case outside:
			put(h.w, inline(s.text))
		case own:
			put(h.w, block(s.text))
		case strong:
			put(h.w, "<strong>", inline(s.text), "</strong>")
		case mono:
			put(h.w, "<code>", inline(s.text), "</code>")
		case reference:
			put(h.w, `<a class="ref" href="#`, inline(s.text), `">`, inline(s.text), "</a>")
		case rating:
			word, rest, _ := strings.Cut(inline(s.text), " ")
			put(h.w, `<span class="rating `, strings.ToLower(word), `">`, word, "</span>")
			if rest != "" {
				put(h.w, " <small>", rest, "</small>")
			}
		}
		if s.link != "" {
			put(h.w, "</a>")
		}
	}
}

func (h htmlPage) element(tag string, spans ...span) {
	put(h.w, "<", tag, ">")
	h.spans(spans...)
	put(h.w, "</", tag, ">")
}

func (h htmlPage) banner(b packet.Banner) {
	put(h.w, `<blockquote class="banner"><strong>`, inline(b.Label), "</strong> ", inline(b.Text), "</blockquote>\n")
}

func (h htmlPage) cover(title, subtitle string, lines [][]span) {
	put(h.w, `<header><p class="eyebrow">`, inline(subtitle), "</p><h1>", inline(title), "</h1>\n")
	for _, line := range lines {
		h.paragraph(line...)
	}
	put(h.w, "</header>\n")
}

func (h htmlPage) heading(level int, anchor, text string) {
	tag := "h" + strconv.Itoa(level)
	put(h.w, "<", tag, ` id="`, inline(anchor), `">`, inline(text), "</", tag, ">\n")
}

func (h htmlPage) paragraph(spans ...span) {
	h.element("p", spans...)
	put(h.w, "\n")
}

func (h htmlPage) notice(label, text string) {
	put(h.w, `<p class="notice"><strong>`, inline(label), "</strong> ", inline(text), "</p>\n")
}

func (h htmlPage) list(items [][]span) {
	put(h.w, "<ul>")
	for _, item := range items {
		h.element("li", item...)
	}
	put(h.w, "</ul>\n")
}

func (h htmlPage) table(head []string, rows iter.Seq[[]span]) {
	put(h.w, "<table><thead><tr>")
	for _, name := range head {
		h.element("th", literal(name))
	}
	put(h.w, "</tr></thead><tbody>\n")
	for row := range rows {
		put(h.w, "<tr>")
		for _, cell := range row {
			if cell.style == own && cell.text == "0" {
				put(h.w, `<td class="zero">0</td>`)
			} else {
				h.element("td", cell)
			}
		}
		put(h.w, "</tr>\n")
	}
	put(h.w, "</tbody></table>\n")
}

func (h htmlPage) finding(e *packet.Entry, body func()) {
	put(h.w, `<article id="`, inline(e.ShortID), `" class="`, e.Rating().String(), `"><h3><span class="ref">`,
		inline(e.ShortID), "</span> ", inline(e.Title), "</h3>\n")
	body()
	put(h.w, "</article>\n")
}

func (h htmlPage) facts(facts []fact) {
	put(h.w, "<dl>")
	for _, f := range facts {
		put(h.w, "<div><dt>", inline(f.label), ": </dt>")
		h.element("dd", f.value...)
		put(h.w, "</div>")
	}
	put(h.w, "</dl>\n")
}

func (h htmlPage) prose(label, text string) {
	h.element("h4", literal(label))
	if text != "" {
		put(h.w, `<p class="prose">`, block(text), "</p>\n")
	}
}

func (h htmlPage) code(language, text string) {
	put(h.w, `<pre class="`, inline(language), `"><code>`)
	if text = block(text); language != "diff" {
		put(h.w, text)
	} else {
		for line := range strings.Lines(text) {
			put(h.w, `<span class="`, diffClass(line), `">`, line, "</span>")
		}
	}
	put(h.w, "</code></pre>\n")
}

func diffClass(line string) string {
	switch {
	case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "diff "):
		return "file"
	case strings.HasPrefix(line, "@@"):
		return "hunk"
	case line[0] == '+':
		return "add"
	case line[0] == '-':
		return "del"
	}
	return "same"
}
