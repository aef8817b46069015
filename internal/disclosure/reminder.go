package disclosure

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/outbox"
)

const reminderKey = "reminder:"

// Reminder drafts a note to the maintainers. It gives dates and no ages, so that it
// stays true while it waits for approval.
func Reminder(d *cases.Disclosure, zone *time.Location, now time.Time) string {
	const day = "2 January 2006"
	text := "Hello. I am following up on this report"
	if !d.Submitted.IsZero() {
		text += ", which I sent on " + d.Submitted.In(zone).Format(day)
	}
	if text += "."; d.SilentSince.After(d.Submitted) {
		text += " The last activity that I can see was on " + d.SilentSince.In(zone).Format(day) + "."
	}
	if d.Stage == cases.StageDraft {
		text += " Could you tell me how the fix is coming along, and when you expect to publish?"
	} else {
		text += " Could you tell me whether you have been able to look at it?"
	}
	switch {
	case d.Deadline.After(now):
		text += "\n\nThe disclosure deadline that I am working to is " + cases.FormatIn(d.Deadline, zone) + ". Please say if you need more time."
	case !d.Deadline.IsZero():
		text += "\n\nThe disclosure deadline that I was working to, " + cases.FormatIn(d.Deadline, zone) + ", has passed. I would like to agree on a new date with you."
	}
	return text + "\n\nI am glad to answer questions or to help with a fix. Thank you."
}

// tendReminders drafts a reminder for each silence, and withdraws a draft that events
// have overtaken.
func (t *Tracker) tendReminders(ctx context.Context, tx *ledger.Tx, s *Status, c *cases.Case) error {
	if s.before != nil && s.sight != failed {
		stale := func(e *cases.Effect) bool { return isReminder(e) && !strings.HasPrefix(e.Key, t.keyOfReminder(c)) }
		if err := outbox.Withdraw(ctx, tx, c, cases.Docket, stale); err != nil {
			return err
		}
	}
	if !s.Has(cases.NeedNudge) || s.sight != seen || !s.Detail.TakesComments() || c.State != cases.Open {
		return nil
	}
	_, err := t.proposeReminder(ctx, tx, c, t.keyOfReminder(c))
	return err
}

// Follow withdraws the drafted reminder of a report that a person has closed.
func Follow(ctx context.Context, tx *ledger.Tx, c *cases.Case) error {
	if c.Disclosure == nil || c.State != cases.Closed {
		return nil
	}
	return outbox.Withdraw(ctx, tx, c, cases.Docket, isReminder)
}

func isReminder(e *cases.Effect) bool { return strings.HasPrefix(e.Key, reminderKey) }

// Reply stores the effect that posts a person's own text on the advisory of a report
// that we sent. It takes the place of a drafted reminder.
func Reply(ctx context.Context, tx *ledger.Tx, c *cases.Case, text string, by cases.Actor) ([]cases.Event, error) {
	repo, err := github.ParseRepo(c.Disclosure.Repo)
	if err != nil || c.Disclosure.GHSA == "" {
		return nil, cases.Refuse("%s has no advisory on GitHub to comment on: write to its maintainers yourself", c.Label())
	}
	if err := outbox.Withdraw(ctx, tx, c, by, isReminder); err != nil {
		return nil, err
	}
	e := outbox.AdvisoryComment(c, repo, "disclosure-reply:"+rand.Text(), text)
	e.ApprovedBy = by
	return nil, tx.Propose(ctx, e)
}

// keyOfReminder changes with all that a reminder's text rests on.
func (t *Tracker) keyOfReminder(c *cases.Case) string {
	d := c.Disclosure
	return fmt.Sprintf("%s%s:%s:%d:%d:%t:", reminderKey, c.Ref, d.Stage, d.SilentSince.Unix(), d.Deadline.Unix(), d.Deadline.After(t.Now()))
}

func (t *Tracker) proposeReminder(ctx context.Context, tx *ledger.Tx, c *cases.Case, key string) (*cases.Effect, error) {
	repo, err := github.ParseRepo(c.Disclosure.Repo)
	if err != nil {
		return nil, err
	}
	e := outbox.AdvisoryComment(c, repo, key, Reminder(c.Disclosure, t.Zone, t.Now()))
	return e, tx.Propose(ctx, e)
}

// Remind returns the reminder of a case that waits for approval, and drafts one if none
// does. It returns nil for a report that docket cannot comment on.
func (t *Tracker) Remind(ctx context.Context, c *cases.Case) (reminder *cases.Effect, err error) {
	switch d := c.Disclosure; {
	case !d.Stage.InFlight():
		return nil, cases.Refuse("%s is %s, so there is nobody to remind", c.Label(), d.Stage)
	case !d.TakesComments():
		return nil, nil
	}
	err = t.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		effects, err := tx.EffectsOf(ctx, c.ID)
		if err != nil {
			return err
		}
		for _, e := range effects {
			if isReminder(e) && !e.State.Settled() {
				reminder = e
				return nil
			}
		}
		reminder, err = t.proposeReminder(ctx, tx, c, fmt.Sprint(t.keyOfReminder(c), len(effects)))
		return err
	})
	return reminder, err
}
