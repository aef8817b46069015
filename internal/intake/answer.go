package intake

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/redact"
)

// The limits of an answer's texts, in characters.
const (
	maxReasoning = 4_000
	maxReply     = 8_000
)

// An answer is an assessment as a model writes it.
type answer struct {
	Verdict    cases.Verdict `json:"verdict"`
	Confidence *float64      `json:"confidence"`
	Reasoning  string        `json:"reasoning"`
	Model      string        `json:"model_used"`
	Action     struct {
		Classes    classList `json:"classes"`
		Class      classList `json:"class"`
		Body       string    `json:"body"`
		Labels     []string  `json:"labels"`
		Dispatcher string    `json:"dispatch_target"`
	} `json:"suggested_action"`
}

// A classList is written as a list, or as one class.
type classList []cases.Class

func (l *classList) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() == '"' {
		*l = make(classList, 1)
		return json.Unmarshal(data, &(*l)[0])
	}
	return json.Unmarshal(data, (*[]cases.Class)(l))
}

// decodeObject reads the JSON object in a model's text, which may stand in a
// code fence, after a thinking block, or between remarks.
func decodeObject[T any](text string, into *T) error {
	if strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		_, text, _ = strings.Cut(text, "</think>")
	}
	start, end := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}')
	if start < 0 || end < start {
		return errors.New("it holds no JSON object")
	}
	err := json.Unmarshal([]byte(text[start:end+1]), into, jsontext.AllowInvalidUTF8(true))
	if refusal, ok := errors.AsType[*cases.RefusedError](err); ok {
		return refusal.Err
	}
	if fault, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s has the wrong type", fault.JSONPointer)
	}
	if err != nil {
		return errors.New("its JSON is malformed")
	}
	return nil
}

func parseAnswer(text string) (answer, error) {
	var a answer
	if err := decodeObject(text, &a); err != nil {
		return answer{}, err
	}
	return a, a.validate()
}

func (a *answer) validate() error {
	switch {
	case a.Verdict == "":
		return errors.New("it has no verdict")
	case !isShare(a.Confidence):
		return errors.New("its confidence is not a number from 0 to 1")
	}
	return nil
}

func isShare(value *float64) bool { return value != nil && *value >= 0 && *value <= 1 }

// A judgement is an assessment with what docket knows against acting on it.
type judgement struct {
	cases.Assessment
	// doubt, if set, says why no policy may approve it.
	doubt string
}

// unusable stands in for an answer that cannot be used, and leaves the case to a person.
func unusable(why error) judgement {
	return judgement{Assessment: cases.Assessment{
		Verdict: cases.VerdictEscalate, Reasoning: "The model gave no usable answer: " + clean(why.Error(), maxReasoning) + ".",
	}}
}

// check keeps of an answer only what this case and this configuration allow.
func (in *Intake) check(a answer, c *cases.Case) judgement {
	j := judgement{Assessment: cases.Assessment{
		Verdict: a.Verdict, Confidence: *a.Confidence, Reasoning: clean(a.Reasoning, maxReasoning),
		Reply: replyMarkdown(clean(a.Action.Body, maxReply)),
	}}
	if redact.Secrets(a.Action.Body) != a.Action.Body {
		j.doubt = "the drafted reply held a credential, which was removed"
	}
	in.checkLabels(&j, a.Action.Labels, c)
	if name := a.Action.Dispatcher; slices.ContainsFunc(in.Settings.Dispatchers, func(h config.Handler) bool { return h.Name == name }) {
		j.Dispatcher = name
	}

	wanted := slices.Concat(a.Action.Classes, a.Action.Class)
	for _, class := range cases.Classes() {
		if !slices.Contains(wanted, class) {
			continue
		}
		if why := in.unfit(class, c, j.Reply); why != nil {
			j.Cautions = append(j.Cautions, fmt.Sprintf("%s was dropped: %v", class, why))
			j.doubt = "part of the answer could not be carried out"
			if !class.Fits(c.Kind) {
				j.Verdict, j.Confidence = cases.VerdictEscalate, 0
			}
			continue
		}
		j.Classes = append(j.Classes, class)
	}
	if c.Issue.Vulnerability {
		j.Verdict = cases.VerdictEscalate
	}
	switch {
	case j.Verdict == cases.VerdictEscalate:
		j.drop(cases.ClassClose, "it is escalated")
		j.drop(cases.ClassApprove, "it is escalated")
	case slices.Contains(j.Classes, cases.ClassRequestChanges):
		j.drop(cases.ClassApprove, "changes are requested")
		j.drop(cases.ClassRespond, "the review carries the text")
	case j.Verdict != cases.VerdictAccept:
		j.drop(cases.ClassApprove, "the verdict is not accept")
	}
	return j
}

func (j *judgement) drop(class cases.Class, why string) {
	if i := slices.Index(j.Classes, class); i >= 0 {
		j.Classes = slices.Delete(j.Classes, i, i+1)
		j.Cautions = append(j.Cautions, fmt.Sprintf("%s was dropped: %s", class, why))
	}
}

func (in *Intake) checkLabels(j *judgement, suggested []string, c *cases.Case) {
	has := func(labels []string, label string) bool {
		return slices.ContainsFunc(labels, func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), label) })
	}
	for _, label := range in.Settings.AllowedLabels {
		if has(suggested, label) && !has(c.Issue.Labels, label) {
			j.Labels = append(j.Labels, label)
		}
	}
	unknown := slices.DeleteFunc(slices.Clone(suggested), func(label string) bool { return has(in.Settings.AllowedLabels, strings.TrimSpace(label)) })
	if len(unknown) > 0 {
		j.Cautions = append(j.Cautions, "dropped, as not in intake.allowed_labels: "+clean(strings.Join(unknown, ", "), 200))
	}
}

// unfit says why a class cannot be carried out on a case, or returns nil.
func (in *Intake) unfit(class cases.Class, c *cases.Case, reply string) error {
	switch {
	case !class.Fits(c.Kind):
		return errors.New("it applies to pull requests only")
	case reply == "" && (class == cases.ClassRespond || class == cases.ClassRequestChanges):
		return errors.New("there is no text to post")
	case class == cases.ClassDispatch && len(in.Settings.Dispatchers) == 0:
		return errors.New("intake.dispatchers lists none")
	}
	return nil
}
