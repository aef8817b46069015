package workspace

import (
	"errors"
	"strings"

	"docket/internal/textfile"
	"docket/internal/yamlfile"
)

var errNoFrontmatter = errors.New("no frontmatter")

// decodeMarkdown reads a finding that a person wrote: the fields in frontmatter,
// and the prose under headings.
func decodeMarkdown(data []byte, into *record) error {
	content := strings.ReplaceAll(textfile.WithLF(string(data)), "\u00a0", " ")
	if strings.TrimSpace(content) == "" {
		return errEmpty
	}
	opening, rest, _ := strings.Cut(strings.TrimLeft(content, " \t\n"), "\n")
	if strings.TrimSpace(opening) != "---" {
		return errNoFrontmatter
	}
	start := len(content) - len(rest)
	end := start
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\n") == "---" {
			// Blank lines stand in for what came before, so that errors name the right line.
			padding := strings.Repeat("\n", strings.Count(content[:start], "\n"))
			if err := yamlfile.DecodeLoose("frontmatter", []byte(padding+content[start:end]), into); err != nil {
				return err
			}
			into.readBody(content[end+len(line):])
			return nil
		}
		end += len(line)
	}
	return errors.New("the frontmatter has no closing ---")
}

// readBody adds each section to its field. Text under any other heading stays
// with what came before, so that none is lost.
func (r *record) readBody(body string) {
	field, fence := &r.Description, ""
	var section strings.Builder
	flush := func() {
		content := strings.Trim(section.String(), "\n")
		if field == &r.Output || field == &r.Command || field == &r.Diff {
			content = unfence(content)
		}
		if *field != "" && content != "" {
			*field += "\n\n"
		}
		*field += text(content)
		section.Reset()
	}
	for line := range strings.Lines(body) {
		level := len(line) - len(strings.TrimLeft(line, "#"))
		switch mark := fenceOf(line); {
		case fence != "":
			if strings.HasPrefix(mark, fence) {
				fence = ""
			}
		case mark != "":
			fence = mark
		case level > 0 && r.fieldUnder(line[level:]) != nil:
			flush()
			field = r.fieldUnder(line[level:])
			continue
		case strings.HasPrefix(line, "# ") && (r.Title == "" || r.Title.line() == text(line[1:]).line()):
			r.Title = text(line[1:])
			continue
		}
		section.WriteString(line)
	}
	flush()
}

func (r *record) fieldUnder(heading string) *text {
	switch strings.ToLower(strings.Trim(heading, " \t\n:#")) {
	case "summary", "executive summary":
		return &r.Summary
	case "description", "details":
		return &r.Description
	case "impact":
		return &r.Impact
	case "mitigation", "remediation", "recommendation", "recommendations":
		return &r.Mitigation
	case "reasoning", "rationale":
		return &r.Reasoning
	case "command":
		return &r.Command
	case "evidence", "output", "reproduction", "proof of concept":
		return &r.Output
	case "patch", "diff":
		return &r.Diff
	}
	return nil
}

// fenceOf returns the run of backticks or tildes with which a line opens or
// closes a block of code, if it does.
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	return line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
}

// unfence returns the code in a text that is one fenced block, and any other
// text as it is.
func unfence(s string) string {
	opening, rest, _ := strings.Cut(strings.TrimSpace(s), "\n")
	fence := fenceOf(opening)
	code, closed := strings.CutSuffix(rest, "\n"+fence)
	if fence == "" || !closed || strings.Contains(code, "\n"+fence) {
		return s
	}
	return code + "\n"
}
