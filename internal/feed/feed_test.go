package feed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"docket/internal/testkit"
	"docket/internal/vuln"
)

func TestFolderAndZip(t *testing.T) {
	files := map[string]string{
		"a.json":              plain("A"),
		"b/broken.json":       "oops",
		"b/export":            plain("B"),
		"c.txt":               gzipped(plain("C")),
		"d.json.gz":           gzipped(plain("X"))[:12],
		"e.jsonl":             plain("D"),
		"README.md":           "[![badge](x)]\n" + plain("X"),
		"modified_id.csv":     "2031-03-04T00:00:00Z,X\n",
		"cves/delta.json":     `{"new":[]}`,
		".git/x.json":         plain("X"),
		"__MACOSX/other.json": "\x00",
	}
	for _, path := range []string{writeFolder(t, files), writeFile(t, zipped(files))} {
		expect(t, readPath(t, path), "A B C D", "/b/broken.json: not a feed", "/d.json.gz: the file is cut off")
	}

	notes := map[string]string{"README.md": "Nothing here."}
	expect(t, readPath(t, writeFolder(t, notes)), "", "holds no feed file")
	expect(t, readPath(t, writeFile(t, zipped(notes))), "", "holds no feed file")

	archive := zipped(map[string]string{"a.json": plain("A")})
	dir := writeFolder(t, map[string]string{"1.zip": archive[:40], "2.zip": archive, "3.zip": zipped(map[string]string{"in.zip": archive})})
	expect(t, readPath(t, dir), "A", "1.zip: the archive is damaged or cut off", "3.zip/in.zip: a zip archive cannot")
}

func TestLinksStayInTheFolder(t *testing.T) {
	dir := writeFolder(t, map[string]string{"outside.json": plain("X"), "feed/.kept": plain("A")})
	for link, target := range map[string]string{"in.json": ".kept", "loop": ".", "out.json": "../outside.json", "up": ".."} {
		if err := os.Symlink(target, filepath.Join(dir, "feed", link)); err != nil {
			t.Skipf("no links here: %v", err)
		}
	}
	expect(t, readPath(t, filepath.Join(dir, "feed")), "A", "out.json: the link is not followed", "up: the link is not followed")
}

func TestBombs(t *testing.T) {
	small := func(c *config) { c.freeUnpacked = 1 << 20 }
	filler := strings.Repeat(" ", 1<<20)
	bomb := gzipped(plain("A") + strings.Repeat(filler, 4) + plain("X"))
	expect(t, readString(t, bomb, small), "A", "unpacks to far more")

	// Each of these is within the limit, but not all of them together.
	files := map[string]string{}
	for i := range 8 {
		files[fmt.Sprint(i, ".json")] = plain(fmt.Sprint("R-", i)) + filler
	}
	expect(t, readPath(t, writeFile(t, zipped(files)), small), "R-0 R-1 R-2", "2.json: the file unpacks to far more")
}

func TestDamagedGzip(t *testing.T) {
	packed := gzipped(manyLines(20000))
	got := readString(t, packed[:len(packed)/2])
	if n := len(got.Records); n < 5000 || n > 15000 {
		t.Errorf("half of the file gave %d records", n)
	}
	expect(t, vuln.Batch{Problems: got.Problems}, "", "cut off")

	packed = gzipped(plain("A"))
	expect(t, readString(t, packed[:len(packed)-8]+"checksum"), "A", "damaged")
}

func TestBatchesKeepOrderAndShowProgress(t *testing.T) {
	const count = 20000
	text := manyLines(count)
	for _, content := range []string{text, gzipped(text)} {
		var next int
		var last vuln.Batch
		for batch, err := range ReadFile(t.Context(), writeFile(t, content)) {
			if err != nil || len(batch.Records) != batchEntries || batch.Done < last.Done {
				t.Fatalf("batch of %d at byte %d after %d: %v", len(batch.Records), batch.Done, last.Done, err)
			}
			if next == 0 && batch.Done >= batch.Total {
				t.Errorf("the first batch is at byte %d of %d", batch.Done, batch.Total)
			}
			for _, r := range batch.Records {
				if r.ID != fmt.Sprint("R-", next) {
					t.Fatalf("record %d is %s", next, r.ID)
				}
				next++
			}
			last = batch
		}
		same(t, []int{count, len(content), len(content)}, []int{next, int(last.Done), int(last.Total)})
	}
}

func TestErrorsEndTheSequence(t *testing.T) {
	if _, err := gather(ReadFile(t.Context(), filepath.Join(t.TempDir(), "absent"))); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}

	// This is how an HTTP body ends when its connection is lost.
	lost := iotest.ErrReader(io.ErrUnexpectedEOF)
	for _, text := range []string{plain("A") + `{"id":`, gzipped(plain("A"))} {
		got, err := gather(Read(t.Context(), "f", io.MultiReader(strings.NewReader(text), lost)))
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("a lost connection gave %v", err)
		}
		expect(t, got, "A")
	}

	got, _ := gather(Read(t.Context(), "f", io.MultiReader(strings.NewReader(epssFile+"CVE-2031-2,0.1,0."), lost)))
	same(t, 1, len(got.Forecasts))
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	if len(p) < len(e) {
		return copy(p, strings.Repeat("\n", len(p))), nil
	}
	return copy(p, e), nil
}

// A bubble fails if a goroutine is left blocked in it.
func TestStoppingLeavesNothingRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := endless(plain("A") + "\n")
		for range Read(t.Context(), "f", source) {
			break
		}

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var last error
		for _, last = range Read(ctx, "f", source) {
			cancel()
		}
		if !errors.Is(last, context.Canceled) {
			t.Errorf("a cancelled read ended with %v", last)
		}
	})
}

func TestRealFeeds(t *testing.T) {
	for name, count := range map[string]int{
		"nvd/nvdcve-2.0-2003.json.gz":              1555,
		"nvd/api-page-2023.json.gz":                200,
		"nvd/api-page-2026-ssvc-affected.json.gz":  1,
		"osv/go-vulndb.jsonl.gz":                   4291,
		"osv/pypa.jsonl.gz":                        2661,
		"cve5/vulnrichment-sample.jsonl.gz":        6200,
		"kev/known_exploited_vulnerabilities.json": 1404,
		"epss/epss-format-sample.csv.gz":           2,
	} {
		t.Run(name, func(t *testing.T) {
			path := testkit.SharedData(t, "feeds/"+name)
			full, text := readPath(t, path), readPath(t, path, TextOnly())
			same(t, nil, full.Problems)
			same(t, count, len(full.Records)+len(full.Exploited)+len(full.Forecasts))
			for i, r := range full.Records {
				if got := text.Records[i]; r.Description == "" || fmt.Sprint(got) != fmt.Sprint(textOf(r)) {
					t.Fatalf("TextOnly gave %v for %v", got, r)
				}
			}
		})
	}
}

func BenchmarkReadNVD(b *testing.B) {
	paths, err := filepath.Glob(filepath.Join(testkit.SharedData(b, "feeds/nvd"), "nvdcve-2.0-*.json.gz"))
	if err != nil {
		b.Fatal(err)
	}
	for name, opts := range map[string][]Option{"whole": nil, "text": {TextOnly()}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, path := range paths {
					readPath(b, path, opts...)
				}
			}
		})
	}
}
