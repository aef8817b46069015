package similar_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/similar"
	"docket/internal/testkit"
)

// A countingIndex counts the words that are looked up in a ledger, and the cases that are read.
type countingIndex struct {
	*ledger.Ledger
	words, cases int
}

func (c *countingIndex) IDs(ctx context.Context, q cases.Query) ([]cases.ID, error) {
	c.words++
	return c.Ledger.IDs(ctx, q)
}

func (c *countingIndex) Case(ctx context.Context, id cases.ID) (*cases.Case, error) {
	c.cases++
	return c.Ledger.Case(ctx, id)
}

func differentWords(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprint(&text, " detail", i)
	}
	return text.String()
}

func TestSoManyWordsAreLookedUpAndSoManyCasesRead(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		index, alike := &countingIndex{Ledger: ledgertest.SQLite(t, time.Now)}, make([]*cases.Case, 81)
		for i := range alike {
			alike[i] = &cases.Case{Body: differentWords(10)}
		}
		store(t, index.Ledger, alike...)
		if _, err := similar.Find(t.Context(), index, similar.Subject{Body: differentWords(100_000)}); err != nil || index.words != 120 || index.cases != 80 {
			t.Errorf("%d words are looked up, and %d cases read: %v", index.words, index.cases, err)
		}
	})
}

func TestLikenessAloneMakesADuplicateFrom30Words(t *testing.T) {
	for words, want := range map[int]bool{29: false, 30: true} {
		l, body := ledgertest.SQLite(t, time.Now), differentWords(words)
		store(t, l, &cases.Case{Body: body}, &cases.Case{Body: body})
		if matches, err := similar.Find(t.Context(), l, similar.Subject{Body: body}); err != nil || len(matches) != 2 || matches[1].Duplicate != want {
			t.Errorf("%d words: got %+v, %v", words, matches, err)
		}
	}
}
