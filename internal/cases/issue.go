package cases

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/internal/textfile"
)

// Issue holds what is particular to an issue or a pull request.
type Issue struct {
	Author      string    `json:"author"`
	Association string    `json:"association,omitempty"`
	Opened      time.Time `json:"opened,omitzero"`
	Labels      []string  `json:"labels,omitempty"`
	// Closed is its state on GitHub.
	Closed bool `json:"closed,omitzero"`
	// Head is the latest commit of a pull request.
	Head string `json:"head,omitempty"`
	// Comments counts the comments, of which Thread keeps the latest.
	Comments int      `json:"comments,omitzero"`
	Thread   []Remark `json:"thread,omitempty"`

	// Seen is GitHub's time of the latest change that is stored. That time is
	// in whole seconds, so Versions tells apart the states that share it.
	Seen     time.Time `json:"seen,omitzero"`
	Versions []string  `json:"versions,omitempty"`

	// Vulnerability is set once it has looked like the report of one. From then
	// on nothing is written to it without a person.
	Vulnerability bool        `json:"vulnerability,omitzero"`
	Assessment    *Assessment `json:"assessment,omitzero"`
}

// A Remark is a comment or a review.
type Remark struct {
	// ID is unique within the thread.
	ID     string `json:"id"`
	Author string `json:"author"`
	Text   string `json:"text"`
	// Maintainer is set for the remark of an owner, member or collaborator.
	Maintainer bool `json:"maintainer,omitzero"`
	// Automated is set for a bot's remark, and for docket's own.
	Automated bool      `json:"automated,omitzero"`
	Deleted   bool      `json:"deleted,omitzero"`
	Created   time.Time `json:"created"`
	Updated   time.Time `json:"updated"`
}

// Basis fingerprints what a judgement of an issue or pull request rests on: its
// text, its head commit, and the last thing that a person said or edited.
func (c *Case) Basis() string {
	last := c.LastWord()
	return Fingerprint(c.Title, c.Body, c.Issue.Head, last.ID, last.Text)
}

// LastWord returns the remark that a person last wrote or edited, or the zero one.
func (c *Case) LastWord() Remark {
	var last Remark
	for _, r := range c.Issue.Thread {
		if !r.Automated && !r.Deleted && !r.Updated.Before(last.Updated) {
			last = r
		}
	}
	return last
}

// Fingerprint returns a short digest of some texts.
func Fingerprint(texts ...string) string {
	sum := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(sum, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
}

// An Assessment is what a model made of an issue or pull request, after docket
// has checked it. All its text is outside text.
type Assessment struct {
	Verdict    Verdict  `json:"verdict"`
	Confidence float64  `json:"confidence"`
	Reasoning  string   `json:"reasoning"`
	Classes    []Class  `json:"classes,omitempty"`
	Reply      string   `json:"reply,omitempty"`
	Labels     []string `json:"labels,omitempty"`
	// Dispatcher names one dispatcher; "" is all of them.
	Dispatcher string `json:"dispatcher,omitempty"`
	// Cautions says what docket removed from the answer, or distrusts in it.
	Cautions []string `json:"cautions,omitempty"`

	Model string    `json:"model,omitempty"`
	At    time.Time `json:"at"`
	// Basis is the [Case.Basis] that was assessed.
	Basis string `json:"basis"`
}

// Summary gives the verdict and the confidence.
func (a *Assessment) Summary() string {
	return fmt.Sprintf("%s, at confidence %.2f", a.Verdict, a.Confidence)
}

// The events of a suggestion.
const (
	EventAssessed   EventType = "assessed"
	EventApproved   EventType = "approved"
	EventOverridden EventType = "overridden"
	EventRejected   EventType = "rejected"
	EventReplied    EventType = "replied"
)

// The actions that triage adds to those on issues.
const (
	ActionApprovePull    ActionType = "approve-pull-request"
	ActionRequestChanges ActionType = "request-changes"
	ActionDispatch       ActionType = "dispatch"    // Target names a dispatcher, and Params is its payload
	ActionIntakeHook     ActionType = "intake-hook" // likewise, for a hook
)

// A Verdict is a model's overall judgement.
type Verdict string

// The verdicts.
const (
	VerdictAccept       Verdict = "accept"
	VerdictNeedsChanges Verdict = "needs_changes"
	VerdictReject       Verdict = "reject"
	VerdictEscalate     Verdict = "escalate"
	VerdictDefer        Verdict = "defer"
)

// UnmarshalText reads a verdict in any letter case.
func (v *Verdict) UnmarshalText(text []byte) (err error) {
	*v, err = oneOf("verdict", string(text), []Verdict{VerdictAccept, VerdictNeedsChanges, VerdictReject, VerdictEscalate, VerdictDefer})
	return err
}

// A Class is a kind of action on an issue or pull request.
type Class string

// The classes.
const (
	ClassRespond        Class = "respond"
	ClassRequestChanges Class = "request_changes"
	ClassApprove        Class = "approve"
	ClassDispatch       Class = "dispatch"
	ClassEscalate       Class = "escalate"
	ClassClose          Class = "close"
)

// Classes lists the classes in the order in which they are carried out.
func Classes() []Class {
	return []Class{ClassRespond, ClassRequestChanges, ClassApprove, ClassDispatch, ClassEscalate, ClassClose}
}

// UnmarshalText reads a class in any letter case.
func (c *Class) UnmarshalText(text []byte) (err error) {
	*c, err = oneOf("action class", string(text), Classes())
	return err
}

// Fits reports whether the class applies to a kind of case.
func (c Class) Fits(kind Kind) bool {
	return kind == KindPR || (kind == KindIssue && c != ClassApprove && c != ClassRequestChanges)
}

func oneOf[T ~string](noun, word string, values []T) (T, error) {
	value := T(strings.ReplaceAll(textfile.Keyword(word), "-", "_"))
	if !slices.Contains(values, value) {
		return "", Refuse("unknown %s %.40q: use %s", noun, word, choices(values))
	}
	return value, nil
}
