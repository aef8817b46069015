package lead

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"docket/internal/cases"
	"docket/internal/ledger"
)

const (
	// MaxOpen is the most leads that a first pass opens. Held ones follow as there is room.
	MaxOpen = 5
	// maxFresh is the most leads that a later pass opens, however many are open.
	maxFresh = 10
	// maxKept is the most leads that one pass stores.
	maxKept = 2000
)

func (p *pass) store(ctx context.Context, tx *ledger.Tx) error {
	if p.history != nil {
		if err := p.storeLeads(ctx, tx); err != nil {
			return err
		}
		if err := p.storeCursors(ctx, tx); err != nil {
			return err
		}
	}
	return p.release(ctx, tx)
}

func (p *pass) storeCursors(ctx context.Context, tx *ledger.Tx) error {
	if p.parentRead {
		if err := parentCursors.Put(ctx, tx, own, parentCursor{p.now.ParentSettings, p.now.Head, p.history.Fork.ParentHead, p.Now}); err != nil {
			return err
		}
	} else if p.now.ParentSettings != p.last.ParentSettings {
		if err := parentCursors.Delete(ctx, tx, own); err != nil {
			return err
		}
	}
	if err := histories.Put(ctx, tx, own, *p.history); err != nil {
		return err
	}
	return cursors.Put(ctx, tx, own, p.now)
}

func (p *pass) storeLeads(ctx context.Context, tx *ledger.Tx) error {
	for _, ref := range p.mended {
		if err := mend(ctx, tx, ref); err != nil {
			return err
		}
	}
	slices.SortStableFunc(p.found, func(a, b *candidate) int {
		return cmp.Or(min(len(a.filter), 1)-min(len(b.filter), 1), cmp.Compare(b.Likelihood, a.Likelihood))
	})
	for _, found := range p.found {
		known, err := tx.Named(ctx, cases.KindLead, found.Ref)
		switch {
		case err != nil:
		case known == nil:
			err = p.create(ctx, tx, found)
		case known.Lead.Mended && found.filter == "":
			err = p.relapse(ctx, tx, known, found)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) create(ctx context.Context, tx *ledger.Tx, found *candidate) error {
	room := maxFresh
	if p.last.Settings != p.now.Settings || p.last.ParentSettings != p.now.ParentSettings {
		room = MaxOpen
	}
	c, list := &found.Case, &p.Opened
	events := []cases.Event{cases.Logged(cases.EventCreated, "found at "+p.now.Head.Short())}
	switch {
	case len(p.Opened)+len(p.Held)+len(p.Filtered) == maxKept:
		p.Dropped++
		return nil
	case found.filter != "":
		c.State, list = cases.Filtered, &p.Filtered
		c.Reasons = slices.Insert(c.Reasons, 0, cases.Reason{Rule: "filter", Text: found.filter})
		events = append(events, cases.Logged(cases.EventFiltered, found.filter))
	case len(p.Opened) >= room:
		c.State, list = cases.Held, &p.Held
		events = append(events, cases.Logged(cases.EventHeld, fmt.Sprintf("until fewer than %d leads are open", MaxOpen)))
	default:
		c.State = cases.Open
	}
	err := tx.Save(ctx, c, events...)
	*list = append(*list, c.ID)
	return err
}

// mend notes that the code is right again. Closing the case is left to a person.
func mend(ctx context.Context, tx *ledger.Tx, ref string) error {
	c, err := tx.Named(ctx, cases.KindLead, ref)
	if err != nil || c == nil || c.Lead.Mended {
		return err
	}
	const text = "the code now has what the lead missed"
	if c.Lead.Mended = true; c.State != cases.Closed {
		c.Suggestion = &cases.Suggestion{By: cases.Docket, Text: text, Disposition: cases.Disposition{Outcome: cases.Fixed}}
	}
	return tx.Save(ctx, c, cases.Logged(cases.EventChanged, text))
}

// relapse takes up a mended lead again. Only a decision that it was fixed has lost
// its basis.
func (p *pass) relapse(ctx context.Context, tx *ledger.Tx, c *cases.Case, found *candidate) error {
	c.Lead, c.Reasons, c.Suggestion = found.Lead, found.Reasons, nil
	why := "it is there again at " + p.now.Head.Short()
	if c.Decision == nil || c.Decision.Disposition.Outcome != cases.Fixed {
		return tx.Save(ctx, c, cases.Logged(cases.EventChanged, why))
	}
	p.Reopened = append(p.Reopened, c.ID)
	return tx.Save(ctx, c, c.Reopen(cases.Docket, why))
}

// release opens the likeliest held leads for which there is room.
func (p *pass) release(ctx context.Context, tx *ledger.Tx) error {
	open, err := tx.IDs(ctx, cases.Query{Kind: cases.KindLead, State: cases.Open, Limit: MaxOpen})
	if err != nil || len(open) >= MaxOpen {
		return err
	}
	held, err := tx.List(ctx, cases.Query{Kind: cases.KindLead, State: cases.Held, Limit: MaxOpen - len(open)})
	if err != nil {
		return err
	}
	for _, c := range held.Cases {
		if err := tx.Save(ctx, c, c.Reopen(cases.Docket, "there is room for it")); err != nil {
			return err
		}
		p.Opened = append(p.Opened, c.ID)
	}
	return nil
}
