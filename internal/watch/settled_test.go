package watch_test

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/vuln"
	"docket/internal/watch"
)

// digested gives a feed a digest, and counts its reads.
func digested(f watch.Feed, digest string, reads *int) watch.Feed {
	read := f.Read
	f.Digest = func(context.Context) (string, error) { return digest, nil }
	f.Read = func(ctx context.Context, since time.Time) iter.Seq2[vuln.Batch, error] {
		*reads++
		return read(ctx, since)
	}
	return f
}

func TestASettledFileIsReadAgainOnlyForAReason(t *testing.T) {
	w, reads := newWatch(t), 0
	content := feedOf(vuln.Batch{
		Records:  []vuln.Record{record("CVE-1", injection), record("CVE-2", unrelated), record("CVE-3", unrelated)},
		Problems: []vuln.Problem{{Where: "line 4", Cause: "cut off"}},
	})
	feeds := []watch.Feed{digested(content, "first", &reads)}
	other := func(r vuln.Record) func() {
		return func() {
			f := file(r)
			f.Name = "other"
			feeds = append(feeds[:1], f)
		}
	}
	for _, step := range []struct {
		name   string
		change func()
		read   bool
	}{
		{"the first pass", func() {}, true},
		{"a decision", func() { decide(t, w, "CVE-1", "in") }, false},
		{"another feed without news", other(record("CVE-9", unrelated)), false},
		{"another feed with an alias", other(record("GHSA-a", injection, "CVE-2")), true},
		{"an edit", func() { feeds[0] = digested(content, "second", &reads) }, true},
		{"new keywords", func() { w.Keywords = append(w.Keywords, "proxy") }, true},
		{"a new profile", func() { w.Profile = profile(t, "command injection", "overflow") }, true},
		{"a new build", func() { w.Build = "next" }, true},
		{"a case from the mirror", func() {
			c := &cases.Case{Kind: cases.KindCVE, Ref: "CVE-3", State: cases.Open, CVE: &cases.CVE{}}
			if err := w.Ledger.Update(t.Context(), func(tx *ledger.Tx) error { return tx.Save(t.Context(), c) }); err != nil {
				t.Fatal(err)
			}
		}, true},
	} {
		step.change()
		reads = 0
		if run(t, w, feeds...); (reads > 0) != step.read {
			t.Errorf("after %s the file was read %d times", step.name, reads)
		}
		reads = 0
		a := run(t, w, feeds...).Feeds[0]
		if reads > 0 || a.Unchanged+a.Unrelated != 3 || a.Broken != 1 || len(a.Problems) != 1 {
			t.Errorf("the second pass after %s read the file %d times, and says: %s", step.name, reads, a)
		}
	}
}

func TestSkippingFeedsChangesNoCaseAndNoSummary(t *testing.T) {
	property(t, func(rt *rapid.T, reading, skipping *watch.Watch) {
		feeds, digests := drawFeeds(rt), []string{"0", "0", "0"}
		online := rapid.IntRange(0, 2).Draw(rt, "online")
		for round := range 4 {
			feeds[online].Local = false
			skippable := slices.Clone(feeds)
			for i, f := range feeds {
				if f.Local {
					skippable[i] = digested(f, digests[i], new(int))
				}
			}
			if diff := cmp.Diff(run(t, reading, feeds...), run(t, skipping, skippable...), cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
				rt.Fatalf("pass %d gave another summary:\n%s", round+1, diff)
			}
			if diff := cmp.Diff(everything(t, reading), everything(t, skipping)); diff != "" {
				rt.Fatalf("pass %d left another ledger:\n%s", round+1, diff)
			}
			switch edited := rapid.IntRange(0, 3).Draw(rt, "edited"); edited {
			case 1, 2:
				feeds[edited], digests[edited] = drawFeeds(rt)[edited], strconv.Itoa(round+1)
			case 3:
				for _, c := range everything(t, reading) {
					decide(t, reading, c.Ref, "in")
					decide(t, skipping, c.Ref, "in")
				}
			}
		}
	})
}

func TestAnOutageHidesNoGapInARollingFeed(t *testing.T) {
	now := clock()
	w := newWatch(t)
	w.Ledger = ledgertest.SQLite(t, func() time.Time { return now })
	up := watch.Feed{Name: "nvd:modified", Rolling: true, Read: file().Read}
	down := up
	down.Read = func(context.Context, time.Time) iter.Seq2[vuln.Batch, error] {
		return func(yield func(vuln.Batch, error) bool) { yield(vuln.Batch{}, errors.New("no answer")) }
	}
	for i, step := range []struct {
		feed watch.Feed
		gaps int
	}{{up, 0}, {down, 0}, {up, 1}, {up, 0}} {
		if got := run(t, w, step.feed).Feeds[0].Problems; len(got) != step.gaps {
			t.Errorf("on day %d the problems are %v, want %d", 5*i, got, step.gaps)
		}
		now = now.AddDate(0, 0, 5)
	}
}

func TestARollingFeedCoversEightDays(t *testing.T) {
	now := clock()
	w := newWatch(t)
	w.Ledger = ledgertest.SQLite(t, func() time.Time { return now })
	feed := watch.Feed{Name: "nvd:modified", Rolling: true, Read: file().Read}
	run(t, w, feed)
	for gaps, over := range []time.Duration{0, time.Second} {
		now = now.AddDate(0, 0, 8).Add(over)
		if got := run(t, w, feed).Feeds[0].Problems; len(got) != gaps {
			t.Errorf("after 8 days and %v, the problems are %v", over, got)
		}
	}
}
