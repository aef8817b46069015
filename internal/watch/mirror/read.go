package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

// counts says what [Mirror.read] found.
type counts struct {
	issues int
	// changes counts the cases that something done on GitHub has changed.
	changes int
}

// read ties the repository's issues to their cases, and takes over what
// maintainers have decided there.
func (m *Mirror) read(ctx context.Context) (counts, error) {
	if !m.GitHub.Authenticated() {
		return counts{}, errors.New("the mirror needs a token that can write issues: set DOCKET_GITHUB_TOKEN")
	}
	account, err := m.GitHub.Account(ctx)
	if err != nil {
		return counts{}, err
	}
	issues, err := m.listIssues(ctx, account)
	if err != nil {
		return counts{}, err
	}
	var found counts
	people := maintainers{account.Login: true}
	for _, issue := range issues {
		subject, ok := subjectOf(issue.Title)
		// An issue template lets anyone apply a label.
		if !ok || issue.IsPull() || (!account.Wrote(issue.Author) && !issue.Author.IsBot() && !issue.Association.Maintainer()) {
			continue
		}
		found.issues++
		changed, err := m.readIssue(ctx, people, subject, issue)
		if err != nil {
			return found, err
		}
		if changed {
			found.changes++
		}
	}
	return found, nil
}

// listIssues returns the mirrored issues, oldest first.
func (m *Mirror) listIssues(ctx context.Context, account github.Account) ([]github.Issue, error) {
	issues, err := github.Collect(m.GitHub.Issues(ctx, m.Repo, github.IssueQuery{State: github.AnyState, Labels: []string{LabelResponse}}))
	if err != nil {
		return nil, err
	}
	if account.Kind == github.UserAccount {
		// GitHub silently drops the labels of a user who cannot push.
		for issue, err := range m.GitHub.Issues(ctx, m.Repo, github.IssueQuery{State: github.AnyState, Creator: account.Login}) {
			if err != nil {
				return nil, err
			}
			if !issue.Labels.Has(LabelResponse) && strings.HasPrefix(issue.Title, titlePrefix) {
				issues = append(issues, issue)
			}
		}
	}
	slices.SortFunc(issues, func(a, b github.Issue) int { return cmp.Compare(a.Number, b.Number) })
	return issues, nil
}

func (m *Mirror) readIssue(ctx context.Context, people maintainers, subject string, issue github.Issue) (changed bool, err error) {
	c, err := m.Ledger.Named(ctx, cases.KindCVE, subject)
	if err != nil || !m.worthReading(c, issue) {
		return false, err
	}
	var comments []github.Comment
	if issue.Comments > 0 {
		if comments, err = github.Collect(m.GitHub.Comments(ctx, m.Repo, issue.Number)); err != nil {
			return false, err
		}
	}
	if err := people.learn(ctx, m, comments); err != nil {
		return false, err
	}
	err = m.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		now, err := tx.Named(ctx, cases.KindCVE, subject)
		if err != nil {
			return err
		}
		if c != nil && now.Version != c.Version {
			return nil // it changed while GitHub was read; the next pass looks again
		}
		r := reading{Mirror: m, tx: tx, people: people, issue: issue, comments: comments}
		changed, err = r.apply(ctx, cmp.Or(now, adopt(subject, issue)))
		return err
	})
	return changed, err
}

func (m *Mirror) worthReading(c *cases.Case, issue github.Issue) bool {
	switch {
	case c == nil:
		// An open issue counts against the limit even when its record has left the feeds.
		return issue.State == github.Open
	case !m.linked(c):
		return true
	}
	shown := c.CVE.Mirror
	unchanged := shown.Seen.Equal(issue.Updated) && shown.Comments == issue.Comments && shown.Closed == (issue.State == github.Closed)
	return shown.Number == issue.Number && !unchanged
}

// maintainers says, by login, whose dispositions count.
type maintainers map[string]bool

// learn asks GitHub about the authors of dispositions. Their association is not
// enough: it also covers members and collaborators who can only read.
func (known maintainers) learn(ctx context.Context, m *Mirror, comments []github.Comment) error {
	for _, comment := range comments {
		login := comment.Author.Login
		_, asked := known[login]
		if _, rules := findDirective(comment.Body); asked || !rules || login == "" {
			continue
		}
		canPush, err := m.GitHub.CanPush(ctx, m.Repo, login)
		if cause := github.CauseOf(err); cause == github.Forbidden || cause == github.NotFound {
			canPush, err = comment.Association == github.Owner, nil
		}
		if err != nil {
			return err
		}
		known[login] = canPush
	}
	return nil
}

// adopt makes a case for an issue whose record the ledger lacks.
func adopt(subject string, issue github.Issue) *cases.Case {
	c := &cases.Case{
		Kind: cases.KindCVE, Ref: subject, State: cases.Open, Title: issue.Title, URL: issue.URL,
		Reasons: []cases.Reason{{Rule: "mirror", Text: fmt.Sprintf("issue %d is open, and no feed has sent its record", issue.Number)}},
		CVE:     &cases.CVE{Candidate: true, Shape: "unknown"},
	}
	if _, rating, ok := strings.Cut(issue.Title, "("); ok {
		word, _, _ := strings.Cut(rating, " ")
		c.Severity, _ = vuln.ParseSeverity(word)
	}
	return c
}

// A reading carries one issue into its case.
type reading struct {
	*Mirror
	tx       *ledger.Tx
	people   maintainers
	issue    github.Issue
	comments []github.Comment
	// own holds the effects that this ledger has had for the case.
	own []*cases.Effect
}

func (r *reading) apply(ctx context.Context, c *cases.Case) (changed bool, err error) {
	if r.own, err = r.tx.EffectsOf(ctx, c.ID); err != nil {
		return false, err
	}
	if r.linked(c) && slices.ContainsFunc(r.own, r.onItsWay) {
		return false, nil // the issue does not yet show what we have done to it
	}

	var events []cases.Event
	if c.ID == 0 {
		events = append(events, cases.Logged(cases.EventCreated, "from "+r.Repo.Ref(r.issue.Number)))
	}
	fresh := !r.linked(c)
	if fresh {
		c.CVE.Mirror = &cases.Mirror{Repo: r.Repo.String(), Number: r.issue.Number, URL: r.issue.URL}
	}
	shown := c.CVE.Mirror
	event, ruled := r.takeDirective(c)
	if !ruled || r.reopenedSince(c) {
		event = cmp.Or(r.takeState(c, fresh), event)
	}
	if event.Type != "" {
		events = append(events, event)
	}

	shown.Closed, shown.Deferred = r.issue.State == github.Closed, r.issue.Labels.Has(LabelDeferred)
	shown.Seen, shown.Comments = r.issue.Updated, r.issue.Comments
	for _, comment := range r.comments {
		shown.LastComment = max(shown.LastComment, comment.ID)
	}
	if err := r.tx.Save(ctx, c, append(events, c.Wake(r.tx.Now())...)...); err != nil {
		return false, err
	}
	return event.Type != "", r.catchUp(ctx, r.tx, c)
}

func (r *reading) onItsWay(e *cases.Effect) bool {
	return !e.State.Settled() && strings.EqualFold(e.Action.Target, r.Repo.Ref(r.issue.Number))
}

// takeDirective obeys the last unread ruling by a maintainer, if there is one.
func (r *reading) takeDirective(c *cases.Case) (event cases.Event, ruled bool) {
	shown := c.CVE.Mirror
	for _, comment := range slices.Backward(r.comments) {
		line, ok := findDirective(comment.Body)
		if !ok || !r.people[comment.Author.Login] {
			continue
		}
		ours := slices.ContainsFunc(r.own, func(e *cases.Effect) bool { return strings.Contains(comment.Body, e.Marker()) })
		if comment.ID <= shown.LastComment || ours {
			break
		}
		by := cases.Actor("github:" + comment.Author.Login)
		if why, reopens := strings.CutPrefix(line, reopenedPrefix); reopens {
			shown.Disposition = cases.Disposition{}
			if c.State == cases.Open {
				return cases.Event{}, true
			}
			why, _, _ = strings.Cut(why, cases.MarkerPrefix)
			return c.Reopen(by, why), true
		}
		disposition, err := cases.ParseDisposition(line, comment.Created)
		if err != nil {
			event = cmp.Or(event, cases.Event{Actor: by, Type: cases.EventNote, Text: "a disposition on GitHub was not taken: " + err.Error()})
			continue
		}
		shown.Disposition = disposition
		return c.Decide(disposition, by, comment.Created), true
	}
	return event, false
}

// reopenedSince reports whether someone reopened the issue after the ruling that
// closed its case. GitHub does not say when, only that the issue changed later.
func (r *reading) reopenedSince(c *cases.Case) bool {
	return c.State == cases.Closed && r.issue.State == github.Open && r.issue.StateReason == github.Reopened &&
		r.issue.Updated.After(r.comments[len(r.comments)-1].Created)
}

// takeState follows an issue that a person closed or reopened without a word.
func (r *reading) takeState(c *cases.Case, fresh bool) cases.Event {
	const someone cases.Actor = "github"
	shown, closed := c.CVE.Mirror, r.issue.State == github.Closed
	switch {
	case closed && !shown.Closed && c.State != cases.Closed:
		shown.Disposition = cases.Disposition{Outcome: cases.Fixed}
		if r.issue.StateReason == github.NotPlanned || r.issue.StateReason == github.Duplicate {
			shown.Disposition = cases.Disposition{Outcome: cases.Invalid, Clause: "its issue was closed as " + strings.ReplaceAll(string(r.issue.StateReason), "_", " ")}
		}
		return c.Decide(shown.Disposition, someone, r.tx.Now())
	case closed:
	case c.State == cases.Closed && (shown.Closed || (!shown.Disposition.IsZero() && r.issue.StateReason == github.Reopened)):
		shown.Disposition = cases.Disposition{}
		return c.Reopen(someone, "its issue was reopened")
	case fresh && c.Decision == nil && c.State != cases.Open:
		return c.Reopen(cases.Docket, "its issue is open")
	}
	return cases.Event{}
}
