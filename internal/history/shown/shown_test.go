package shown_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"docket/internal/history/shown"
)

func TestText(t *testing.T) {
	long := strings.Repeat("é", shown.MaxRunes)
	for text, want := range map[string]string{
		"a\tb\nc\rd":                      `a\tb\nc\rd`,
		"\x1b[2J\x7f\u009b":               "?[2J??",
		"x\u202ey":                        `x\u202ey`,
		"https://h.test/bug?id=7.":        "https://h.test/bug?id=7.",
		"https://h.test/bug?id=7&k=1":     "https://h.test/bug?***",
		long:                              long,
		long + "x":                        long + "...",
		`see "https://u:p@h.test/a?k=1".`: `see "https://***@h.test/a?***".`,
	} {
		if got := shown.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://h.test/a/b.git":        "https://h.test/a/b.git",
		"https://u:p@h.test:8443/a?q#f": "https://***@h.test:8443/a?***#***",
		"https://token@h.test":          "https://***@h.test",
		"https://u:p@ss@h.test/a":       "https://***@h.test/a",
		"https://u:p/a?s#s@h.test/a":    "https://***@h.test/a",
		"https://h.test/@scope/a#x?y":   "https://h.test/@scope/a#***",
		"https://[::1]:8443/a@b":        "https://[::1]:8443/a@b",
		"git@h.test:a/b.git":            "git@h.test:a/b.git",
		"u:p@h.test:a/b.git":            "***@h.test:a/b.git",
		"notes/a@b?.md":                 "notes/a@b?.md",
	} {
		if got := shown.URL(address); got != want {
			t.Errorf("URL(%q) = %q, want %q", address, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("a\x00\xff://u:p@h/?q\n")
	f.Fuzz(func(t *testing.T, text string) {
		if got := shown.Text(text); !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) {
			t.Errorf("Text(%q) = %q", text, got)
		}
	})
}
