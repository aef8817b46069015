package web

import (
	"strings"

	"docket/internal/cases"
)

// A piece is a run of outside text, which the evidence may rest on.
type piece struct {
	Text    string
	Matched bool
}

func marked(text string, words []string) []piece {
	if len(words) == 0 {
		return []piece{{Text: text}}
	}
	var pieces []piece
	for text, matched := range cases.Highlights(text, words) {
		pieces = append(pieces, piece{text, matched})
	}
	return pieces
}

// A block is prose or code.
type block struct {
	Prose []piece
	Code  []codeLine
}

// A codeLine has the class "add", "del" or "hunk" in a diff.
type codeLine struct {
	Class  string
	Pieces []piece
}

// blocks sets the fenced code of a text apart from its prose. No other Markdown
// takes effect: a reader sees all that was written, comments and link targets too.
func blocks(text string, words []string) []block {
	var all []block
	var run strings.Builder
	var fence, language string
	flush := func() {
		switch content := strings.Trim(run.String(), "\r\n"); {
		case strings.TrimSpace(content) == "":
		case fence == "":
			all = append(all, block{Prose: marked(content, words)})
		default:
			all = append(all, block{Code: codeLines(content, words, language == "diff" || language == "patch")})
		}
		run.Reset()
	}
	for line := range strings.Lines(text) {
		mark, rest := cutFence(line)
		switch {
		case fence == "" && mark != "" && len(rest) <= maxLanguage && !strings.ContainsAny(rest, "` \t"):
			flush()
			fence, language = mark, strings.ToLower(rest)
		case fence != "" && strings.HasPrefix(mark, fence) && rest == "":
			flush()
			fence = ""
		default:
			run.WriteString(line)
		}
	}
	flush()
	return all
}

// maxLanguage keeps a message from hiding on a fence's own line, which is not shown.
const maxLanguage = 16

func cutFence(line string) (fence, rest string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	rest = strings.TrimLeft(line, line[:1])
	return line[:len(line)-len(rest)], strings.TrimSpace(rest)
}

func code(text string) []codeLine { return codeLines(text, nil, false) }
func diff(text string) []codeLine { return codeLines(text, nil, true) }

func codeLines(text string, words []string, isDiff bool) []codeLine {
	var lines []codeLine
	for text := range strings.Lines(text) {
		line := codeLine{Pieces: marked(strings.TrimRight(text, "\r\n"), words)}
		switch {
		case !isDiff:
		case strings.HasPrefix(text, "@@"), strings.HasPrefix(text, "+++ "), strings.HasPrefix(text, "--- "):
			line.Class = "hunk"
		case text[0] == '+':
			line.Class = "add"
		case text[0] == '-':
			line.Class = "del"
		}
		lines = append(lines, line)
	}
	return lines
}
