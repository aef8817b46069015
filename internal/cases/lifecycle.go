package cases

import (
	"slices"
	"strings"
	"time"
)

// A Decision is a person's ruling on a case.
type Decision struct {
	Disposition Disposition `json:"disposition"`
	By          Actor       `json:"by"`
	At          time.Time   `json:"at"`
	// Quote is the description that an out-of-scope ruling was made on, kept
	// so that someone who disagrees can check it after the source has changed.
	Quote string `json:"quote,omitempty"`
	// Justification is set once a person has said why the project is not affected.
	Justification *Justification `json:"justification,omitzero"`
}

// Decide records a ruling, in place of any earlier one.
func (c *Case) Decide(d Disposition, by Actor, now time.Time) Event {
	c.Decision = &Decision{Disposition: d, By: by, At: now}
	c.State = d.State()
	c.Suggestion = nil
	if c.Overdue {
		c.Due, c.Overdue = time.Time{}, false
	}
	text := d.String()
	if d.Outcome == OutOfScope {
		c.Decision.Quote = c.Body
		if c.Body == "" {
			c.Decision.Quote = c.Title
		}
		text += "\n> " + strings.ReplaceAll(c.Decision.Quote, "\n", "\n> ")
	}
	return Event{Actor: by, Type: EventDecided, Text: text}
}

// Reopen undoes any decision and puts the case in front of a person.
func (c *Case) Reopen(by Actor, why string) Event {
	event := Event{Actor: by, Type: EventReopened, Text: why}
	switch {
	case c.Decision != nil:
		event.Text += " (was " + c.Decision.Disposition.String() + ")"
	case by == Docket && (c.State == Filtered || c.State == Held):
		event.Type = EventOpened
	case c.State == Filtered:
		event.Type = EventOverturned
	}
	c.State, c.Decision = Open, nil
	return event
}

// Assign gives the case an owner, or none if owner is empty.
func (c *Case) Assign(owner string, by Actor) Event {
	c.Owner = owner
	if owner == "" {
		return Event{Actor: by, Type: EventAssigned, Text: "to nobody"}
	}
	return Event{Actor: by, Type: EventAssigned, Text: "to " + owner}
}

// SetDue sets the time by which the case needs an answer, or none if it is zero.
func (c *Case) SetDue(due time.Time, by Actor) Event {
	c.Due, c.Overdue = due.UTC(), false
	if due.IsZero() {
		return Event{Actor: by, Type: EventDue, Text: "no longer set"}
	}
	return Event{Actor: by, Type: EventDue, Text: "set to " + c.FormatTime(due)}
}

// NextWake returns when time alone next changes the case, or zero for never.
func (c *Case) NextWake() time.Time {
	until, due := c.until(), c.pendingDue()
	if until.IsZero() || (!due.IsZero() && due.Before(until)) {
		return due
	}
	return until
}

// Wake applies what has come due by now: the end of a deferral or of an
// accepted risk, and a missed due time. Each leaves the case open.
func (c *Case) Wake(now time.Time) []Event {
	var events []Event
	if until := c.until(); !until.IsZero() && !until.After(now) {
		events = append(events, c.Reopen(Docket, "its date has come"))
	}
	if due := c.pendingDue(); !due.IsZero() && !due.After(now) {
		c.Overdue = true
		missed := "overdue since " + c.FormatTime(due)
		if c.State == Open {
			return append(events, Logged(EventDue, missed))
		}
		events = append(events, c.Reopen(Docket, missed))
	}
	return events
}

func (c *Case) until() time.Time {
	if c.Decision == nil {
		return time.Time{}
	}
	return c.Decision.Disposition.Until
}

func (c *Case) pendingDue() time.Time {
	if c.Overdue || c.State == Closed {
		return time.Time{}
	}
	return c.Due
}

// Absorb takes over another case that turned out to be the same thing. Work
// that a person did on either survives, and conflicting decisions reopen.
func (c *Case) Absorb(other *Case) []Event {
	events := []Event{Logged(EventMerged, other.Label()+" is the same thing")}
	for _, name := range other.Names() {
		if !slices.Contains(c.Names(), name) {
			c.Aliases = append(c.Aliases, name)
		}
	}
	c.Confidential = c.Confidential || other.Confidential
	if c.Owner == "" {
		c.Owner = other.Owner
	}
	if c.Due.IsZero() || (!other.Due.IsZero() && other.Due.Before(c.Due)) {
		c.Due, c.Overdue = other.Due, other.Overdue
	}

	// A ruling that one duplicates the other is spent: the other's standing holds.
	ours := c.Decision != nil && c.Decision.Disposition.duplicates(other)
	theirs := other.Decision != nil && other.Decision.Disposition.duplicates(c)
	switch {
	case ours && theirs:
		events = append(events, c.Reopen(Docket, "each was closed as a duplicate of the other"))
	case theirs:
	case ours || (c.Decision == nil && other.Decision != nil):
		c.Decision, c.State, c.Suggestion = other.Decision, other.State, other.Suggestion
	case other.Decision == nil:
		if c.Decision == nil && slices.Index(States(), other.State) < slices.Index(States(), c.State) {
			c.State = other.State
		}
	case c.Decision.Disposition.Outcome != other.Decision.Disposition.Outcome:
		events = append(events, c.Reopen(Docket, other.ID.String()+" was decided differently: "+other.Decision.Disposition.String()))
	case other.until().Before(c.until()):
		c.Decision = other.Decision
	}
	return events
}
