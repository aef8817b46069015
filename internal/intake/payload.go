package intake

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/github"
	"docket/internal/ledger"
)

func (in *Intake) dispatches(c *cases.Case, a *cases.Assessment) ([]cases.Action, error) {
	var actions []cases.Action
	for _, h := range in.Settings.Dispatchers {
		if a.Dispatcher != "" && a.Dispatcher != h.Name {
			continue
		}
		body, err := payload(h, c, a, in.Now())
		if err != nil {
			return nil, err
		}
		actions = append(actions, cases.Action{Type: cases.ActionDispatch, Target: h.Name, Params: body})
	}
	return actions, nil
}

// callHooks tells the hooks of an assessment. To configure one is to approve it.
func (in *Intake) callHooks(ctx context.Context, tx *ledger.Tx, c *cases.Case, a *cases.Assessment) error {
	for _, h := range in.Settings.Hooks {
		if len(h.On) > 0 && !slices.Contains(h.On, a.Verdict) {
			continue
		}
		body, err := payload(h, c, a, tx.Now())
		if err == nil {
			err = propose(ctx, tx, c, cases.Action{Type: cases.ActionIntakeHook, Target: h.Name, Params: body}, cases.Docket)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// escalateToHooks tells the hooks of a possible vulnerability at once, whether
// or not a model is there to assess it.
func (in *Intake) escalateToHooks(ctx context.Context, tx *ledger.Tx, c *cases.Case) error {
	return in.callHooks(ctx, tx, c, &cases.Assessment{
		Verdict: cases.VerdictEscalate, Confidence: 1, Reasoning: c.Reasons[0].String(), Classes: []cases.Class{cases.ClassEscalate},
	})
}

// object is a JSON object whose shape the configuration chooses.
type object = map[string]any

func defaultPayload() object {
	return object{
		"case": "{{case.id}}", "event_id": "{{event.id}}", "repo": "{{event.repo}}", "type": "{{event.type}}",
		"title": "{{event.title}}", "author": "{{event.author}}", "url": "{{event.url}}",
		"verdict": "{{assessment.verdict}}", "confidence": "{{assessment.confidence}}", "reasoning": "{{assessment.reasoning}}",
		"suggested_action": "{{assessment.suggested_action}}", "dispatched_at": "{{now}}",
	}
}

// payload renders what a handler is sent. A placeholder is replaced once, inside
// a JSON string, so outside text can neither add a field nor name a placeholder.
func payload(h config.Handler, c *cases.Case, a *cases.Assessment, now time.Time) (jsontext.Value, error) {
	repo, number, err := github.ParseRef(c.Ref)
	if err != nil {
		return nil, err
	}
	values := object{
		"now":  now.UTC().Format(time.RFC3339),
		"case": object{"id": c.ID},
		"event": object{
			"id": c.Ref, "type": c.Kind, "source": "github", "repo": repo, "number": number, "title": c.Title, "body": c.Body,
			"author": c.Issue.Author, "url": c.URL, "created_at": c.Issue.Opened, "labels": c.Issue.Labels,
		},
		"assessment": object{
			"verdict": a.Verdict, "confidence": a.Confidence, "reasoning": a.Reasoning, "model_used": a.Model,
			"suggested_action": object{"classes": a.Classes, "body": a.Reply, "labels": a.Labels},
		},
	}
	template := h.Payload
	if template == nil {
		template = defaultPayload()
	}
	body, err := json.Marshal(fill(template, values), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, fmt.Errorf("fill in the payload of %s: %w", h.Name, err)
	}
	return body, nil
}

func fill(template any, values object) any {
	switch template := template.(type) {
	case object:
		filled := make(object, len(template))
		for key, value := range template {
			filled[key] = fill(value, values)
		}
		return filled
	case []any:
		filled := make([]any, len(template))
		for i, value := range template {
			filled[i] = fill(value, values)
		}
		return filled
	case string:
		return fillText(template, values)
	}
	return template
}

// fillText keeps the JSON type of a placeholder that stands alone.
func fillText(text string, values object) any {
	var b strings.Builder
	for rest := text; ; {
		before, inside, _ := strings.Cut(rest, "{{")
		path, after, closed := strings.Cut(inside, "}}")
		if !closed {
			return b.String() + rest
		}
		value := lookUp(values, strings.TrimSpace(path))
		if text == "{{"+path+"}}" {
			return value
		}
		b.WriteString(before)
		if value != nil {
			fmt.Fprint(&b, value)
		}
		rest = after
	}
}

// lookUp follows a path such as "event.title", and returns nil if it leads nowhere.
func lookUp(values object, path string) any {
	var value any = values
	for key := range strings.SplitSeq(path, ".") {
		inner, _ := value.(object)
		value = inner[key]
	}
	return value
}
