package disclosure

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"docket/internal/textfile"
)

// TestEditChangesOnlyItsValue builds each document twice, with the old value and the
// new, and requires that editing the first gives the second byte for byte.
func TestEditChangesOnlyItsValue(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	neighbours := []string{
		"# state: triage", "", "repo: acme/gateway # state: triage", `subject: "state: triage # no comment"`, "cwe: [CWE-22, 'CWE-79']",
		"credits:\n  - state: pending\n    login: 'ü'", "notes: |\n  state: triage\n  ---\n  more", "nested:\n  state: triage", "empty:", "cc: []",
		"state_note: triage", "when: 2027-01-02T03:04:05Z   ", "long: one\n  two",
	}
	for range 3000 {
		lines := slices.Clone(neighbours)
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		lines = lines[:random.IntN(len(lines))]
		quote, present := pick("", `"`, "'"), random.IntN(5) > 0
		line := pick("state", "State", `"state"`) + pick(": ", ":   ", " : ", ":\t", ":\n  ", ": # below\n  ") + quote + "§" + quote + pick("", "  ", " # was: triage", "\t# it's")
		at := random.IntN(len(lines) + 1)
		if !present {
			line, at = "state: §", len(lines)
		}
		bom, opening, closing, lineEnd := pick("", "\ufeff"), pick("---", "--- ", "\n---"), pick("---", "...", "---  "), pick("\n", "\r\n", "\r")
		body, enc := pick("", "\n", "\nstate: triage\n---\nno final line end", "\n\n# Title é\n"), encoding.Nop
		if bom != "" && random.IntN(3) == 0 {
			enc = unicode.UTF16(unicode.Endianness(random.IntN(2) == 0), unicode.IgnoreBOM)
		} else if body != "" {
			body += pick("", "\xff\x00")
		}
		build := func(lines []string, value string) []byte {
			text := strings.Join(slices.Concat([]string{bom + opening}, lines, []string{closing + body}), "\n")
			data, err := enc.NewEncoder().Bytes([]byte(strings.NewReplacer("§", value, "\n", lineEnd).Replace(text)))
			if err != nil {
				t.Fatal(err)
			}
			return data
		}
		with := slices.Insert(slices.Clone(lines), at, line)
		before, want := build(with, "triage"), build(with, "published")
		if !present {
			before = build(lines, "")
		}
		if enc != encoding.Nop {
			want = textfile.Decode(want)
		}
		if got, err := edited(before, "state", "published"); err != nil || string(got) != string(want) {
			t.Fatalf("editing %q\ngave %q, %v\nwant %q", before, got, err, want)
		}
	}
}

func edited(data []byte, key, value string) ([]byte, error) {
	doc, err := parseDocument("a.md", data)
	if err == nil {
		err = doc.set(key, value)
	}
	if err != nil {
		return nil, err
	}
	return doc.bytes(), nil
}

func TestEditOfUnusualFrontmatter(t *testing.T) {
	for _, test := range []struct{ before, value, want string }{
		{"state:\nrepo: a/b", "draft", "state: draft\nrepo: a/b"},
		{"state:   # later", "draft", "state: draft   # later"},
		{"state: null", "draft", "state: draft"},
		{`state: ""`, "draft", `state: "draft"`},
		{"state: >-\n  triage", "draft", "state: >-\n  draft"},
		{"  repo: a/b", "draft", "  repo: a/b\n  state: draft"},
		{"a: 1\nstate: x # why\nb: 2", "", "a: 1\nb: 2"},
		{"state: x", "a: b\n---", `state: "a: b\n---"`},
		{"{repo: a/b, state: triage}", "draft", ""},
		{"state: &s triage\nother: *s", "draft", ""},
	} {
		got, err := edited(fmt.Appendf(nil, "---\n%s\n---\n", test.before), "state", test.value)
		if (err != nil) != (test.want == "") || (err == nil && string(got) != "---\n"+test.want+"\n---\n") {
			t.Errorf("editing %q gave %q, %v; want %q", test.before, got, err, test.want)
		}
	}
}

func FuzzEdit(f *testing.F) {
	f.Add("---\nrepo: a/b\nstate: 'triage' # c\n---\nbody", "draft")
	f.Add("\ufeff---\r\nstate:\r\n  - x\r\n...\r\n", "a: b")
	f.Fuzz(func(t *testing.T, text, value string) {
		before, err := parseDocument("a.md", []byte(text))
		if err != nil {
			return
		}
		_, _ = readEntry("a.md", before, time.UTC)
		data, err := edited([]byte(text), "state", value)
		if err != nil {
			return
		}
		after, err := parseDocument("a.md", data)
		if err != nil || after.get("state") != value || after.head != before.head || after.tail != before.tail {
			t.Fatalf("editing %q gave %q, %v", text, data, err)
		}
	})
}
