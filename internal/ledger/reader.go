package ledger

import "docket/internal/cases"

// A Reader answers questions about the ledger. Inside a [Tx] it sees that
// transaction's changes, except in searches by word.
type Reader struct {
	db      querier
	dialect dialect
	// writing is nil outside a transaction.
	writing *writing
}

// writing is what a transaction's reads must know of its writes.
type writing struct {
	// behind runs queries without the backlog. They are right about any case and
	// any name that the transaction has not written.
	behind querier
	cases  map[cases.ID]bool
	names  map[string]bool
	// uncounted is what the transaction has yet to add to the tallies.
	uncounted map[tallyKey]int
}

// about returns the cheapest querier that is right about one case.
func (r Reader) about(id cases.ID) querier {
	if r.writing == nil || r.writing.cases[id] {
		return r.db
	}
	return r.writing.behind
}

// aboutName returns the cheapest querier that is right about where a folded name leads.
func (r Reader) aboutName(name string) querier {
	if r.writing == nil || r.writing.names[name] {
		return r.db
	}
	return r.writing.behind
}
