package mention

import (
	"strings"
)

// A passage is a paragraph of a report, or a block of code or output.
type passage struct {
	lines []string
	code  bool
	// language is what the fence of a block says.
	language string
	// heading holds those that it stands under, a line each, and lead is the end
	// of the prose just before.
	heading, lead string
}

func (p passage) text() string { return strings.Join(p.lines, "\n") }

// leadIn returns the last sentence before the passage.
func (p passage) leadIn() string {
	lead := strings.TrimRight(p.lead, ".:* ")
	if ends := expressions().sentenceEnd.FindAllStringIndex(lead, -1); len(ends) > 0 {
		return lead[ends[len(ends)-1][1]:]
	}
	return lead
}

const maxLead = 300

// A splitter cuts a report into passages.
type splitter struct {
	passages []passage
	open     passage
	lead     string
	// headings holds the one in force at each level.
	headings [8]string
	// fence is the mark that will close the open block.
	fence string
	// spaced is set after an empty line that did not end the open passage.
	spaced bool
}

// split returns the passages of a text. Code counts as such with or without a
// fence, since mail has none.
func split(text string) []passage {
	var s splitter
	for line := range strings.Lines(text) {
		s.take(strings.TrimRight(line, " \t\r\n"))
	}
	s.close()
	return s.passages
}

func (s *splitter) take(line string) {
	re := expressions()
	if s.fence != "" {
		if before, closes := strings.CutSuffix(line, s.fence); closes {
			s.open.lines = append(s.open.lines, before)
			s.close()
		} else {
			s.open.lines = append(s.open.lines, line)
		}
		return
	}
	if strings.HasPrefix(line, ">") {
		line = strings.TrimPrefix(strings.TrimLeft(line, ">"), " ")
	}
	switch fence := re.fence.FindStringSubmatch(line); {
	case fence != nil:
		s.close()
		s.fence, s.open.code, s.open.language = fence[1], true, strings.ToLower(fence[2])
	case line == "":
		// Code goes on past an empty line, and so does a list of labelled facts.
		if n := len(s.open.lines); n > 0 && !s.open.code && !re.label.MatchString(s.open.lines[n-1]) {
			s.close()
		}
		s.spaced = len(s.open.lines) > 0
		return
	case s.isCode(line):
		s.add(line, true)
	case re.heading.MatchString(line) && !re.label.MatchString(line):
		s.close()
		s.enter(line)
		s.add(line, false)
		s.close()
	default:
		if s.spaced && !re.label.MatchString(line) {
			s.close()
		}
		s.add(line, false)
	}
	s.spaced = false
}

// enter starts a section. Below Markdown's six levels come a bold line and then
// a label with a colon.
func (s *splitter) enter(heading string) {
	const bold, label, longest = 6, 7, 50
	re, level := expressions(), label
	switch marks := len(heading) - len(strings.TrimLeft(heading, "#")); {
	case marks > 0:
		level = min(marks, bold) - 1
	case heading[0] == '*':
		level = bold
	}
	// What has no levels cannot show that "Example:" belongs to "Suggested fix:".
	if level >= bold && re.remedy.MatchString(s.headings[level]) && !re.section.MatchString(heading) {
		return
	}
	clear(s.headings[level:])
	// A long one is the report's title, and says nothing of the kind of text below.
	if len(heading) <= longest || level > 0 && len(heading) <= maxLead && re.remedy.MatchString(heading[:longest/2]) {
		s.headings[level] = heading
	}
}

func (s *splitter) isCode(line string) bool {
	re := expressions()
	if s.open.code && strings.ContainsAny(line[:1], " \t+-}/") && !re.listItem.MatchString(line) {
		return true
	}
	if s.open.code && strings.ContainsAny(line[:1], "+-") && !strings.Contains(line, "`") && strings.HasPrefix(s.open.lines[0], "diff ") {
		return true
	}
	return !strings.Contains(line, "`") && re.codeLine.MatchString(line)
}

func (s *splitter) add(line string, code bool) {
	if s.open.code != code {
		// The head of a function comes before the brace that shows it to be code.
		var head []string
		if n := len(s.open.lines); code && n > 0 && strings.TrimSpace(line) == "{" {
			head, s.open.lines = []string{s.open.lines[n-1]}, s.open.lines[:n-1]
		}
		s.close()
		s.open.code, s.open.lines = code, head
	}
	s.open.lines = append(s.open.lines, line)
}

func (s *splitter) close() {
	if p := s.open; len(p.lines) > 0 {
		p.heading, p.lead = strings.TrimSpace(strings.Join(s.headings[:], "\n")), s.lead
		s.passages = append(s.passages, p)
		if s.lead = ""; !p.code {
			s.lead = tail(p.text(), maxLead)
		}
	}
	s.open, s.fence = passage{}, ""
}

// IsListItem reports whether a line starts an item of a list, or a row of a table.
func IsListItem(line string) bool { return expressions().listItem.MatchString(line) }

// tail returns the last n bytes of a text.
func tail(text string, n int) string { return text[max(0, len(text)-n):] }
