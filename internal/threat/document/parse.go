package document

import (
	"slices"
	"strings"
)

// Parse reads a document. Any text is one; [Check] says what is wrong with it.
func Parse(data []byte) (*Document, error) {
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	p := parser{doc: &Document{}, lines: strings.Split(strings.TrimRight(text, "\n"), "\n")}
	for p.at < len(p.lines) {
		p.block()
	}
	return p.doc, nil
}

type parser struct {
	doc     *Document
	lines   []string
	at      int
	section Section
	// tabled is set once the section has had its table, and aside below a heading
	// that is not one of the six.
	tabled, aside bool
}

func (p *parser) line(offset int) string {
	if p.at+offset >= len(p.lines) {
		return ""
	}
	return strings.TrimSpace(p.lines[p.at+offset])
}

// take makes a block of the next lines. Without cells, their text is its only one.
func (p *parser) take(kind Kind, lines int, cells ...string) *Block {
	raw := strings.Join(p.lines[p.at:min(p.at+lines, len(p.lines))], "\n")
	if cells == nil {
		cells = []string{raw}
	}
	p.doc.Blocks = append(p.doc.Blocks, Block{Section: p.section, Kind: kind, Cells: cells, Line: p.at + 1, raw: raw})
	p.at += lines
	return &p.doc.Blocks[len(p.doc.Blocks)-1]
}

// until returns the number of lines up to and with the next that ends a block.
func (p *parser) until(ends func(line string) bool) int {
	n := 1
	for p.at+n < len(p.lines) && !ends(p.line(n)) {
		n++
	}
	return n + 1
}

func (p *parser) block() {
	switch line := p.line(0); {
	case line == recordsStart:
		n := p.until(func(line string) bool { return line == recordsEnd })
		if records, ok := readRecords(p.lines[p.at+1 : p.at+n-1]); ok {
			p.doc.drafted, p.at = records, p.at+n
		} else {
			p.take(Prose, n)
		}
	case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
		p.fence(line)
	case strings.HasPrefix(line, "#"):
		p.heading(line)
	case strings.Contains(line, "|") && isRule(p.line(1)) && !p.tabled && !p.aside && p.section != Notes:
		p.table()
	case (p.section == Goals || p.section == Notes) && !p.aside && isBullet(p.lines[p.at]):
		n := 1
		for p.line(n) != "" && strings.IndexAny(p.lines[p.at+n], " \t") == 0 {
			n++
		}
		p.take(Bullet, n, strings.TrimSpace(strings.Join(p.lines[p.at:p.at+n], "\n")[2:]))
	default:
		p.take(Prose, 1)
	}
}

func (p *parser) fence(line string) {
	info := strings.TrimLeft(line, line[:1])
	mark, kind := line[:len(line)-len(info)], Prose
	if strings.EqualFold(strings.TrimSpace(info), "mermaid") {
		kind = Diagram
	}
	p.take(kind, p.until(func(line string) bool { return strings.HasPrefix(line, mark) }))
}

func (p *parser) heading(line string) {
	title := strings.TrimLeft(line, "#")
	level := len(line) - len(title)
	title = strings.TrimLeft(strings.Join(strings.Fields(title), " "), " §")
	switch numbered := len(title) > 2 && title[0] >= '1' && title[0] <= '6' && strings.ContainsAny(title[1:2], ". )") && title[2]-'0' > 9; {
	case numbered && level <= 2:
		p.section, p.tabled, p.aside = Section(title[0]-'0'), false, false
		p.doc.headings = append(p.doc.headings, p.section)
	case level == 2 && !strings.EqualFold(title, "Leads"):
		p.aside = true
	}
	p.take(Prose, 1)
}

func (p *parser) table() {
	p.tabled = true
	p.take(Prose, 2, splitRow(p.line(0))...).head = true
	for {
		// People leave blank lines between rows.
		blanks := 0
		for p.at+blanks < len(p.lines) && p.line(blanks) == "" {
			blanks++
		}
		line := p.line(blanks)
		if !strings.Contains(line, "|") || blanks > 0 && (line[0] != '|' || isRule(p.line(blanks+1))) {
			return
		}
		p.at += blanks
		if cells := splitRow(line); slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
			p.take(Row, 1, cells...)
		} else {
			p.at++
		}
	}
}

func isRule(line string) bool {
	return strings.Contains(line, "-") && strings.Contains(line, "|") && strings.Trim(line, "|-: \t") == ""
}

func isBullet(line string) bool {
	return len(line) > 2 && strings.ContainsAny(line[:1], "-*+") && line[1] == ' '
}

func splitRow(line string) []string {
	line = strings.TrimPrefix(line, "|")
	var cells []string
	start := 0
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '|':
			cells, start = append(cells, strings.TrimSpace(line[start:i])), i+1
		}
	}
	if start < len(line) || cells == nil {
		cells = append(cells, strings.TrimSpace(line[start:]))
	}
	return cells
}
