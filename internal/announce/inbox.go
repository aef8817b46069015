package announce

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/ledger"
	"docket/internal/notify"
)

// told is how far the channels have been told of the inbox.
type told struct {
	Started  bool               `json:"started"`
	Position ledger.LogPosition `json:"position"`
	// Overdue holds when each case that is still overdue was last named.
	Overdue map[cases.ID]time.Time `json:"overdue"`
}

const (
	toldTopic ledger.Topic[told] = "notify"
	toldName  string             = "inbox"
)

// Inbox tells the channels what has opened or is overdue, and returns nil if that is
// nothing. Disclosures have a digest of their own, which needs no lasting ledger.
func (a *Announcer) Inbox(ctx context.Context) (*cases.Reading, error) {
	before, err := toldTopic.Get(ctx, a.Ledger.Reader, toldName)
	if err != nil {
		return nil, err
	}
	after := told{Started: true}
	opened, overdue, err := a.untold(ctx, before, &after)
	if err != nil || (before.Started && after.Position == before.Position && maps.Equal(after.Overdue, before.Overdue)) {
		return nil, err
	}
	if !before.Started && a.Workspace.Env.CI {
		// To a runner's empty ledger everything is new, on every run.
		opened, overdue = nil, nil
	}
	var proposed Announcement
	err = a.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		proposed, err = a.Propose(ctx, tx, func(channel *config.Channel, cleared bool) (notify.Digest, bool) {
			opened, overdue := wantedBy(channel, opened), wantedBy(channel, overdue)
			confidential := slices.ContainsFunc(slices.Concat(opened, overdue), func(c *cases.Case) bool { return c.Confidential })
			return notify.InboxDigest(opened, overdue, cleared, a.Now()), confidential
		})
		if err != nil {
			return err
		}
		return toldTopic.Put(ctx, tx, toldName, after)
	})
	if err != nil || len(proposed.Effects) == 0 {
		return nil, err
	}
	account := fmt.Sprintf("cases: %d opened, %d overdue", len(opened), len(overdue))
	return &cases.Reading{Source: "notifications", Account: account, Problems: proposed.Problems}, nil
}

// untold returns the cases that the channels have yet to hear of, and fills in how
// far they will then have been told.
func (a *Announcer) untold(ctx context.Context, before told, after *told) (opened, overdue []*cases.Case, err error) {
	var ids []cases.ID
	if ids, after.Position, err = a.Ledger.OpenedAfter(ctx, before.Position); err != nil {
		return nil, nil, err
	}
	after.Overdue = map[cases.ID]time.Time{}
	named := map[cases.ID]bool{}
	for c, err := range a.Ledger.Each(ctx, cases.Query{State: cases.Open, Overdue: true}) {
		if err != nil {
			return nil, nil, err
		}
		if c.Kind == cases.KindDisclosure {
			continue
		}
		last := before.Overdue[c.ID]
		if last.Before(c.Due) || notify.NagDue(last, a.Now()) {
			overdue, last, named[c.ID] = append(overdue, c), a.Now().UTC(), true
		}
		after.Overdue[c.ID] = last
	}
	for _, id := range ids {
		c, err := a.Ledger.Case(ctx, id)
		if err != nil {
			return nil, nil, err
		}
		if c.State == cases.Open && c.Kind != cases.KindDisclosure && !named[c.ID] {
			opened, named[c.ID] = append(opened, c), true
		}
	}
	return opened, overdue, nil
}

func wantedBy(channel *config.Channel, list []*cases.Case) []*cases.Case {
	return slices.DeleteFunc(slices.Clone(list), func(c *cases.Case) bool { return !channel.Wants(c.Kind, c.Severity) })
}
