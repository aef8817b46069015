package yamlfile_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"docket/internal/yamlfile"
)

type shape struct {
	Name  string   `yaml:"name"`
	Words []string `yaml:"words,omitempty"`
}

type timing struct {
	Every time.Duration
	Since time.Time
}

// either is a name, or a whole shape.
type either shape

func (e *either) UnmarshalYAML(decode func(any) error) error {
	if decode(&e.Name) == nil {
		return nil
	}
	return decode((*shape)(e))
}

type sample struct {
	Title  string
	Limit  int
	Ratio  float64
	Mirror *bool
	Shapes []shape
	Mixed  []either
	Counts map[string]uint8
	Listen *netip.Addr
	Extra  any
	Hidden string `yaml:"-"`
	Timing timing `yaml:",inline"`
}

func TestDecode(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want sample
	}{
		"empty":            {"", sample{Limit: 10}},
		"comments only":    {"# nothing\n---\n", sample{Limit: 10}},
		"default is kept":  {"limit:\n", sample{Limit: 10}},
		"text as typed":    {"title: 1.10\nlimit: '010'\n", sample{Title: "1.10", Limit: 10}},
		"yes":              {"mirror: Yes\nratio: 0.5", sample{Limit: 10, Ratio: 0.5, Mirror: new(true)}},
		"folded":           {"%YAML 1.2\n---\ntitle: >-\n  a\n  b\n...\n", sample{Title: "a b", Limit: 10}},
		"list of one":      {"shapes: [{words: 007}]", sample{Limit: 10, Shapes: []shape{{Words: []string{"007"}}}}},
		"empty list items": {"shapes:\n-\n- name: a\n", sample{Limit: 10, Shapes: []shape{{Name: "a"}}}},
		"map":              {"counts: {a: 1}\nextra: {b: [x]}", sample{Limit: 10, Counts: map[string]uint8{"a": 1}, Extra: map[string]any{"b": []any{"x"}}}},
		"own decoding":     {"mixed: [a, {name: b}]", sample{Limit: 10, Mixed: []either{{Name: "a"}, {Name: "b"}}}},
		"inline":           {"every: 2m\nsince: 2026-01-31", sample{Limit: 10, Timing: timing{2 * time.Minute, time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC)}}},
		"merge": {
			"shapes:\n- &base {name: a, words: [x]}\n- name: b\n  <<: *base\n",
			sample{Limit: 10, Shapes: []shape{{"a", []string{"x"}}, {"b", []string{"x"}}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := sample{Limit: 10}
			if err := yamlfile.Decode("f.yml", []byte(test.text), &got); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestEncodings(t *testing.T) {
	const clean = "# note\nname: |\n  café\n  two\nwords: [a]\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{clean, "\ufeff" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r")} {
		var got shape
		lines, err := yamlfile.DecodeLines("f.yml", []byte(text), &got)
		if err != nil || got.Name != "café\ntwo\n" || lines["words[0]"] != 5 {
			t.Errorf("%q: got %q, lines %v, error %v", text, got, lines, err)
		}
	}
}

func aliasBomb() string {
	var text strings.Builder
	text.WriteString("extra:\n- &a0 [x]\n")
	for i := range 40 {
		fmt.Fprintf(&text, "- &a%d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text.String()
}

func TestErrors(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"title: a\nlimt: 1", `f.yml:2: unknown key "limt": did you mean "limit"?`},
		{"shapes:\n- Words: a", `f.yml:2: unknown key "Words": did you mean "words"?`},
		{"shapes: [{zzz: a}]", `(known here: name, words)`},
		{"hidden: a", `f.yml:1: unknown key "hidden"`},
		{"\nlimit: 1.5", `f.yml:2: limit takes a whole number, not "1.5"`},
		{"counts: {a: 256}", `f.yml:1: counts.a takes a whole number from 0 up, not "256"`},
		{"mirror: maybe", `f.yml:1: mirror takes true or false, not "maybe"`},
		{"title: [a]", `f.yml:1: title takes text, not a list`},
		{"shapes:\n- words:\n  - a: b", `f.yml:3: shapes[0].words[0] takes text, not keys with values`},
		{"shapes: {name: a}", `f.yml:1: shapes takes a list, not keys with values`},
		{"words", `f.yml:1: the file takes keys with values, not "words"`},
		{"\nlisten: here", `f.yml:2: listen: ParseAddr`},
		{"title: a\n\n'title': b", `f.yml:3: duplicate key "title": line 1 sets it too`},
		{"title: a\n---\ntitle: b", `f.yml:3: a second document`},
		{"title: a\nshapes: [a", `f.yml:2: not valid YAML`},
		{"counts:\n\ta: 1", `f.yml:2: not valid YAML: a tab`},
		{"title: *.json", `f.yml:1: no anchor is named ".json"`},
		{"title: !not this", `f.yml:1: unknown tag "!not"`},
		{"extra: &a [*a]", `no anchor is named "a"`},
		{"\ntitle: caf\xe9\n", `f.yml:2: not UTF-8 text`},
		{"t\x00i\x00", `f.yml:1: not UTF-8 text`},
		{"extra: " + strings.Repeat("[", 10_000), `f.yml:1: nested deeper than`},
		{strings.Repeat("- ", 10_000), `f.yml:1: nested deeper than`},
		{strings.Repeat("k", 2000) + ": [a]", `f.yml:1: the keys that lead here are longer`},
		{strings.Repeat("k:\n- a: 1\n", yamlfile.MaxKeys+1), `f.yml:4001: a mapping has more than`},
		{strings.Repeat("---\n", 100), `a second document`},
		{"? title\n: a", `f.yml:1: a key after "?"`},
		{"counts:\n  a:\u00a01\n  b: 2", `no-break space`},
		{strings.Repeat("-\n", 2*yamlfile.MaxValues+1), `holds more than the limit`},
		{aliasBomb(), `expands beyond the limit`},
		{strings.Repeat("#", yamlfile.MaxSize+1), `f.yml: larger than the limit`},
		{"\ufeffa: 1\nb: caf\xe9", "f.yml:2: not UTF-8 text"},
		{"a:\u00a01", "no-break space"},
	} {
		err := yamlfile.Decode("f.yml", []byte(test.text), new(sample))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.40q: got error %v, want %q", test.text, err, test.want)
		}
	}
}

func TestDecodeLoose(t *testing.T) {
	var got shape
	if err := yamlfile.DecodeLoose("f.yml", []byte("other: [1]\nname: a"), &got); err != nil || got.Name != "a" {
		t.Errorf("got %v, error %v", got, err)
	}
	if err := yamlfile.DecodeLoose("f.yml", []byte("name: [a]"), &got); err == nil {
		t.Error("a list was taken for text")
	}
}

func TestRead(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "f.yml")
	var got shape
	if err := yamlfile.Read(path, &got); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing file: got %v", err)
	}
	if err := yamlfile.Read(dir, &got); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("folder: got %v", err)
	}
	if err := os.WriteFile(path, []byte("name: a"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := yamlfile.Read(path, &got); err != nil || got.Name != "a" {
		t.Errorf("got %v, error %v", got, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("title: a\nshapes:\n- &s {name: b, words: [c]}\n- <<: *s\ncounts: {a: 1}\n")
	f.Add("\ufeffextra: !!map\r\n  a: |\r\n    b\r\nevery: 1s\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		err := yamlfile.Decode("f.yml", []byte(text), new(sample))
		if err == nil {
			if err := yamlfile.DecodeLoose("f.yml", []byte(text), new(sample)); err != nil {
				t.Errorf("strict decoding passed, loose failed: %v", err)
			}
			return
		}
		if !strings.HasPrefix(err.Error(), "f.yml:") || strings.ContainsAny(err.Error(), "\x1b\n") {
			t.Errorf("error is not one plain line about the file: %q", err)
		}
	})
}

func TestNumbersAreFinite(t *testing.T) {
	for _, text := range []string{"NaN", "inf", "-Infinity", "1e999"} {
		var number float64
		if err := yamlfile.Decode("f.yml", []byte(text), &number); err == nil || !strings.Contains(err.Error(), "takes a number") {
			t.Errorf("%s gives %v, %v", text, number, err)
		}
	}
}
