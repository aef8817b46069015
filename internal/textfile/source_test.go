package textfile_test

import (
	"errors"
	"testing"

	"docket/internal/textfile"
)

func TestSourceHasTheLinesThatAnEditorShows(t *testing.T) {
	for saved, want := range map[string]string{
		"a\rb\r":                            "a\nb\n",
		"a\rb":                              "a\nb",
		"a\rb\rc\n":                         "a\nb\nc\n",
		"a\rb\rc\r\n":                       "a\nb\nc\n",
		"\xff\xfe\xe9\x00\r\x00\n\x00b\x00": "é\r\nb",
		"\xfe\xff\x00\xe9\x00\r\x00b":       "é\nb",
	} {
		if got, err := textfile.Source([]byte(saved)); err != nil || string(got) != want {
			t.Errorf("Source(%q) = %q, %v, want %q", saved, got, err, want)
		}
	}
}

func TestSourceLeavesAnOrdinaryFileAlone(t *testing.T) {
	for _, saved := range []string{
		"a", "a\nb\n", "a\r\nb\r\n", "\ufeffa\n", "caf\xe9\n", "a\x00b\n", "a\r\r\n",
		"a\rb\n", "a\rb\rc\nd\ne\n", "a\nb\rc\rd\re\n", "\x00\x00\x01\x00\x01\x00\x10\x10\x00\x00\x01\x00 \x00h\x04",
	} {
		data := []byte(saved)
		if got, err := textfile.Source(data); err != nil || string(got) != saved || &got[0] != &data[0] {
			t.Errorf("Source(%q) = %q, %v, or a copy", saved, got, err)
		}
	}
}

func TestSourceGuessesNoEncoding(t *testing.T) {
	const wide = "\x00i\x00n\x00t\x00 \x00m\x00a\x00i\x00n\x00"
	for _, saved := range []string{wide, wide[1:]} {
		if _, err := textfile.Source([]byte(saved)); !errors.Is(err, textfile.ErrUnmarked) {
			t.Errorf("Source(%q) gives %v", saved, err)
		}
	}
}
