package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
)

const (
	// maxThread is how many of the latest remarks a case keeps.
	maxThread = 30
	// maxVersions is how many states within one second are told apart.
	maxVersions = 16
)

// Taken lists what some events did to the cases.
type Taken struct {
	// New leaves out what is in Filtered.
	New, Changed, Filtered, Reopened []cases.ID
}

// Take makes or updates the case of each event in a watched repository. It uses
// no network. An event that is replayed, or that arrives after a later one,
// changes nothing.
func (in *Intake) Take(ctx context.Context, tx *ledger.Tx, events []Event) (Taken, error) {
	var taken Taken
	for i := range events {
		if !in.Settings.Watches(events[i].Repo.String()) {
			continue
		}
		if _, err := in.take(ctx, tx, &events[i], &taken); err != nil {
			return Taken{}, err
		}
	}
	return taken, nil
}

func (in *Intake) take(ctx context.Context, tx *ledger.Tx, e *Event, taken *Taken) (*cases.Case, error) {
	c, err := tx.Named(ctx, e.Kind, e.Ref())
	if err != nil {
		return nil, err
	}
	isNew, changed := c == nil, false
	if isNew {
		c, err = in.create(ctx, tx, e, taken)
	} else {
		changed, err = in.update(ctx, tx, c, e, taken)
	}
	if err != nil || e.origin == readWhole {
		return c, err
	}
	// A poll shows that a thread has moved, but not how.
	unread := e.origin == polled && c.State != cases.Filtered && !c.Issue.Closed &&
		(isNew || c.Kind == cases.KindPR || c.Issue.Comments+len(c.Issue.Thread) > 0)
	if unread || ((isNew || changed) && in.needsAssessment(c)) {
		err = enqueue(ctx, tx, c, func(queued *entry) {
			queued.Unread = queued.Unread || unread
			queued.New = queued.New || (isNew && unread)
		})
	}
	return c, err
}

func (in *Intake) create(ctx context.Context, tx *ledger.Tx, e *Event, taken *Taken) (*cases.Case, error) {
	c := &cases.Case{Kind: e.Kind, Ref: e.Ref(), State: cases.Open, Issue: &cases.Issue{}}
	adopt(c, e)
	mergeThread(c.Issue, e)
	log := []cases.Event{cases.Logged(cases.EventCreated, "opened by "+cmp.Or(c.Issue.Author, "a deleted account"))}
	c.Reasons = []cases.Reason{{Rule: "author", Text: log[0].Text + describeAssociation(c.Issue.Association)}}

	list := &taken.New
	if why := in.turnAway(e.Opener, e.Association); why != "" {
		c.State, c.Reasons, list = cases.Filtered, []cases.Reason{{Rule: "actor", Text: why}}, &taken.Filtered
		log = append(log, cases.Logged(cases.EventFiltered, why))
	} else {
		log = append(log, flagVulnerability(c)...)
		log = append(log, followClosing(c)...)
	}
	if err := tx.Save(ctx, c, log...); err != nil {
		return nil, err
	}
	*list = append(*list, c.ID)
	if c.Issue.Vulnerability {
		return c, in.escalateToHooks(ctx, tx, c)
	}
	return c, nil
}

// update applies an event to its case, and reports whether that was worth an
// entry in the log.
func (in *Intake) update(ctx context.Context, tx *ledger.Tx, c *cases.Case, e *Event, taken *Taken) (bool, error) {
	was, wasIssue, basis := *c, *c.Issue, c.Basis()
	adopted := adopt(c, e)
	moved, answered := mergeThread(c.Issue, e)
	if !adopted && !moved {
		return false, nil
	}

	closedByUs, err := closedByUs(ctx, tx, c, e)
	if err != nil {
		return false, err
	}

	var log []cases.Event
	edited := c.Body != was.Body || (wasIssue.Head != "" && c.Issue.Head != wasIssue.Head)
	stale := c.Basis() != basis
	if what := describeChange(edited || c.Title != was.Title, moved); stale && what != "" {
		log = append(log, cases.Logged(cases.EventChanged, what))
	}
	if c.State != cases.Filtered && (stale || !slices.Equal(c.Issue.Labels, wasIssue.Labels)) {
		log = append(log, flagVulnerability(c)...)
	}
	log = append(log, followState(c, wasIssue.Closed || closedByUs, edited, answered)...)
	flagged := c.Issue.Vulnerability && !wasIssue.Vulnerability
	stale = stale || flagged || (c.Issue.Closed && !wasIssue.Closed)
	if stale {
		withdrawn, err := withdraw(ctx, tx, c, cases.Docket)
		if err != nil {
			return false, err
		}
		log = append(log, withdrawn...)
	}

	if len(log) > 0 {
		taken.Changed = append(taken.Changed, c.ID)
	}
	if was.State != cases.Open && c.State == cases.Open {
		taken.Reopened = append(taken.Reopened, c.ID)
	}
	if err = tx.Save(ctx, c, log...); err == nil && flagged {
		err = in.escalateToHooks(ctx, tx, c)
	}
	return len(log) > 0 || stale, err
}

// followState closes or reopens a case as its issue has moved.
func followState(c *cases.Case, wasClosed, edited, answered bool) []cases.Event {
	var why string
	switch {
	case c.Issue.Closed && !wasClosed:
		return append([]cases.Event{cases.Logged(cases.EventChanged, "closed on GitHub")}, followClosing(c)...)
	case c.Issue.Closed:
		return nil
	case wasClosed && c.State == cases.Closed:
		why = "reopened on GitHub"
	case c.Decision != nil && c.Decision.Disposition.Outcome == cases.NeedsInfo && answered:
		why = "it has an answer"
	case c.Decision != nil && edited:
		why = "it changed after the decision"
	default:
		return nil
	}
	return []cases.Event{c.Reopen(cases.Docket, why)}
}

// closedByUs reports whether an event reopens an issue that docket closed, which
// no poll need have seen closed in between.
func closedByUs(ctx context.Context, tx *ledger.Tx, c *cases.Case, e *Event) (bool, error) {
	if !e.Reopened || c.State != cases.Closed || c.Decision == nil {
		return false, nil
	}
	effects, err := tx.EffectsOf(ctx, c.ID)
	return slices.ContainsFunc(effects, func(sent *cases.Effect) bool {
		closes := sent.Action.Type == cases.ActionNotPlanned || sent.Action.Type == cases.ActionComplete
		return closes && sent.State == cases.EffectSent &&
			!sent.Updated.Before(c.Decision.At) && !e.Updated.Before(sent.Updated.Truncate(time.Second))
	}), err
}

func describeChange(edited, discussed bool) string {
	switch {
	case edited:
		return "its text or its commits changed"
	case discussed:
		return "its thread changed"
	}
	return ""
}

// followClosing closes the case of an issue that is closed on GitHub. A possible
// vulnerability stays until a person has decided it: its reporter may have
// closed it only to hide it.
func followClosing(c *cases.Case) []cases.Event {
	undecided := c.Issue.Vulnerability && c.State == cases.Open
	if !c.Issue.Closed || undecided || c.State == cases.Closed || c.State == cases.Filtered {
		return nil
	}
	c.State, c.Decision = cases.Closed, nil
	return []cases.Event{cases.Logged(cases.EventChanged, "the case closes with it")}
}

// adopt copies the event's account of the issue, unless the case has that
// account or a later one.
func adopt(c *cases.Case, e *Event) bool {
	issue := c.Issue
	comments := *cmp.Or(e.Comments, &issue.Comments)
	version := cases.Fingerprint(e.Title, e.Body, e.Head, fmt.Sprint(e.Closed, e.Reopened, comments, e.Labels))
	switch seen := slices.Index(issue.Versions, version); {
	case e.Updated.Before(issue.Seen):
		return false
	case e.Updated.After(issue.Seen):
		issue.Versions = nil
	case seen >= 0 && (e.origin == delivered || seen == len(issue.Versions)-1):
		return false
	case seen >= 0:
		issue.Versions = slices.Delete(issue.Versions, seen, seen+1)
	}
	issue.Seen, issue.Versions = e.Updated, append(tail(issue.Versions, maxVersions-1), version)

	c.Title, c.Body, c.URL = e.Title, e.Body, e.URL
	issue.Author, issue.Association, issue.Opened = e.Opener.Login, string(e.Association), e.Created
	issue.Labels, issue.Closed, issue.Comments, issue.Head = e.Labels, e.Closed, comments, cmp.Or(e.Head, issue.Head)
	return true
}

// mergeThread adds the event's remarks. It reports whether the thread moved, and
// whether that was an answer: new words from the author or another outsider.
func mergeThread(issue *cases.Issue, e *Event) (moved, answered bool) {
	current := e.origin == readWhole && !e.Updated.Before(issue.Seen)
	thread := slices.Clone(issue.Thread)
	for i, kept := range thread {
		if current && !kept.Updated.After(e.Updated) && indexOf(e.Remarks, kept.ID) < 0 {
			thread[i].Text, thread[i].Deleted = "", true
		}
	}
	for _, r := range e.Remarks {
		switch i := indexOf(thread, r.ID); {
		case i < 0:
			thread = append(thread, r)
		case current || r.Deleted || (!thread[i].Deleted && r.Updated.After(thread[i].Updated)):
			thread[i] = r
		}
	}
	slices.SortFunc(thread, func(a, b cases.Remark) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	thread = tail(thread, maxThread)
	for _, r := range thread {
		if i := indexOf(issue.Thread, r.ID); i < 0 || issue.Thread[i].Text != r.Text || issue.Thread[i].Deleted != r.Deleted {
			moved = true
			answered = answered || (!r.Automated && !r.Deleted && (!r.Maintainer || strings.EqualFold(r.Author, issue.Author)))
		}
	}
	issue.Thread = thread
	return moved, answered
}

func indexOf(thread []cases.Remark, id string) int {
	return slices.IndexFunc(thread, func(r cases.Remark) bool { return r.ID == id })
}

// tail returns the last n values, or all if there are fewer.
func tail[T any](values []T, n int) []T { return values[max(0, len(values)-n):] }
