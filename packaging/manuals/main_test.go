package main

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWriteDescribesTheCommands(t *testing.T) {
	dir := t.TempDir()
	if err := write(dir); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"man/docket.1.gz":              "docket-run(1)",
		"man/docket-run.1.gz":          "--dry-run",
		"man/docket-token-create.1.gz": "--expires",
		"completions/docket.bash":      "complete -o default -F __start_docket docket",
		"completions/_docket":          "#compdef docket",
		"completions/docket.fish":      "complete -c docket",
	} {
		if !strings.Contains(read(t, filepath.Join(dir, name)), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var r io.Reader = file
	if filepath.Ext(path) == ".gz" {
		if r, err = gzip.NewReader(file); err != nil {
			t.Fatal(err)
		}
	}
	content, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
