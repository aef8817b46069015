package redact

import (
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/testkit"
)

// descriptions returns the text of real CVEs, which is full of talk about
// passwords and tokens and seldom holds one.
func descriptions(t testing.TB) []string {
	t.Helper()
	file, err := os.Open(testkit.SharedData(t, "feeds/text/cve-descriptions-2025-2026.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	lines, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for decoder := jsontext.NewDecoder(lines); ; {
		var record struct {
			Description string `json:"description"`
		}
		if err := json.UnmarshalDecode(decoder, &record); errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, record.Description)
	}
}

func TestRealDescriptionsStayReadable(t *testing.T) {
	texts, changed := descriptions(t), 0
	for _, text := range texts {
		if got := Secrets(text); got != text {
			changed++
			at := strings.Index(got, markerStart)
			t.Logf("%q", head(got[max(0, at-40):], 100))
		}
	}
	t.Logf("%d of %d changed", changed, len(texts))
	if changed*2000 > len(texts) {
		t.Error("more than 1 description in 2,000 changed")
	}
}

func BenchmarkProse(b *testing.B) { benchmarkTexts(b, descriptions(b)) }

func BenchmarkCode(b *testing.B) {
	paths, err := filepath.Glob(filepath.Join(testkit.ModuleRoot(), "internal", "*", "*.go"))
	if err != nil {
		b.Fatal(err)
	}
	var texts []string
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		texts = append(texts, string(source))
	}
	benchmarkTexts(b, texts)
}

func benchmarkTexts(b *testing.B, texts []string) {
	b.SetBytes(int64(len(strings.Join(texts, ""))))
	for b.Loop() {
		for _, text := range texts {
			Secrets(text)
		}
	}
}
