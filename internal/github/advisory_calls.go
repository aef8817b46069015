package github

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"slices"

	"docket/internal/vuln"
)

// advisories returns a request for those in a state, or in any, the latest change first.
func (r Repo) advisories(state AdvisoryState) request {
	req := r.get("list the advisories of "+r.String(), "security-advisories")
	req.query = filters(map[string]string{"state": string(state), "sort": "updated", "direction": "desc"})
	return req
}

func (r Repo) onAdvisory(verb, id string, path ...string) request {
	id = vuln.CanonicalID(id)
	return r.get(verb+" "+id+" of "+r.String(), append([]string{"security-advisories", id}, path...)...)
}

// RepoAdvisories lists a repository's advisories, the latest change first. The
// empty state is any; AdvisoryWithdrawn cannot be asked for.
//
// A token that may not see unpublished advisories gets the published ones and
// no error, so an empty list does not prove that there are no reports.
func (c *Client) RepoAdvisories(ctx context.Context, repo Repo, state AdvisoryState) iter.Seq2[Advisory, error] {
	return list[Advisory](ctx, c, repo.advisories(state))
}

// RepoAdvisoriesIfChanged is [Client.RepoAdvisories] for polling.
func (c *Client) RepoAdvisoriesIfChanged(ctx context.Context, repo Repo, state AdvisoryState, etag ETag) (Fetched[[]Advisory], error) {
	return listIfChanged[Advisory](ctx, c, repo.advisories(state), etag)
}

// Advisory reads one repository advisory by its GHSA id. [Forbidden] and
// [NotFound] both mean only that this account cannot see it.
func (c *Client) Advisory(ctx context.Context, repo Repo, id string) (Advisory, error) {
	return call[Advisory](ctx, c, repo.onAdvisory("read", id))
}

// AdvisoryIfChanged is [Client.Advisory] for polling.
func (c *Client) AdvisoryIfChanged(ctx context.Context, repo Repo, id string, etag ETag) (Fetched[Advisory], error) {
	return callIfChanged[Advisory](ctx, c, repo.onAdvisory("read", id), etag)
}

// An AdvisoryUpdate changes the fields that it sets. A list that is not nil
// replaces the whole list: to add to one, read the advisory first.
type AdvisoryUpdate struct {
	// State may be AdvisoryDraft, which accepts a report, AdvisoryClosed or
	// AdvisoryPublished.
	State       AdvisoryState `json:"state,omitzero"`
	Summary     string        `json:"summary,omitzero"`
	Description string        `json:"description,omitzero"`
	CVE         string        `json:"cve_id,omitzero"`
	// Severity and Vector exclude each other.
	Severity        vuln.Severity   `json:"severity,omitzero"`
	Vector          string          `json:"cvss_vector_string,omitzero"`
	CWEs            []vuln.CWE      `json:"cwe_ids,omitzero"`
	Vulnerabilities []Vulnerability `json:"vulnerabilities,omitzero"`
	Credits         []Credit        `json:"credits,omitzero"`
	// Collaborators are logins.
	Collaborators []string `json:"collaborating_users,omitzero"`
}

// UpdateAdvisory changes an advisory, and returns it as it then is.
func (c *Client) UpdateAdvisory(ctx context.Context, repo Repo, id string, update AdvisoryUpdate) (Advisory, error) {
	update.Vulnerabilities = withEcosystems(update.Vulnerabilities)
	return call[Advisory](ctx, c, repo.onAdvisory("update", id).as(http.MethodPatch, update))
}

// A Report is a private vulnerability report to someone's repository.
type Report struct {
	Summary     string `json:"summary"`
	Description string `json:"description"`
	// Severity and Vector exclude each other.
	Severity vuln.Severity `json:"severity,omitzero"`
	Vector   string        `json:"cvss_vector_string,omitzero"`
	CWEs     []vuln.CWE    `json:"cwe_ids,omitempty"`
	// Vulnerabilities, when empty, is sent as one package named after the
	// repository, since GitHub fails without any.
	Vulnerabilities []Vulnerability `json:"vulnerabilities"`
}

// SubmitReport sends a private report. It is [Forbidden] where private
// reporting is off, and [Invalid] if it does not follow the repository's
// report template.
func (c *Client) SubmitReport(ctx context.Context, repo Repo, report Report) (Advisory, error) {
	if len(report.Vulnerabilities) == 0 {
		report.Vulnerabilities = []Vulnerability{{Package: Package{Name: repo.Name}}}
	}
	report.Vulnerabilities = withEcosystems(report.Vulnerabilities)
	req := repo.get("send a private report to "+repo.String(), "security-advisories", "reports")
	return call[Advisory](ctx, c, req.as(http.MethodPost, report))
}

func withEcosystems(vulnerabilities []Vulnerability) []Vulnerability {
	filled := slices.Clone(vulnerabilities)
	for i := range filled {
		filled[i].Package.Ecosystem = cmp.Or(filled[i].Package.Ecosystem, "other")
	}
	return filled
}

// RequestCVE asks GitHub to assign a CVE id, which shows in the advisory later.
func (c *Client) RequestCVE(ctx context.Context, repo Repo, id string) error {
	_, err := c.do(ctx, repo.onAdvisory("request a CVE for", id, "cve").as(http.MethodPost, nil))
	return err
}

// AdvisoryComments lists the comments on an advisory, oldest first.
//
// The endpoint is a preview, and is [NotFound] where it does not exist. A token
// that may only read gets an empty list, which so does not prove silence.
func (c *Client) AdvisoryComments(ctx context.Context, repo Repo, id string) iter.Seq2[Comment, error] {
	return list[Comment](ctx, c, repo.onAdvisory("list the comments on", id, "comments"))
}

// AdvisoryCommentsIfChanged is [Client.AdvisoryComments] for polling. A list of
// 100 or more has no ETag.
func (c *Client) AdvisoryCommentsIfChanged(ctx context.Context, repo Repo, id string, etag ETag) (Fetched[[]Comment], error) {
	return listIfChanged[Comment](ctx, c, repo.onAdvisory("list the comments on", id, "comments"), etag)
}

// CreateAdvisoryComment comments on an advisory. The reporter can read it.
func (c *Client) CreateAdvisoryComment(ctx context.Context, repo Repo, id, body string) (Comment, error) {
	return call[Comment](ctx, c, repo.onAdvisory("comment on", id, "comments").as(http.MethodPost, newComment{body}))
}

// PrivateReporting reports whether a repository takes private reports.
func (c *Client) PrivateReporting(ctx context.Context, repo Repo) (bool, error) {
	type setting struct {
		Enabled bool `json:"enabled"`
	}
	got, err := call[setting](ctx, c, repo.get("check private reporting in "+repo.String(), "private-vulnerability-reporting"))
	return got.Enabled, err
}
