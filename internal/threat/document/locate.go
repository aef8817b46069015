package document

import (
	"fmt"
	"path"
	"strings"

	"docket/internal/filetree"
	"docket/internal/symbols"
)

// A source reads the lines of a tree's files, each file once.
type source struct {
	tree  *filetree.Tree
	files map[string][]string
}

func newSource(tree *filetree.Tree) *source {
	if tree == nil {
		return nil
	}
	return &source{tree, map[string][]string{}}
}

// lines returns the lines of a file with their spacing evened, or nil if it cannot be read.
func (s *source) lines(name string) []string {
	lines, ok := s.files[name]
	if !ok {
		content, _ := s.tree.ReadText(name) // a file that cannot be read has no line to cite
		for line := range strings.Lines(string(content)) {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
		s.files[name] = lines
	}
	return lines
}

// verify returns a citation with its whole path, which people often shorten, or
// says why it names no lines.
func (s *source) verify(c Citation) (Citation, error) {
	if _, ok := s.tree.Lookup(c.Path); !ok {
		var matches []string
		for _, entry := range s.tree.Files() {
			if strings.HasSuffix(entry.Path, "/"+c.Path) {
				matches = append(matches, entry.Path)
			}
		}
		switch len(matches) {
		case 0:
			return c, fmt.Errorf("%s: there is no such file", c)
		case 1:
			c.Path = matches[0]
		default:
			return c, fmt.Errorf("%s: %d files have that name, so give more of the path", c, len(matches))
		}
	}
	if n := len(s.lines(c.Path)); c.Line < 1 || c.Last > n {
		return c, fmt.Errorf("%s: the file has %d lines", c, n)
	}
	return c, nil
}

// follow returns where the line that a citation named in an earlier tree is in
// this one. A line that was rewritten is followed to the function that held it.
func (s *source) follow(earlier *source, c Citation) (Citation, bool) {
	const aroundToMove = 3 // lines that must agree for a move to another file
	before := earlier.lines(c.Path)
	moved := func(name string, line int) (Citation, bool) {
		return Citation{name, line, min(line+c.Last-c.Line, len(s.lines(name)))}, true
	}
	line, around := bestLine(before, c.Line, s.lines(c.Path))
	if line > 0 && around > 0 {
		return moved(c.Path, line)
	}
	best, bestAround := c, aroundToMove-1
	for _, entry := range s.tree.Files() {
		if _, existed := earlier.tree.Lookup(entry.Path); !existed && path.Ext(entry.Path) == path.Ext(c.Path) {
			if line, around := bestLine(before, c.Line, s.lines(entry.Path)); around > bestAround {
				best, bestAround = Citation{Path: entry.Path, Line: line}, around
			}
		}
	}
	if best.Path != c.Path {
		return moved(best.Path, best.Line)
	}
	if line > 0 && len(before[c.Line-1]) > len("return nil, err") {
		return moved(c.Path, line)
	}
	if holder, ok := symbols.Enclosing(earlier.functions(c.Path), c.Line); ok {
		for _, fn := range s.functions(c.Path) {
			if fn.Name == holder.Name {
				return Citation{c.Path, fn.Start, fn.Start}, true
			}
		}
	}
	return c, false
}

func (s *source) functions(name string) []symbols.Function {
	content, _ := s.tree.ReadText(name) // a file that is gone has no functions
	return symbols.Functions(symbols.LanguageOf(name), content)
}

// bestLine returns the line of after that equals a line of before and has most
// of its neighbours, and how many. The nearer of two wins, and 0 is none.
func bestLine(before []string, line int, after []string) (best, around int) {
	const window = 6
	distance := func(n int) int { return max(n-line, line-n) }
	for i, text := range after {
		if text != before[line-1] {
			continue
		}
		agree := 0
		for offset := -window; offset <= window; offset++ {
			a, b := line-1+offset, i+offset
			if offset != 0 && a >= 0 && b >= 0 && a < len(before) && b < len(after) && before[a] == after[b] && before[a] != "" {
				agree++
			}
		}
		if best == 0 || agree > around || agree == around && distance(i+1) < distance(best) {
			best, around = i+1, agree
		}
	}
	return best, around
}
