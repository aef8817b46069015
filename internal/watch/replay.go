package watch

import (
	"context"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/scope"
)

// A Contradiction is a decision that the profile would have gone against.
type Contradiction struct {
	Case    *cases.Case
	Verdict scope.Verdict
	// Fresh is set if the profile under which the case was judged agreed with
	// the decision.
	Fresh bool
}

// ReplayProfile judges the records of every decided CVE again, and reports each
// contradiction. It changes nothing, and counts the decisions that ruled a CVE in
// or out of scope.
func ReplayProfile(ctx context.Context, l *ledger.Ledger, profile *scope.Profile, report func(Contradiction) error) (decisions int, _ error) {
	for _, state := range []cases.State{cases.Waiting, cases.Deferred, cases.Closed} {
		for c, err := range l.Each(ctx, cases.Query{Kind: cases.KindCVE, State: state}) {
			if err != nil {
				return 0, err
			}
			in, rules := ruling(c)
			if !rules {
				continue
			}
			records, err := l.Records(ctx, c.ID)
			if err == nil && len(records) > 0 {
				decisions++
				if verdict := judge(profile, standing(c.Names(), records)); verdict.Candidate != in {
					err = report(Contradiction{Case: c, Verdict: verdict, Fresh: c.CVE.Candidate == in})
				}
			}
			if err != nil {
				return 0, err
			}
		}
	}
	return decisions, nil
}

// ruling reports whether a person has ruled on the scope of a CVE that stands, and how.
func ruling(c *cases.Case) (in, rules bool) {
	if c.Decision == nil || c.CVE.Rejected {
		return false, false
	}
	return c.Decision.Disposition.InScope()
}
