package intake

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/github"
	"docket/internal/redact"
)

// maxRemark bounds the stored text of one comment or review, in characters.
const maxRemark = 8000

// An Event is an issue or pull request as it stood at one moment, with the
// comment or review that it came with. Its text holds no credential that docket
// can recognise. Its JSON form is stored.
type Event struct {
	Repo   github.Repo `json:"repo"`
	Number int         `json:"number"`
	Kind   cases.Kind  `json:"kind"`
	// Author is the login of whoever caused the event, which a cap counts.
	Author string `json:"author"`

	Title       string             `json:"title"`
	Body        string             `json:"body,omitempty"`
	URL         string             `json:"url,omitempty"`
	Opener      github.User        `json:"opener"`
	Association github.Association `json:"association,omitempty"`
	Labels      []string           `json:"labels,omitempty"`
	Closed      bool               `json:"closed,omitzero"`
	// Reopened is set if it is open and was closed before.
	Reopened bool `json:"reopened,omitzero"`
	// Head is empty, and Comments nil, where the source does not say.
	Head     string    `json:"head,omitempty"`
	Comments *int      `json:"comments,omitzero"`
	Created  time.Time `json:"created,omitzero"`
	Updated  time.Time `json:"updated,omitzero"`

	Remarks []cases.Remark `json:"remarks,omitempty"`

	origin origin
}

// An origin says how far an event can be relied on.
type origin int

const (
	delivered origin = iota // may be late, or a replay
	polled                  // current, but without its thread
	readWhole               // current, with its whole thread
)

// Ref names the issue or pull request, as in "acme/gateway#7".
func (e *Event) Ref() string { return e.Repo.Ref(e.Number) }

// ErrIgnored is returned for a delivery that is of no concern to triage.
var ErrIgnored = errors.New("not an event that docket triages")

// item is an issue or a pull request, as a webhook gives either.
type item struct {
	github.Issue
	Head  github.Branch `json:"head"`
	Count *int          `json:"comments"`
}

type delivery struct {
	Action     string          `json:"action"`
	Issue      *item           `json:"issue"`
	Pull       *item           `json:"pull_request"`
	Comment    *github.Comment `json:"comment"`
	Review     *github.Review  `json:"review"`
	Sender     github.User     `json:"sender"`
	Repository struct {
		Repo github.Repo `json:"full_name"`
	} `json:"repository"`
}

// ParseDelivery reads the JSON payload of a webhook delivery whose
// X-GitHub-Event is eventName. The error is [ErrIgnored] for an event or an
// action that changes no case; any other means that the payload is malformed.
func ParseDelivery(eventName string, payload []byte) (Event, error) {
	switch eventName {
	case "issues", "issue_comment", "pull_request", "pull_request_review":
	default:
		return Event{}, ErrIgnored
	}
	var d delivery
	if err := json.Unmarshal(payload, &d, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		// The decoder's message may quote the payload, which must not be logged.
		return Event{}, fmt.Errorf("the payload is not the JSON of an %s event", eventName)
	}
	switch d.Action {
	case "opened", "edited", "reopened", "closed", "deleted", "transferred", "synchronize", "ready_for_review", "created", "submitted":
		return d.event(eventName)
	}
	return Event{}, ErrIgnored
}

func (d *delivery) event(name string) (Event, error) {
	subject := d.Issue
	if strings.HasPrefix(name, "pull_request") {
		subject = d.Pull
	}
	if subject == nil || subject.Number < 1 || d.Repository.Repo == (github.Repo{}) {
		return Event{}, fmt.Errorf("the %s event names no repository, issue or pull request", name)
	}
	e := eventOf(d.Repository.Repo, &subject.Issue, delivered)
	e.Head, e.Comments = subject.Head.Commit, subject.Count
	if subject == d.Pull {
		e.Kind = cases.KindPR
	}
	switch {
	case name == "issue_comment" && d.Comment != nil:
		remark := commentRemark(d.Comment)
		if d.Action == "deleted" {
			remark.Text, remark.Deleted = "", true
		}
		e.Author, e.Remarks = remark.Author, []cases.Remark{remark}
	case name == "pull_request_review" && d.Review != nil:
		e.Author, e.Remarks = d.Review.Author.Login, []cases.Remark{reviewRemark(d.Review)}
	case d.Action == "closed" || d.Action == "deleted" || d.Action == "transferred":
		e.Closed = true
	case d.Action == "reopened":
		e.Reopened = true
	}
	if d.Action != "opened" && len(e.Remarks) == 0 && d.Sender.Login != "" {
		e.Author = d.Sender.Login
	}
	return e, nil
}

func eventOf(repo github.Repo, issue *github.Issue, from origin) Event {
	e := Event{
		Repo: repo, Number: issue.Number, Kind: cases.KindIssue, Author: issue.Author.Login,
		Title: clean(issue.Title, 2*github.MaxTitle), Body: clean(issue.Body, 2*github.MaxBody), URL: issue.URL,
		Opener: issue.Author, Association: issue.Association, Labels: issue.Labels, Closed: issue.State == github.Closed,
		Comments: new(issue.Comments), Created: issue.Created, Updated: issue.Updated, origin: from,
	}
	e.Reopened = !e.Closed && issue.StateReason == github.Reopened
	if issue.IsPull() {
		e.Kind = cases.KindPR
	}
	return e
}

func commentRemark(c *github.Comment) cases.Remark {
	return cases.Remark{
		ID: "comment-" + strconv.FormatInt(c.ID, 10), Author: c.Author.Login, Text: clean(c.Body, maxRemark),
		Maintainer: c.Association.Maintainer(), Automated: isBot(c.Author) || endsInMarker(c.Body),
		Created: c.Created, Updated: c.Updated,
	}
}

func reviewRemark(r *github.Review) cases.Remark {
	remark := commentRemark(&github.Comment{
		Body: r.Body, Author: r.Author, Association: r.Association, Created: r.Submitted, Updated: r.Submitted,
	})
	remark.ID = "review-" + strconv.FormatInt(r.ID, 10)
	remark.Text = strings.TrimSpace("(review: " + strings.ToLower(string(r.State)) + ") " + remark.Text)
	return remark
}

// endsInMarker recognises what docket posted, and not a reply that quotes it.
// Whoever forges a marker only keeps their own comment from being noticed.
func endsInMarker(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text[strings.LastIndexByte(text, '\n')+1:], cases.MarkerPrefix)
}

func isBot(user github.User) bool { return user.IsBot() || strings.HasSuffix(user.Login, "[bot]") }

// clean redacts before it cuts, since half a credential would not be recognised.
func clean(text string, limit int) string { return escape.Truncate(redact.Secrets(text), limit) }
