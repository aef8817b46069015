package threat

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/redact"
	"docket/internal/threat/document"
)

// A Question is something that a threat model leaves open. Its texts may hold outside text.
type Question struct {
	// ID stays the same while the matter does.
	ID   string `json:"id"`
	Text string `json:"question"`
	// Choices, if there are any, are the only answers.
	Choices []string `json:"choices,omitempty"`

	// affects and check complete the note that files the answer.
	affects, check string
	// actor is the row whose trust level the answer gives.
	actor *document.Block
}

// Questions returns what a model leaves open and no owner has answered: its
// unknowns, each actor's trust level, each "must NOT" without a guard, and the
// evidence that is unmapped.
func Questions(d *document.Document) []Question {
	var answered strings.Builder
	for _, note := range d.Items(document.Notes, document.Bullet) {
		answered.WriteString(note.Cells[0])
	}
	return slices.DeleteFunc(allQuestions(d), func(q Question) bool { return strings.Contains(answered.String(), "("+q.ID+")") })
}

func allQuestions(d *document.Document) []Question {
	var questions []Question
	ask := func(topic, subject string, q Question) {
		sum := sha256.Sum256([]byte(subject))
		q.ID, q.Text = fmt.Sprintf("%s-%x", topic, sum[:3]), document.Plain(q.Text)
		if !slices.ContainsFunc(questions, func(other Question) bool { return other.ID == q.ID }) {
			questions = append(questions, q)
		}
	}
	for _, row := range d.Items(document.Actors, document.Row) {
		name, check := row.Cells[0], reading(row.String(), "comparing it with what the actor can do")
		ask("trust", row.Name(), Question{Text: fmt.Sprintf("How far is this actor trusted: %s? The draft has %s.", name, row.Cell(document.TrustColumn)),
			Choices: document.TrustLevels(), affects: "the trust level of " + name, check: check, actor: row})
		if mustNot, ok := strings.CutSuffix(row.Cell(document.MustNotColumn), " — "+noGuard); ok {
			ask("guard", row.Name(), Question{Text: fmt.Sprintf("%s must not be able to %s. What prevents that?", name, mustNot),
				affects: "the must-not of " + name, check: check})
		}
	}
	for _, note := range d.Items(document.Notes, document.Bullet) {
		if rest, ok := strings.CutPrefix(note.Cells[0], document.Unknown); ok {
			rest = strings.Trim(strings.TrimSuffix(rest, "needs manual review"), " —")
			what, _, _ := strings.Cut(rest, " @ ")
			ask("unknown", what, Question{Text: "Can you say " + rest + "?", affects: "the question of " + what, check: reading(rest, "asking for the record that shows it")})
		}
		if rest, ok := strings.CutPrefix(note.Cells[0], document.Unmapped); ok {
			rest = strings.Trim(rest, " —")
			id, _, _ := strings.Cut(rest, " ")
			ask("unmapped", id, Question{Text: "Which part of today's code does this concern? " + rest, affects: id, check: "reading " + id + " beside the code that is named"})
		}
	}
	return questions
}

// reading says to read the first line that a text cites, or else what to do.
func reading(text, otherwise string) string {
	if cited := document.Citations(text); len(cited) > 0 {
		return "reading " + document.Cite(cited[0].Path, cited[0].Line)
	}
	return otherwise
}

// Choose returns the answer as it is filed, and false if it is not one of the
// question's choices.
func (q Question) Choose(answer string) (string, bool) {
	answer = strings.TrimSpace(answer)
	if len(q.Choices) == 0 {
		return answer, true
	}
	i := slices.IndexFunc(q.Choices, func(choice string) bool { return strings.EqualFold(choice, strings.ReplaceAll(answer, " ", "-")) })
	if i < 0 {
		return answer, false
	}
	return q.Choices[i], true
}

// Answer files the answers, by the ids of their questions, as stated by the owner
// and unverified. A blank answer is skipped, and one that was filed before adds nothing.
func Answer(d *document.Document, answers map[string]string) error {
	questions := allQuestions(d)
	given := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(answers)) {
		if strings.TrimSpace(answers[id]) == "" {
			continue
		}
		i := slices.IndexFunc(questions, func(q Question) bool { return strings.EqualFold(q.ID, id) })
		if i < 0 {
			return cases.Refuse("%q is not a question of this threat model: --questions lists them", id)
		}
		answer, ok := questions[i].Choose(answers[id])
		if !ok {
			return cases.Refuse("the answer to %s is not one of: %s", id, strings.Join(questions[i].Choices, ", "))
		}
		given[questions[i].ID] = answer
	}
	var notes []string
	for _, q := range questions {
		answer, ok := given[q.ID]
		if !ok {
			continue
		}
		if q.actor != nil {
			q.actor.Set(document.TrustColumn, answer+" (owner-stated)")
		}
		notes = append(notes, fmt.Sprintf("%s — %s — affects %s — verify by %s (%s)", document.OwnerStated, document.QuoteWhole(redact.Secrets(answer)), q.affects, q.check, q.ID))
	}
	if len(notes) == 0 {
		return nil
	}
	for _, row := range d.Items(document.Header, document.Row) {
		if row.Name() == "Mode" {
			row.Set(1, string(ModeOf(Bootstrapped(d), true)))
		}
	}
	d.Note(notes...)
	d.Append(document.Inputs, Input{Kind: "owner", Via: "interview", Status: "filed in section 5 as owner-stated"}.Cells("Owner's answers")...)
	return nil
}

// Bootstrapped reports whether a model started from history.
func Bootstrapped(d *document.Document) bool {
	return strings.HasPrefix(strings.ToLower(d.Field("Mode")), string(Bootstrap))
}

// Interviewed reports whether a model holds an owner's answers.
func Interviewed(d *document.Document) bool {
	return slices.ContainsFunc(d.Items(document.Inputs, document.Row), func(row *document.Block) bool { return row.Cell(document.InputKindColumn) == "owner" })
}
