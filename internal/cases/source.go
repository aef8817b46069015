package cases

import "time"

// A Source is the standing of one thing that docket reads, such as a feed.
type Source struct {
	Name string `json:"name"`
	// Cursor is the time up to which everything is stored. It is valid only
	// for the settings that Selection fingerprints.
	Cursor    time.Time `json:"cursor,omitzero"`
	Selection string    `json:"selection,omitempty"`

	LastAttempt time.Time `json:"last_attempt,omitzero"`
	LastSuccess time.Time `json:"last_success,omitzero"`
	// LastError is empty if the last attempt succeeded.
	LastError string `json:"last_error,omitempty"`
}

// A Reading is the account of what one pass took from one source.
type Reading struct {
	Source string `json:"source"`
	// Account says in a line what was read, and what became of it.
	Account string `json:"account"`
	// Problems names the parts that could not be read.
	Problems []string `json:"problems,omitempty"`
	// Error is set if the source could not be read to its end.
	Error string `json:"error,omitempty"`
}

// Failed reports whether anything of the source went unread.
func (r Reading) Failed() bool { return r.Error != "" || len(r.Problems) > 0 }

// Progress receives how far the work on a source has come. Total is 0 when it
// is not known.
type Progress func(source string, done, total int64)
