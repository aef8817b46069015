package scope

import (
	"slices"

	"docket/internal/cases"
	"docket/internal/vuln"
)

// Rejected is the shape of a rejected or withdrawn record, in every profile.
const Rejected = "rejected"

// maxMatches is how many matched phrases one reason lists.
const maxMatches = 4

// A Verdict says whether a record deserves a person's attention, and why. It
// is a prior for triage, not a decision.
type Verdict struct {
	Candidate bool `json:"candidate"`
	// Shape names the kind of flaw. It is never empty.
	Shape string `json:"shape"`
	// Reasons holds the evidence, the deciding shape's first. It is never empty.
	Reasons []cases.Reason `json:"reasons"`
	// Advice suggests a regression test for a record that has both an in-scope
	// and an out-of-scope shape.
	Advice string `json:"advice,omitempty"`
}

// A finding is the evidence that one record gives for one rule.
type finding struct {
	words, hints int      // how many of the rule's patterns matched
	first        int      // index of the hit to quote, if any matched
	cwe          vuln.CWE // the first of the rule's CWEs on the record, or 0
}

// A hearing holds the evidence on one record. Its buffers can be used again.
type hearing struct {
	passage
	rules    []rule
	findings []finding // by rule
	found    []ruleID  // the rules with any evidence, in the profile's order
}

// Judge reads a record's summary, description and CWEs. It is safe for
// concurrent use, and takes time in proportion to the text.
func (p *Profile) Judge(r *vuln.Record) Verdict {
	h, ok := p.hearings.Get().(*hearing)
	if !ok {
		h = &hearing{rules: p.rules, findings: make([]finding, len(p.rules))}
	}
	defer p.hearings.Put(h)

	h.read(p.lexicon, textOf(r))
	if r.Rejected {
		return h.unmatched(Rejected, "rejected or withdrawn by its publisher", false)
	}
	h.gather(p.byCWE, r.CWEs)
	primitive, other := h.strongest(inScope, shapeRule), h.strongest(outOfScope, shapeRule)
	if primitive == noRule && other == noRule {
		return h.unmatched(p.otherwise.name, p.otherwise.text, p.otherwise.side == inScope)
	}

	var v Verdict
	v.Candidate = primitive != noRule && h.total(inScope, primitive) >= h.total(outOfScope, other)
	winner, loser, side := primitive, other, inScope
	if !v.Candidate {
		winner, loser, side = other, primitive, outOfScope
	}
	if winner == noRule {
		winner = h.strongest(outOfScope, roleRule)
	}
	v.Shape = h.rules[winner].name
	v.Reasons = h.explain(side, winner, loser)
	if primitive != noRule && other != noRule {
		v.Advice = "this has both shapes, " + h.rules[other].name + " and " + h.rules[primitive].name +
			": consider a regression test for " + h.rules[primitive].name + " as a second defence"
	}
	return v
}

// gather sorts the passage's hits and the record's CWEs by rule.
func (h *hearing) gather(byCWE map[vuln.CWE][]ruleID, cwes []vuln.CWE) {
	for _, id := range h.found {
		h.findings[id] = finding{}
	}
	h.found = h.found[:0]
	for i, hit := range h.hits {
		id, isHint := hit.cue.rule()
		f := h.findingFor(id)
		if f.words == 0 && (!isHint || f.hints == 0) {
			f.first = i
		}
		if isHint {
			f.hints++
		} else {
			f.words++
		}
	}
	for _, cwe := range slices.Backward(cwes) {
		for _, id := range byCWE[cwe] {
			h.findingFor(id).cwe = cwe
		}
	}
	slices.Sort(h.found)
}

// findingFor returns a rule's finding, for the caller to add evidence to.
func (h *hearing) findingFor(id ruleID) *finding {
	if h.findings[id] == (finding{}) {
		h.found = append(h.found, id)
	}
	return &h.findings[id]
}

// weight is what a rule counts for on this record: its full weight for its
// words, half for a CWE and a quarter for a hint, so that clear text overrules
// a CWE. The result is in quarters.
func (h *hearing) weight(id ruleID) int {
	f, r := &h.findings[id], &h.rules[id]
	quarters := 0
	switch {
	case f.words > 0:
		quarters = 4
	case f.cwe != 0:
		quarters = 2
	case f.hints > 0:
		quarters = 1
	default:
		return 0
	}
	if len(r.needs) > 0 && !slices.ContainsFunc(r.needs, h.established) {
		return 0
	}
	if slices.ContainsFunc(r.unless, h.established) {
		return 0
	}
	return quarters * r.weight
}

// established reports whether a rule has more for it than a hint.
func (h *hearing) established(id ruleID) bool {
	return h.findings[id].words > 0 || h.findings[id].cwe != 0
}

// strongest returns the heaviest rule of a side and kind. Among equals, one
// that a CWE confirms comes first, and then the profile's order.
func (h *hearing) strongest(s side, k kind) ruleID {
	best, bestRank := noRule, 0
	for _, id := range h.found {
		if h.rules[id].side != s || h.rules[id].kind != k {
			continue
		}
		rank := 2 * h.weight(id)
		if rank > 0 && h.findings[id].cwe != 0 {
			rank++
		}
		if rank > bestRank {
			best, bestRank = id, rank
		}
	}
	return best
}

// total adds a side's roles to its strongest shape.
func (h *hearing) total(s side, shape ruleID) int {
	sum := 0
	for _, id := range h.found {
		if id == shape || h.rules[id].isRoleOf(s) {
			sum += h.weight(id)
		}
	}
	return sum
}

// explain gives the winning rule, its side's roles, and the shape it outweighed.
func (h *hearing) explain(s side, winner, loser ruleID) []cases.Reason {
	reasons := []cases.Reason{h.reason(winner, "")}
	for _, id := range h.found {
		if id != winner && h.rules[id].isRoleOf(s) && h.weight(id) > 0 {
			reasons = append(reasons, h.reason(id, ""))
		}
	}
	if loser != noRule {
		reasons = append(reasons, h.reason(loser, "outweighed: "))
	}
	return reasons
}

func (h *hearing) reason(id ruleID, prefix string) cases.Reason {
	f, r := h.findings[id], &h.rules[id]
	reason := cases.Reason{Rule: r.name, Text: prefix + r.text}
	if f.cwe != 0 {
		reason.Text += " (" + f.cwe.String() + ")"
	}
	if f.words+f.hints == 0 {
		reason.Quote, reason.Matches = h.opening(), []string{f.cwe.String()}
		return reason
	}
	quoted := h.hits[f.first]
	start, end := h.surround(quoted)
	reason.Quote = h.text[start:end]
	for _, hit := range h.hits[f.first:] {
		from, to := h.span(hit)
		if from >= end || len(reason.Matches) == maxMatches {
			break
		}
		if hit.cue == quoted.cue && to <= end && !slices.Contains(reason.Matches, h.text[from:to]) {
			reason.Matches = append(reason.Matches, h.text[from:to])
		}
	}
	return reason
}

// unmatched is a verdict that rests on none of the profile's rules.
func (h *hearing) unmatched(shape, text string, candidate bool) Verdict {
	reason := cases.Reason{Rule: shape, Text: text, Quote: h.opening()}
	return Verdict{Candidate: candidate, Shape: shape, Reasons: []cases.Reason{reason}}
}
