package feed

import (
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/vuln"
)

func addSamples(f *testing.F) {
	for _, sample := range []string{
		nvdRecord, cve5Record, osvRecord, kevCatalog, epssFile, gzipped(manyLines(2)),
		`{"totalResults":1,"vulnerabilities":[{"cve":` + nvdRecord + `}]}`,
	} {
		f.Add(sample)
	}
}

// checkStorable fails if a batch has something that a ledger could not keep.
func checkStorable(t *testing.T, batch vuln.Batch) {
	t.Helper()
	for _, r := range batch.Records {
		if r.ID == "" || !slices.IsSorted(r.CWEs) || r.CVSS.Score < 0 || r.CVSS.Score > 10 {
			t.Errorf("unsound record %+v", r)
		}
	}
	if _, err := json.Marshal(batch); err != nil {
		t.Error(err)
	}
}

func FuzzRead(f *testing.F) {
	addSamples(f)
	f.Fuzz(func(t *testing.T, text string) {
		full := readString(t, text)
		checkStorable(t, full)
		if len(full.Problems) > 0 {
			return
		}
		for i, r := range full.Records {
			full.Records[i] = textOf(r)
		}
		same(t, full.Records, readString(t, text, TextOnly()).Records)
	})
}

func FuzzDecodeNVDPage(f *testing.F) {
	addSamples(f)
	f.Fuzz(func(t *testing.T, body string) {
		if page, err := DecodeNVDPage("page", []byte(body)); err == nil {
			checkStorable(t, page.Batch)
		}
	})
}

// The scanner must end a valid object where a real parser does.
func FuzzScan(f *testing.F) {
	addSamples(f)
	f.Fuzz(func(t *testing.T, text string) {
		var s scanner
		n, err := s.scan([]byte("{"+text[min(len(text), 1):]), false)
		valid := len(text) > 1 && text[0] == '{' && text[len(text)-1] == '}' && jsontext.Value(text).IsValid()
		if valid && s.depth < maxDepth && (err != nil || n != len(text)) {
			t.Errorf("scan = %d, %v, want %d", n, err, len(text))
		}
	})
}
