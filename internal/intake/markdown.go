package intake

import (
	"strings"

	"docket/internal/escape"
)

// replyMarkdown renders a model's reply for GitHub. Paragraphs, lists and code
// keep their form. No link, image, HTML, mention, reference or command takes effect.
func replyMarkdown(text string) string {
	var blocks []string
	parts := strings.Split(escape.Terminal(text), "```")
	for i, part := range parts {
		language, code, fenced := strings.Cut(part, "\n")
		switch {
		case strings.TrimSpace(part) == "":
		case fenced && keepsAsCode(parts, i):
			blocks = append(blocks, escape.CodeBlock(language, code))
		default:
			blocks = append(blocks, proseMarkdown(part))
		}
	}
	return breakUp(strings.Join(blocks, "\n\n"), commands().anywhere)
}

// keepsAsCode reports whether part i lies between two delimiters. Code with an
// at sign is rendered as prose, so that no mention rests on how a fence is parsed.
func keepsAsCode(parts []string, i int) bool {
	return i%2 == 1 && i < len(parts)-1 && !strings.Contains(parts[i], "@")
}

func proseMarkdown(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		marker, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		numbered := len(marker) > 1 && len(marker) < 4 && strings.TrimLeft(marker, "0123456789") == "."
		if marker == "-" || marker == "*" || numbered {
			lines = append(lines, marker+" "+inlineMarkdown(rest))
		} else {
			lines = append(lines, breakUp(inlineMarkdown(line), commands().inProse))
		}
	}
	return strings.Join(lines, "\n")
}

func inlineMarkdown(line string) string {
	var b strings.Builder
	parts := strings.Split(escape.Line(line), "`")
	// Prose is escaped a run at a time, so that no mention is pieced together
	// across a delimiter that was dropped.
	prose := ""
	for i, part := range parts {
		if !keepsAsCode(parts, i) || strings.TrimSpace(part) == "" || strings.Contains(part, "|") {
			prose += part
			continue
		}
		b.WriteString(spaced(prose) + escape.CodeSpan(part))
		prose = ""
	}
	return strings.TrimSpace(b.String() + spaced(prose))
}

// spaced escapes text, and keeps a space at either end.
func spaced(text string) string {
	escaped := escape.Markdown(text)
	if strings.HasPrefix(text, " ") {
		escaped = " " + escaped
	}
	if strings.HasSuffix(text, " ") && escaped != " " {
		escaped += " "
	}
	return escaped
}
