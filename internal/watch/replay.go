package watch

import (
	"context"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/scope"
)

// A Replay compares a profile with the decisions that people have made.
type Replay struct {
	// Decisions counts those that ruled a CVE in or out of scope.
	Decisions      int
	Contradictions []Contradiction
}

// A Contradiction is a decision that the profile would have gone against.
type Contradiction struct {
	Case    *cases.Case
	Verdict scope.Verdict
	// Fresh is set if the profile under which the case was judged agreed with
	// the decision.
	Fresh bool
}

// ReplayProfile judges the records of every decided CVE again. It changes nothing.
func ReplayProfile(ctx context.Context, l *ledger.Ledger, profile *scope.Profile) (Replay, error) {
	var replay Replay
	for _, state := range []cases.State{cases.Waiting, cases.Deferred, cases.Closed} {
		for c, err := range l.Each(ctx, cases.Query{Kind: cases.KindCVE, State: state}) {
			if err == nil {
				err = replay.add(ctx, l, profile, c)
			}
			if err != nil {
				return Replay{}, err
			}
		}
	}
	return replay, nil
}

func (r *Replay) add(ctx context.Context, l *ledger.Ledger, profile *scope.Profile, c *cases.Case) error {
	if c.Decision == nil || c.CVE.Rejected {
		return nil
	}
	in, rules := c.Decision.Disposition.InScope()
	if !rules {
		return nil
	}
	records, err := l.Records(ctx, c.ID)
	if err != nil || len(records) == 0 {
		return err
	}
	r.Decisions++
	if verdict := judge(profile, standing(c.Names(), records)); verdict.Candidate != in {
		r.Contradictions = append(r.Contradictions, Contradiction{Case: c, Verdict: verdict, Fresh: c.CVE.Candidate == in})
	}
	return nil
}
