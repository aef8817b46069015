package web

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/similar"
)

// drift is how far a case may have moved in its listing, and still be found there.
const drift = 50

type casePage struct {
	*desk.File
	trail
	Words   []string
	Related []similar.Relation
	// Step is the one thing to do next.
	Step     step
	CanReply bool
	disclosureView
}

// A trail is where a case stands in the listing that it was opened from.
type trail struct {
	List, Previous, Next string
	// Then is where a decision leads: on to the next case, while there is one.
	Then string
}

// A step is the primary button of a case, which posts Field=Value to /do/Action.
type step struct {
	Label, Action, Field, Value string
	// Stays is set if the person should see the case again afterwards.
	Stays bool
	// Href is set, in place of Action, if the step is taken elsewhere.
	Href string
}

func (s *Server) showCase(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	ctx := r.Context()
	file, err := s.desk.Show(ctx, who, r.PathValue("id"))
	if err != nil {
		return err
	}
	p := &casePage{File: file, Words: file.Matches(), Step: nextStep(file), CanReply: s.desk.CanReply(file.Case)}
	if p.Related, err = s.desk.Related(ctx, who, file.Case); err != nil {
		return err
	}
	if p.disclosureView, err = s.disclosureOf(ctx, who, file.Case); err != nil {
		return err
	}
	if p.trail, err = s.trailOf(ctx, who, file.ID, r.URL.Query()); err != nil {
		return err
	}
	return render(s, w, r, who, view{template: "case", Title: file.Label(), Section: "inbox"}, p)
}

// Heading is the title, unless that was cut from the text and would only repeat it.
func (p *casePage) Heading() string {
	if strings.HasPrefix(escape.Line(p.Body), strings.TrimSuffix(escape.Line(p.Title), "…")) {
		return p.Ref
	}
	return p.Title
}

// Others lists the effects but for a draft that the page offers for editing.
func (p *casePage) Others(editing bool) []*cases.Effect {
	draft := p.Draft()
	return slices.DeleteFunc(slices.Clone(p.Effects), func(e *cases.Effect) bool { return editing && e == draft })
}

// Merged reports whether the log has events of other cases.
func (p *casePage) Merged() bool {
	return slices.ContainsFunc(p.Log, func(e cases.Event) bool { return e.Case != p.ID })
}

func (s *Server) trailOf(ctx context.Context, who desk.Person, id cases.ID, params url.Values) (trail, error) {
	l := listingOf(params)
	at, err := strconv.Atoi(params.Get("at"))
	q, refused := l.query()
	if err != nil || refused != nil || at < 0 || at > maxPage*pageSize {
		return trail{List: "/"}, nil //nolint:nilerr // it was opened from no listing
	}
	l.Page = at / pageSize
	t := trail{List: l.URL(), Then: l.URL()}
	q.Offset, q.Limit = max(at-drift, 0), 2*drift+1
	ids, err := s.desk.Neighbours(ctx, who, q)
	if err != nil {
		return trail{}, err
	}
	// A case that has left the listing lies just before the one that took its place.
	previous, next := at-q.Offset-1, at-q.Offset
	if i := slices.Index(ids, id); i >= 0 {
		previous, next = i-1, i+1
	}
	if previous = min(previous, len(ids)-1); previous >= 0 {
		t.Previous = l.caseURL(ids[previous], q.Offset+previous)
	}
	if next < len(ids) {
		t.Next = l.caseURL(ids[next], q.Offset+next)
		t.Then = t.Next
	}
	return t, nil
}

func nextStep(file *desk.File) step {
	c, sent := file.Case, file.Disclosure
	decide := func(label, line string) step {
		return step{Label: label, Action: "decide", Field: "outcome", Value: line}
	}
	switch {
	case len(file.Proposed()) > 0:
		return step{Label: "Approve and send", Action: "approve"}
	case sent != nil && sent.Stage.InFlight() && (c.State == cases.Waiting || slices.Contains(sent.Needs, cases.NeedNudge)):
		if !sent.TakesComments() {
			return step{Label: "Write to the maintainers", Href: "#reminder"}
		}
		return step{Label: "Draft a reminder", Action: "remind", Stays: true}
	case sent != nil && c.State == cases.Open && isLink(c.URL):
		return step{Label: "Open the advisory", Href: c.URL}
	case c.State == cases.Open && c.Suggestion != nil && !c.Suggestion.Disposition.IsZero():
		return decide("Decide as suggested", c.Suggestion.Disposition.String())
	case c.State == cases.Open:
		return decide("In scope: schedule the work", string(cases.Scheduled))
	case c.State == cases.Waiting && (c.Decision == nil || c.Decision.Disposition.Outcome == cases.Scheduled):
		return decide("Mark as fixed", string(cases.Fixed))
	case c.Decision == nil && c.State != cases.Closed:
		return step{Label: "Move to the inbox", Action: "reopen", Stays: true}
	}
	return step{Label: "Reopen", Action: "reopen", Stays: true}
}
