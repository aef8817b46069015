package cases

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// An Effect is one write to the outside world. It is stored before it is sent,
// in the transaction that caused it. Its JSON form is also its stored form.
type Effect struct {
	ID EffectID `json:"id"`
	// Key is unique: proposing an effect a second time adds nothing.
	Key string `json:"key"`
	// Case is zero for an effect that belongs to no single case.
	Case   ID          `json:"case,omitzero"`
	State  EffectState `json:"state"`
	Action Action      `json:"action"`
	// Confidential is set when the action's text derives from a confidential case.
	Confidential bool `json:"confidential,omitzero"`

	ApprovedBy Actor `json:"approved_by,omitempty"`
	Attempts   int   `json:"attempts,omitzero"`
	// RetryAt is when a failed or unknown effect is next tried. Zero leaves
	// that to a person.
	RetryAt time.Time `json:"retry_at,omitzero"`
	Error   string    `json:"error,omitempty"`
	// Result locates what was written, as a URL where there is one.
	Result string `json:"result,omitempty"`

	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
}

// Marker returns the hidden line that carries the effect's key in Markdown, by
// which the write is found again after a lost reply.
func (e *Effect) Marker() string {
	sum := sha256.Sum256([]byte(e.Key))
	return MarkerPrefix + hex.EncodeToString(sum[:12]) + " -->"
}

// MarkerPrefix opens every [Effect.Marker].
const MarkerPrefix = "<!-- docket:"

// An EffectID is an effect's short id, such as E-7.
type EffectID int32

// ParseEffectID reads "E-7" in either letter case.
func ParseEffectID(s string) (EffectID, bool) {
	digits, ok := strings.CutPrefix(strings.ToUpper(s), "E-")
	n, err := strconv.ParseUint(digits, 10, 31)
	return EffectID(n), ok && err == nil
}

func (id EffectID) String() string { return "E-" + strconv.Itoa(int(id)) }

// MarshalText implements [encoding.TextMarshaler].
func (id EffectID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *EffectID) UnmarshalText(text []byte) error {
	parsed, ok := ParseEffectID(string(text))
	if !ok {
		return Refuse("%q is not an effect id such as E-7", text)
	}
	*id = parsed
	return nil
}

// An EffectState says how far an effect has come.
type EffectState string

// The states of an effect.
const (
	EffectProposed  EffectState = "proposed" // waits for approval
	EffectApproved  EffectState = "approved"
	EffectSending   EffectState = "sending"
	EffectSent      EffectState = "sent"
	EffectFailed    EffectState = "failed"  // certainly did not happen
	EffectUnknown   EffectState = "unknown" // may have happened
	EffectDiscarded EffectState = "discarded"
)

// Settled reports whether nothing more will happen to the effect.
func (s EffectState) Settled() bool { return s == EffectSent || s == EffectDiscarded }

// An ActionType selects the sender that performs an action.
type ActionType string

// The actions on GitHub issues and pull requests.
const (
	ActionOpenIssue   ActionType = "open-issue" // Target is owner/repo; all others take owner/repo#7
	ActionComment     ActionType = "comment"
	ActionLabel       ActionType = "label"
	ActionUnlabel     ActionType = "unlabel"
	ActionComplete    ActionType = "close-as-completed"
	ActionNotPlanned  ActionType = "close-as-not-planned"
	ActionReopenIssue ActionType = "reopen-issue"
)

// An Action says exactly what is written, and where.
type Action struct {
	Type   ActionType `json:"type"`
	Target string     `json:"target"`
	Title  string     `json:"title,omitempty"`
	// Text is already escaped for its destination.
	Text   string   `json:"text,omitempty"`
	Labels []string `json:"labels,omitempty"`
	// Params holds what only this type's sender understands.
	Params jsontext.Value `json:"params,omitzero"`
}

// String describes the action in a few words, without its text.
func (a Action) String() string {
	description := string(a.Type) + " " + a.Target
	if len(a.Labels) > 0 {
		description += " (" + strings.Join(a.Labels, ", ") + ")"
	}
	return description
}
