package disclosure

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"docket/internal/textfile"
	"docket/internal/yamlfile"
)

// errNoFrontmatter marks a Markdown file that is no disclosure, such as a README.
var errNoFrontmatter = errors.New("no frontmatter")

// A document is a Markdown file with YAML frontmatter, held so that an edit changes
// one value and no other byte. It is never written back through a YAML encoder.
type document struct {
	name string
	// mark is the byte order mark of a file in UTF-8. One in UTF-16 is saved as UTF-8.
	mark string
	// head runs to the end of the opening fence, and tail from the closing one.
	head, tail string
	// lines are those between the fences, each with its own line end.
	lines []string
	// fields are keyed in lower case, with "_" for "-".
	fields map[string]field
}

// A field is a key at the top level of the frontmatter.
type field struct {
	line   int // in document.lines
	values texts
}

// texts is a scalar or a list of them, as typed. It is empty for anything deeper.
type texts []string

func (t *texts) UnmarshalYAML(decode func(any) error) error {
	_ = decode((*[]string)(t)) // other programs keep what they like in their own keys
	return nil
}

func parseDocument(name string, data []byte) (*document, error) {
	d, text := &document{name: name}, string(textfile.Decode(data))
	if mark, ok := strings.CutSuffix(string(data), text); ok {
		d.mark = mark
	}
	opening, rest := cutLine(strings.TrimLeft(text, " \t\r\n"))
	if strings.TrimSpace(opening) != "---" {
		return nil, fmt.Errorf("%s: %w", name, errNoFrontmatter)
	}
	d.head = text[:len(text)-len(rest)]
	for rest != "" {
		line, after := cutLine(rest)
		if fence := strings.TrimRight(line, " \t\r\n\u00a0"); fence == "---" || fence == "..." {
			d.tail = rest
			return d, d.index()
		}
		d.lines, rest = append(d.lines, line), after
	}
	return nil, fmt.Errorf(`%s: the frontmatter does not end: add a line "---" after it`, name)
}

// cutLine splits text after its first line end: LF, CRLF or CR.
func cutLine(text string) (line, rest string) {
	end := strings.IndexAny(text, "\r\n") + 1
	switch {
	case end == 0:
		return text, ""
	case strings.HasPrefix(text[end-1:], "\r\n"):
		end++
	}
	return text[:end], text[end:]
}

// source returns the frontmatter after a blank line for each line before it, so that
// errors give the line in the file, and the number of those.
func (d *document) source() (yaml []byte, skipped int) {
	for rest := d.head; rest != ""; skipped++ {
		_, rest = cutLine(rest)
	}
	return []byte(strings.Repeat("\n", skipped) + strings.Join(d.lines, "")), skipped
}

func (d *document) index() error {
	source, skipped := d.source()
	var values map[string]texts
	lines, err := yamlfile.DecodeLines(d.name, source, &values)
	if err != nil {
		return err
	}
	d.fields = make(map[string]field, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if _, taken := d.fields[foldKey(key)]; taken {
			return fmt.Errorf("%s:%d: %q is given twice, in two spellings: remove one", d.name, lines[key], foldKey(key))
		}
		d.fields[foldKey(key)] = field{lines[key] - skipped - 1, values[key]}
	}
	return nil
}

func foldKey(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_")
}

// lookup returns the first of the keys that has a value, and that value.
func (d *document) lookup(keys ...string) (key, value string) {
	for _, key := range keys {
		if value := strings.TrimSpace(strings.Join(d.fields[key].values, ", ")); value != "" {
			return key, value
		}
	}
	return "", ""
}

func (d *document) get(keys ...string) string {
	_, value := d.lookup(keys...)
	return value
}

// fault reports a bad value at its line.
func (d *document) fault(key string, err error) error {
	_, skipped := d.source()
	return &yamlfile.Error{Name: d.name, Line: d.fields[key].line + skipped + 1, Err: fmt.Errorf("%s: %w", key, err)}
}

// body returns the Markdown after the frontmatter.
func (d *document) body() string {
	_, body := cutLine(d.tail)
	return strings.TrimSpace(textfile.WithLF(body))
}

func (d *document) bytes() []byte {
	return []byte(d.mark + d.head + strings.Join(d.lines, "") + d.tail)
}

// set gives a key a value in the quotes that it had, or adds the key at the end. An
// empty value removes the key. The result is parsed again, and the edit is refused
// unless that key alone has changed.
func (d *document) set(key, value string) error {
	if d.get(key) == value {
		return nil
	}
	edited := *d
	edited.lines = slices.Clone(d.lines)
	switch f, present := d.fields[key]; {
	case !present:
		edited.lines = append(edited.lines, d.indent()+key+": "+scalar(value, "")+d.lineEnd())
	case f.line < 0 || f.line >= len(d.lines):
	case value == "":
		edited.lines = slices.Delete(edited.lines, f.line, f.line+1)
	default:
		replaceValue(edited.lines[f.line:], len(f.values) > 0, value)
	}
	if edited.index() != nil || edited.get(key) != value || !reflect.DeepEqual(d.allBut(key), edited.allBut(key)) {
		return fmt.Errorf(`%s: cannot change %s and nothing else: write it on a line of its own, as "%[2]s: VALUE"`, d.name, key)
	}
	*d = edited
	return nil
}

// allBut returns everything that the frontmatter says, at any depth, but for one key.
func (d *document) allBut(key string) map[string]any {
	source, _ := d.source()
	values := map[string]any{}
	_ = yamlfile.Decode(d.name, source, &values) // index has accepted it
	maps.DeleteFunc(values, func(name string, _ any) bool { return foldKey(name) == key })
	return values
}

// indent returns the white space before the keys.
func (d *document) indent() string {
	for _, line := range d.lines {
		if holdsContent(line) {
			return line[:len(line)-len(strings.TrimLeft(line, " "))]
		}
	}
	return ""
}

func (d *document) lineEnd() string { return d.head[len(strings.TrimRight(d.head, "\r\n")):] }

func holdsContent(line string) bool {
	text := strings.TrimSpace(line)
	return text != "" && text[0] != '#'
}

// replaceValue rewrites the value of the key on the first of the lines. A value that
// does not follow its colon stands on the next line with content.
func replaceValue(lines []string, hasValue bool, value string) {
	at := 0
	start, end := valueSpan(lines[0], strings.IndexByte(lines[0], ':')+1)
	if below := slices.IndexFunc(lines[1:], holdsContent); hasValue && below >= 0 && strings.Trim(lines[0][start:end], "|>+-") == "" {
		at = below + 1
		start, end = valueSpan(lines[at], 0)
	}
	text := scalar(value, lines[at][start:end])
	if start == end {
		text = " " + text
	}
	lines[at] = lines[at][:start] + text + lines[at][end:]
}

// valueSpan finds the scalar that follows an offset, without any comment after it.
// Where there is none, the span is empty and at the offset.
func valueSpan(line string, from int) (start, end int) {
	if !holdsContent(line[from:]) {
		return from, from
	}
	start = len(line) - len(strings.TrimLeft(line[from:], " \t"))
	text := line[start:]
	if quote := text[0]; quote == '"' || quote == '\'' {
		return start, start + strings.IndexByte(text[1:], quote) + 2
	}
	for _, comment := range []string{" #", "\t#"} {
		text, _, _ = strings.Cut(text, comment)
	}
	return start, start + len(strings.TrimRight(text, " \t\r\n"))
}

// scalar writes a value in the quotes of the one that it replaces, or else in quotes
// only if it needs them.
func scalar(value, old string) string {
	quoted := strconv.Quote(value)
	special := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_./:@+", r)
	}
	switch {
	case strings.HasPrefix(old, "'") && quoted == `"`+value+`"`:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	case strings.HasPrefix(old, `"`), strings.ContainsFunc(value, special), strings.Trim(value, "-:@") != value, strings.EqualFold(value, "null"):
		return quoted
	}
	return value
}
