package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
)

// cursors holds how far each repository has been read, under its name.
const cursors ledger.Topic[cursor] = "intake-cursor"

type cursor struct {
	// Started is when the repository was first read.
	Started time.Time `json:"started"`
	// Since is GitHub's time of the latest change that is stored.
	Since time.Time `json:"since,omitzero"`
	// ETag belongs to the query that Since makes.
	ETag github.ETag `json:"etag,omitempty"`
}

// Poll reads what has changed in each watched repository: at first, all that is
// open. A since that is not zero replaces the cursors. A repository that cannot
// be read is a failed reading; an error means that the ledger failed.
func (in *Intake) Poll(ctx context.Context, since time.Time) ([]cases.Reading, Taken, error) {
	repos, err := in.repos(ctx)
	if err != nil {
		return []cases.Reading{{Source: "issues " + in.Settings.Org, Account: "reading nothing", Error: explain(err)}}, Taken{}, ctx.Err()
	}
	var readings []cases.Reading
	if len(in.Settings.Repos) == 0 {
		readings = append(readings, cases.Reading{Source: "issues " + in.Settings.Org, Account: fmt.Sprintf("repositories: %d", len(repos))})
	}
	var all Taken
	for _, repo := range repos {
		reading := cases.Reading{Source: "issues " + repo.String(), Account: "reading nothing"}
		taken, err := in.pollRepo(ctx, repo, since, &reading)
		if _, fromGitHub := errors.AsType[*github.Error](err); fromGitHub && ctx.Err() == nil {
			reading.Error = explain(err)
		} else if err != nil {
			return nil, Taken{}, err
		}
		readings = append(readings, reading)
		all.Filtered, all.Reopened = append(all.Filtered, taken.Filtered...), append(all.Reopened, taken.Reopened...)
		if cause := github.CauseOf(err); cause == github.Unauthorized || cause == github.RateLimited {
			break // the other repositories would fare no better
		}
	}
	return readings, all, nil
}

func (in *Intake) repos(ctx context.Context) ([]github.Repo, error) {
	var repos []github.Repo
	for _, name := range in.Settings.Repos {
		repo, err := github.ParseRepo(name)
		if err != nil {
			return nil, err
		}
		repos = append(repos, repo)
	}
	if len(repos) > 0 {
		return repos, nil
	}
	for repository, err := range in.GitHub.OrgRepositories(ctx, in.Settings.Org) {
		if err != nil {
			return nil, err
		}
		if !repository.Archived {
			repos = append(repos, repository.Repo)
		}
	}
	return repos, nil
}

func (in *Intake) pollRepo(ctx context.Context, repo github.Repo, since time.Time, reading *cases.Reading) (taken Taken, err error) {
	name := strings.ToLower(repo.String())
	at, err := cursors.Get(ctx, in.Ledger.Reader, name)
	if err != nil {
		return Taken{}, err
	}
	query, etag := github.IssueQuery{State: github.AnyState, Since: at.Since, Sort: github.ByUpdated}, at.ETag
	if at.Since.IsZero() {
		query.State = github.Open
	}
	if !since.IsZero() {
		query.Since, etag = since, ""
	}
	fetched, err := in.GitHub.IssuesIfChanged(ctx, repo, query, etag)
	if err != nil {
		return Taken{}, err
	}
	if fetched.NotModified {
		reading.Account = "nothing has changed"
		return Taken{}, nil
	}

	err = in.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		next := at.advance(query.Since, fetched, tx.Now())
		events, err := polledEvents(ctx, tx, repo, fetched.Value, next.Started)
		if err != nil {
			return err
		}
		if taken, err = in.Take(ctx, tx, events); err != nil {
			return err
		}
		return cursors.Put(ctx, tx, name, next)
	})
	reading.Account = fmt.Sprintf("%d read: %d new, %d changed, %d filtered", len(fetched.Value), len(taken.New), len(taken.Changed), len(taken.Filtered))
	return taken, err
}

// advance returns the cursor after a read that began at from. A read that began
// later than the cursor has left a gap, and does not move it.
func (c cursor) advance(from time.Time, fetched github.Fetched[[]github.Issue], now time.Time) cursor {
	next := c
	if c.Started.IsZero() {
		next.Started, next.Since = now.Truncate(time.Second), from
	} else if from.After(c.Since) {
		return c
	}
	for _, issue := range fetched.Value {
		if issue.Updated.After(next.Since) {
			next.Since = issue.Updated
		}
	}
	next.ETag = ""
	if next.Since.Equal(c.Since) && from.Equal(c.Since) {
		next.ETag = fetched.ETag
	}
	return next
}

// polledEvents orders a listing by number. It leaves out the closed issues that
// date from before the watch and never had a case.
func polledEvents(ctx context.Context, tx *ledger.Tx, repo github.Repo, issues []github.Issue, started time.Time) ([]Event, error) {
	events := make([]Event, 0, len(issues))
	for i := range issues {
		e := eventOf(repo, &issues[i], polled)
		if e.Closed && e.Created.Before(started) {
			c, err := tx.Named(ctx, e.Kind, e.Ref())
			if err != nil {
				return nil, err
			}
			if c == nil {
				continue
			}
		}
		events = append(events, e)
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Number - b.Number })
	return events, nil
}

// Refresh reads an issue or pull request whole from GitHub, brings its case up
// to date, and returns that. A case that changed is queued for assessment.
func (in *Intake) Refresh(ctx context.Context, c *cases.Case) (*cases.Case, error) {
	return in.refresh(ctx, c, true)
}

func (in *Intake) refresh(ctx context.Context, c *cases.Case, requeue bool) (*cases.Case, error) {
	e, err := in.readWhole(ctx, c)
	if err != nil {
		return nil, err
	}
	err = in.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		if c, err = in.take(ctx, tx, &e, &Taken{}); err != nil || !requeue || !in.needsAssessment(c) {
			return err
		}
		return enqueue(ctx, tx, c)
	})
	return c, err
}

func (in *Intake) readWhole(ctx context.Context, c *cases.Case) (Event, error) {
	repo, number, err := github.ParseRef(c.Ref)
	if err != nil {
		return Event{}, err
	}
	issue, err := in.GitHub.Issue(ctx, repo, number)
	if github.CauseOf(err) == github.Gone || (err == nil && issue.Number != number) {
		return departed(c, repo, number), nil
	}
	if err != nil {
		return Event{}, err
	}
	e := eventOf(repo, &issue, readWhole)
	e.Kind = c.Kind
	if issue.Comments > 0 {
		for comment, err := range in.GitHub.Comments(ctx, repo, number) {
			if err != nil {
				return Event{}, err
			}
			e.Remarks = append(tail(e.Remarks, maxThread), commentRemark(&comment))
		}
	}
	if c.Kind == cases.KindPR {
		err = in.readPull(ctx, &e)
	}
	return e, err
}

func (in *Intake) readPull(ctx context.Context, e *Event) error {
	pull, err := in.GitHub.Pull(ctx, e.Repo, e.Number)
	if err != nil {
		return err
	}
	e.Head = pull.Head.Commit
	reviews, err := github.Collect(in.GitHub.Reviews(ctx, e.Repo, e.Number))
	for _, review := range tail(reviews, maxThread) {
		if review.State != github.Pending {
			e.Remarks = append(e.Remarks, reviewRemark(&review))
		}
	}
	return err
}

// departed stands for an issue that was deleted or transferred: as last seen,
// but closed.
func departed(c *cases.Case, repo github.Repo, number int) Event {
	return Event{
		Repo: repo, Number: number, Kind: c.Kind, Title: c.Title, Body: c.Body, URL: c.URL, Closed: true,
		Opener: github.User{Login: c.Issue.Author}, Association: github.Association(c.Issue.Association), Labels: c.Issue.Labels,
		Created: c.Issue.Opened, Updated: c.Issue.Seen, Remarks: c.Issue.Thread, origin: readWhole,
	}
}

// explain adds the next step to GitHub's failures.
func explain(err error) string {
	if failure, ok := errors.AsType[*github.Error](err); ok && !strings.Contains(err.Error(), failure.NextStep()) {
		return err.Error() + "; " + failure.NextStep()
	}
	return err.Error()
}
