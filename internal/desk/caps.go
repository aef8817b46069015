package desk

import (
	"context"
	"strings"
	"time"

	"docket/internal/ledger"
)

// A limit allows so many deliveries in a window, which opens with the first.
type limit struct {
	// most is 0 for no limit.
	most   int
	window time.Duration
	reason string
}

// caps counts deliveries within one transaction. The counts are in the ledger,
// so they hold across restarts and across servers.
type caps struct {
	tx               *ledger.Tx
	author, everyone limit

	windows map[string]*ledger.Window
	refused bool
}

func (d *Desk) newCaps(tx *ledger.Tx) *caps {
	webhooks := &d.workspace.Webhooks
	return &caps{
		tx:       tx,
		author:   limit{d.workspace.Intake.MaxEventsPerAuthorPerPoll, webhooks.AuthorWindow(), "too many events from this author"},
		everyone: limit{webhooks.MaxEventsPerMinute, time.Minute, "too many events in this minute"},
		windows:  map[string]*ledger.Window{},
	}
}

// count charges a delivery to both caps, or refuses it and charges neither: an
// author who is over their own cap takes nothing from the others.
func (c *caps) count(ctx context.Context, author string) (refusal Answer, err error) {
	var charged []*ledger.Window
	for _, counter := range []struct {
		name string
		limit
	}{{"author " + strings.ToLower(author), c.author}, {"everyone", c.everyone}} {
		if counter.most == 0 {
			continue
		}
		w, err := c.current(ctx, counter.name, counter.window)
		if err != nil {
			return Answer{}, err
		}
		if wait := w.Ends.Sub(c.tx.Now()); w.Used >= counter.most && wait > refusal.RetryAfter {
			refusal = Answer{Status: Capped, Reason: counter.reason, RetryAfter: wait}
		}
		charged = append(charged, w)
	}
	if refusal.Status == Capped {
		c.refused = true
		return refusal, nil
	}
	for _, w := range charged {
		w.Used++
	}
	return Answer{}, nil
}

// current returns the open window with a name, which may be a new one.
func (c *caps) current(ctx context.Context, name string, length time.Duration) (*ledger.Window, error) {
	if w, ok := c.windows[name]; ok {
		return w, nil
	}
	w, err := c.tx.Window(ctx, name)
	if err != nil {
		return nil, err
	}
	latest := c.tx.Now().Add(length)
	if !w.Ends.After(c.tx.Now()) {
		w = ledger.Window{Ends: latest}
	} else if w.Ends.After(latest) {
		w.Ends = latest // the window was shortened, or the clock set back
	}
	c.windows[name] = &w
	return &w, nil
}

// store saves the counts. GitHub never sends a refused delivery again, so a
// refusal asks for a poll.
func (c *caps) store(ctx context.Context) error {
	for name, w := range c.windows {
		if w.Used == 0 {
			continue
		}
		if err := c.tx.PutWindow(ctx, name, *w); err != nil {
			return err
		}
	}
	if c.refused {
		return askFor(ctx, c.tx, taskPoll)
	}
	return nil
}
