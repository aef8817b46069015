package vuln

import "time"

// A Batch is a stretch of a feed. A feed yields its batches in the same order
// every time, and the receiver may keep them.
type Batch struct {
	Records   []Record
	Exploited []Exploited
	Forecasts []EPSS
	// Problems names what could not be read. The rest of the feed still was.
	Problems []Problem

	// Covered, when set, promises that this batch and those before it hold
	// every change up to that time. Once they are stored, the next read may
	// start there.
	Covered time.Time
	// Done and Total measure progress through the feed, in any one unit.
	// Total is 0 when it is not known.
	Done, Total int64
}

// A Problem is a part of a feed that could not be read.
type Problem struct {
	// Where is the file or URL, with the line or position and the record's id
	// where they are known.
	Where string `json:"where"`
	Cause string `json:"cause"`
	// Kept is set if the record was read all the same, and is in the batch.
	Kept bool `json:"kept,omitzero"`
}

func (p Problem) String() string { return p.Where + ": " + p.Cause }
