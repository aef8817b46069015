// Package cases defines the things that docket decides, the decisions that
// people make about them, and the outside effects that follow.
//
// Nothing here reads a clock or a database. A method that changes a case
// returns the [Event] that the ledger stores with it.
package cases

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/internal/vuln"
)

// A Case is one thing to decide. Its JSON form is also its stored form, so a
// field's name and meaning may change only with a migration.
type Case struct {
	ID   ID   `json:"id"`
	Kind Kind `json:"kind"`
	// Ref is the outside name. It and the Aliases are unique within the kind.
	Ref     string   `json:"ref"`
	Aliases []string `json:"aliases,omitempty"`
	State   State    `json:"state"`

	// Title and Body are outside text.
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
	URL   string `json:"url,omitempty"`
	// Confidential text leaves docket only where a [Clearance] permits it.
	Confidential bool `json:"confidential,omitzero"`

	Severity vuln.Severity `json:"severity"`
	// Score is a CVSS base score, or 0.
	Score float64 `json:"score,omitzero"`
	// Likelihood, from 0 to 1, orders cases of equal severity and score.
	Likelihood float64 `json:"likelihood,omitzero"`
	// Exploited is set when attacks are known.
	Exploited bool `json:"exploited,omitzero"`

	Reasons    []Reason    `json:"evidence,omitempty"`
	Suggestion *Suggestion `json:"suggestion,omitzero"`
	Decision   *Decision   `json:"decision,omitzero"`

	Owner   string    `json:"owner,omitempty"`
	Due     time.Time `json:"due,omitzero"`
	Overdue bool      `json:"overdue,omitzero"`

	// Version counts the events in the case's log. A form that was filled in
	// at an earlier version is stale.
	Version int       `json:"version"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`

	// What only one kind of case has.
	CVE        *CVE        `json:"cve,omitzero"`
	Issue      *Issue      `json:"issue,omitzero"`
	Report     *Report     `json:"report,omitzero"`
	Disclosure *Disclosure `json:"disclosure,omitzero"`
	Finding    *Finding    `json:"finding,omitzero"`
	Lead       *Lead       `json:"lead,omitzero"`
}

// Names returns the ref followed by the aliases.
func (c *Case) Names() []string { return append([]string{c.Ref}, c.Aliases...) }

// Label names the case for a person, as in "D-42 CVE-2026-1234".
func (c *Case) Label() string { return c.ID.String() + " " + c.Ref }

// A Suggestion is what a rule or a model would do next. It changes nothing
// until a person or a policy acts on it.
type Suggestion struct {
	By   Actor  `json:"by"`
	Text string `json:"text"`
	// Disposition is the suggested decision, if there is one.
	Disposition Disposition `json:"disposition,omitzero"`
	// Agent is set if a coding agent proposed it. Its text is then for the desk
	// alone, and no drafted action goes with it.
	Agent bool `json:"agent,omitzero"`
}

// An ID is a case's short id. It never changes, and is never used again.
type ID int32

// ParseID reads "D-42" in either letter case, and the shorter "D42" and "42".
func ParseID(s string) (ID, bool) {
	if rest, ok := strings.CutPrefix(strings.ToUpper(s), "D"); ok {
		s = strings.TrimPrefix(rest, "-")
	}
	n, err := strconv.ParseUint(s, 10, 31)
	return ID(n), err == nil && n > 0
}

func (id ID) String() string { return "D-" + strconv.Itoa(int(id)) }

// MarshalText implements [encoding.TextMarshaler].
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *ID) UnmarshalText(text []byte) error {
	parsed, ok := ParseID(string(text))
	if !ok {
		return Refuse("%q is not a case id such as D-42", text)
	}
	*id = parsed
	return nil
}

// A Kind says where a case came from.
type Kind string

// The kinds of case.
const (
	KindCVE        Kind = "cve"
	KindIssue      Kind = "issue"
	KindPR         Kind = "pr"
	KindReport     Kind = "report"
	KindDisclosure Kind = "disclosure"
	KindFinding    Kind = "finding"
	KindLead       Kind = "lead"
)

// Kinds lists every kind. The ledger stores a kind's index in this list, so a
// new one goes at the end.
func Kinds() []Kind {
	return []Kind{KindCVE, KindIssue, KindPR, KindReport, KindDisclosure, KindFinding, KindLead}
}

// Label is the word that a person sees for the kind.
func (k Kind) Label() string {
	switch k {
	case KindReport:
		return "received"
	case KindDisclosure:
		return "sent"
	default:
		return string(k)
	}
}

// ParseKind reads a kind or its label.
func ParseKind(word string) (Kind, error) {
	for _, kind := range Kinds() {
		if strings.EqualFold(word, string(kind)) || strings.EqualFold(word, kind.Label()) {
			return kind, nil
		}
	}
	return "", Refuse("unknown kind %q: use %s", word, choices(Kinds()))
}

// A State says who or what a case is waiting for.
type State string

// The states of a case.
const (
	Open     State = "open"     // needs a person
	Waiting  State = "waiting"  // on a fix, or on someone else
	Deferred State = "deferred" // until a date
	Held     State = "held"     // by back-pressure
	Filtered State = "filtered" // a rule said no
	Closed   State = "closed"
)

// States lists every state in the order of the inbox. The ledger stores a
// state's index in this list.
func States() []State { return []State{Open, Waiting, Deferred, Held, Filtered, Closed} }

// ParseState reads a state in any letter case.
func ParseState(word string) (State, error) {
	if state := State(strings.ToLower(word)); slices.Contains(States(), state) {
		return state, nil
	}
	return "", Refuse("unknown state %q: use %s or all", word, choices(States()))
}

func choices[T ~string](values []T) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	return strings.Join(words, ", ")
}

// A RefusedError reports input that docket will not act on. Nothing was
// changed, and the message says what to do instead.
type RefusedError struct{ Err error }

// Refuse formats a [RefusedError], as [fmt.Errorf] would.
func Refuse(format string, args ...any) error {
	return &RefusedError{fmt.Errorf(format, args...)}
}

func (e *RefusedError) Error() string { return e.Err.Error() }
func (e *RefusedError) Unwrap() error { return e.Err }
