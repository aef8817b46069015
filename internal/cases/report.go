package cases

import (
	"time"

	"docket/internal/vuln"
)

// Report holds what is particular to a vulnerability report that we received, or
// to an advisory of our own. All its text is outside text.
type Report struct {
	// Repo is the owner/name that holds the advisory, whose id is the case's ref.
	// It is empty for a report that came in a file.
	Repo string `json:"repo,omitempty"`
	// Reporter is a login or a mail address. It is empty if unknown, and for an
	// advisory that the maintainers wrote themselves.
	Reporter string    `json:"reporter,omitempty"`
	Received time.Time `json:"received"`
	// Stage is empty for a report that came in a file.
	Stage Stage `json:"stage,omitempty"`
	// First is the text as it was first seen. It is set once that is edited.
	First  *Wording `json:"first_seen,omitzero"`
	Thread []Remark `json:"thread,omitempty"`

	// RespondBy is the deadline of the first response, and Responded its time.
	RespondBy time.Time `json:"respond_by,omitzero"`
	Responded time.Time `json:"responded,omitzero"`
	// Embargo is when the flaw is expected to become public.
	Embargo time.Time `json:"embargo,omitzero"`

	// What the advisory says so far.
	CVE          string     `json:"cve_id,omitempty"`
	CVERequested time.Time  `json:"cve_requested,omitzero"`
	CWEs         []vuln.CWE `json:"cwes,omitempty"`
	Affected     []Affected `json:"affected,omitempty"`
	Credits      []string   `json:"credits,omitempty"`

	// Checked fingerprints the text that was last checked against the code. That
	// check found Code, the cited files and functions, and drafted Ask.
	Checked string   `json:"checked,omitempty"`
	Code    []string `json:"code,omitempty"`
	Ask     string   `json:"ask,omitempty"`

	// Seen is GitHub's time of the latest change that is stored.
	Seen         time.Time `json:"seen,omitzero"`
	CommentsETag string    `json:"comments_etag,omitempty"`
	// NoComments is set while GitHub refuses to list the advisory's comments.
	NoComments bool `json:"no_comments,omitzero"`
}

// OnGitHub reports whether there is an advisory to write to.
func (r *Report) OnGitHub() bool { return r.Repo != "" }

// A Wording is a title and a text.
type Wording struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

// Affected names a package, the range of its versions that have a flaw, and those
// that mend it.
type Affected struct {
	Ecosystem string `json:"ecosystem,omitempty"`
	Package   string `json:"package,omitempty"`
	Versions  string `json:"versions,omitempty"`
	Patched   string `json:"patched,omitempty"`
}

// A Party is who or what a report waits on.
type Party string

// The parties.
const (
	OnMaintainers Party = "maintainers"
	OnReporter    Party = "reporter"
	OnFix         Party = "fix"
	OnPublication Party = "publication"
	OnNobody      Party = "nobody"
)

// WaitingOn says whose move it is on a report.
func (c *Case) WaitingOn() Party {
	var outcome Outcome
	if c.Decision != nil {
		outcome = c.Decision.Disposition.Outcome
	}
	switch r := c.Report; {
	case outcome == Fixed && r.Stage.InFlight():
		return OnPublication
	case c.State == Closed && !r.Stage.InFlight():
		return OnNobody
	case c.State == Open || c.State == Closed || (r.Responded.IsZero() && !r.RespondBy.IsZero()):
		return OnMaintainers
	case outcome == NeedsInfo:
		return OnReporter
	}
	return OnFix
}

// A Requirement is one line of the checklist for publishing an advisory.
type Requirement struct {
	Name string `json:"name"`
	Met  bool   `json:"met"`
	// Detail is what meets it, or else what to do.
	Detail string `json:"detail"`
}

// A Precedent is another case that resembles one, and how it ended.
type Precedent struct {
	Case  ID     `json:"case"`
	Kind  Kind   `json:"kind"`
	Ref   string `json:"ref"`
	Title string `json:"title"`
	// Likeness, from 0 to 1, is how much of what is distinctive they share.
	Likeness float64 `json:"likeness"`
	// Duplicate is set if they share enough to be the same flaw.
	Duplicate   bool     `json:"likely_duplicate,omitzero"`
	SharedCode  []string `json:"shared_code,omitempty"`
	SharedWords []string `json:"shared_words,omitempty"`
	// Outcome says how it was decided, and Why gives the latest note on it, or
	// else the rule that filtered it.
	Outcome string `json:"outcome"`
	Why     string `json:"why,omitempty"`
}

// The actions on the advisory of a report. Their Target is owner/repo#GHSA-id.
const (
	ActionAcceptReport   ActionType = "accept-report"
	ActionCloseReport    ActionType = "close-report"
	ActionUpdateAdvisory ActionType = "update-advisory" // Labels spell out its Params for a person
	ActionRequestCVE     ActionType = "request-cve"
)
