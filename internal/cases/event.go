package cases

import "time"

// An Actor is who did something: a person's name, or docket itself.
type Actor string

// Docket is the actor behind whatever a rule or a configured policy does.
const Docket Actor = "docket"

// An EventType classifies an entry of the log.
type EventType string

// The types of event.
const (
	EventCreated    EventType = "created"
	EventChanged    EventType = "changed" // the source says something new
	EventOpened     EventType = "opened"  // a rule moved it to the inbox
	EventHeld       EventType = "held"
	EventFiltered   EventType = "filtered"
	EventDecided    EventType = "decided"
	EventReopened   EventType = "reopened"
	EventOverturned EventType = "overturned" // a person opened what a rule had filtered
	EventProposed   EventType = "proposed"   // an agent suggested a decision
	EventNote       EventType = "note"
	EventAssigned   EventType = "assigned"
	EventDue        EventType = "due"
	EventMerged     EventType = "merged"
	EventEffect     EventType = "effect"
)

// An Event is one entry of a case's append-only log. The ledger fills in Case,
// At and State.
type Event struct {
	// Case is the id that the case had then, which matters after a merge.
	Case  ID        `json:"case"`
	At    time.Time `json:"at"`
	Actor Actor     `json:"actor"`
	Type  EventType `json:"type"`
	Text  string    `json:"text"`
	// State is the state in which the change left the case.
	State State `json:"state"`
}

// Logged returns an event that docket itself caused.
func Logged(kind EventType, text string) Event {
	return Event{Actor: Docket, Type: kind, Text: text}
}
