package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// Statement returns all that the reporter has said: the report and their comments.
func Statement(c *cases.Case) string {
	texts := []string{c.Body}
	for _, remark := range c.Report.Thread {
		if !remark.Maintainer && !remark.Automated && !remark.Deleted {
			texts = append(texts, remark.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func statementPrint(c *cases.Case) string { return cases.Fingerprint(c.Title, Statement(c)) }

// Unranked returns the open and waiting reports whose words have not been checked yet.
func (j *Reports) Unranked(ctx context.Context) (unranked []*cases.Case, _ error) {
	for _, state := range []cases.State{cases.Open, cases.Waiting} {
		for c, err := range j.Ledger.Each(ctx, cases.Query{Kind: cases.KindReport, State: state}) {
			if err != nil {
				return nil, err
			}
			if c.Report != nil && c.Report.Checked != statementPrint(c) {
				unranked = append(unranked, c)
			}
		}
	}
	return unranked, nil
}

// Rank stores what a report's brief says of its evidence, which orders reports of
// equal severity. It never decides or closes one.
func (j *Reports) Rank(ctx context.Context, checked *cases.Case, brief *cases.Brief) error {
	mark := statementPrint(checked)
	if brief.Revision.Commit == "" {
		mark += " without the code" // so it stays unranked until there is a clone
	}
	if mark == checked.Report.Checked {
		return nil
	}
	return j.update(ctx, checked.ID, func(c *cases.Case, _ *ledger.Tx) []cases.Event {
		r := c.Report
		r.Checked, r.Code, r.Ask = mark, CitedCode(brief), brief.Reply
		c.Likelihood, c.Reasons, c.Suggestion = float64(brief.Evidence)/100, reasonsOf(brief), nil
		if len(brief.Missing) > 0 && c.State == cases.Open && r.Stage != cases.StageDraft {
			c.Suggestion = &cases.Suggestion{
				By: cases.Docket, Text: "Ask the reporter for what is missing: " + gapsOf(brief) + ".",
				Disposition: cases.Disposition{Outcome: cases.NeedsInfo},
			}
		}
		return nil
	})
}

// CitedCode lists the real files and functions behind a brief's claims.
func CitedCode(brief *cases.Brief) (code []string) {
	const most = 24
	for _, claim := range brief.Claims {
		if claim.Status != cases.ClaimConfirmed && claim.Status != cases.ClaimMoved {
			continue
		}
		for _, name := range []string{claim.Function, claim.Path} {
			if name != "" && len(code) < most && !slices.Contains(code, name) {
				code = append(code, name)
			}
		}
	}
	return code
}

func reasonsOf(brief *cases.Brief) []cases.Reason {
	var counts []string
	for _, status := range cases.ClaimStatuses() {
		if n := brief.Count(status); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	text := fmt.Sprintf("evidence %d of 100", brief.Evidence)
	if len(counts) > 0 {
		text += "; claims: " + strings.Join(counts, ", ")
	}
	if len(brief.Missing) > 0 {
		text += "; missing: " + gapsOf(brief)
	}
	return []cases.Reason{{Rule: "evidence", Text: text}}
}

func gapsOf(brief *cases.Brief) string {
	names := make([]string, len(brief.Missing))
	for i, gap := range brief.Missing {
		names[i] = string(gap)
	}
	return strings.Join(names, ", ")
}
