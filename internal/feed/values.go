package feed

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/vuln"
)

// A scalar is a string, number or boolean as text. Feeds made from YAML or
// spreadsheets do not keep them apart.
type scalar string

func (s *scalar) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	switch kind := token.Kind(); {
	case err != nil:
		return err
	case kind == '{' || kind == '[':
		return fmt.Errorf("it cannot be %s", describeKind(kind))
	case kind != 'n':
		*s = scalar(strings.TrimSpace(token.String()))
	}
	return nil
}

// isSet reports whether the value is anything but a way to write "no".
func (s scalar) isSet() bool {
	switch strings.ToLower(string(s)) {
	case "", "false", "no", "0", "null", "none", "~":
		return false
	}
	return true
}

// oneOrMany is a list that may be written as its only element.
type oneOrMany[T any] []T

func (l *oneOrMany[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if kind := dec.PeekKind(); kind == '[' || kind == 'n' {
		return json.UnmarshalDecode(dec, (*[]T)(l))
	}
	*l = make([]T, 1)
	return json.UnmarshalDecode(dec, &(*l)[0])
}

// A reference is a URL, bare or as a member of an object.
type reference struct {
	URL string `json:"url"`
}

func (r *reference) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		return json.UnmarshalDecode(dec, &r.URL)
	}
	type object reference
	return json.UnmarshalDecode(dec, (*object)(r))
}

// A cweList is weaknesses as people write them: 78, "78", "CWE-78, CWE-88",
// "CWE-78: OS Command Injection", or a list of those.
type cweList struct {
	ids []vuln.CWE
	// unread is the first entry that names no weakness and is no placeholder.
	unread string
}

func (l *cweList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var entries oneOrMany[scalar]
	if err := entries.UnmarshalJSONFrom(dec); err != nil {
		return err
	}
	for _, entry := range entries {
		text, before := string(entry), len(l.ids)
		l.ids = appendCWEs(l.ids, text)
		if len(l.ids) == before && entry.isSet() && cleanName(text) != "" && !strings.HasPrefix(strings.ToUpper(text), "NVD-CWE-") {
			l.unread = cmp.Or(l.unread, text)
		}
	}
	return nil
}

// appendCWEs appends the weaknesses that text lists, or else those that it
// names as "CWE-78" among other words.
func appendCWEs(cwes []vuln.CWE, text string) []vuln.CWE {
	listed := cwes
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;| \t\n", r) }) {
		cwe, ok := vuln.ParseCWE(strings.TrimSuffix(field, ".0"))
		if !ok {
			return appendNamedCWEs(cwes, text)
		}
		listed = append(listed, cwe)
	}
	return listed
}

func appendNamedCWEs(cwes []vuln.CWE, text string) []vuln.CWE {
	for _, after := range strings.Split(strings.ToUpper(text), "CWE")[1:] {
		after = strings.TrimLeft(after, "-_: ")
		digits := after[:len(after)-len(strings.TrimLeft(after, "0123456789"))]
		if cwe, ok := vuln.ParseCWE(digits); ok {
			cwes = append(cwes, cwe)
		}
	}
	return cwes
}

// A translation is a text in one language.
type translation struct {
	Lang  string `json:"lang"`
	Value string `json:"value"`
}

// english returns the first text in English ("en", "en-US", "eng"), or else the
// first text.
func english(texts []translation) string {
	fallback := ""
	for _, t := range texts {
		if t.Value != "" && strings.HasPrefix(strings.ToLower(t.Lang), "en") {
			return t.Value
		}
		fallback = cmp.Or(fallback, t.Value)
	}
	return fallback
}
