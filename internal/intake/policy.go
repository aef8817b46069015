package intake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
)

// maxAutomatic bounds the comments and reviews that a policy posts on one case,
// so that docket and another robot cannot talk for ever.
const maxAutomatic = 3

// obstacle says why no policy may act on a judgement, or "" if one may.
func (in *Intake) obstacle(c *cases.Case, j judgement, earlier []*cases.Effect) string {
	posted := 0
	for _, e := range earlier {
		if e.ApprovedBy == cases.Docket && e.Action.Text != "" && e.State != cases.EffectDiscarded {
			posted++
		}
	}
	switch {
	case c.Issue.Vulnerability:
		return "it may report a vulnerability"
	case j.Verdict == cases.VerdictEscalate || slices.Contains(j.Classes, cases.ClassEscalate):
		return "it is escalated"
	case j.doubt != "":
		return j.doubt
	case j.Confidence < in.Settings.ConfidenceThreshold:
		return fmt.Sprintf("the confidence is under %g", in.Settings.ConfidenceThreshold)
	case c.LastWord().Maintainer:
		return "a maintainer has the last word in the thread"
	case posted >= maxAutomatic:
		return fmt.Sprintf("it has had %d automatic replies", posted)
	}
	return ""
}

func (in *Intake) approvesAll(classes []cases.Class) bool {
	unapproved := func(class cases.Class) bool { return !slices.Contains(in.Settings.AutoApprove, class) }
	return len(classes) > 0 && !slices.ContainsFunc(classes, unapproved)
}

func suggestion(a *cases.Assessment, obstacle string) *cases.Suggestion {
	text := describeClasses(a.Classes)
	if len(a.Labels) > 0 {
		text += "; label it " + strings.Join(a.Labels, ", ")
	}
	if obstacle != "" {
		text += ". A person decides, since " + obstacle + "."
	}
	return &cases.Suggestion{By: cases.Actor(cmp.Or(a.Model, "a model")), Text: text}
}

func describeClasses(classes []cases.Class) string {
	words := make([]string, len(classes))
	for i, class := range classes {
		words[i] = string(class)
	}
	return cmp.Or(strings.Join(words, ", "), "no action")
}

// conclude ends the suggestion of an assessment that has been carried out, and
// records the decision that this amounts to, if any. Only a person takes on work.
func conclude(c *cases.Case, a *cases.Assessment, by cases.Actor, now time.Time) []cases.Event {
	c.Suggestion = nil
	has := func(class cases.Class) bool { return slices.Contains(a.Classes, class) }
	var d cases.Disposition
	switch {
	case has(cases.ClassClose):
		d = cases.Disposition{Outcome: cases.OutOfScope, Clause: "it was closed in triage"}
	case has(cases.ClassRequestChanges) || (has(cases.ClassRespond) && a.Verdict == cases.VerdictNeedsChanges):
		d.Outcome = cases.NeedsInfo
	case by != cases.Docket && a.Verdict == cases.VerdictAccept && !has(cases.ClassEscalate):
		d.Outcome = cases.Scheduled
	default:
		return nil
	}
	return []cases.Event{c.Decide(d, by, now)}
}
