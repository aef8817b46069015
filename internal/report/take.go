package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/redact"
	"docket/internal/vuln"
)

// A Sighting is an advisory as GitHub gave it once. Its JSON form is stored while
// a delivery waits, so it may change only compatibly.
type Sighting struct {
	Repo     github.Repo     `json:"repo"`
	Advisory github.Advisory `json:"advisory"`
}

// ParseDelivery reads the payload of a repository_advisory webhook, and redacts it.
func ParseDelivery(payload []byte) (Sighting, error) {
	var delivery struct {
		Advisory   github.Advisory `json:"repository_advisory"`
		Repository struct {
			Name github.Repo `json:"full_name"`
		} `json:"repository"`
	}
	// The decoder's own message may quote the payload.
	err := json.Unmarshal(payload, &delivery, jsontext.AllowInvalidUTF8(true))
	if err != nil || delivery.Advisory.ID == "" || delivery.Repository.Name == (github.Repo{}) {
		return Sighting{}, errors.New("the payload is not that of a repository_advisory event")
	}
	a := delivery.Advisory
	a.Summary, a.Description = clean(a.Summary), clean(a.Description)
	return Sighting{Repo: delivery.Repository.Name, Advisory: a}, nil
}

func clean(text string) string {
	return redact.Secrets(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")))
}

// Take makes or updates the case of an advisory, without a network call, and
// reports whether anything was new. One older than what is stored changes nothing.
func (j *Reports) Take(ctx context.Context, tx *ledger.Tx, s Sighting) (changed bool, err error) {
	a := s.Advisory
	c, err := tx.Named(ctx, cases.KindReport, a.ID)
	if err != nil {
		return false, err
	}
	var events []cases.Event
	switch {
	case c == nil:
		c, events = j.firstSight(s, tx)
	case a.Updated.Before(c.Report.Seen):
		return false, nil
	default:
		seen := c.Report.Seen
		if events = revise(c, s); len(events) == 0 && seen.Equal(c.Report.Seen) {
			return false, nil
		}
	}
	return len(events) > 0, save(ctx, tx, c, events)
}

// save stores a change that came from outside, and withdraws the offers that it
// has made stale.
func save(ctx context.Context, tx *ledger.Tx, c *cases.Case, events []cases.Event) error {
	if err := tx.Save(ctx, c, append(events, c.Wake(tx.Now())...)...); err != nil {
		return err
	}
	return Follow(ctx, tx, c)
}

func (j *Reports) firstSight(s Sighting, tx *ledger.Tx) (*cases.Case, []cases.Event) {
	a := s.Advisory
	c := j.newCase(vuln.CanonicalID(a.ID), cmp.Or(a.Created, tx.Now()))
	r := c.Report
	c.Title, c.Body = wordingOf(a)
	r.Stage = stageOf(a)
	copyFacts(c, s)
	what := "an advisory of our own"
	if a.Submission != nil || r.Stage == cases.StageTriage {
		r.Reporter, what = a.Author.Login, "reported by "+cmp.Or(a.Author.Login, "a deleted account")
	}
	if r.Stage != cases.StageTriage {
		// It was answered before docket saw it, at a time that GitHub does not keep.
		c.State, c.Due, r.RespondBy = cases.Waiting, r.Embargo, time.Time{}
	}
	if r.Stage.Resolved() {
		c.State, c.Owner, c.Due, r.Embargo = cases.Closed, "", time.Time{}, time.Time{}
		c.Confidential = r.Stage == cases.StageClosed
	}
	return c, []cases.Event{cases.Logged(cases.EventCreated, fmt.Sprintf("%s in %s, %s", what, r.Repo, stageText(r.Stage)))}
}

func stageOf(a github.Advisory) cases.Stage { return cmp.Or(cases.Stage(a.State), cases.StageTriage) }

func wordingOf(a github.Advisory) (title, body string) {
	return cmp.Or(clean(a.Summary), a.ID), clean(a.Description)
}

func stageText(stage cases.Stage) string {
	switch stage {
	case cases.StageTriage:
		return "in triage"
	case cases.StageDraft:
		return "accepted as a draft"
	default:
		return string(stage)
	}
}

// copyFacts copies what an advisory says beside its text and stage.
func copyFacts(c *cases.Case, s Sighting) {
	a, r := s.Advisory, c.Report
	c.URL, c.Severity, c.Score = a.URL, a.Severity(), a.Scores.CVSS().Score
	r.Repo, r.Seen, r.CVE, r.CWEs = s.Repo.String(), a.Updated.UTC(), a.CVE, a.CWEs()
	r.Affected, r.Credits = nil, nil
	for _, v := range a.Vulnerabilities {
		r.Affected = append(r.Affected, cases.Affected{Ecosystem: v.Package.Ecosystem, Package: v.Package.Name, Versions: v.Affected, Patched: v.Patched})
	}
	for _, credit := range a.Credits {
		r.Credits = append(r.Credits, credit.Login)
	}
}

func factsOf(c *cases.Case) string {
	r := c.Report
	return fmt.Sprint(c.Severity, c.Score, r.Repo, r.CVE, r.CWEs, r.Affected, r.Credits)
}

func revise(c *cases.Case, s Sighting) (events []cases.Event) {
	r, before := c.Report, factsOf(c)
	if copyFacts(c, s); factsOf(c) != before {
		events = append(events, cases.Logged(cases.EventChanged, "the advisory's details were edited"))
	}
	stage := stageOf(s.Advisory)
	if title, body := wordingOf(s.Advisory); title != c.Title || body != c.Body {
		r.First = cmp.Or(r.First, &cases.Wording{Title: c.Title, Body: c.Body})
		c.Title, c.Body = title, body
		events = append(events, cases.Logged(cases.EventChanged, "its text was edited"))
		// Once a report is accepted, edits are the maintainers' own.
		if stage == cases.StageTriage && c.State != cases.Open {
			events = append(events, c.Reopen(cases.Docket, "its text was edited"))
		}
	}
	if stage != r.Stage {
		events = append(events, restage(c, stage)...)
	}
	return events
}

// restage follows what a person did on GitHub. A decision made here stands.
func restage(c *cases.Case, stage cases.Stage) []cases.Event {
	r := c.Report
	revived := r.Stage.Resolved() && stage.InFlight()
	r.Stage = stage
	c.Confidential = c.Confidential || stage.InFlight()
	events := []cases.Event{cases.Logged(cases.EventChanged, "on GitHub it is "+stageText(stage))}
	if stage != cases.StageTriage {
		events = append(events, Responded(c, r.Seen)...)
	}
	switch {
	case revived:
		events = append(events, c.Reopen(cases.Docket, "it was reopened on GitHub"))
	case stage.Resolved():
		c.State, c.Suggestion, c.Due, c.Overdue = cases.Closed, nil, time.Time{}, false
	case stage == cases.StageDraft && c.Decision == nil:
		c.State, c.Suggestion = cases.Waiting, nil
	}
	return events
}

// takeThread stores an advisory's comments. One that is gone is kept, and marked.
func takeThread(c *cases.Case, comments []github.Comment) (events []cases.Event) {
	r, before := c.Report, lastWord(c.Report)
	for i := range r.Thread {
		// A token that may only read gets no comments, which proves nothing.
		r.Thread[i].Deleted = r.Thread[i].Deleted || len(comments) > 0
	}
	for _, comment := range comments {
		remark := remarkOf(r, comment)
		if i := slices.IndexFunc(r.Thread, func(known cases.Remark) bool { return known.ID == remark.ID }); i >= 0 {
			r.Thread[i] = remark
			continue
		}
		r.Thread = append(r.Thread, remark)
		events = append(events, cases.Logged(cases.EventChanged, "a comment by "+cmp.Or(remark.Author, "a deleted account")))
		if remark.Maintainer {
			events = append(events, Responded(c, remark.Created)...)
		}
	}
	last := lastWord(r)
	spoke := last.ID != "" && !last.Updated.Before(before.Updated) && (last.ID != before.ID || last.Text != before.Text)
	// What was said before docket first saw an accepted report is no news.
	if spoke && c.State != cases.Open && (c.Decision != nil || last.Updated.After(c.Created)) {
		events = append(events, c.Reopen(cases.Docket, "the reporter has written"))
	}
	return events
}

// remarkOf counts everyone but the reporter as a maintainer, since only they can
// let others into an advisory. A bot's greeting is no first response.
func remarkOf(r *cases.Report, comment github.Comment) cases.Remark {
	text, _, ours := strings.Cut(comment.Body, cases.MarkerPrefix)
	reporter := comment.Author.Is(r.Reporter)
	if reporter {
		text, ours = comment.Body, false
	}
	automated := comment.Author.IsBot() && !ours && !reporter
	return cases.Remark{
		ID: strconv.FormatInt(comment.ID, 10), Author: comment.Author.Login, Text: clean(text),
		Maintainer: !reporter && !automated && comment.Author.Login != "", Automated: automated,
		Created: comment.Created.UTC(), Updated: cmp.Or(comment.Updated, comment.Created).UTC(),
	}
}
