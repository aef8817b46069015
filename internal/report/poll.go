package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
)

// A listing is what is kept of the last list of a repository's advisories.
type listing struct {
	ETag        github.ETag `json:"etag"`
	Advisories  int         `json:"advisories"`
	Unpublished int         `json:"unpublished"`
}

const listings ledger.Topic[listing] = "advisory-list"

// Poll reads the advisories of the configured repositories, and of any other with
// a report in flight. A reading holds counts only, and a failure of GitHub is in
// it: an error is the ledger's.
func (j *Reports) Poll(ctx context.Context) ([]cases.Reading, error) {
	repos := slices.Clone(j.Settings.Repos)
	flying, err := j.inFlight(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range flying {
		if j.GitHub.Authenticated() && !slices.ContainsFunc(repos, func(name string) bool { return strings.EqualFold(name, c.Report.Repo) }) {
			repos = append(repos, c.Report.Repo)
		}
	}
	readings := make([]cases.Reading, len(repos))
	for i, name := range repos {
		repo, err := github.ParseRepo(name)
		if err != nil {
			return nil, err
		}
		readings[i] = cases.Reading{Source: "reports " + name, Account: "reading nothing"}
		if err := j.poll(ctx, repo, &readings[i]); github.CauseOf(err) != "" {
			readings[i].Error = err.Error()
		} else if err != nil {
			return nil, err
		}
	}
	return readings, ctx.Err()
}

func (j *Reports) poll(ctx context.Context, repo github.Repo, reading *cases.Reading) error {
	list, changed, err := j.readList(ctx, repo)
	if err != nil {
		return err
	}
	reading.Account = fmt.Sprintf("advisories: %d, of which %d unpublished; %d new or changed", list.Advisories, list.Unpublished, changed)
	access, err := accessTo(ctx, j.GitHub, repo, list.Unpublished > 0)
	if err != nil {
		return err
	}
	switch access.Sight {
	case Blind:
		reading.Account += "; private reports are hidden from this token"
		reading.Problems = []string{access.Text}
		return nil
	case Doubtful:
		reading.Account += "; " + access.Text
	case Sighted:
	}
	flying, err := j.inFlight(ctx)
	if err != nil {
		return err
	}
	for _, c := range flying {
		if strings.EqualFold(c.Report.Repo, repo.String()) {
			if err := j.readThread(ctx, repo, c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *Reports) readList(ctx context.Context, repo github.Repo) (list listing, changed int, err error) {
	name := strings.ToLower(repo.String())
	if list, err = listings.Get(ctx, j.Ledger.Reader, name); err != nil {
		return list, 0, err
	}
	got, err := j.GitHub.RepoAdvisoriesIfChanged(ctx, repo, "", list.ETag)
	if err != nil || got.NotModified {
		return list, 0, err
	}
	list = listing{ETag: got.ETag, Advisories: len(got.Value)}
	err = j.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		for _, a := range slices.Backward(got.Value) {
			if unpublished(a) {
				list.Unpublished++
			}
			took, err := j.Take(ctx, tx, Sighting{repo, a})
			if err != nil {
				return err
			}
			if took {
				changed++
			}
		}
		return listings.Put(ctx, tx, name, list)
	})
	return list, changed, err
}

func unpublished(a github.Advisory) bool {
	return a.State != github.AdvisoryPublished && a.State != github.AdvisoryWithdrawn
}

func (j *Reports) inFlight(ctx context.Context) (flying []*cases.Case, _ error) {
	for c, err := range j.Ledger.Each(ctx, cases.Query{Kind: cases.KindReport}) {
		if err != nil {
			return nil, err
		}
		if c.Report != nil && c.Report.Stage.InFlight() {
			flying = append(flying, c)
		}
	}
	return flying, nil
}

// readThread asks for each advisory's comments, since one need not move its time.
func (j *Reports) readThread(ctx context.Context, repo github.Repo, c *cases.Case) error {
	got, err := j.GitHub.AdvisoryCommentsIfChanged(ctx, repo, c.Ref, github.ETag(c.Report.CommentsETag))
	cause := github.CauseOf(err)
	refused := cause == github.NotFound || cause == github.Forbidden || cause == github.Gone
	switch {
	case err != nil && !refused:
		return err
	case refused == c.Report.NoComments && (refused || got.NotModified):
		return nil
	}
	return j.update(ctx, c.ID, func(c *cases.Case, _ *ledger.Tx) []cases.Event {
		c.Report.NoComments, c.Report.CommentsETag = refused, string(got.ETag)
		return takeThread(c, got.Value)
	})
}

// update changes a case as it is now, if it is a report.
func (j *Reports) update(ctx context.Context, id cases.ID, change func(*cases.Case, *ledger.Tx) []cases.Event) error {
	return j.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		c, err := tx.Case(ctx, id)
		if err != nil || c.Report == nil {
			return err
		}
		return save(ctx, tx, c, change(c, tx))
	})
}

// Refresh reads one report from GitHub again, and returns its case as it then is.
func (j *Reports) Refresh(ctx context.Context, c *cases.Case) (*cases.Case, error) {
	repo, err := repoOf(c)
	if err != nil {
		return nil, err
	}
	a, err := j.GitHub.Advisory(ctx, repo, c.Ref)
	if err == nil {
		err = j.store(ctx, Sighting{repo, a})
	}
	if err == nil && stageOf(a).InFlight() {
		err = j.readThread(ctx, repo, c)
	}
	if err != nil {
		return nil, err
	}
	return j.Ledger.Case(ctx, c.ID)
}

func (j *Reports) store(ctx context.Context, s Sighting) error {
	return j.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		_, err := j.Take(ctx, tx, s)
		return err
	})
}
