package ledger_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/vuln"
)

// A transaction holds its rows back, which no read may notice: steps that share
// one must see and leave what they would with a transaction each.
func TestBatchingChangesNothing(t *testing.T) {
	const steps = 600
	play := func(t *testing.T, l *ledger.Ledger, perTransaction int) (seen []string) {
		random := rand.New(rand.NewPCG(7, 0))
		for range steps / perTransaction {
			update(t, l, func(tx *ledger.Tx) error {
				for range perTransaction {
					seen = append(seen, randomStep(t.Context(), tx, random))
				}
				return nil
			})
		}
		for _, c := range must(l.List(t.Context(), cases.Query{})).Cases {
			seen = append(seen, describe(t.Context(), l.Reader, c), fmt.Sprint(must(l.Log(t.Context(), c.ID))))
		}
		for word := range 10 {
			seen = append(seen, search(t, l, fmt.Sprint("word", word)))
		}
		return append(seen, fmt.Sprint(must(l.Tally(t.Context(), false))))
	}
	want := play(t, ledgertest.SQLite(t, clock), 1)
	for _, perTransaction := range []int{20, steps} {
		each(t, func(t *testing.T, l *ledger.Ledger) {
			got := play(t, l, perTransaction)
			for i := range min(len(got), len(want)) {
				if got[i] != want[i] {
					t.Fatalf("with %d steps to a transaction, reading %d is %s; want %s", perTransaction, i, got[i], want[i])
				}
			}
			if len(got) != len(want) {
				t.Errorf("%d readings, want %d", len(got), len(want))
			}
		})
	}
}

// randomStep reads or changes something, and returns what it saw.
func randomStep(ctx context.Context, tx *ledger.Tx, random *rand.Rand) string {
	const facts ledger.Topic[int] = "facts"
	name := func() string { return fmt.Sprint("CVE-2031-", random.IntN(250)) }
	word, ref, second := fmt.Sprint("word", random.IntN(10)), name(), name()
	c, other := must(tx.Named(ctx, cases.KindCVE, ref)), must(tx.Named(ctx, cases.KindCVE, second))
	var err error
	switch choice := random.IntN(8); {
	case c == nil:
		c = flaw(ref, word)
		err = tx.Save(ctx, c, cases.Logged(cases.EventCreated, ""))
	case choice == 0 && other == nil:
		c.Aliases = append(c.Aliases, second, strings.ToLower(second))
		err = tx.Save(ctx, c)
	case choice == 0 && other.ID != c.ID:
		err = tx.Merge(ctx, c, other)
		c = must(tx.Case(ctx, other.ID))
	case choice <= 2:
		c.Severity = vuln.Severity(random.IntN(6))
		err = tx.Save(ctx, c, note(word))
	case choice <= 4:
		_, err = tx.PutRecord(ctx, c.ID, &vuln.Record{ID: fmt.Sprint(c.ID, "/", random.IntN(2)), Description: word})
	case choice == 5:
		err = facts.Put(ctx, tx, word, must(facts.Get(ctx, tx.Reader, word))+1)
		return fmt.Sprint(err, must(facts.Get(ctx, tx.Reader, "word1")))
	default:
		return describe(ctx, tx.Reader, must(tx.Case(ctx, c.ID)))
	}
	return fmt.Sprint(must(c, err).ID, c.Version)
}

func describe(ctx context.Context, r ledger.Reader, c *cases.Case) string {
	parts := []string{fmt.Sprint(c.ID, c.Version, c.Severity, slices.Sorted(slices.Values(c.Names())))}
	for _, record := range must(r.Records(ctx, c.ID)) {
		parts = append(parts, record.ID+"="+record.Description)
	}
	return strings.Join(parts, " ")
}

func TestANameLeadsToOneCase(t *testing.T) {
	each(t, func(t *testing.T, l *ledger.Ledger) {
		save(t, l, flaw("CVE-2031-1", "first"))
		err := l.Update(t.Context(), func(tx *ledger.Tx) error { return tx.Save(t.Context(), flaw("cve-2031-1", "second")) })
		if n := must(l.Tally(t.Context(), false)).Count("", ""); err == nil || n != 1 {
			t.Errorf("a second case with the name gave %v, and left %d cases", err, n)
		}
	})
}
