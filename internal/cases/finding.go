package cases

import (
	"cmp"
	"strconv"
	"strings"

	"docket/internal/vuln"
)

// A Finding is a flaw as a review or a scanner reported it, and where it stands.
// All of its text is outside text. Its JSON form is also its stored form.
type Finding struct {
	// ID is the reporter's id. Lineage and Signature are coarser, and identify a
	// bug only together with a location.
	ID        string `json:"id"`
	Lineage   string `json:"lineage_id,omitempty"`
	Signature string `json:"signature,omitempty"`
	// File is where the finding was read from.
	File string `json:"file,omitempty"`
	// Tool and Rule are set for a scanner's result.
	Tool string `json:"tool,omitempty"`
	Rule string `json:"rule,omitempty"`

	Title       string `json:"title,omitempty"`
	Summary     string `json:"executive_summary,omitempty"`
	Description string `json:"description,omitempty"`
	Impact      string `json:"impact,omitempty"`
	Mitigation  string `json:"mitigation,omitempty"`
	Reasoning   string `json:"reasoning,omitempty"`
	Critique    string `json:"critic_reasoning,omitempty"`
	Outrage     string `json:"outrage_commentary,omitempty"`
	Snippet     string `json:"snippet,omitempty"`

	// Locations holds "path:line", a URL or a symbol.
	Locations []string   `json:"code_paths,omitempty"`
	CWEs      []vuln.CWE `json:"cwes,omitempty"`
	Exposure  string     `json:"exposure,omitempty"`
	// Attacker lists what an attack needs.
	Attacker string `json:"attacker,omitempty"`
	Snapshot string `json:"discovery_commit,omitempty"`

	// Severity is a first guess, and Priority the calibrated rating, if any.
	Severity vuln.Severity `json:"severity,omitzero"`
	Priority vuln.Severity `json:"priority,omitzero"`
	// Score is the reporter's risk score from 0.1 to 10, or 0. It is not CVSS.
	Score float64 `json:"score,omitzero"`

	Repro Reproduction `json:"reproduction,omitzero"`
	Patch Patch        `json:"patch,omitzero"`

	// Dismissal is the reporter's own ruling against the finding, if any.
	Dismissal         Dismissal `json:"dismissal,omitempty"`
	DuplicateOf       string    `json:"duplicate_of,omitempty"`
	PossibleDuplicate string    `json:"possible_duplicate_of,omitempty"`
	Chain             bool      `json:"chain,omitzero"`
	Constituents      []string  `json:"constituent_findings,omitempty"`

	Progression
}

// A Progression is what became of a finding over the passes of a review, or over
// repeated scans.
type Progression struct {
	Standing Standing `json:"standing,omitempty"`
	Change   Change   `json:"change,omitempty"`
	// FirstPass and LastPass are 0 for a finding that belongs to no review.
	FirstPass int `json:"first_pass,omitzero"`
	LastPass  int `json:"last_pass,omitzero"`
	// Archived is set when the current pass has no copy of the finding.
	Archived bool `json:"archived,omitzero"`
	// Reversed is set on a dismissed finding that an earlier pass had confirmed.
	Reversed bool `json:"reversed,omitzero"`
	// Attempts counts the tries to reproduce it.
	Attempts int `json:"attempts,omitzero"`
	// Remarks explain the standing, and hold no detail of the flaw.
	Remarks []string `json:"remarks,omitempty"`
	// Moved holds the locations in a newer copy than the one that is shown.
	Moved []string `json:"newer_code_paths,omitempty"`

	// Key tells the finding from every other, and is the same in every import.
	Key string `json:"key,omitempty"`
	// Source names the workspace or the scanner, and Missed counts its latest
	// scans that lacked the finding.
	Source string `json:"source,omitempty"`
	Missed int    `json:"missed_scans,omitzero"`
}

// Rating returns the priority, or else the uncalibrated severity.
func (f *Finding) Rating() vuln.Severity { return cmp.Or(f.Priority, f.Severity) }

// A Reproduction is the evidence that a flaw can be triggered.
type Reproduction struct {
	Status   ReproStatus `json:"status,omitempty"`
	File     string      `json:"file,omitempty"`
	Command  string      `json:"command,omitempty"`
	Output   string      `json:"output,omitempty"`
	Snapshot string      `json:"snapshot,omitempty"`
	// Trace names the mark of a real execution that backs a static confirmation.
	Trace string `json:"trace,omitempty"`
}

// A ReproStatus says how an attempt to trigger a flaw went.
type ReproStatus string

// The outcomes of a reproduction.
const (
	Reproduced          ReproStatus = "reproduced"
	StaticallyConfirmed ReproStatus = "statically_confirmed"
	NotAttempted        ReproStatus = "not_attempted"
	FailedToReproduce   ReproStatus = "failed_to_reproduce"
)

// A Patch is a remedy that was tried on a copy of the code, not merged.
type Patch struct {
	Status PatchStatus `json:"status,omitempty"`
	// Diff may also be plain advice.
	Diff     string   `json:"diff,omitempty"`
	Base     string   `json:"base,omitempty"`
	Reattack Reattack `json:"reattack,omitempty"`
}

// A PatchStatus says how far a patch has come. Any other value counts as none.
type PatchStatus string

// The statuses of a patch.
const (
	PatchVerified   PatchStatus = "VERIFIED_SECURE"
	PatchProposed   PatchStatus = "MITIGATION_PROPOSED"
	PatchIncomplete PatchStatus = "VERIFICATION_INCOMPLETE"
	PatchFailed     PatchStatus = "VERIFICATION_FAILED"
	PatchError      PatchStatus = "ERROR"
)

// A Reattack says how an attack on the patched code went.
type Reattack string

// The outcomes of a second attack.
const (
	ReattackHeld         Reattack = "failed_to_bypass"
	ReattackBypassed     Reattack = "bypassed_patch"
	ReattackInconclusive Reattack = "inconclusive_baseline_changed"
)

// A Dismissal is a reporter's reason why a finding needs no work.
type Dismissal string

// The dismissals of a review, then those of a scanner.
const (
	FalsePositive  Dismissal = "false positive"
	NonViable      Dismissal = "not viable in production"
	DuplicateEntry Dismissal = "duplicate"
	Suppressed     Dismissal = "suppressed in the scan"
	NotAProblem    Dismissal = "reported as no problem"
	GoneFromScan   Dismissal = "absent since the scan's baseline"
)

// A Standing is the verdict on a finding.
type Standing string

// The standings of a finding.
const (
	StandingOpen        Standing = "open"     // confirmed, and without a remedy
	StandingResolved    Standing = "resolved" // confirmed, with a verified patch or a proposed mitigation
	StandingUnconfirmed Standing = "unconfirmed"
	StandingDismissed   Standing = "dismissed"
)

// A Change says how a confirmed finding differs from the pass before.
type Change string

// The changes from one pass to the next.
const (
	ChangeNew       Change = "new"
	ChangeStillOpen Change = "still open"
	ChangeResolved  Change = "resolved"
	ChangeRegressed Change = "regressed"
)

// SplitLocation parts "path:12", "path:12-20" or "path:12:5" into the path and
// its first line. The line is 0 if there is none.
func SplitLocation(location string) (path string, line int) {
	path = location
	for range 2 {
		colon := strings.LastIndexByte(path, ':')
		start, _, _ := strings.Cut(path[colon+1:], "-")
		n, err := strconv.ParseUint(start, 10, 31)
		if colon <= 0 || err != nil {
			break
		}
		path, line = path[:colon], int(n)
	}
	return path, line
}
