package cases

import "time"

// Disclosure holds what is particular to a report that we sent, or mean to send.
// Its file is the truth, and this mirrors it.
type Disclosure struct {
	// File is its name in the folder of disclosures.
	File string `json:"file"`
	// Repo is owner/name, or for a report tracked by hand, any project's name.
	Repo string `json:"repo"`
	GHSA string `json:"ghsa,omitempty"`
	CVE  string `json:"cve,omitempty"`
	// ByHand is set for a report that does not go through GitHub, such as an e-mail.
	ByHand      bool   `json:"by_hand,omitzero"`
	Contact     string `json:"contact,omitempty"`
	PatchBranch string `json:"patch_branch,omitempty"`

	Stage Stage  `json:"stage"`
	Needs []Need `json:"needs,omitempty"`
	// Unseen says why the last check learned nothing. Stage is then the last known.
	Unseen string `json:"unseen,omitempty"`

	// Timezone names the zone in which its times are shown, or is empty for UTC.
	Timezone string `json:"timezone,omitempty"`

	Submitted time.Time `json:"submitted,omitzero"`
	Deadline  time.Time `json:"deadline,omitzero"`
	// Accepted is when a check saw the report become a draft. GitHub keeps no such time.
	Accepted time.Time `json:"accepted,omitzero"`
	// SilentSince is the last sign of life, from either side.
	SilentSince time.Time `json:"silent_since,omitzero"`
	// Notified is when a notification last named one of its needs.
	Notified time.Time `json:"notified,omitzero"`
	// Milestones are the changes of stage, the CVE id and the replies recorded by
	// hand, oldest first.
	Milestones []Milestone `json:"milestones,omitempty"`

	Seen Sighting `json:"seen,omitzero"`
}

// Zone returns the zone that Timezone names, or UTC on a machine that lacks it.
func (d *Disclosure) Zone() *time.Location {
	if zone, err := time.LoadLocation(d.Timezone); err == nil {
		return zone
	}
	return time.UTC
}

// FormatTime writes a time in the disclosure's zone.
func (d *Disclosure) FormatTime(t time.Time) string { return FormatIn(t, d.Zone()) }

// A Stage is how far a disclosure has come. All but the first are GitHub's words.
type Stage string

// The stages of a disclosure.
const (
	StageUnsent    Stage = "unsent"
	StageTriage    Stage = "triage"
	StageDraft     Stage = "draft" // accepted
	StagePublished Stage = "published"
	StageClosed    Stage = "closed"
	StageWithdrawn Stage = "withdrawn"
)

// InFlight reports whether the report is with its maintainers.
func (s Stage) InFlight() bool { return s == StageTriage || s == StageDraft }

// Resolved reports whether the maintainers have finished with the report.
func (s Stage) Resolved() bool { return s == StagePublished || s == StageClosed || s == StageWithdrawn }

// TakesComments reports whether docket can post a reminder. Where it cannot, a
// person sends the text.
func (d *Disclosure) TakesComments() bool { return !d.ByHand && d.Seen.CommentsRefused.IsZero() }

// AwaitsCVE reports whether an advisory is public but has no CVE id yet.
func (d *Disclosure) AwaitsCVE() bool { return d.Stage == StagePublished && d.CVE == "" && !d.ByHand }

// A Need is a reason why a disclosure needs its reporter.
type Need string

// The needs of a disclosure.
const (
	NeedAccess   Need = "access"   // GitHub does not show it to this token
	NeedAnswer   Need = "answer"   // a maintainer spoke last
	NeedPatch    Need = "patch"    // it was accepted, and the reporter has not spoken since
	NeedNudge    Need = "nudge"    // it has been silent for too long
	NeedDecision Need = "decision" // its deadline has passed
	NeedSending  Need = "sending"  // it is a draft that can be sent
	NeedFile     Need = "file"     // its file is gone
)

// A Milestone is one line of a disclosure's timeline.
type Milestone struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// A Sighting is what GitHub last said of a disclosure, with the ETags under which
// it need not say so again.
type Sighting struct {
	ETag  string `json:"etag,omitempty"`
	Stage Stage  `json:"stage,omitempty"`
	Repo  string `json:"repo,omitempty"`
	URL   string `json:"url,omitempty"`
	CVE   string `json:"cve,omitempty"`
	// Summary is the first that was seen, since maintainers rewrite it.
	Summary string `json:"summary,omitempty"`
	Rating  string `json:"rating,omitempty"`
	// Reporter is a login. It is empty unless the advisory began as a report.
	Reporter string    `json:"reporter,omitempty"`
	Created  time.Time `json:"created,omitzero"`
	Updated  time.Time `json:"updated,omitzero"`
	Resolved time.Time `json:"resolved,omitzero"`

	CommentsETag string           `json:"comments_etag,omitempty"`
	Remarks      []AdvisoryRemark `json:"remarks,omitempty"`
	// LastWord is the start of the last remark.
	LastWord string `json:"last_word,omitempty"`
	// CommentsRefused is when GitHub last answered that it has no comments API here.
	CommentsRefused time.Time `json:"comments_refused,omitzero"`

	// ReportingOn is set, for a draft, if its repository takes private reports.
	ReportingOn bool `json:"reporting_on,omitzero"`
}

// An AdvisoryRemark is a person's comment on an advisory, without its text.
type AdvisoryRemark struct {
	At time.Time `json:"at"`
	By string    `json:"by,omitempty"`
	// Ours is set if the reporter wrote it.
	Ours bool `json:"ours,omitzero"`
}

// The actions on GitHub's repository advisories.
const (
	ActionReport          ActionType = "private-report"   // Target is owner/repo
	ActionAdvisoryComment ActionType = "advisory-comment" // Target is owner/repo#GHSA-id
)

// ActionNotify sends a digest. Its Target is the name of a channel.
const ActionNotify ActionType = "notify"
