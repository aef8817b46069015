package intake

import (
	"context"
	"errors"
	"fmt"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/ledger"
	"docket/internal/llm"
)

// maxOpinions bounds the second opinions of one pass.
const maxOpinions = 20

// opinions holds, under a case's id, the fingerprint of the text that was judged.
const opinions ledger.Topic[string] = "second-opinion"

const opinionInstructions = `You give a second opinion on whether a published vulnerability is in the scope of a project.
` + dataRule + `

{"verdict": "accept, reject or escalate", "confidence": 0.0, "reasoning": "one or two sentences that quote the deciding words"}

accept means in scope, reject means out of scope, and escalate means that the text does not say.

The project's scope:
`

// SecondOpinions asks, once for each open CVE case, whether it lies in the scope
// described. An opinion is a suggestion and changes no state. The reading is
// nil if there was nothing to ask.
func (m *Model) SecondOpinions(ctx context.Context, scope string) (*cases.Reading, error) {
	page, err := m.Ledger.List(ctx, cases.Query{Kind: cases.KindCVE, State: cases.Open})
	if err != nil {
		return nil, err
	}
	given, reading := 0, &cases.Reading{Source: "second opinions"}
	for _, c := range page.Cases {
		basis := cases.Fingerprint(c.Title, c.Body)
		judged, err := opinions.Get(ctx, m.Ledger.Reader, c.ID.String())
		if err != nil {
			return nil, err
		}
		if judged == basis || !m.Permits(c) || (c.CVE != nil && c.CVE.Rejected) {
			continue
		}
		err = m.giveOpinion(ctx, c, scope, basis)
		if failure, ok := errors.AsType[*llm.Error](err); ok {
			reading.Account, reading.Error = fmt.Sprintf("%d given", given), failure.Error()
			return reading, nil
		}
		if errors.Is(err, ErrBudget) {
			reading.Account = fmt.Sprintf("%d given: %v", given, err)
			return reading, nil
		}
		if err != nil {
			return nil, err
		}
		if given++; given == maxOpinions {
			break
		}
	}
	if given == 0 {
		return nil, nil
	}
	reading.Account = fmt.Sprintf("%d given", given)
	return reading, nil
}

func (m *Model) giveOpinion(ctx context.Context, c *cases.Case, scope, basis string) error {
	var d dossier
	d.add("Title of "+escape.Line(c.Ref), c.Title, promptRemark)
	d.add("Description", c.Body, promptBody)
	reply, err := m.Ask(ctx, c, ForOpinion, d.prompt(opinionInstructions+clean(scope, maxIntent)))
	if err != nil {
		return err
	}
	opinion := opinionOf(reply)
	return m.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		if c, err = tx.Case(ctx, c.ID); err != nil {
			return err
		}
		if c.Decision == nil {
			c.Suggestion = opinion
		}
		logged := cases.Logged(cases.EventAssessed, opinion.Text)
		return errors.Join(tx.Save(ctx, c, logged), opinions.Put(ctx, tx, c.ID.String(), basis))
	})
}

func opinionOf(reply llm.Answer) *cases.Suggestion {
	s := &cases.Suggestion{By: cases.Actor(reply.Model)}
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
