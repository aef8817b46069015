package packet

import (
	"context"
	"errors"
	"strings"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// loneCase returns the stored finding that a name leads to, if its packet needs no
// other. Otherwise it returns nil, and the name is looked for among all findings.
func loneCase(ctx context.Context, r ledger.Reader, name string) (known *cases.Case, err error) {
	if id, ok := cases.ParseID(name); ok {
		known, err = r.Case(ctx, id)
	} else if name != "" {
		known, err = r.Named(ctx, cases.KindFinding, name)
	}
	if errors.Is(err, ledger.ErrNoCase) {
		return nil, nil
	}
	if err != nil || known == nil || known.Finding == nil || len(known.Finding.Constituents) > 0 {
		return nil, err
	}
	return known, nil
}

// addLoneCase adds the one finding that has a case id or a short id, and reports
// whether that is enough. A source's id will not do, as several findings may have it.
func (c *Collection) addLoneCase(ctx context.Context, r ledger.Reader, name string) (bool, error) {
	known, err := loneCase(ctx, r, name)
	if known == nil || !strings.EqualFold(name, known.ID.String()) && !strings.EqualFold(name, known.Ref) {
		return false, err
	}
	c.addCase(known)
	updated, err := r.LastEvent(ctx, cases.KindFinding)
	c.noteDate(updated)
	return true, err
}

// addLoneDecision gives the one finding with a name its case, and reports whether
// that is enough.
func (c *Collection) addLoneDecision(ctx context.Context, r ledger.Reader, name string) (bool, error) {
	known, err := loneCase(ctx, r, name)
	if known == nil {
		return false, err
	}
	separateIDs(c.entries)
	for _, e := range c.entries {
		if e.Key == known.Finding.Key && len(e.Constituents) == 0 && (e.answersTo(name) || strings.EqualFold(name, known.ID.String())) {
			e.adoptDecision(known)
			return true, nil
		}
	}
	return false, nil
}

func (e *Entry) answersTo(name string) bool {
	return strings.EqualFold(e.ShortID, name) || e.ID == name || e.Case != 0 && strings.EqualFold(e.Case.String(), name)
}
