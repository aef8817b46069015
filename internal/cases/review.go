package cases

// The events of a second look.
const (
	EventUndone EventType = "undone" // a person took back their latest decision
	EventUpheld EventType = "upheld" // a person agreed with the rule that filtered it
)
