package cases

import (
	"time"

	"docket/internal/vuln"
)

// CVE holds what the records of one flaw say together, and what the scope
// profile made of them.
type CVE struct {
	Candidate bool   `json:"candidate"`
	Shape     string `json:"shape"`

	CWEs       []vuln.CWE     `json:"cwes,omitempty"`
	CVSS       vuln.CVSS      `json:"cvss,omitzero"`
	KEV        vuln.Exploited `json:"kev,omitzero"`
	EPSS       vuln.EPSS      `json:"epss,omitzero"`
	Products   []string       `json:"products,omitempty"`
	References []string       `json:"references,omitempty"`
	Published  time.Time      `json:"published,omitzero"`
	Rejected   bool           `json:"rejected,omitzero"`
	Disputed   bool           `json:"disputed,omitzero"`

	Mirror *Mirror `json:"mirror,omitzero"`
}

// A Mirror ties a case to its GitHub issue, and remembers what that issue
// shows, so that a change on either side is carried over once.
type Mirror struct {
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	URL    string `json:"url"`

	// Disposition is the last one on the issue; zero while it has none.
	Disposition Disposition `json:"disposition,omitzero"`
	Closed      bool        `json:"closed,omitzero"`
	Deferred    bool        `json:"deferred,omitzero"`

	// Seen, Comments and LastComment mark how far the issue has been read.
	Comments    int       `json:"comments,omitzero"`
	Seen        time.Time `json:"seen,omitzero"`
	LastComment int64     `json:"last_comment,omitzero"`
}
