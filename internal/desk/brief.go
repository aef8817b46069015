package desk

import (
	"context"
	"fmt"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/report"
	"docket/internal/scope"
	"docket/internal/similar"
	"docket/internal/vuln"
)

const (
	// A brief lists the closest cases, and further ones only if they were decided.
	closestShown    = 3
	precedentsShown = 5
	maxWhy          = 300
)

// A Briefing is the whole brief on a case: what the code says, and what the desk
// remembers. Every string in it may hold outside text.
type Briefing struct {
	// Brief has no Revision if the code could not be read, and its Limits say why.
	*cases.Brief
	Context
	// WaitingOn and Checklist are set for a report.
	WaitingOn cases.Party         `json:"waiting_on,omitempty"`
	Checklist []cases.Requirement `json:"checklist,omitempty"`
}

// A Context is the part of a brief that comes from the workspace.
type Context struct {
	// Precedents are the likely duplicates and precedents, the closest first,
	// among so many Searched cases.
	Precedents []cases.Precedent `json:"precedents"`
	Searched   int               `json:"searched"`
	// Shape is what the scope profile makes of the text.
	Shape scope.Verdict `json:"shape"`
}

// HasBrief reports whether a case describes a flaw that [Desk.Brief] can check.
func HasBrief(c *cases.Case) bool {
	return c.Report != nil || (c.Kind == cases.KindFinding && c.Finding != nil) || (c.Kind == cases.KindIssue && c.Issue != nil && c.Issue.Vulnerability)
}

// Brief returns the brief on a case that the person was shown, or nil if its kind
// has none. It changes no case.
func (d *Desk) Brief(ctx context.Context, who Person, c *cases.Case) (b *Briefing, err error) {
	if !HasBrief(c) {
		return nil, nil
	}
	checkouts := d.newCheckouts(who)
	defer checkouts.close()
	b = &Briefing{Brief: checkouts.check(ctx, c), Checklist: report.Checklist(c)}
	var cwes []vuln.CWE
	switch {
	case c.Report != nil:
		b.WaitingOn, cwes = c.WaitingOn(), c.Report.CWEs
	case c.Finding != nil:
		// A scanner cannot be asked.
		b.Missing, b.Reply, cwes = nil, "", c.Finding.CWEs
	}
	_, text := claimsOf(c)
	b.Context, err = d.contextOf(ctx, similar.Subject{
		Title: text.Title, Body: text.Body, Code: report.CitedCode(b.Brief), Self: c.ID, PublicOnly: who.PublicOnly,
	}, cwes)
	return b, err
}

// ContextOf returns what the workspace adds to the brief on a text that is no case.
func (d *Desk) ContextOf(ctx context.Context, who Person, title, body string, brief *cases.Brief) (Context, error) {
	return d.contextOf(ctx, similar.Subject{Title: title, Body: body, Code: report.CitedCode(brief), PublicOnly: who.PublicOnly}, nil)
}

func (d *Desk) contextOf(ctx context.Context, s similar.Subject, cwes []vuln.CWE) (Context, error) {
	profile, err := LoadProfile(d.workspace.Watch.Profile)
	if err != nil {
		return Context{}, err
	}
	tally, err := d.ledger.Tally(ctx, s.PublicOnly)
	if err != nil {
		return Context{}, err
	}
	known := Context{Searched: tally.Count("", ""), Shape: profile.Judge(&vuln.Record{Summary: s.Title, Description: s.Body, CWEs: cwes})}
	if s.Self != 0 {
		known.Searched--
	}
	known.Precedents, err = d.precedentsOf(ctx, s)
	return known, err
}

func (d *Desk) precedentsOf(ctx context.Context, s similar.Subject) (precedents []cases.Precedent, _ error) {
	matches, err := similar.Find(ctx, d.ledger, s)
	if err != nil {
		return nil, err
	}
	for i, m := range matches {
		c := m.Case
		if len(precedents) == precedentsShown {
			break
		}
		if i >= closestShown && c.Decision == nil && c.State != cases.Closed {
			continue
		}
		why, err := d.whyDecided(ctx, c)
		if err != nil {
			return nil, err
		}
		precedents = append(precedents, cases.Precedent{
			Case: c.ID, Kind: c.Kind, Ref: c.Ref, Title: c.Title, Likeness: m.Likeness, Duplicate: m.Duplicate,
			SharedCode: m.Code, SharedWords: m.Words, Outcome: outcomeOf(c), Why: escape.Truncate(why, maxWhy),
		})
	}
	return precedents, nil
}

func outcomeOf(c *cases.Case) string {
	outcome := string(c.State) + ", not decided"
	if d := c.Decision; d != nil {
		outcome = fmt.Sprintf("%s, by %s on %s", d.Disposition, d.By, d.At.Format(time.DateOnly))
	} else if c.State == cases.Filtered || c.State == cases.Closed {
		outcome = string(c.State)
	}
	if r := c.Report; r != nil && r.Stage.Resolved() {
		advisory := string(r.Stage) + " on GitHub"
		if r.CVE != "" {
			advisory += " as " + r.CVE
		}
		if c.Decision == nil {
			return advisory
		}
		outcome += "; " + advisory
	}
	return outcome
}

// whyDecided returns the latest note on a case, or else what the rules said of a
// filtered one.
func (d *Desk) whyDecided(ctx context.Context, c *cases.Case) (string, error) {
	log, err := d.ledger.Log(ctx, c.ID)
	for _, event := range slices.Backward(log) {
		if event.Type == cases.EventNote {
			return event.Text, err
		}
	}
	if c.State == cases.Filtered && len(c.Reasons) > 0 {
		return c.Reasons[0].Text, err
	}
	return "", err
}
