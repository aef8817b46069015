package disclosure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/github"
	"docket/internal/redact"
	"docket/internal/vuln"
)

const (
	// commentsRest is how long a missing comments API is left alone.
	commentsRest = 7 * 24 * time.Hour
	// maxOutages is how many server errors in a row end the questions.
	maxOutages = 3
	// maxLastWord bounds the quotation of a comment, in characters.
	maxLastWord = 400
)

// A sight is how a question to GitHub came out.
type sight int

const (
	notAsked sight = iota
	seen
	// refused is a 403 or a 404, which says as much about the token as about the advisory.
	refused
	// failed is an outage, a rate limit or a missing token, which says nothing at all.
	failed
)

// A prober asks GitHub about one disclosure after another, and stops asking once
// that can only do harm.
type prober struct {
	client  *github.Client
	report  *Report
	outages int
}

// probe brings s.Detail.Seen up to date in at most two requests, or three after a rename.
func (p *prober) probe(ctx context.Context, s *Status) {
	if s.before != nil && s.before.Disclosure.GHSA == s.entry.ghsa {
		s.Detail.Seen = s.before.Disclosure.Seen
	}
	var err error
	switch e := s.entry; {
	case e.byHand || s.whereabouts == missing || (e.ghsa == "" && (e.stage != cases.StageUnsent || e.onHold)):
		return
	case p.report.Halted != "":
		s.sight, s.Detail.Unseen = failed, p.report.Halted
		return
	case e.ghsa == "":
		var on bool
		if on, err = p.client.PrivateReporting(ctx, e.repo); err == nil {
			s.Detail.Seen.ReportingOn = on
		}
	default:
		err = p.readAdvisory(ctx, s)
	}
	if err != nil {
		s.sight, s.Detail.Unseen = p.note(s, err)
		return
	}
	s.sight = seen
	if err := p.readComments(ctx, s); err != nil {
		p.note(s, err)
		return
	}
	p.outages = 0
}

func (p *prober) readAdvisory(ctx context.Context, s *Status) error {
	e, sighting := s.entry, &s.Detail.Seen
	got, err := p.client.AdvisoryIfChanged(ctx, e.repo, e.ghsa, github.ETag(sighting.ETag))
	if err != nil || got.NotModified {
		return err
	}
	a := got.Value
	stage := cases.Stage(a.State)
	if !stage.InFlight() && !stage.Resolved() {
		return fmt.Errorf("read %s of %s: GitHub gives the unknown state %q", e.ghsa, e.repo, escape.Truncate(string(stage), 40))
	}
	repo := e.repo
	if moved := a.Repo(); moved.Name != "" && !moved.Equal(repo) {
		// A file is rewritten on the word of the repository itself, not of a link.
		if current, err := p.client.Repository(ctx, repo); err != nil {
			got.ETag = "" // so that the next check asks again
		} else if current.Repo.Name != "" {
			repo = current.Repo
		}
	}
	sighting.ETag, sighting.Stage, sighting.Repo, sighting.URL = string(got.ETag), stage, repo.String(), escape.Line(a.URL)
	sighting.Summary, sighting.Rating = cmp.Or(sighting.Summary, redact.Secrets(escape.Line(a.Summary))), a.Severity().String()
	sighting.Created, sighting.Updated = a.Created.UTC(), a.Updated.UTC()
	sighting.Resolved = map[cases.Stage]time.Time{cases.StagePublished: a.Published, cases.StageClosed: a.Closed, cases.StageWithdrawn: a.Withdrawn}[stage].UTC()
	if cve := vuln.CanonicalID(a.CVE); isCVE(cve) {
		sighting.CVE = cve
	}
	if a.Submission != nil {
		sighting.Reporter = a.Author.Login
	}
	return nil
}

// readComments notes who spoke when. An empty list erases nothing, since that is also
// what a token that may only read is given.
func (p *prober) readComments(ctx context.Context, s *Status) error {
	sighting := &s.Detail.Seen
	finished := sighting.Stage.Resolved() && sighting.Stage == s.entry.stage
	if s.entry.ghsa == "" || finished || p.report.At.Sub(sighting.CommentsRefused) < commentsRest {
		return nil
	}
	got, err := p.client.AdvisoryCommentsIfChanged(ctx, s.entry.repo, s.entry.ghsa, github.ETag(sighting.CommentsETag))
	if isRefusal(err) {
		sighting.CommentsRefused = p.report.At
		return nil
	}
	if err != nil {
		return err
	}
	sighting.CommentsRefused = time.Time{}
	if got.NotModified {
		return nil
	}
	var remarks []cases.AdvisoryRemark
	for _, comment := range got.Value {
		if comment.Author.IsBot() {
			continue // an automatic answer does not end a silence
		}
		ours := comment.Author.Is(sighting.Reporter) || (sighting.Reporter == "" && !comment.Association.Maintainer())
		remarks = append(remarks, cases.AdvisoryRemark{At: comment.Created.UTC().Truncate(time.Second), By: escape.Line(comment.Author.Login), Ours: ours})
		sighting.LastWord = escape.Truncate(escape.Line(redact.Secrets(comment.Body)), maxLastWord)
	}
	if sighting.CommentsETag = string(got.ETag); len(remarks) > 0 {
		sighting.Remarks = remarks
	}
	return nil
}

func isRefusal(err error) bool {
	cause := github.CauseOf(err)
	return cause == github.Forbidden || cause == github.NotFound || cause == github.Gone
}

// note puts a failure in the report, and returns what it means for one disclosure.
func (p *prober) note(s *Status, err error) (sight, string) {
	failure, ok := errors.AsType[*github.Error](err)
	if !ok {
		p.report.Problems = append(p.report.Problems, s.entry.file+": "+err.Error())
		return failed, err.Error()
	}
	nameless := *failure
	nameless.Action = "ask GitHub"
	cause := nameless.Error()
	if failure.Cause == github.Unavailable {
		p.outages++
	}
	unreachable := failure.Cause == github.Unavailable && (failure.Status == 0 || p.outages >= maxOutages)
	if unreachable || failure.Cause == github.RateLimited || failure.Cause == github.Unauthorized {
		p.report.Halted = cause
		return failed, cause
	}

	outcome, problem := failed, err.Error()
	switch {
	case isRefusal(err) && p.client.Authenticated():
		outcome = refused
	case isRefusal(err):
		cause = "GitHub shows an unpublished advisory only with a token: set DOCKET_GITHUB_TOKEN"
		problem = fmt.Sprintf("%s: %s (%d): %s", failure.Action, failure.Cause, failure.Status, cause)
	}
	p.report.Problems = append(p.report.Problems, s.entry.file+": "+problem)
	return outcome, cause
}
