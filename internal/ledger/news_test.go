package ledger_test

import (
	"slices"
	"testing"

	"docket/internal/cases"
	"docket/internal/ledger"
)

func TestOpenedBetweenYieldsWhatIsStillOpenOnce(t *testing.T) {
	each(t, func(t *testing.T, l *ledger.Ledger) {
		create := func(ref string) *cases.Case { return save(t, l, flaw(ref, ""), cases.Logged(cases.EventCreated, "")) }
		create("earlier")
		heir := create("heir")
		after := must(l.LogEnd(t.Context()))
		create("new")
		alias, second, closed := create("alias"), create("second alias"), create("closed")
		closed.State = cases.Closed
		save(t, l, closed)
		update(t, l, func(tx *ledger.Tx) error { return tx.Merge(t.Context(), heir, alias) })
		update(t, l, func(tx *ledger.Tx) error { return tx.Merge(t.Context(), heir, second) })
		until := must(l.LogEnd(t.Context()))
		create("later")

		var refs []string
		for c, err := range l.OpenedBetween(t.Context(), after, until) {
			refs = append(refs, must(c, err).Ref)
		}
		if want := []string{"heir", "new"}; !slices.Equal(refs, want) {
			t.Errorf("got %q, want %q", refs, want)
		}
	})
}
