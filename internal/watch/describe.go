package watch

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/scope"
	"docket/internal/vuln"
)

const (
	maxTitle = 200
	// maxListed bounds the products and the references that a case repeats from
	// its records, which keep them all.
	maxListed = 12
	// notAffected is the shape of a flaw that names the project only to clear it.
	notAffected = "not-affected"
)

// describe sets all that a case derives from its records. It leaves the state,
// and whatever a person did, alone.
func (p *pass) describe(c *cases.Case, records []*vuln.Record) {
	rename(c, records)
	speaking := standing(c.Names(), records)
	lead := speaking[0]

	facts := &cases.CVE{Rejected: lead.Rejected, KEV: c.CVE.KEV, EPSS: c.CVE.EPSS, Mirror: c.CVE.Mirror}
	c.Title, c.Body, c.Severity = "", "", vuln.Unknown
	for _, r := range speaking {
		c.Title, c.Body = cmp.Or(c.Title, r.Summary), cmp.Or(c.Body, r.Description)
		if cmp.Or(cmp.Compare(r.Severity, c.Severity), cmp.Compare(r.CVSS.Score, facts.CVSS.Score)) > 0 {
			c.Severity, facts.CVSS = r.Severity, r.CVSS
		}
		if facts.Published.IsZero() || (!r.Published.IsZero() && r.Published.Before(facts.Published)) {
			facts.Published = r.Published
		}
		facts.Products = appendNew(facts.Products, r.Products)
		facts.References = appendNew(facts.References, r.References)
		facts.Disputed = facts.Disputed || r.Disputed
		facts.KEV = cmp.Or(facts.KEV, r.Exploited)
	}
	facts.CWEs = allCWEs(speaking)
	c.Title = escape.Truncate(strings.Join(strings.Fields(cmp.Or(c.Title, firstSentence(c.Body), c.Ref)), " "), maxTitle)
	c.URL = pageOf(c.Ref, lead.Format)
	c.Score, c.Exploited = facts.CVSS.Score, facts.KEV.ID != ""

	verdict := judge(p.Profile, speaking)
	mention, exonerated := p.keywordReason(speaking)
	if exonerated && !facts.Rejected {
		verdict = scope.Verdict{Shape: notAffected}
	}
	facts.Candidate, facts.Shape = verdict.Candidate, verdict.Shape
	c.CVE, c.Reasons = facts, slices.Concat(verdict.Reasons, mention)
	if verdict.Candidate && len(verdict.Reasons[0].Matches) == 0 {
		// Lists show the first reason, and here only the keyword has words to show.
		c.Reasons = slices.Concat(mention, verdict.Reasons)
	}
	switch {
	case c.Decision != nil:
		c.Suggestion = nil
	case c.Suggestion == nil || c.Suggestion.By == cases.Docket || facts.Rejected:
		// That of an agent or a model stays.
		c.Suggestion = suggestion(c, verdict)
	}
}

// rename gives a case every name of its records, with a CVE id as the ref as
// soon as there is one.
func rename(c *cases.Case, records []*vuln.Record) {
	names := c.Names()
	for _, r := range records {
		names = append(names, r.Names()...)
	}
	if i := slices.IndexFunc(names, vuln.IsCVE); i >= 0 {
		c.Ref = names[i]
	}
	slices.Sort(names)
	c.Aliases = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == c.Ref })
}

// standing returns the records that speak for a flaw, most authoritative first.
// A withdrawn advisory speaks only when nothing else does, but the rejection of
// every CVE behind the flaw outweighs the advisories that repeat it.
func standing(names []string, records []*vuln.Record) []*vuln.Record {
	rejected := map[string]bool{}
	for _, r := range records {
		rejected[r.ID] = rejected[r.ID] || r.Rejected
	}
	liveCVE := slices.ContainsFunc(names, func(name string) bool { return vuln.IsCVE(name) && !rejected[name] })

	speaking := slices.DeleteFunc(slices.Clone(records), func(r *vuln.Record) bool { return rejected[r.ID] })
	if len(speaking) == 0 || (slices.ContainsFunc(names, vuln.IsCVE) && !liveCVE) {
		speaking = slices.DeleteFunc(slices.Clone(records), func(r *vuln.Record) bool { return !r.Rejected })
	}
	slices.SortFunc(speaking, compareRecords)
	return speaking
}

func compareRecords(a, b *vuln.Record) int {
	authority := []vuln.Format{vuln.NVD, vuln.CVE5, vuln.GHSA, vuln.OSV, vuln.Plain}
	return cmp.Or(cmp.Compare(slices.Index(authority, a.Format), slices.Index(authority, b.Format)), cmp.Compare(a.ID, b.ID))
}

// judge reads each record with the CWEs of all. One account that shows an
// in-scope shape is enough, since a terse one proves nothing.
func judge(profile *scope.Profile, speaking []*vuln.Record) scope.Verdict {
	var first scope.Verdict
	cwes := allCWEs(speaking)
	for i, r := range speaking {
		joined := *r
		joined.CWEs = cwes
		verdict := profile.Judge(&joined)
		if verdict.Candidate {
			return verdict
		}
		if i == 0 {
			first = verdict
		}
	}
	return first
}

// keywordReason quotes how the records name the project, and reports whether all
// that do so say only that it is not affected.
func (p *pass) keywordReason(records []*vuln.Record) (mention []cases.Reason, exonerated bool) {
	for _, r := range records {
		if reason, ok := p.keywords.Exonerated(r); ok {
			if mention == nil {
				mention = []cases.Reason{reason}
			}
		} else if reason, ok := p.keywords.Match(r); ok && reason.Text != "" {
			return []cases.Reason{reason}, false
		}
	}
	return mention, mention != nil
}

func suggestion(c *cases.Case, verdict scope.Verdict) *cases.Suggestion {
	switch {
	case c.CVE.Rejected:
		return &cases.Suggestion{
			By:          cases.Docket,
			Text:        "The record was rejected or withdrawn.",
			Disposition: cases.Disposition{Outcome: cases.Invalid, Clause: "the record was rejected"},
		}
	case verdict.Advice != "":
		return &cases.Suggestion{By: cases.Docket, Text: verdict.Advice}
	}
	return nil
}

// joinFacts carries over what a merged case knew beyond its records.
func joinFacts(c, other *cases.Case) {
	c.CVE.KEV = cmp.Or(c.CVE.KEV, other.CVE.KEV)
	c.CVE.EPSS = cmp.Or(c.CVE.EPSS, other.CVE.EPSS)
	c.CVE.Mirror = cmp.Or(c.CVE.Mirror, other.CVE.Mirror)
	c.Likelihood = max(c.Likelihood, other.Likelihood)
	// What either case already showed is no news to whoever decided it.
	c.Exploited, c.Severity = c.Exploited || other.Exploited, max(c.Severity, other.Severity)
	c.CVE.CWEs = append(c.CVE.CWEs, other.CVE.CWEs...)
}

func allCWEs(records []*vuln.Record) []vuln.CWE {
	var cwes []vuln.CWE
	for _, r := range records {
		cwes = append(cwes, r.CWEs...)
	}
	slices.Sort(cwes)
	return slices.Compact(cwes)
}

func appendNew(list, items []string) []string {
	for _, item := range items {
		if len(list) < maxListed && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// firstSentence returns the opening of a description. It reads on past a short
// sentence, which usually says only what the product is.
func firstSentence(text string) string {
	const enough = 80
	if len(text) > enough {
		if end := strings.Index(text[enough:], ". "); end >= 0 {
			return text[:enough+end+1]
		}
	}
	return text
}

// pageOf returns the public page about a flaw, if its id implies one.
func pageOf(ref string, format vuln.Format) string {
	switch {
	case vuln.IsCVE(ref):
		return "https://nvd.nist.gov/vuln/detail/" + url.PathEscape(ref)
	case strings.HasPrefix(ref, "GHSA-"):
		return "https://github.com/advisories/" + url.PathEscape(ref)
	case format == vuln.OSV:
		return "https://osv.dev/vulnerability/" + url.PathEscape(ref)
	}
	return ""
}
