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
)

// A Clearance lists the destinations that the configuration allows to receive
// confidential text.
type Clearance []Destination

// Permits reports whether text may go to a destination. Every path that leads
// out of docket asks here, and nowhere else.
func (c Clearance) Permits(confidential bool, to Destination) bool {
	return !confidential || slices.Contains(c, to)
}
