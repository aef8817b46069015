package ledger_test

import (
	"fmt"
	"testing"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/vuln"
)

func BenchmarkSQLite(b *testing.B) { benchmarkLarge(b, ledgertest.SQLite(b, clock), false) }

func BenchmarkPostgres(b *testing.B) {
	l := must(ledger.OpenPostgres(b.Context(), ledgertest.PostgresURL(b), clock))
	defer l.Close()
	benchmarkLarge(b, l, true)
}

// benchmarkLarge times what people wait for, on 100,000 cases.
func benchmarkLarge(b *testing.B, l *ledger.Ledger, analyze bool) {
	ctx := b.Context()
	update(b, l, func(tx *ledger.Tx) error {
		for i := range 100_000 {
			c := flaw(fmt.Sprint("CVE-2031-", i), fmt.Sprintf("A flaw in product%d lets a remote attacker run code through a crafted request.", i%5000))
			c.Severity = vuln.Severity(i % 6)
			if err := tx.Save(ctx, c); err != nil {
				return err
			}
		}
		return nil
	})
	// PostgreSQL does this by itself within a minute.
	if analyze {
		update(b, l, func(tx *ledger.Tx) error {
			_, err := tx.SQL().ExecContext(ctx, `ANALYZE cases, names, events, case_search`)
			return err
		})
	}
	for _, text := range []string{"", "attacker", `"remote attacker"`, "product77", "product77 -attacker", "-product77", "-attacker"} {
		q := cases.Query{State: cases.Open, Limit: 50}
		if err := q.Refine(text); err != nil {
			b.Fatal(err)
		}
		b.Run("list "+text, func(b *testing.B) {
			for b.Loop() {
				must(l.List(ctx, q))
			}
		})
	}
	b.Run("find", func(b *testing.B) {
		for b.Loop() {
			must(l.Find(ctx, "CVE-2031-777", false))
		}
	})
	b.Run("save", func(b *testing.B) {
		c := must(l.Case(ctx, 777))
		for b.Loop() {
			save(b, l, c, note("checked"))
		}
	})
}
