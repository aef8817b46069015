package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"docket/internal/cases"
	"docket/internal/disclosure"
	"docket/internal/intake"
	"docket/internal/ledger"
	"docket/internal/outbox"
	"docket/internal/redact"
	"docket/internal/report"
	"docket/internal/textfile"
)

// maxReply leaves room for a marker within what GitHub takes, in characters.
const maxReply = 65_000

// Draft returns the proposed effect whose text [Desk.Approve] would replace, or nil.
func (f *File) Draft() *cases.Effect { return draftOf(f.Effects) }

func draftOf(effects []*cases.Effect) *cases.Effect {
	for _, e := range effects {
		if e.State == cases.EffectProposed && e.Action.Text != "" {
			return e
		}
	}
	return nil
}

// Approve sends the proposed effects of a case. A text that is not empty replaces
// the draft: it is the person's own, and is posted as typed, less any credential.
//
// An issue or pull request is read again first, and the approval is refused if it
// has changed. Approving again after a crash or a failure finishes the send, and
// never repeats it.
func (d *Desk) Approve(ctx context.Context, who Person, name, text string) (Outcome, error) {
	text, err := d.prepareSend(ctx, who, text)
	if err != nil {
		return Outcome{}, err
	}
	file, err := d.Show(ctx, who, name)
	if err != nil {
		return Outcome{}, err
	}
	shown := proposed(file.Effects)
	if len(shown) == 0 {
		if text == "" && slices.ContainsFunc(file.Effects, func(e *cases.Effect) bool { return !e.State.Settled() }) {
			return d.resume(ctx, who, file.Case)
		}
		return Outcome{}, nothingTo("approve", file.Case, file.Log)
	}
	if err := d.CheckRead(ctx, who, file); err != nil {
		return Outcome{}, err
	}
	if err := d.checkUnchanged(ctx, file.Case); err != nil {
		return Outcome{}, err
	}
	return d.act(ctx, who, name, func(tx *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		return approveEffects(ctx, tx, c, shown, text, who.Name)
	})
}

// approveEffects approves the effects that a person was shown, if they still wait.
func approveEffects(ctx context.Context, tx *ledger.Tx, c *cases.Case, shown []*cases.Effect, text string, by cases.Actor) ([]cases.Event, error) {
	effects, err := tx.EffectsOf(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	effects = proposed(effects)
	if !slices.EqualFunc(effects, shown, func(a, b *cases.Effect) bool { return a.ID == b.ID }) {
		return nil, cases.Refuse("the suggestion for %s was just approved or withdrawn: \"docket show %[1]s\" says by whom", c.ID)
	}
	what := "as suggested"
	if draft := draftOf(effects); text != "" && draft == nil {
		return nil, cases.Refuse("the suggestion for %s has no text to edit: \"docket reply\" posts one", c.ID)
	} else if text != "" && text != draft.Action.Text {
		draft.Action.Text, what = text, "with an edited text"
	}
	for _, e := range effects {
		if err := outbox.Approve(ctx, tx, e, by); err != nil {
			return nil, err
		}
	}
	if err := reload(ctx, tx, c); err != nil {
		return nil, err
	}
	log := []cases.Event{{Actor: by, Type: cases.EventApproved, Text: what}}
	if triaged(c) {
		log = append(log, intake.Approved(tx, c, by)...)
	}
	c.Suggestion = nil
	return log, nil
}

// resume finishes sending what was approved before.
func (d *Desk) resume(ctx context.Context, who Person, c *cases.Case) (Outcome, error) {
	sent, err := d.Send(ctx, who, outbox.Options{Cases: []cases.ID{c.ID}})
	if err == nil && len(sent) == 0 {
		return Outcome{}, cases.Refuse("%s is already approved: \"docket outbox\" lists what has not been sent", c.ID)
	}
	return Outcome{Cases: []*cases.Case{c}, Effects: sent}, err
}

// checkUnchanged refuses a case whose issue is not as it was when last read.
func (d *Desk) checkUnchanged(ctx context.Context, c *cases.Case) error {
	if c.Report != nil && c.Report.OnGitHub() {
		return d.checkReportUnchanged(ctx, c)
	}
	if !triaged(c) {
		return nil
	}
	current, err := d.intake().Refresh(ctx, c)
	if err != nil {
		return fmt.Errorf("nothing was sent, since %s could not be read again: %w", c.Ref, err)
	}
	var why string
	switch last := current.LastWord(); {
	case current.Issue.Closed && !c.Issue.Closed:
		why = "it was closed"
	case current.Basis() == c.Basis():
		return nil
	case current.Title != c.Title || current.Body != c.Body:
		why = "its text was edited"
	case current.Issue.Head != c.Issue.Head:
		why = "it has new commits"
	case last.Updated.Before(c.LastWord().Updated) || last.ID == "":
		why = "a comment was deleted"
	default:
		why = "there is a new comment by " + last.Author
	}
	return cases.Refuse("%s has changed since it was assessed: %s. Nothing was sent; \"docket show %s\" has it as it is now", c.Label(), why, c.ID)
}

// checkProposals is checkUnchanged for effects that are approved one by one.
func (d *Desk) checkProposals(ctx context.Context, who Person, ids []cases.EffectID) error {
	for _, id := range ids {
		e, err := d.ledger.Effect(ctx, id, who.PublicOnly)
		if err != nil {
			return err
		}
		if e.State != cases.EffectProposed || e.Case == 0 {
			continue
		}
		c, err := d.ledger.Case(ctx, e.Case)
		if err == nil {
			err = d.checkUnchanged(ctx, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Override carries out one class of action on an issue or pull request, in place
// of what was suggested, and posts the text with it.
func (d *Desk) Override(ctx context.Context, who Person, name string, class cases.Class, text string) (Outcome, error) {
	text, err := d.prepareSend(ctx, who, text)
	if err != nil {
		return Outcome{}, err
	}
	file, err := d.Show(ctx, who, name)
	if err != nil {
		return Outcome{}, err
	}
	c := file.Case
	if !triaged(c) {
		return Outcome{}, cases.Refuse("%s is no issue or pull request, so it has no action class: use decide, approve or reject", c.Label())
	}
	if class != cases.ClassEscalate && class != cases.ClassDispatch {
		if err := d.CheckRead(ctx, who, file); err != nil {
			return Outcome{}, err
		}
		if err := d.checkUnchanged(ctx, c); err != nil {
			return Outcome{}, err
		}
	}
	return d.act(ctx, who, name, func(tx *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		return d.intake().Override(ctx, tx, c, class, text, who.Name)
	})
}

// Reject discards a case's suggestion and its proposed effects. The case stays
// as it is, and is not assessed again until it changes.
func (d *Desk) Reject(ctx context.Context, who Person, name string) (Outcome, error) {
	return d.act(ctx, who, name, func(tx *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		effects, err := tx.EffectsOf(ctx, c.ID)
		if err != nil {
			return nil, err
		}
		if len(proposed(effects)) == 0 && c.Suggestion == nil {
			log, err := tx.Log(ctx, c.ID)
			if err != nil {
				return nil, err
			}
			return nil, nothingTo("reject", c, log)
		}
		err = outbox.Withdraw(ctx, tx, c, who.Name, func(*cases.Effect) bool { return true })
		c.Suggestion = nil
		return []cases.Event{{Actor: who.Name, Type: cases.EventRejected, Text: "the suggestion"}}, err
	})
}

// A replier stores the effects that post a person's text on a case, approved by
// them, and returns any further events for its log.
type replier func(ctx context.Context, tx *ledger.Tx, c *cases.Case, text string, by cases.Actor) ([]cases.Event, error)

func (d *Desk) repliers() map[cases.Kind]replier {
	return map[cases.Kind]replier{
		cases.KindIssue:      intake.Reply,
		cases.KindPR:         intake.Reply,
		cases.KindReport:     report.Reply,
		cases.KindDisclosure: disclosure.Reply,
	}
}

// Reply posts a person's own text where the case came from.
func (d *Desk) Reply(ctx context.Context, who Person, name, text string) (Outcome, error) {
	text, err := d.prepareSend(ctx, who, text)
	if err != nil {
		return Outcome{}, err
	}
	if text == "" {
		return Outcome{}, cases.Refuse("the reply is empty")
	}
	return d.act(ctx, who, name, func(tx *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		reply, ok := d.repliers()[c.Kind]
		if !ok {
			return nil, cases.Refuse("%s has nobody to reply to: \"docket note\" adds to its log", c.Label())
		}
		if err := refuseRepeat(ctx, tx, c, text); err != nil {
			return nil, err
		}
		log, err := reply(ctx, tx, c, text, who.Name)
		return append(log, cases.Event{Actor: who.Name, Type: cases.EventReplied, Text: text}), err
	})
}

// refuseRepeat refuses a text that is still on its way. Whoever types it again after
// a failure wants it posted once.
func refuseRepeat(ctx context.Context, tx *ledger.Tx, c *cases.Case, text string) error {
	effects, err := tx.EffectsOf(ctx, c.ID)
	for _, e := range effects {
		if e.Action.Text == text && e.State != cases.EffectProposed && !e.State.Settled() {
			return cases.Refuse(`%s already has this: %s is %s, and "docket outbox send %[2]s" finishes it`, c.ID, e.ID, e.State)
		}
	}
	return err
}

// act applies a person's word on a suggestion, and sends what it approved. The
// followers do not run: the effects that match the change are the ones at hand.
func (d *Desk) act(ctx context.Context, who Person, name string, apply edit) (Outcome, error) {
	var c *cases.Case
	err := d.ledger.Update(ctx, func(tx *ledger.Tx) (err error) {
		if c, err = who.take(ctx, tx, name); err != nil {
			return err
		}
		log, err := apply(tx, c)
		if err != nil {
			return err
		}
		return tx.Save(ctx, c, log...)
	})
	if err != nil {
		return Outcome{}, err
	}
	sent, err := d.Send(ctx, who, outbox.Options{Cases: []cases.ID{c.ID}})
	return Outcome{Cases: []*cases.Case{c}, Effects: sent}, err
}

// prepareSend checks that the person and the workspace may send, and cleans a person's text.
func (d *Desk) prepareSend(ctx context.Context, who Person, text string) (string, error) {
	if err := d.requireSending(ctx, who); err != nil {
		return "", err
	}
	if utf8.RuneCountInString(text) > maxReply {
		return "", cases.Refuse("the text is over %d characters", maxReply)
	}
	text = textfile.WithLF(text)
	return redact.Secrets(strings.TrimSpace(text)), nil
}

// nothingTo refuses a word on a case that has no proposal, and says what became
// of the last one.
func nothingTo(verb string, c *cases.Case, log []cases.Event) error {
	why := "nothing is proposed"
	for _, event := range log {
		switch event.Type {
		case cases.EventApproved, cases.EventRejected, cases.EventOverridden, cases.EventDecided:
			why = fmt.Sprintf("it was %s by %s at %s", event.Type, event.Actor, cases.FormatTime(event.At))
		case cases.EventReopened:
			why = "nothing has been proposed since it was reopened"
		case cases.EventAssessed:
			why = "its assessment proposes nothing to send"
		case cases.EventChanged:
			why = "it has changed: " + event.Text
		default:
		}
	}
	if s := c.Suggestion; s != nil && !s.Disposition.IsZero() {
		why = fmt.Sprintf(`%s suggests a decision, which "docket decide" records`, s.By)
	}
	return cases.Refuse("%s has nothing to %s: %s", c.Label(), verb, why)
}

func proposed(effects []*cases.Effect) []*cases.Effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e *cases.Effect) bool { return e.State != cases.EffectProposed })
}

// reload reads a case again after the outbox has added to its log.
func reload(ctx context.Context, tx *ledger.Tx, c *cases.Case) error {
	current, err := tx.Case(ctx, c.ID)
	if err == nil {
		*c = *current
	}
	return err
}
