// Package term lays out text for a terminal, and leaves it plain for a pipe.
//
// Its functions that take outside text say so, and escape it. The others take
// text that is already safe.
package term

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

const (
	minWidth = 40
	// maxProse is the widest that a paragraph stays easy to read.
	maxProse = 100
)

// A Screen is one output stream. It remembers the first error in writing to it.
type Screen struct {
	w io.Writer
	// width is 0 for a pipe, which is neither cut nor wrapped.
	width int
	color bool
	err   error
}

// New returns a screen that fits and colours its text if w is a terminal. It
// honours NO_COLOR, TERM=dumb and COLUMNS.
func New(w io.Writer, getenv func(string) string) *Screen {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return &Screen{w: w}
	}
	width, err := strconv.Atoi(getenv("COLUMNS"))
	if err != nil {
		width, _, _ = term.GetSize(int(file.Fd()))
	}
	if width <= 0 {
		width = 80
	}
	return NewTerminal(w, width, getenv("NO_COLOR") == "" && getenv("TERM") != "dumb")
}

// NewTerminal returns a screen that treats w as a terminal of a given width.
func NewTerminal(w io.Writer, width int, color bool) *Screen {
	return &Screen{w: w, width: max(width, minWidth), color: color}
}

// IsTerminal reports whether a person is likely to be looking.
func (s *Screen) IsTerminal() bool { return s.width > 0 }

// Width returns the number of columns, or 0 for a pipe.
func (s *Screen) Width() int { return s.width }

// Write implements [io.Writer], with no change to p.
func (s *Screen) Write(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.w.Write(p)
	}
	return n, s.err
}

// Err returns the first error in writing.
func (s *Screen) Err() error { return s.err }

// Printf writes one line. The terminal wraps it if it is long.
func (s *Screen) Printf(format string, args ...any) {
	fmt.Fprintf(s, format+"\n", args...)
}

// Blank writes an empty line.
func (s *Screen) Blank() { s.Printf("") }

// Fit writes one line, cut to the width.
func (s *Screen) Fit(line string) {
	line = strings.TrimRight(line, " ")
	if s.IsTerminal() {
		line = ansi.Truncate(line, s.width, "…")
	}
	s.Printf("%s", line)
}

// Wrap writes text of any number of lines after a lead, such as a bullet or an
// indent, wrapped to the width and aligned under its own first word. A lone
// URL stays whole, so that it can be followed.
func (s *Screen) Wrap(lead, text string) {
	indent := ansi.StringWidth(lead)
	if s.IsTerminal() && !isURL(text) {
		text = ansi.Wrap(strings.ReplaceAll(text, "\t", "    "), max(min(s.width, maxProse+indent)-indent, minWidth/2), "")
	}
	for line := range strings.SplitSeq(text, "\n") {
		s.Printf("%s", strings.TrimRight(lead+line, " "))
		lead = strings.Repeat(" ", indent)
	}
}

func isURL(text string) bool {
	return strings.HasPrefix(text, "https://") && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

// FitPath cuts a path to a number of columns, from the left, since its end
// tells most. A pipe gets it whole.
func (s *Screen) FitPath(path string, columns int) string {
	if excess := ansi.StringWidth(path) - columns; excess > 0 && s.IsTerminal() {
		return ansi.TruncateLeft(path, excess+1, "…")
	}
	return path
}

// Heading writes the title of a section.
func (s *Screen) Heading(title string) { s.Printf("%s", s.Paint(Bold, title)) }

// Align pads the cells of each row so that their columns line up, and joins
// them. A column that is empty throughout takes no room.
func Align(rows [][]string) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	lines := make([]string, len(rows))
	for r, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if widths[i] > 0 {
				line.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
			}
		}
		lines[r] = line.String()
	}
	return lines
}

// Table writes rows with their columns aligned, each cut to the width.
func (s *Screen) Table(indent string, rows [][]string) {
	for _, line := range Align(rows) {
		s.Fit(indent + line)
	}
}

// Definitions writes rows as Table does, but wraps the last cell of each instead
// of cutting it.
func (s *Screen) Definitions(indent string, rows [][]string) {
	leads := make([][]string, len(rows))
	for i, row := range rows {
		leads[i] = row[:len(row)-1]
	}
	for i, lead := range Align(leads) {
		s.Wrap(indent+lead, rows[i][len(rows[i])-1])
	}
}
