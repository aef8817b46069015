package github

import (
	"slices"
	"strings"
	"time"

	"docket/internal/vuln"
)

// The longest texts of an advisory, in characters.
const (
	MaxSummary     = 1024
	MaxDescription = 65_535
)

// An AdvisoryState is how far a repository advisory has come.
type AdvisoryState string

// The states of an advisory.
const (
	// AdvisoryTriage is a report that is neither accepted nor closed. It may
	// well be under discussion.
	AdvisoryTriage AdvisoryState = "triage"
	// AdvisoryDraft is an accepted report, or a maintainer's own draft.
	AdvisoryDraft     AdvisoryState = "draft"
	AdvisoryPublished AdvisoryState = "published"
	// AdvisoryClosed is rejected, retracted or dropped. GitHub keeps no reason.
	AdvisoryClosed AdvisoryState = "closed"
	// AdvisoryWithdrawn was published and then taken back.
	AdvisoryWithdrawn AdvisoryState = "withdrawn"
)

// An Advisory is a repository's security advisory, or a private report that
// may become one. Any field but the id may be missing.
type Advisory struct {
	ID string `json:"ghsa_id"`
	// CVE may stay empty for weeks after publication.
	CVE         string        `json:"cve_id"`
	URL         string        `json:"html_url"`
	State       AdvisoryState `json:"state"`
	Summary     string        `json:"summary"`
	Description string        `json:"description"`
	Author      User          `json:"author"`
	// Submission is nil unless the advisory began as a private report.
	Submission *Submission `json:"submission,omitzero"`

	// Rating is GitHub's word for the severity; see [Advisory.Severity].
	Rating string `json:"severity"`
	Scores Scores `json:"cvss_severities"`
	// CWEIDs are as GitHub spells them; see [Advisory.CWEs].
	CWEIDs          []string        `json:"cwe_ids"`
	Vulnerabilities []Vulnerability `json:"vulnerabilities"`
	Credits         []Credit        `json:"credits"`
	Collaborators   []User          `json:"collaborating_users"`

	Created   time.Time `json:"created_at,omitzero"`
	Updated   time.Time `json:"updated_at,omitzero"`
	Published time.Time `json:"published_at,omitzero"`
	Closed    time.Time `json:"closed_at,omitzero"`
	Withdrawn time.Time `json:"withdrawn_at,omitzero"`
}

// Repo returns the repository that the advisory is in now.
func (a Advisory) Repo() Repo { return repoOfPage(a.URL) }

// Severity follows from the advisory's score, or else from its rating.
func (a Advisory) Severity() vuln.Severity { return severityOf(a.Scores.CVSS(), a.Rating) }

// CWEs returns the advisory's weaknesses, sorted and without repeats.
func (a Advisory) CWEs() []vuln.CWE { return parseCWEs(a.CWEIDs) }

// A Submission is the fate of a private report. Accepted stays set when an
// accepted report is closed later.
type Submission struct {
	Accepted bool `json:"accepted"`
}

// A Vulnerability names an affected package and its versions.
type Vulnerability struct {
	Package Package `json:"package"`
	// Affected is a range such as ">= 1.2, < 1.4.1".
	Affected  string   `json:"vulnerable_version_range,omitempty"`
	Patched   string   `json:"patched_versions,omitempty"`
	Functions []string `json:"vulnerable_functions,omitempty"`
}

// A Package is a unit of software in a registry.
type Package struct {
	// Ecosystem is one of GitHub's names, such as "go", "npm" or "pip". An empty
	// one, which GitHub gives but does not take, is sent as "other".
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name,omitempty"`
}

// A Credit thanks a user in an advisory.
type Credit struct {
	Login string `json:"login"`
	// Type is one of GitHub's names, such as "reporter", "finder" or "analyst".
	Type string `json:"type"`
}

// Scores are an advisory's CVSS scores.
type Scores struct {
	V3 Score `json:"cvss_v3"`
	V4 Score `json:"cvss_v4"`
}

// A Score counts only with its vector: GitHub gives 0 for no score.
type Score struct {
	Vector string  `json:"vector_string"`
	Value  float64 `json:"score"`
}

// CVSS returns the score of the newest version, or zero if there is none.
func (s Scores) CVSS() vuln.CVSS {
	for _, score := range []Score{s.V4, s.V3} {
		head, _, _ := strings.Cut(score.Vector, "/")
		if version, ok := strings.CutPrefix(head, "CVSS:"); ok {
			return vuln.CVSS{Version: version, Vector: score.Vector, Score: score.Value}
		}
	}
	return vuln.CVSS{}
}

// severityOf prefers the rating to a score of 0, which is also what a vector
// that GitHub has not scored decodes to.
func severityOf(cvss vuln.CVSS, rating string) vuln.Severity {
	if rated, _ := vuln.ParseSeverity(rating); cvss.Score == 0 && rated != vuln.Unknown {
		return rated
	}
	return cvss.Severity()
}

func parseCWEs(ids []string) []vuln.CWE {
	var cwes []vuln.CWE
	for _, id := range ids {
		if cwe, ok := vuln.ParseCWE(id); ok {
			cwes = append(cwes, cwe)
		}
	}
	slices.Sort(cwes)
	return slices.Compact(cwes)
}
