package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"docket/internal/cases"
)

// ErrNoCase is wrapped by the refusal of an id or a name that leads to no case.
var ErrNoCase = errors.New("no such case")

// Case returns the case with an id, or the one that it was merged into.
func (r Reader) Case(ctx context.Context, id cases.ID) (*cases.Case, error) {
	c, err := r.caseFrom(ctx, r.about(id), `SELECT COALESCE(merged_into, id) FROM cases WHERE id = $1`, id)
	if err != nil {
		return nil, fmt.Errorf("ledger: read %s: %w", id, err)
	}
	if c == nil {
		return nil, noCase(id.String())
	}
	return c, nil
}

// Named returns the case of a kind with a ref or alias, in any letter case, or
// nil if there is none.
func (r Reader) Named(ctx context.Context, kind cases.Kind, name string) (*cases.Case, error) {
	c, err := r.caseFrom(ctx, r.aboutName(folded(name)), `SELECT case_id FROM names WHERE name = $1 AND kind = $2`, folded(name), kind)
	if err != nil {
		return nil, fmt.Errorf("ledger: look up %s: %w", name, err)
	}
	return c, nil
}

// caseFrom returns the case whose id a query finds, or nil. It reads again if
// that proves to be a case about which db may be wrong.
func (r Reader) caseFrom(ctx context.Context, db querier, idQuery string, args ...any) (*cases.Case, error) {
	query := `SELECT doc FROM cases WHERE id = (` + idQuery + `)`
	c, err := first(ctx, db, scanDoc[cases.Case], query, args...)
	if err == nil && c != nil && db != r.db && r.writing.cases[c.ID] {
		return first(ctx, r.db, scanDoc[cases.Case], query, args...)
	}
	return c, err
}

// Find returns the case that a person means by an id, a ref or an alias. With
// publicOnly, a confidential case is refused exactly as a missing one is.
func (r Reader) Find(ctx context.Context, name string, publicOnly bool) (*cases.Case, error) {
	name = strings.TrimSpace(name)
	id, _ := cases.ParseID(name)
	found, err := all(ctx, r.db, scanDoc[cases.Case], `
		SELECT doc FROM cases
		WHERE id IN (SELECT COALESCE(merged_into, id) FROM cases WHERE id = $1 UNION SELECT case_id FROM names WHERE name = $2)
		  AND `+confidentialField.in("place")+` <= $3
		ORDER BY id`, id, folded(name), bit(!publicOnly))
	if err != nil {
		return nil, fmt.Errorf("ledger: look up %s: %w", name, err)
	}
	var candidates []string
	for _, c := range found {
		if len(found) == 1 || strings.EqualFold(name, c.ID.String()) {
			return c, nil
		}
		candidates = append(candidates, fmt.Sprintf("%s (%s)", c.ID, c.Kind.Label()))
	}
	if len(found) == 0 {
		return nil, noCase(name)
	}
	return nil, cases.Refuse("%q names several cases: use %s", name, strings.Join(candidates, " or "))
}

func noCase(name string) error {
	return cases.Refuse("%w: %q; \"docket inbox --state all\" lists every case", ErrNoCase, name)
}

// Names yields every ref and alias of a kind, in lower case.
func (r Reader) Names(ctx context.Context, kind cases.Kind) iter.Seq2[string, error] {
	return stream(ctx, r.db, scanValue[string], `SELECT name FROM names WHERE kind = $1`, kind)
}

// Awake returns the cases whose [cases.Case.NextWake] has come.
func (r Reader) Awake(ctx context.Context, now time.Time) ([]*cases.Case, error) {
	due, err := all(ctx, r.db, scanDoc[cases.Case], `SELECT doc FROM cases WHERE wake_at <= $1 ORDER BY wake_at`, now.UnixMilli())
	if err != nil {
		return nil, fmt.Errorf("ledger: find cases that are due: %w", err)
	}
	return due, nil
}
