package watch

import (
	"context"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

// news is one way in which a flaw is not what it was.
type news struct {
	text string
	// detail is for the log alone.
	detail string
	// substantial news takes away the basis of a decision.
	substantial bool
}

// recordNews compares a record with its previous copy, which may be nil. Dates
// say nothing: feeds touch old records in bulk.
func recordNews(previous, r *vuln.Record) []news {
	switch {
	case previous == nil:
		return []news{{text: "also described by " + r.ID + " (" + string(r.Format) + ")"}}
	case slices.Equal(cases.Words(previous.Description), cases.Words(r.Description)):
		return nil
	}
	return []news{{
		text:        "the description of " + r.ID + " changed",
		detail:      "It read:\n> " + strings.ReplaceAll(previous.Description, "\n", "\n> "),
		substantial: !r.Rejected,
	}}
}

// caseNews compares what a case derives from its records, before and after.
func caseNews(before, after *cases.Case) []news {
	var all []news
	add := func(happened bool, text string, substantial bool) {
		if happened {
			all = append(all, news{text: text, substantial: substantial})
		}
	}
	was, is := before.CVE, after.CVE
	add(is.Rejected && !was.Rejected, "the record was rejected or withdrawn", after.State != cases.Closed)
	add(was.Rejected && !is.Rejected, "the record is no longer rejected", true)
	add(is.Disputed && !was.Disputed, "the record is now disputed", false)

	gained := slices.DeleteFunc(slices.Clone(is.CWEs), func(cwe vuln.CWE) bool { return slices.Contains(was.CWEs, cwe) })
	add(len(gained) > 0, "now classed as "+vuln.JoinCWEs(gained), true)

	worse := after.Severity.Worsens(before.Severity)
	add(after.Severity != before.Severity && !is.Rejected, "severity went from "+before.Severity.String()+" to "+after.Severity.String(), worse)
	return all
}

// update derives a case anew from its records, moves it if that calls for it,
// and saves it.
func (p *pass) update(ctx context.Context, tx *ledger.Tx, c *cases.Case, records []*vuln.Record, all []news) error {
	before := *c
	p.describe(c, records)
	all = append(all, caseNews(&before, c)...)

	var events []cases.Event
	var grounds []string
	for _, n := range all {
		events = append(events, cases.Logged(cases.EventChanged, strings.TrimSpace(n.text+"\n"+n.detail)))
		if n.substantial {
			grounds = append(grounds, n.text)
		}
	}
	switch {
	case c.Decision != nil && len(grounds) > 0:
		events = append(events, p.reopen(c, strings.Join(grounds, "; ")))
		p.describe(c, records) // an undecided case has a suggestion
	case c.State == cases.Filtered && c.CVE.Candidate:
		c.State = p.waitingRoom()
		delete(p.report.Filtered, c.ID)
		events = append(events, cases.Logged(cases.EventChanged, "now a candidate, as "+c.CVE.Shape))
	case c.State == cases.Held && !c.CVE.Candidate:
		c.State = cases.Filtered
		p.report.Filtered.add(c)
		events = append(events, cases.Logged(cases.EventFiltered, "as "+c.CVE.Shape))
	case before.CVE.Shape != c.CVE.Shape && !c.CVE.Rejected:
		events = append(events, cases.Logged(cases.EventChanged, "now read as "+c.CVE.Shape))
	}
	if c.State != cases.Filtered {
		delete(p.report.Filtered, c.ID) // a merge can have moved it
	}
	if c.Exploited && !before.Exploited {
		events = append(events, p.enterKEV(c))
	}
	return tx.Save(ctx, c, events...)
}

func (p *pass) reopen(c *cases.Case, why string) cases.Event {
	delete(p.report.Filtered, c.ID)
	p.report.Reopened.add(c)
	return c.Reopen(cases.Docket, why)
}

// judgedBy remembers the [Watch.rules] under which the cases were last judged.
const judgedBy ledger.Topic[string] = "watch-rules"

// judgeAgain applies an edited profile, or a new build, to the undecided cases.
// Online feeds will not send their records a second time, so it reads the stored ones.
func (p *pass) judgeAgain(ctx context.Context) error {
	current := p.rules()
	if last, err := judgedBy.Get(ctx, p.Ledger.Reader, "last"); err != nil || last == current {
		return err
	}
	ids, err := p.Ledger.IDs(ctx, cases.Query{Kind: cases.KindCVE})
	if err != nil {
		return err
	}
	err = inBatches(ctx, p.Ledger, ids, func(tx *ledger.Tx, id cases.ID) error {
		c, err := tx.Case(ctx, id)
		if err != nil || c.Decision != nil {
			return err
		}
		records, err := tx.Records(ctx, id)
		if err != nil || len(records) == 0 {
			return err
		}
		return p.update(ctx, tx, c, records, nil)
	})
	if err != nil {
		return err
	}
	return p.Ledger.Update(ctx, func(tx *ledger.Tx) error { return judgedBy.Put(ctx, tx, "last", current) })
}
