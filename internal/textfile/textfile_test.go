package textfile_test

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"docket/internal/textfile"
)

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{
		"é\nb\n", "\ufeffé\nb\n", "é\r\nb\r\n", "é\rb\r", "é\r\nb\n",
		"\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00", "\xfe\xff\x00\xe9\x00\n\x00b\x00\n",
	} {
		if got := textfile.Text([]byte(saved)); got != "é\nb\n" {
			t.Errorf("Text(%q) = %q", saved, got)
		}
		streamed, err := io.ReadAll(textfile.NewReader(iotest.OneByteReader(strings.NewReader(saved))))
		if got := textfile.WithLF(string(streamed)); err != nil || got != "é\nb\n" {
			t.Errorf("NewReader(%q) gives %q, %v", saved, got, err)
		}
	}
	for _, kept := range []string{"", "a", "\xff", "caf\xe9"} {
		if got := textfile.Text([]byte(kept)); got != kept {
			t.Errorf("Text(%q) = %q", kept, got)
		}
	}
}

func TestSpellings(t *testing.T) {
	if got := textfile.Canonical("cafe\u0301\u00a0au  lait ℃"); got != "café au  lait ℃" {
		t.Errorf("Canonical gives %q", got)
	}
	if got := textfile.Keyword("\u00a0ＨＩＧＨ－１．\u3000"); got != "high-1" {
		t.Errorf("Keyword gives %q", got)
	}
}

func TestReadKeepsToItsLimit(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	content := strings.Repeat("a", 2<<10)
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	for way, read := range map[string]func(int) ([]byte, error){
		"file":   func(limit int) ([]byte, error) { return textfile.Read(name, limit) },
		"stream": func(limit int) ([]byte, error) { return textfile.ReadAll(strings.NewReader(content), limit) },
	} {
		if got, err := read(len(content)); err != nil || string(got) != content {
			t.Errorf("a %s at the limit gives %d bytes, %v", way, len(got), err)
		}
		_, err := read(len(content) - 1)
		if _, ok := errors.AsType[*textfile.TooLargeError](err); !ok {
			t.Errorf("a %s past the limit gives %v", way, err)
		}
	}
}

func TestLimitIsWordedInWholeUnits(t *testing.T) {
	for limit, want := range map[int]string{64 << 10: "64 KiB", 1 << 20: "1 MiB", 512 << 20: "512 MiB"} {
		if got := (&textfile.TooLargeError{Limit: limit}).Error(); got != "larger than the limit of "+want {
			t.Errorf("%d bytes: %s", limit, got)
		}
	}
}

func TestReadDoesNotWaitOnAPipe(t *testing.T) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "pipe")
	if err := exec.CommandContext(t.Context(), "mkfifo", pipe).Run(); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{dir, pipe} {
		if _, err := textfile.Read(name, 1); err == nil || !strings.Contains(err.Error(), name+": not a regular file") {
			t.Errorf("reading %s gives %v", name, err)
		}
	}
}
