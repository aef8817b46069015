package web

import (
	"context"
	"net/http"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/disclosure"
)

// A disclosureView is what a case's page adds for a report that we sent.
type disclosureView struct {
	Milestones []cases.Milestone
	// Reminder is set where docket cannot post one, for a person to send.
	Reminder string
}

func (s *Server) disclosureOf(ctx context.Context, who desk.Person, c *cases.Case) (v disclosureView, _ error) {
	d := c.Disclosure
	if d == nil {
		return v, nil
	}
	if d.Stage.InFlight() && !d.TakesComments() {
		v.Reminder = disclosure.Reminder(d, s.desk.Workspace().Disclosures.Zone, s.desk.Now())
	}
	story, err := s.desk.Timeline(ctx, who, c.ID.String())
	v.Milestones = story.Events
	return v, err
}

func (s *Server) downloadTimeline(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	story, err := s.desk.Timeline(r.Context(), who, r.PathValue("id"))
	if err == nil {
		attachMarkdown(w, story.Markdown())
	}
	return err
}
