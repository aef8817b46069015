package announce

import (
	"context"
	"fmt"
	"maps"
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
	untold, err := a.untold(ctx, before, &after)
	if err != nil || (before.Started && after.Position == before.Position && maps.Equal(after.Overdue, before.Overdue)) {
		return nil, err
	}
	if !before.Started && a.Workspace.Env.CI {
		// To a runner's empty ledger everything is new, on every run.
		untold = a.noNews()
	}
	var proposed Announcement
	err = a.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		proposed, err = a.Propose(ctx, tx, func(channel *config.Channel, cleared bool) (notify.Digest, bool) {
			inbox := untold.byChannel[channel]
			return inbox.Digest(cleared, a.Now()), inbox.Opened.Confidential || inbox.Overdue.Confidential
		})
		if err != nil {
			return err
		}
		return toldTopic.Put(ctx, tx, toldName, after)
	})
	if err != nil || len(proposed.Effects) == 0 {
		return nil, err
	}
	account := fmt.Sprintf("cases: %d opened, %d overdue", untold.opened, untold.overdue)
	return &cases.Reading{Source: "notifications", Account: account, Problems: proposed.Problems}, nil
}

// untold returns what the channels have yet to hear, and fills in how far they will
// then have been told.
func (a *Announcer) untold(ctx context.Context, before told, after *told) (_ *news, err error) {
	if after.Position, err = a.Ledger.LogEnd(ctx); err != nil {
		return nil, err
	}
	after.Overdue = map[cases.ID]time.Time{}
	untold, named := a.noNews(), map[cases.ID]bool{}
	for c, err := range a.Ledger.Each(ctx, cases.Query{State: cases.Open, Overdue: true}) {
		if err != nil {
			return nil, err
		}
		if c.Kind == cases.KindDisclosure {
			continue
		}
		last := before.Overdue[c.ID]
		if last.Before(c.Due) || notify.NagDue(last, a.Now()) {
			last, named[c.ID] = a.Now().UTC(), true
			untold.addOverdue(c)
		}
		after.Overdue[c.ID] = last
	}
	for c, err := range a.Ledger.OpenedBetween(ctx, before.Position, after.Position) {
		if err != nil {
			return nil, err
		}
		if c.Kind != cases.KindDisclosure && !named[c.ID] {
			untold.addOpened(c)
		}
	}
	return untold, nil
}

// news counts cases, and sorts them to the channels that want them.
type news struct {
	opened, overdue int
	byChannel       map[*config.Channel]*notify.Inbox
}

func (a *Announcer) noNews() *news {
	n := &news{byChannel: map[*config.Channel]*notify.Inbox{}}
	for _, channel := range a.Workspace.Notify.Channels {
		n.byChannel[channel] = new(notify.Inbox)
	}
	return n
}

func (n *news) addOpened(c *cases.Case) {
	n.opened++
	for channel, inbox := range n.byChannel {
		if channel.Wants(c.Kind, c.Severity) {
			inbox.Opened.Add(c)
		}
	}
}

func (n *news) addOverdue(c *cases.Case) {
	n.overdue++
	for channel, inbox := range n.byChannel {
		if channel.Wants(c.Kind, c.Severity) {
			inbox.Overdue.Add(c)
		}
	}
}
