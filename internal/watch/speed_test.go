package watch_test

import (
	"context"
	"iter"
	"path/filepath"
	"testing"
	"time"

	"docket/internal/feed"
	"docket/internal/testkit"
	"docket/internal/vuln"
	"docket/internal/watch"
)

// BenchmarkWholeNVD stores real yearly files without keywords, and reads them again.
func BenchmarkWholeNVD(b *testing.B) {
	var feeds []watch.Feed
	for _, path := range must(filepath.Glob(filepath.Join(testkit.SharedData(b, "feeds/nvd"), "nvdcve-2.0-*.json.gz"))) {
		feeds = append(feeds, watch.Feed{Name: path, Local: true, Read: func(ctx context.Context, _ time.Time) iter.Seq2[vuln.Batch, error] {
			return feed.ReadFile(ctx, path)
		}})
	}
	for b.Loop() {
		w := newWatch(b)
		w.Keywords = nil
		for _, unit := range []string{"s/first-pass", "s/second-pass"} {
			start := time.Now()
			must(w.Read(b.Context(), feeds, watch.Options{}))
			b.ReportMetric(time.Since(start).Seconds(), unit)
		}
	}
}
