package ledger_test

import (
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
)

func clock() time.Time { return time.Date(2031, 3, 24, 9, 0, 0, 0, time.UTC) }

// each runs test on an empty ledger of each database.
func each(t *testing.T, test func(*testing.T, *ledger.Ledger)) {
	t.Helper()
	ledgertest.Each(t, clock, func(t *testing.T, open func() *ledger.Ledger) { test(t, open()) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func flaw(ref, body string) *cases.Case {
	return &cases.Case{Kind: cases.KindCVE, State: cases.Open, Ref: ref, Body: body}
}

func update(t testing.TB, l *ledger.Ledger, change func(*ledger.Tx) error) {
	t.Helper()
	if err := l.Update(t.Context(), change); err != nil {
		t.Fatal(err)
	}
}

func save(t testing.TB, l *ledger.Ledger, c *cases.Case, events ...cases.Event) *cases.Case {
	t.Helper()
	update(t, l, func(tx *ledger.Tx) error { return tx.Save(t.Context(), c, events...) })
	return c
}

func note(text string) cases.Event { return cases.Logged(cases.EventNote, text) }

// search returns the refs of the matches, between spaces.
func search(t testing.TB, l *ledger.Ledger, text string) string {
	t.Helper()
	var q cases.Query
	if err := q.Refine(text); err != nil {
		t.Fatal(err)
	}
	var refs []string
	for _, c := range must(l.List(t.Context(), q)).Cases {
		refs = append(refs, c.Ref)
	}
	return strings.Join(refs, " ")
}
