package lead

import (
	"cmp"
	"fmt"
	"strings"

	"docket/internal/cases"
	"docket/internal/fork"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/lineage"
	"docket/internal/redact"
)

// A candidate is a lead that a pass found, and that the ledger may have already.
type candidate struct {
	cases.Case
	// filter says why a person need not see it, if that is so.
	filter string
}

// The refs of a project's own leads do not rest on commit ids, which a rebase changes.

// undoneRef spells the subject as the ledger stores it, with U+FFFD for each stray byte.
func undoneRef(fix lineage.CommitRef) string {
	return "undone-" + digest(fix.Date+string([]rune(fix.Subject)))
}

func missingRef(fix gitstore.ID) string { return "missing-" + fix.Short() }

func guardRef(g guard.Guard) string { return "guard-" + digest(g.Path+"\n"+g.Function+"\n"+g.Text) }

// quote makes a repository's text fit to store.
func quote(text string) string { return redact.Secrets(strings.ToValidUTF8(text, "\uFFFD")) }

func cite(c lineage.CommitRef) string { return c.ID.Short() + " of " + c.Date }

func newCandidate(ref, title string, likelihood float64, lead cases.Lead, reasons []cases.Reason) *candidate {
	for i, reason := range reasons {
		reasons[i].Text, reasons[i].Quote = quote(reason.Text), quote(reason.Quote)
	}
	lead.Path, lead.Function, lead.Guard = quote(lead.Path), quote(lead.Function), quote(lead.Guard)
	return &candidate{Case: cases.Case{
		Kind: cases.KindLead, Ref: ref, Title: quote(title), Confidential: true, Likelihood: likelihood, Lead: &lead, Reasons: reasons,
		Body: "This is a lead from history, not a finding: read the code before you act on it.",
	}}
}

func fixReason(fix *Fix) cases.Reason {
	return cases.Reason{Rule: "fix", Text: fmt.Sprintf("%s looks like a security fix: %s", cite(fix.CommitRef), strings.Join(fix.Reasons, "; ")), Quote: fix.Subject}
}

// matchReasons gives both sides of the site that decided.
func matchReasons(match fork.Match) (reasons []cases.Reason) {
	for _, text := range match.Reasons {
		reasons = append(reasons, cases.Reason{Rule: "match", Text: text})
	}
	site := match.Sites[0]
	return append(reasons,
		cases.Reason{Rule: "fixed-form", Text: "the fix had, at " + site.After.String(), Quote: strings.Join(site.After.Text, "\n")},
		cases.Reason{Rule: "old-form", Text: "the code has, at " + site.Fork.String(), Quote: strings.Join(site.Fork.Text, "\n")})
}

func undoneLead(fix *Fix, match fork.Match) *candidate {
	at := match.Sites[0].Fork
	return newCandidate(undoneRef(fix.CommitRef), "A fix came undone: "+fix.Subject, fix.Score/100,
		cases.Lead{Type: cases.FixUndone, Fix: fix.ID.String(), Path: at.Path, Line: at.Line, Function: at.Function, Class: string(fix.Class), Advisories: fix.Advisories},
		append(matchReasons(match), fixReason(fix)))
}

func missingLead(f fork.Finding) *candidate {
	at := f.Sites[0].Fork
	lead := newCandidate(missingRef(f.ID), "A fix of the parent is missing: "+f.Subject, f.Score/100,
		cases.Lead{Type: cases.FixMissing, Fix: f.ID.String(), Path: at.Path, Line: at.Line, Function: at.Function, Class: string(f.Class), Advisories: f.Advisories},
		append(matchReasons(f.Match), cases.Reason{Rule: "fix", Text: fmt.Sprintf("the parent's %s scores %.0f as a security fix", cite(f.CommitRef), f.Score), Quote: f.Subject}))
	if !f.Likely() {
		lead.filter = "the commit adds a guard, but does not look much like a security fix"
	}
	return lead
}

func removalLead(r *removal, line int) *candidate {
	verb, by := cmp.Or(string(r.row.Direction), "removed"), lineage.RefOf(r.commit.Commit)
	return newCandidate(guardRef(r.guard), fmt.Sprintf("A guard was %s in %s, which a security fix touched", verb, cmp.Or(r.guard.Function, r.path)),
		r.fix.Score/100*float64(r.row.Score)/100,
		cases.Lead{
			Type: cases.GuardRemoved, Fix: r.fix.ID.String(), Commit: by.ID.String(), Path: r.path, Line: line, Function: r.guard.Function,
			Guard: r.guard.Text, Class: string(r.row.Class), Advisories: r.fix.Advisories,
		},
		[]cases.Reason{
			{Rule: "guard", Text: fmt.Sprintf("this %s check was %s at %s:%d", r.row.Class, verb, r.guard.Path, r.guard.Line), Quote: r.guard.Text},
			{Rule: "commit", Text: "by " + cite(by), Quote: by.Subject},
			fixReason(r.fix),
		})
}
