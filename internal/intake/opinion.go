package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/escape"
	"docket/internal/ledger"
	"docket/internal/llm"
	"docket/internal/scope"
)

// maxOpinions bounds the second opinions of one pass.
const maxOpinions = 20

// opinions holds, under a case's id, the fingerprint of the text that was judged.
const opinions ledger.Topic[string] = "second-opinion"

// refusedOpinions counts, under a case's id, the passes in a row that the runner refused it.
const refusedOpinions ledger.Topic[int] = "second-opinion-refused"

const opinionInstructions = `You give a second opinion on whether a vulnerability, published or reported, is in the scope of a project.
` + dataRule + `

{"verdict": "accept, reject or escalate", "confidence": 0.0, "reasoning": "one or two sentences that quote the deciding words"}

accept means in scope, reject means out of scope, and escalate means that the text does not say.

The project's scope:
`

// SecondOpinions asks, once for each open CVE case and each open report that the
// runner may see, whether it lies in the project's scope. An opinion is a suggestion
// and changes no state. The reading is nil if there was nothing to ask.
func (m *Model) SecondOpinions(ctx context.Context, project config.Project, watch config.Watch) (*cases.Reading, error) {
	unjudged, err := m.unjudged(ctx)
	if err != nil || len(unjudged) == 0 {
		return nil, err
	}
	shapes, err := scope.Describe(watch.Profile)
	if err != nil {
		return nil, err
	}
	instructions := opinionInstructions + clean(fmt.Sprintf("Project: %s\nKeywords: %s\n%s", project.Name, strings.Join(watch.Keywords, ", "), shapes), maxIntent)
	given, reading := 0, &cases.Reading{Source: "second opinions", Account: "0 given"}
	for _, c := range unjudged {
		err := m.giveOpinion(ctx, c, instructions)
		switch failure, fromRunner := errors.AsType[*llm.Error](err); {
		case err == nil:
			given++
			reading.Account = fmt.Sprintf("%d given", given)
		case fromRunner && failure.Cause == llm.Refused:
			reading.Problems = append(reading.Problems, fmt.Sprintf("%s got no opinion: %v", c.ID, failure))
		case fromRunner:
			reading.Error = failure.Error()
			return reading, nil
		case errors.Is(err, ErrBudget):
			reading.Account += ": " + err.Error()
			return reading, nil
		default:
			return nil, err
		}
	}
	return reading, nil
}

func opinionBasis(c *cases.Case) string { return cases.Fingerprint(c.Title, c.Body) }

// unjudged returns the most urgent cases whose text has had no opinion.
func (m *Model) unjudged(ctx context.Context) (list []*cases.Case, _ error) {
	for _, kind := range []cases.Kind{cases.KindReport, cases.KindCVE} {
		for c, err := range m.Ledger.Each(ctx, cases.Query{Kind: kind, State: cases.Open}) {
			if err != nil || len(list) == maxOpinions {
				return list, err
			}
			judged, err := opinions.Get(ctx, m.Ledger.Reader, c.ID.String())
			if err != nil {
				return nil, err
			}
			if judged != opinionBasis(c) && m.Permits(c) && (c.CVE == nil || !c.CVE.Rejected) {
				list = append(list, c)
			}
		}
	}
	return list, nil
}

// giveOpinion asks about one case. After some refusals it gives up, and says so on
// the case, so that a few such cases cannot keep the others waiting.
func (m *Model) giveOpinion(ctx context.Context, c *cases.Case, instructions string) error {
	var d dossier
	d.add("Title of "+escape.Line(c.Ref), c.Title, promptRemark)
	d.add("Description", c.Body, promptBody)
	reply, askErr := m.Ask(ctx, c, ForOpinion, d.prompt(instructions))
	if askErr == nil {
		return m.Ledger.Update(ctx, func(tx *ledger.Tx) error { return storeOpinion(ctx, tx, c, opinionOf(reply)) })
	}
	if failure, ok := errors.AsType[*llm.Error](askErr); !ok || failure.Cause != llm.Refused {
		return askErr
	}
	return cmp.Or(m.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		refusals, err := refusedOpinions.Get(ctx, tx.Reader, c.ID.String())
		if err != nil {
			return err
		}
		if refusals+1 < maxRefusals {
			return refusedOpinions.Put(ctx, tx, c.ID.String(), refusals+1)
		}
		return storeOpinion(ctx, tx, c, &cases.Suggestion{By: cases.Docket, Text: unusable(askErr).Reasoning})
	}), askErr)
}

// storeOpinion logs an opinion on a case as it was judged. It also becomes the
// suggestion, unless a rule or an agent has proposed a decision.
func storeOpinion(ctx context.Context, tx *ledger.Tx, judged *cases.Case, opinion *cases.Suggestion) error {
	c, err := tx.Case(ctx, judged.ID)
	if err != nil {
		return err
	}
	s := c.Suggestion
	proposed := s != nil && !s.Disposition.IsZero() && (s.Agent || s.By == cases.Docket)
	if c.Decision == nil && !proposed {
		c.Suggestion = opinion
	}
	if err := tx.Save(ctx, c, cases.Logged(cases.EventAssessed, opinion.Text)); err != nil {
		return err
	}
	if err := refusedOpinions.Delete(ctx, tx, judged.ID.String()); err != nil {
		return err
	}
	return opinions.Put(ctx, tx, c.ID.String(), opinionBasis(judged))
}

func opinionOf(reply llm.Answer) *cases.Suggestion {
	s := &cases.Suggestion{By: cases.Actor(reply.Model)}
	if s.By == cases.Docket {
		s.By = "a model" // the runner names it, and it must not pass for a rule
	}
	a, err := parseAnswer(reply.Text)
	if err != nil {
		s.Text = unusable(err).Reasoning
		return s
	}
	finding := "unclear"
	switch a.Verdict {
	case cases.VerdictAccept:
		finding, s.Disposition = "in scope", cases.Disposition{Outcome: cases.Scheduled}
	case cases.VerdictReject:
		finding, s.Disposition = "out of scope", cases.Disposition{Outcome: cases.OutOfScope, Clause: "the second opinion says so"}
	default:
	}
	s.Text = fmt.Sprintf("Second opinion: %s, at confidence %.2f. %s", finding, *a.Confidence, clean(a.Reasoning, maxReasoning))
	return s
}
