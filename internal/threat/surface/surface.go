// Package surface finds what an attacker can touch in a tree of source code: the
// entry points, who may call them, what they guard, and where data or control
// crosses a boundary.
//
// It reads tokens and follows calls by name. A missing check therefore means that
// none was recognised, and never that there is none.
package surface

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"docket/internal/escape"
	"docket/internal/filetree"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/rank"
)

// A Place is a line of the tree.
type Place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.Path, p.Line) }

// A Check is code that stands between a caller and harm.
type Check struct {
	Place
	Text string `json:"text"`
}

// A Kind is the way in which an entry point is reached.
type Kind string

// The kinds of entry point.
const (
	Instruction Kind = "instruction" // of a Solana program
	Method      Kind = "function"    // of a contract
	Route       Kind = "route"
	Handler     Kind = "handler" // takes a request, but its route was not found
	Command     Kind = "command"
	Parser      Kind = "parser"
)

// OnChain reports whether a transaction reaches entry points of this kind.
func (k Kind) OnChain() bool { return k == Instruction || k == Method }

// An Entry is an entry point.
type Entry struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	At   Place  `json:"at"`
	// Group names the entry points that are reviewed as one surface: an
	// instruction alone, a contract, or the file of the handlers.
	Group string `json:"group"`
	Role  Role   `json:"role"`
	// Key names what a [Keyholder] must hold.
	Key string `json:"key,omitempty"`
	// Gate is the check on who calls, if one was found.
	Gate *Check `json:"gate,omitzero"`
	// Asset names the most valuable asset that it touches.
	Asset string `json:"asset"`

	// own holds the handler, and what only passes the call on. reach adds what they call.
	own, reach []*function
	// accounts is the name of an instruction's accounts struct.
	accounts string
}

// A Role is a kind of caller.
type Role string

// The roles.
const (
	Anyone        Role = "anyone"    // no check on the caller was found
	Depositor     Role = "depositor" // signs for tokens or a position of their own
	Keyholder     Role = "keyholder" // holds a key or role that the code names
	User          Role = "user"
	Administrator Role = "administrator"
	Operator      Role = "operator" // runs the commands
	Supplier      Role = "supplier" // writes what the parsers read
)

// An AssetClass says what kind of value an asset has.
type AssetClass string

// The classes of asset, most valuable first.
const (
	Funds     AssetClass = "Funds"
	Authority AssetClass = "Authority"
	Data      AssetClass = "Data"
)

// An Asset is something worth attacking.
type Asset struct {
	Name  string     `json:"name"`
	Class AssetClass `json:"class"`
	// Holder says what holds it, and Detail quotes the code on that.
	Holder string `json:"holder"`
	Detail string `json:"detail,omitempty"`
	At     Place  `json:"at"`
	Worst  string `json:"worst"`
}

// A Direction says what kind of boundary is crossed.
type Direction string

// The kinds of crossing.
const (
	Call    Direction = "CPI" // a call out to another program, process or service
	Account Direction = "Account"
	Input   Direction = "Input"
)

// A Crossing is a place where data or control passes between levels of trust.
type Crossing struct {
	Kind Direction `json:"kind"`
	// What says what crosses in our words, and Names lists it in those of the code.
	What  string   `json:"what"`
	Names []string `json:"names"`
	At    Place    `json:"at"`
	// Checks is empty if no validation was found.
	Checks []Check `json:"checks"`
	// Class is the weakness to which the crossing is exposed.
	Class rank.Class `json:"class"`
	Asset string     `json:"asset"`
	// Entries reach it. There is at least one.
	Entries []*Entry `json:"-"`
}

// A Map is the surface of a tree. Its names and texts are outside text.
type Map struct {
	Entries   []*Entry    `json:"entries"`
	Assets    []Asset     `json:"assets"`
	Crossings []*Crossing `json:"crossings"`
	// Programs and Oracles are where on-chain code is declared, and reads prices.
	Programs []Check `json:"programs"`
	Oracles  []Check `json:"oracles"`
	// ClientsSkipped is set if the code is mostly on chain, so that its commands
	// and parsers are those of clients, and were left out.
	ClientsSkipped bool `json:"clients_skipped,omitzero"`
	// Files counts what was read, and Unread lists what was not.
	Files  int      `json:"files"`
	Unread []string `json:"unread"`
	// Digest is a SHA-256 of the paths and contents that were read.
	Digest string `json:"sha256"`

	code *code
	// hasRemote is set if some entry point is open to others than the operator.
	hasRemote bool
	// reachers holds, for each function, the entry points that reach it.
	reachers map[*function][]*Entry
}

// Find maps the files of a tree that scope matches. A nil scope takes the
// project's own source code.
func Find(ctx context.Context, tree *filetree.Tree, scope gitstore.Filter, guards *guard.Set) (*Map, error) {
	m := &Map{reachers: map[*function][]*Entry{}}
	if err := m.read(ctx, tree, scope, guards); err != nil {
		return nil, err
	}
	m.findAnchor()
	m.findSolidity()
	m.findServices()
	slices.SortStableFunc(m.Assets, func(a, b Asset) int { return cmp.Compare(a.Class.order(), b.Class.order()) })
	return m, ctx.Err()
}

func (c AssetClass) order() int { return slices.Index([]AssetClass{Funds, Authority, Data}, c) }

// add records an entry point whose own functions are set.
func (m *Map) add(e *Entry) {
	e.reach = m.code.reach(e.own)
	for _, fn := range e.reach {
		m.reachers[fn] = append(m.reachers[fn], e)
	}
	m.Entries, m.hasRemote = append(m.Entries, e), m.hasRemote || e.Kind != Command && e.Kind != Parser
}

// hold records an asset, unless one has its name, and returns that name.
func (m *Map) hold(a Asset) string {
	if !slices.ContainsFunc(m.Assets, func(b Asset) bool { return b.Name == a.Name }) {
		m.Assets = append(m.Assets, a)
	}
	return a.Name
}

// Groups returns the groups of some entry points, each once, in their order.
func Groups(entries []*Entry) []string {
	var groups []string
	for _, e := range entries {
		groups = appendNew(groups, e.Group)
	}
	return groups
}

func appendNew[T comparable](list []T, value T) []T {
	if slices.Contains(list, value) {
		return list
	}
	return append(list, value)
}

// Citable reports whether the place can stand, as it is, in a document's table.
func (p Place) Citable() bool {
	return escape.Line(p.Path) == p.Path && !strings.ContainsAny(p.Path, "|`\":✗")
}
