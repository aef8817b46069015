package watch_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/vuln"
	"docket/internal/watch"
)

// drawFeeds draws from so few names and dates that copies, rivals and aliases abound.
func drawFeeds(t *rapid.T) []watch.Feed {
	name := rapid.SampledFrom([]string{"CVE-1", "CVE-2", "CVE-3", "GHSA-a", "GHSA-b", "GO-1"})
	records := rapid.Custom(func(t *rapid.T) vuln.Record {
		r := record(name.Draw(t, "id"), rapid.SampledFrom([]string{injection, authz, unrelated}).Draw(t, "text"))
		if alias := name.Draw(t, "alias"); alias != r.ID && rapid.Bool().Draw(t, "aliased") {
			r.Aliases = []string{alias}
		}
		r.Format = rapid.SampledFrom([]vuln.Format{vuln.OSV, vuln.NVD}).Draw(t, "format")
		r.Modified, r.Rejected = daysAgo(rapid.IntRange(1, 2).Draw(t, "age")), rapid.IntRange(0, 7).Draw(t, "rejected") == 7
		return r
	})
	feeds := []watch.Feed{kev("CVE-1")}
	for i := range 2 {
		feed := feedOf(vuln.Batch{Records: rapid.SliceOfN(records, 0, 5).Draw(t, "first")}, vuln.Batch{Records: rapid.SliceOfN(records, 0, 3).Draw(t, "second")})
		feed.Name = fmt.Sprint("file", i)
		feeds = append(feeds, feed)
	}
	return feeds
}

// property checks one that needs two empty ledgers, closed after each try.
func property(t *testing.T, check func(t *rapid.T, a, b *watch.Watch)) {
	settings := *newWatch(t)
	settings.Limit = 1
	rapid.Check(t, func(rt *rapid.T) {
		open := func() *watch.Watch {
			w := settings
			w.Ledger = must(ledger.OpenSQLite(t.Context(), t.TempDir()+"/ledger.db", clock))
			rt.Cleanup(func() { _ = w.Ledger.Close() })
			return &w
		}
		check(rt, open(), open())
	})
}

// flaws gives what is known under each set of names. It leaves out the ids and
// the choice of ref, which go to whichever record of a flaw is stored first.
func flaws(all []*cases.Case) map[string]string {
	byNames := map[string]string{}
	for _, c := range all {
		byNames[fmt.Sprint(slices.Sorted(slices.Values(c.Names())))] = fmt.Sprint(c.Body, c.Reasons, *c.CVE, c.Exploited, c.State == cases.Filtered)
	}
	return byNames
}

func TestPassesCanBeRepeatedAndCutShort(t *testing.T) {
	property(t, func(rt *rapid.T, whole, cut *watch.Watch) {
		feeds := drawFeeds(rt)
		run(t, whole, feeds...)
		want := everything(t, whole)
		for _, a := range run(t, whole, feeds...).Feeds {
			if a.Unchanged+a.Unrelated != a.Records {
				rt.Fatalf("a second pass found news: %s", a)
			}
		}
		if diff := cmp.Diff(want, everything(t, whole)); diff != "" {
			rt.Fatalf("a second pass changed the ledger:\n%s", diff)
		}

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		batches := rapid.IntRange(1, 5).Draw(rt, "batches")
		_, err := cut.Read(ctx, feeds, watch.Options{Progress: func(string, int64, int64) {
			if batches--; batches == 0 {
				cancel()
			}
		}})
		if !errors.Is(err, context.Canceled) {
			rt.Fatalf("the pass ended with %v", err)
		}
		run(t, cut, feeds...)
		if diff := cmp.Diff(flaws(want), flaws(everything(t, cut))); diff != "" {
			rt.Fatalf("a pass that was cut short left another ledger:\n%s", diff)
		}
	})
}

func TestOnlineFeedsMayRepeatThemselvesOrNot(t *testing.T) {
	property(t, func(rt *rapid.T, w, _ *watch.Watch) {
		copies := rapid.SampledFrom([]string{injection, authz, injection + " Again.", authz + " Again."})
		feeds := make([]watch.Feed, 4)
		local := rapid.SliceOfN(rapid.Bool(), len(feeds), len(feeds)).Draw(rt, "local")
		for range 3 {
			for i := range feeds {
				if feeds[i].Read == nil || rapid.Bool().Draw(rt, "edited") {
					feeds[i] = file(record("CVE-1", copies.Draw(rt, "copy")))
					feeds[i].Name, feeds[i].Local = fmt.Sprint("feed", i), local[i]
				}
			}
			run(t, w, feeds...)
			want := everything(t, w)
			for range 2 {
				again := slices.DeleteFunc(slices.Clone(feeds), func(f watch.Feed) bool { return !f.Local && rapid.Bool().Draw(rt, "quiet") })
				run(t, w, again...)
				if diff := cmp.Diff(want, everything(t, w)); diff != "" {
					rt.Fatalf("a pass without news changed the ledger:\n%s", diff)
				}
			}
		}
	})
}
