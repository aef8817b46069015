package cases

import "slices"

// A Destination names a place outside docket that text can reach.
type Destination string

// The destinations that need no configuration of their own.
const (
	// ToGitHubIssues covers issues, pull requests and their comments.
	ToGitHubIssues Destination = "github-issues"
	// ToCI covers a CI job's log, step summary and artifacts.
	ToCI Destination = "ci"
	// ToMCP covers the agents that "docket mcp" answers, and the models behind them.
	ToMCP Destination = "mcp"
)

// BuiltIn reports whether the name is taken. A channel or handler that had it
// would share that destination's clearance.
func (d Destination) BuiltIn() bool { return d == ToGitHubIssues || d == ToCI || d == ToMCP }

// The destinations that every [Clearance] permits. The colon keeps their names from
// any that the configuration gives.
const (
	// ToOwnAdvisory is the advisory that a case is about, whose readers know the flaw.
	ToOwnAdvisory Destination = "docket:own-advisory"
	// ToDigest is a notification channel, for a digest that gives no more than a
	// case's repository, id, state, age and severity.
	ToDigest Destination = "docket:digest"
)

// A Clearance lists the destinations that the configuration allows to receive
// confidential text.
type Clearance []Destination

// Permits reports whether text may go to a destination. Every path that leads
// out of docket asks here, and nowhere else.
func (c Clearance) Permits(confidential bool, to Destination) bool {
	return !confidential || to == ToOwnAdvisory || to == ToDigest || slices.Contains(c, to)
}
