package rank

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"

	"docket/internal/patch"
	"docket/internal/symbols"
)

// A channel is a part of a commit in which words are looked for.
type channel uint8

const (
	inSubject channel = iota
	inBody
	inChangelog
	inTests
	inComments
	inAdded
	inRemoved
	inContext
	inNames
	channelCount
)

var channels = [channelCount]struct {
	name, says string
	trust      float64 // of a word's vote for a class
}{
	inSubject:   {"subject", "the subject has the words", 1},
	inBody:      {"body", "the message has the words", 0.6},
	inChangelog: {"changelog", "its changelog entry has the words", 0.8},
	inTests:     {"tests", "its tests have the words", 0.2},
	inComments:  {"comments", "the comments it adds have the words", 0.4},
	inAdded:     {"added", "the code it adds has the words", 0.25},
	inRemoved:   {"removed", "the code it removes has the words", 0.05},
	inContext:   {"context", "the code around it has the words", 0.05},
	inNames:     {"names", "its files and functions are named after", 0.3},
}

// How much of a change is read for words, in bytes. A fix is short, and the
// start of a long change says as much as the whole.
const (
	maxMessageBytes = 4096
	maxAddedBytes   = 3072 // of one file, as are the rest
	maxRemovedBytes = 1024
	maxContextEdits = 3
	contextBytes    = 240 // on each side of an edit
)

// A part is what a changed file is to a fix.
type part uint8

const (
	otherPart part = iota
	codePart
	testPart
	changelogPart
	docPart
	partCount
)

func partOf(file string) part {
	role := symbols.RoleOf(file)
	switch {
	case role == symbols.Test:
		return testPart
	case role == symbols.Source && isCode(file):
		return codePart
	case role != symbols.Vendored && isChangelog(file):
		return changelogPart
	case role == symbols.Documentation:
		return docPart
	}
	return otherPart
}

// isCode also knows templates, and languages that have no guard rules.
func isCode(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".tmpl", ".html", ".jsp", ".erb", ".twig", ".j2", ".ejs", ".hbs", ".vue", ".svelte", ".cs", ".kt", ".scala", ".swift", ".m",
		".ex", ".erl", ".lua", ".pl", ".pm", ".pyx", ".vy", ".move", ".cairo", ".zig", ".dart", ".groovy", ".hs", ".ml", ".clj":
		return true
	}
	return symbols.LanguageOf(file) != symbols.Unknown
}

// isChangelog knows single files, and folders of entries or of advisories.
func isChangelog(file string) bool {
	if symbols.LanguageOf(file) != symbols.Unknown {
		return false
	}
	for name := range strings.SplitSeq(strings.ToLower(file), "/") {
		name = strings.TrimPrefix(name, ".")
		for _, start := range [...]string{"change", "news", "history", "release-note", "release_note", "releasenote", "advisor"} {
			if strings.HasPrefix(name, start) {
				return true
			}
		}
	}
	return false
}

// evidence is what was read from one changed file, or from all of a commit.
type evidence struct {
	words [channelCount][]term
	files [partCount]int
	// The rest counts code alone, without its tests.
	added, removed int // lines
	edits          int
	statements     int // added lines that are neither blank nor comments
	conditions     int // added less removed, as are exits
	exits          int
	newFiles       int
	testLines      int
	notes          []note
	entries        []uint64 // hashes of the changelog lines that it wrote
}

func (e *evidence) add(other *evidence) {
	for ch, terms := range other.words {
		e.words[ch] = append(e.words[ch], terms...)
	}
	for p, n := range other.files {
		e.files[p] += n
	}
	e.added += other.added
	e.removed += other.removed
	e.edits += other.edits
	e.statements += other.statements
	e.conditions += other.conditions
	e.exits += other.exits
	e.newFiles += other.newFiles
	e.testLines += other.testLines
	e.notes = append(e.notes, other.notes...)
	e.entries = append(e.entries, other.entries...)
}

// A reader turns text into evidence. It serves one goroutine.
type reader struct{ words, comments *wordFinder }

func newReader() reader { return reader{newWordFinder(), newWordFinder()} }

// A diff is one file's contents, and the lines in which they differ.
type diff struct {
	path          string
	before, after []byte
	edits         []patch.Edit
}

func (r reader) readFile(p part, d diff, functions []string) *evidence {
	e := &evidence{}
	e.files[p] = 1
	switch p {
	case codePart:
		r.readCode(e, d, functions)
	case testPart:
		r.readTests(e, d)
	case changelogPart:
		r.readChangelog(e, d)
	default:
	}
	return e
}

func (r reader) readCode(e *evidence, d diff, functions []string) {
	inlineTests := symbols.InlineTests(symbols.LanguageOf(d.path), d.after)
	if i := slices.IndexFunc(d.edits, func(edit patch.Edit) bool { return edit.New.Start > inlineTests }); i >= 0 {
		r.readTests(e, diff{d.path, d.before, d.after, d.edits[i:]})
		e.files[testPart], d.edits = 1, d.edits[:i]
	}
	e.added, e.removed = patch.Count(d.edits)
	e.edits = len(d.edits)
	if len(d.before) == 0 && len(d.after) > 0 {
		e.newFiles = 1
	}
	for line := range changedLines(d.after, d.edits, newSide, maxAddedBytes) {
		if isComment(line) {
			find(r.comments, line)
			continue
		}
		find(r.words, line)
		e.statements++
		e.countFlow(line, 1)
	}
	e.words[inAdded], e.words[inComments] = r.words.take(), r.comments.take()
	for line := range changedLines(d.before, d.edits, oldSide, maxRemovedBytes) {
		if !isComment(line) {
			find(r.words, line)
			e.countFlow(line, -1)
		}
	}
	e.words[inRemoved] = r.words.take()
	for _, edit := range d.edits[:min(len(d.edits), maxContextEdits)] {
		find(r.words, d.before[max(0, edit.Old.Start-contextBytes):edit.Old.Start])
		find(r.words, d.before[edit.Old.End:min(len(d.before), edit.Old.End+contextBytes)])
	}
	e.words[inContext] = r.words.take()
	find(r.words, d.path)
	for _, name := range functions {
		find(r.words, name)
	}
	e.words[inNames] = r.words.take()
}

func (r reader) readTests(e *evidence, d diff) {
	for line := range changedLines(d.after, d.edits, newSide, maxAddedBytes) {
		find(r.words, line)
	}
	find(r.words, path.Base(d.path))
	e.words[inTests] = r.words.take()
	e.testLines, _ = patch.Count(d.edits)
}

func (e *evidence) countFlow(line []byte, sign int) {
	line = bytes.TrimPrefix(bytes.TrimLeft(line, "} "), []byte("else "))
	n := 0
	for n < len(line) && isLower(line[n]) {
		n++
	}
	switch string(line[:n]) {
	case "if", "elif", "elsif", "elseif", "unless", "require", "assert", "ensure":
		e.conditions += sign
	case "return", "raise", "throw", "goto", "revert", "break", "continue":
		e.exits += sign
	}
}

func oldSide(edit patch.Edit) patch.Span { return edit.Old }
func newSide(edit patch.Edit) patch.Span { return edit.New }

// changedLines yields the trimmed lines on one side of some edits that are not
// blank, up to a number of bytes.
func changedLines(content []byte, edits []patch.Edit, side func(patch.Edit) patch.Span, budget int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, edit := range edits {
			span := side(edit)
			text := content[span.Start:min(span.End, span.Start+budget)]
			budget -= len(text)
			for line := range bytes.Lines(text) {
				if line = bytes.TrimSpace(line); len(line) > 0 && !yield(line) {
					return
				}
			}
		}
	}
}

// isComment judges a trimmed line by its start alone.
func isComment(line []byte) bool {
	switch first, rest := line[0], line[1:]; first {
	case '/':
		return len(rest) > 0 && (rest[0] == '/' || rest[0] == '*')
	case '*', '#':
		return len(rest) == 0 || rest[0] == ' ' || rest[0] == '/'
	}
	return false
}

// readMessage adds the words of a message. What is left of it without trailers
// and such is its prose, whose length in bytes it returns.
func (r reader) readMessage(e *evidence, message string) (prose int) {
	message = strings.TrimSpace(message[:min(len(message), maxMessageBytes)])
	subject, body, _ := strings.Cut(message, "\n")
	find(r.words, subject)
	e.words[inSubject] = append(e.words[inSubject], r.words.take()...)
	for line := range strings.Lines(body) {
		if !isRoutineTrailer(line) {
			find(r.words, line)
			prose += len(strings.TrimSpace(line))
		}
	}
	e.words[inBody] = append(e.words[inBody], r.words.take()...)
	return prose
}

// isRoutineTrailer knows the lines, such as Signed-off-by, that tools add to
// every message.
func isRoutineTrailer(line string) bool {
	key, _, ok := strings.Cut(line, ": ")
	if !ok || !strings.Contains(key, "-") || strings.Contains(key, " ") {
		return false
	}
	key = strings.ToLower(key)
	return key != "reported-by" && key != "found-by" && key != "detected-by"
}
