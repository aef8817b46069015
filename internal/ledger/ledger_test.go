package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/vuln"
)

func TestFind(t *testing.T) {
	each(t, func(t *testing.T, l *ledger.Ledger) {
		ctx := t.Context()
		c := flaw("CVE-2031-1", "with \x00 inside")
		c.Aliases, c.Due = []string{"GHSA-aaaa"}, clock().Add(time.Hour)
		save(t, l, c, note("first"))
		for _, name := range []string{"D-1", "d1", "1", " cve-2031-1 ", "ghsa-AAAA"} {
			if diff := cmp.Diff(c, must(l.Find(ctx, name, true))); diff != "" {
				t.Errorf("Find(%q): %s", name, diff)
			}
		}
		if early, due := must(l.Awake(ctx, clock())), must(l.Awake(ctx, c.Due)); len(early) != 0 || len(due) != 1 {
			t.Errorf("awake: %v early, %v when due", early, due)
		}

		save(t, l, &cases.Case{Kind: cases.KindReport, State: cases.Open, Ref: "GHSA-aaaa", Confidential: true})
		if _, err := l.Find(ctx, "GHSA-aaaa", false); err == nil || !strings.Contains(err.Error(), "D-1 (cve) or D-2 (received)") {
			t.Errorf("an ambiguous ref: %v", err)
		}
		if got := must(l.Find(ctx, "GHSA-aaaa", true)); got.ID != 1 {
			t.Errorf("the public case is %s", got.ID)
		}
		for _, name := range []string{"D-2", "D-3", "", "\x00\xff'", "99999999999"} {
			if _, err := l.Find(ctx, name, true); !errors.Is(err, ledger.ErrNoCase) {
				t.Errorf("Find(%q): %v", name, err)
			}
		}
		if l.Update(ctx, func(tx *ledger.Tx) error { return tx.Save(ctx, flaw("ghsa-aaaa", "")) }) == nil {
			t.Error("two cases of a kind share a name")
		}
	})
}

func TestTheLogIsAppendOnly(t *testing.T) {
	each(t, func(t *testing.T, l *ledger.Ledger) {
		save(t, l, flaw("A", ""), note("kept"))
		for _, statement := range []string{`UPDATE events SET text = ''`, `DELETE FROM events`} {
			err := l.Update(t.Context(), func(tx *ledger.Tx) error {
				_, err := tx.SQL().ExecContext(t.Context(), statement)
				return err
			})
			if err == nil || !strings.Contains(err.Error(), "append-only") {
				t.Errorf("%s: %v", statement, err)
			}
		}
	})
}

const counters ledger.Topic[int] = "counter"

// fillMerged stores three cases that become one, with a row in every table.
func fillMerged(t *testing.T, l *ledger.Ledger) {
	t.Helper()
	ctx := t.Context()
	a, b, c := save(t, l, flaw("A", ""), note("one")), save(t, l, flaw("B", ""), note("two")), save(t, l, flaw("C", ""), note("three"))
	update(t, l, func(tx *ledger.Tx) error {
		must(tx.PutRecord(ctx, a.ID, &vuln.Record{ID: "A", Format: vuln.OSV}))
		return errors.Join(tx.Propose(ctx, &cases.Effect{Key: "k", Case: a.ID}), counters.Put(ctx, tx, "n", 7), tx.Merge(ctx, b, a), tx.Merge(ctx, c, b))
	})
}

func checkMerged(t *testing.T, l *ledger.Ledger) {
	t.Helper()
	ctx := t.Context()
	for _, name := range []string{"D-1", "D-2", "D-3", "a", "b", "c"} {
		if c := must(l.Find(ctx, name, false)); c.ID != 3 || c.Version != 5 {
			t.Errorf("%s leads to %s, version %d", name, c.ID, c.Version)
		}
	}
	got := fmt.Sprint(len(must(l.Log(ctx, 3))), len(must(l.Records(ctx, 3))), len(must(l.EffectsOf(ctx, 3))),
		must(l.Tally(ctx, false)).Count("", ""), must(counters.Get(ctx, l.Reader, "n")), " ", search(t, l, "one two three"))
	if want := "5 1 1 1 7 C"; got != want {
		t.Errorf("events, records, effects, cases, counter and matches are %s, want %s", got, want)
	}
}

func TestMergeKeepsIDsAndLogs(t *testing.T) {
	each(t, func(t *testing.T, l *ledger.Ledger) {
		fillMerged(t, l)
		checkMerged(t, l)
	})
}

func TestCopyTo(t *testing.T) {
	each(t, func(t *testing.T, source *ledger.Ledger) {
		fillMerged(t, source)
		each(t, func(t *testing.T, target *ledger.Ledger) {
			if err := source.CopyTo(t.Context(), target); err != nil {
				t.Fatal(err)
			}
			checkMerged(t, target)
			if c := save(t, target, flaw("E", ""), note("four")); c.ID != 4 {
				t.Errorf("the next case is %s", c.ID)
			}
			if source.CopyTo(t.Context(), target) == nil {
				t.Error("copied into a ledger that is in use")
			}
		})
	})
}

func TestAFailedChangeIsUndone(t *testing.T) {
	each(t, func(t *testing.T, l *ledger.Ledger) {
		failure := errors.New("no")
		err := l.Update(t.Context(), func(tx *ledger.Tx) error { return errors.Join(tx.Save(t.Context(), flaw("A", "word")), failure) })
		if !errors.Is(err, failure) {
			t.Errorf("failed with %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		err = l.Update(ctx, func(tx *ledger.Tx) error {
			defer cancel()
			return tx.Save(ctx, flaw("A", "word"))
		})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled with %v", err)
		}
		save(t, l, flaw("B", "word"))
		if refs, n := search(t, l, "word"), must(l.Tally(t.Context(), false)).Count("", ""); refs != "B" || n != 1 {
			t.Errorf("holds %q, and counts %d", refs, n)
		}
	})
}

func TestEffectsAreKeyedOnce(t *testing.T) {
	each(t, func(t *testing.T, l *ledger.Ledger) {
		ctx := t.Context()
		first, again, approved := &cases.Effect{Key: "a\x00", Confidential: true}, &cases.Effect{Key: "a\x00"}, &cases.Effect{Key: "b", ApprovedBy: cases.Docket}
		update(t, l, func(tx *ledger.Tx) error {
			return errors.Join(tx.Propose(ctx, first), tx.Propose(ctx, again), tx.Propose(ctx, approved))
		})
		if diff := cmp.Diff([]*cases.Effect{first, approved}, must(l.AllEffects(ctx))); diff != "" || again.ID != 0 || approved.State != cases.EffectApproved {
			t.Errorf("repeated as %s, approved as %s\n%s", again.ID, approved.State, diff)
		}
		approved.State = cases.EffectSent
		update(t, l, func(tx *ledger.Tx) error { return tx.SaveEffect(ctx, approved) })
		if diff := cmp.Diff([]*cases.Effect{must(l.Effect(ctx, first.ID, false))}, must(l.Unsettled(ctx))); diff != "" {
			t.Error(diff)
		}
		if _, err := l.Effect(ctx, first.ID, true); err == nil {
			t.Error("showed a confidential effect")
		}
	})
}

func TestTopics(t *testing.T) {
	each(t, func(t *testing.T, l *ledger.Ledger) {
		ctx := t.Context()
		update(t, l, func(tx *ledger.Tx) error {
			return errors.Join(counters.Put(ctx, tx, "a", 1), counters.Put(ctx, tx, "B", 2), counters.Put(ctx, tx, "a", 3),
				counters.Put(ctx, tx, "c", 4), counters.Delete(ctx, tx, "c"),
				tx.RecordReading(ctx, cases.Reading{Source: "a"}), tx.RecordReading(ctx, cases.Reading{Source: "a", Error: "down"}))
		})
		if diff := cmp.Diff([]*int{new(2), new(3)}, must(counters.All(ctx, l.Reader))); diff != "" {
			t.Error(diff)
		}
		if s := must(ledger.Sources.Get(ctx, l.Reader, "a")); s.LastError != "down" || !s.LastSuccess.Equal(clock()) {
			t.Errorf("source = %+v", s)
		}
	})
}

func TestLocksExclude(t *testing.T) {
	ledgertest.Each(t, clock, func(t *testing.T, open func() *ledger.Ledger) {
		a, b := open(), open()
		unlock := must(a.Lock(t.Context(), "pass"))
		must(b.Lock(t.Context(), "other/name"))()
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := b.Lock(ctx, "pass"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a second holder: %v", err)
		}
		unlock()
		must(b.Lock(t.Context(), "pass"))()
	})
}

func TestSeveralHandlesAtOnce(t *testing.T) {
	ledgertest.Each(t, clock, func(t *testing.T, open func() *ledger.Ledger) {
		const writers, changes = 4, 5
		ctx := t.Context()
		done := make(chan error)
		for w := range writers {
			go func() {
				var err error
				defer func() { done <- err }()
				l := open()
				for i := range changes {
					err = errors.Join(err, l.Update(ctx, func(tx *ledger.Tx) error {
						n := must(counters.Get(ctx, tx.Reader, "n"))
						return errors.Join(counters.Put(ctx, tx, "n", n+1), tx.Save(ctx, flaw(fmt.Sprint(w, "-", i), ""), note("")))
					}))
				}
			}()
		}
		for range writers {
			if err := <-done; err != nil {
				t.Error(err)
			}
		}
		l := open()
		n, ids := must(counters.Get(ctx, l.Reader, "n")), must(l.IDs(ctx, cases.Query{}))
		if n != writers*changes || len(ids) != n || int(slices.Max(ids)) != n {
			t.Errorf("counted %d changes, and has the cases %v", n, ids)
		}
	})
}
