package feed

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"docket/internal/vuln"
)

// gather joins the batches of a sequence, and returns the error that ended it.
func gather(batches iter.Seq2[vuln.Batch, error]) (vuln.Batch, error) {
	var all vuln.Batch
	for batch, err := range batches {
		if err != nil {
			return all, err
		}
		all.Records = append(all.Records, batch.Records...)
		all.Exploited = append(all.Exploited, batch.Exploited...)
		all.Forecasts = append(all.Forecasts, batch.Forecasts...)
		all.Problems = append(all.Problems, batch.Problems...)
	}
	return all, nil
}

func readString(t testing.TB, text string, opts ...Option) vuln.Batch {
	t.Helper()
	all, err := gather(Read(t.Context(), "f", strings.NewReader(text), opts...))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func readPath(t testing.TB, path string, opts ...Option) vuln.Batch {
	t.Helper()
	all, err := gather(ReadFile(t.Context(), path, opts...))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// expect checks the records' ids, and that each problem contains its text.
func expect(t testing.TB, got vuln.Batch, ids string, problems ...string) {
	t.Helper()
	var gotIDs []string
	for _, r := range got.Records {
		gotIDs = append(gotIDs, r.ID)
	}
	same(t, strings.Fields(ids), gotIDs)
	if !slices.EqualFunc(got.Problems, problems, func(p vuln.Problem, want string) bool {
		return strings.Contains(filepath.ToSlash(p.String()), want)
	}) {
		t.Errorf("problems = %q, want %q", got.Problems, problems)
	}
}

func plain(id string) string { return fmt.Sprintf(`{"id":%q,"description":"A flaw."}`, id) }

func manyLines(n int) string {
	var lines strings.Builder
	for i := range n {
		lines.WriteString(plain(fmt.Sprint("R-", i)) + "\n")
	}
	return lines.String()
}

// Writes to a buffer cannot fail, so gzipped and zipped check no errors.
func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

// zipped stores the files in reverse order of their names.
func zipped(files map[string]string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(files))) {
		entry, _ := w.Create(name)
		_, _ = entry.Write([]byte(files[name]))
	}
	_ = w.Close()
	return packed.String()
}

func writeFolder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func writeFile(t testing.TB, content string) string {
	t.Helper()
	return filepath.Join(writeFolder(t, map[string]string{"f": content}), "f")
}
