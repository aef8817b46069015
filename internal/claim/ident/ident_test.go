package ident_test

import (
	"slices"
	"strings"
	"testing"

	"docket/internal/claim/ident"
)

func TestAll(t *testing.T) {
	t.Parallel()
	const text = "a_b(--max-size, c- d)"
	var got []string
	for at, word := range ident.All([]byte(text)) {
		if got = append(got, string(word)); !strings.HasPrefix(text[at:], string(word)) {
			t.Errorf("%s is not at %d", word, at)
		}
	}
	if want := []string{"a_b", "max", "size", "max-size", "c", "d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Stored indexes hold keys, so their values must not change.
func TestKeyIsOneForAllSpellings(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"foobar", "foo_bar", "FOO_BAR", "fooBar", "foo-bar"} {
		if got := ident.KeyOf(name); got != 0xbf9cf968 {
			t.Errorf("the key of %s is %#x", name, got)
		}
	}
}

func TestLinesWith(t *testing.T) {
	t.Parallel()
	got := slices.Collect(ident.LinesWith([]byte("read\nreader pread\nx.read()\n"), "read"))
	if !slices.Equal(got, []int{1, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestAmongTakesWholeEntries(t *testing.T) {
	t.Parallel()
	for word, want := range map[string]bool{"site-packages": true, ".cargo": true, "packages": false, "cargo": false, "": false} {
		if got := ident.Among(word, "site-packages .cargo"); got != want {
			t.Errorf("Among(%q) = %t", word, got)
		}
	}
}

func TestHeadIsTheFirstWordAsWritten(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"xml_parse": "xml_", "xmlParse": "xml", "__xml_parse": "__xml_", "XML_PARSE": "XML_", "ParseXML": "", "parse": "", "": ""} {
		if got := ident.Head(name); got != want {
			t.Errorf("Head(%q) = %q, want %q", name, got, want)
		}
	}
}
