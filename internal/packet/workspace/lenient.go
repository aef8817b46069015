package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/textfile"
)

var errEmpty = errors.New("the file is empty")

// unmarshal decodes one object. Its errors are worded here, since the library's
// vary from run to run and a packet must not.
func unmarshal(data []byte, into any) error {
	if trimmed := bytes.TrimSpace(data); len(trimmed) == 0 {
		return errEmpty
	} else if trimmed[0] != '{' {
		return errors.New("not one JSON object")
	}
	err := json.Unmarshal(data, into,
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("broken JSON: the file is cut short")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		return fmt.Errorf("broken JSON on line %d: %w", line, syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s has the wrong type", semantic.JSONPointer)
	}
	return err
}

// A text is a field that should be a string, and takes any value: null is empty,
// a list is its items on lines, and anything else is as it was written.
type text string

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (t *text) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	switch kind := d.PeekKind(); {
	case kind == '"':
		token, err := d.ReadToken()
		if err == nil {
			*t = text(token.String())
		}
		return err
	case kind == 'n':
		return d.SkipValue()
	case kind == '[' && d.StackDepth() < maxListDepth:
		var items many[text]
		err := items.UnmarshalJSONFrom(d)
		*t = text(strings.Join(lines(items), "\n"))
		return err
	}
	value, err := d.ReadValue()
	*t = text(value)
	return err
}

const maxListDepth = 4

func (t text) line() string { return strings.TrimSpace(string(t)) }

// prose is the text with one kind of line ending.
func (t text) prose() string { return textfile.WithLF(t.line()) }

// word is the text as a constant is spelled, whatever its case and separators.
func (t text) word() string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToUpper(textfile.Keyword(string(t))), "-", "_"), " ", "_")
}

func (t text) isTrue() bool { return t.word() == "TRUE" || t.word() == "YES" || t == "1" }

// count returns a positive whole number, or 0 for anything else.
func (t text) count() int {
	n, err := strconv.ParseUint(strings.TrimSuffix(textfile.Keyword(string(t)), ".0"), 10, 30)
	if err != nil {
		return 0
	}
	return int(n)
}

// many is a list, for which a single item may stand.
type many[T any] []T

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (m *many[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if kind := d.PeekKind(); kind == '[' || kind == 'n' {
		return json.UnmarshalDecode(d, (*[]T)(m))
	}
	*m = make([]T, 1)
	return json.UnmarshalDecode(d, &(*m)[0])
}

// lines returns the items that are not blank.
func lines(items []text) []string {
	var kept []string
	for _, item := range items {
		if line := item.line(); line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}
