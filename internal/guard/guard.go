// Package guard finds the checks that stand between input and harm, and tells
// which of them a change added, removed or altered.
//
// What counts as a guard is data: a pack of rules for each language, which
// users can add to. [Load] gives the rules, a [Scanner] compares two contents
// of a file, and [Net] turns the files of one commit into rows. The package
// reads tokens, not meaning, so a row is a lead and never a verdict.
package guard

// A Class is the kind of harm that a guard prevents. Packs may name others.
type Class string

// The classes of the built-in packs.
const (
	Access     Class = "authorization"
	Signer     Class = "signer"  // who signed for, or owns, an account
	Account    Class = "account" // which account or mint it is
	Bounds     Class = "bounds"
	Overflow   Class = "overflow"
	Null       Class = "null"
	Validation Class = "validation"
	Escaping   Class = "escaping"
	Path       Class = "path"
	Crypto     Class = "crypto"
	Locking    Class = "locking"
	Limit      Class = "limit"
	Economic   Class = "economic" // slippage, balances and prices
	State      Class = "state"
	Assertion  Class = "assertion"
	Routine    Class = "routine" // an error passed on, or memory run out
	Other      Class = "other"
)

// The range of a guard's weight.
const (
	MinWeight = 1
	MaxWeight = 10
)

// A Guard is one check in one file.
type Guard struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	// Function holds the guard. For an Anchor constraint it is the struct.
	Function string `json:"function,omitempty"`
	// Text is the guard on one line, without comments.
	Text string `json:"text"`
	// Key is equal for guards that differ only in layout, comments and the
	// error that they raise. Its form is not stable: do not store it.
	Key    string `json:"-"`
	Class  Class  `json:"class"`
	Weight int    `json:"weight"`
}

// A Kind says what a change did to a guard.
type Kind string

// The kinds of row.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Changed Kind = "changed"
)

// A Direction says how a changed guard differs from its old form.
type Direction string

// The directions.
const (
	Loosened  Direction = "loosened"  // it lets more through
	Tightened Direction = "tightened" // it lets less through
	Flipped   Direction = "flipped"   // a test became its opposite
	Rewritten Direction = "rewritten" // to an effect that tokens do not tell
	Renamed   Direction = "renamed"   // the same test on other names
)

// A Row is the net effect of a change on one guard.
type Row struct {
	Kind Kind `json:"kind"`
	// Guard lies in the old content if it was removed, and else in the new.
	Guard
	// Before and Direction are set for a changed guard.
	Before    *Guard    `json:"before,omitempty"`
	Direction Direction `json:"direction,omitempty"`
	// Count is how often the same happened, and Paths lists where.
	Count int      `json:"count"`
	Paths []string `json:"paths"`
	// Score, from 1 to 100, orders rows by how much they are worth reading:
	// the weight, less for a guard that came or went with the code around it.
	Score int `json:"score"`
}

// A FileChange is what a Scanner found in one changed file. It holds on to
// neither content.
type FileChange struct {
	Path           string
	Added, Removed int // lines
	// Functions names the functions in which a run of changed lines starts,
	// each once, sorted.
	Functions []string

	sightings []*sighting
}

// Rows returns the rows of a commit that changed only this file.
func (c FileChange) Rows() []Row { return Net(c) }

// A sense says what a guard does when its condition holds.
type sense uint8

const (
	present sense = iota // it has no condition: its being there is the guard
	refuses              // it leaves
	demands              // it goes on, and otherwise leaves
	gates                // it runs a block, and otherwise skips it
)

// A polarity says what it means for the input that a guard's condition holds.
type polarity uint8

const (
	passes polarity = iota
	stops
	unclear // the block returns a value that may be an answer or a refusal
)

// A rating is a class with its weight.
type rating struct {
	class  Class
	weight int
}

// A clause is one operand of a condition's outermost && or ||, in normal form.
// Without a comparison, left holds it all.
type clause struct {
	joiner          string // "&&" or "||" before it; "" for the first
	left, op, right string
	rating
}

// A sighting is a guard seen on one side of a change. A weight of 0 marks a
// comparison that is worth a row only if its direction changed.
type sighting struct {
	Guard
	sense    sense
	polarity polarity
	clauses  []clause
	isNew    bool
	site     int // which changed region of the file
	bulk     int // changed lines in that region, on this side
	inTest   bool
	mayExit  bool // its block has an exit under a further condition, or is too long to tell

	// Text is made from these bytes. If the guard has a block, that runs from
	// the end of shown to the end of exit.
	shown, exit span
}
