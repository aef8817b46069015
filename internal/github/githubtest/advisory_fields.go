package githubtest

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"docket/internal/github"
)

const (
	maxSummary     = 1024
	maxDescription = 65_535
	ecosystems     = "rubygems npm pip maven nuget composer go rust erlang actions pub swift other"
)

// advisoryFields is the body of a request that reports or updates an advisory.
type advisoryFields struct {
	Summary         string               `json:"summary"`
	Description     string               `json:"description"`
	State           github.AdvisoryState `json:"state"`
	CVE             string               `json:"cve_id"`
	Severity        string               `json:"severity"`
	Vector          string               `json:"cvss_vector_string"`
	CWEs            *[]string            `json:"cwe_ids"`
	Collaborators   *[]string            `json:"collaborating_users"`
	Vulnerabilities *[]struct {
		Package struct {
			Ecosystem string `json:"ecosystem"`
			Name      string `json:"name"`
		} `json:"package"`
		Affected  string   `json:"vulnerable_version_range"`
		Patched   string   `json:"patched_versions"`
		Functions []string `json:"vulnerable_functions"`
	} `json:"vulnerabilities"`
	Credits *[]struct {
		Login string `json:"login"`
		Type  string `json:"type"`
	} `json:"credits"`
}

func (f advisoryFields) applyTo(a Advisory) Advisory {
	a.Summary, a.Description = cmp.Or(f.Summary, a.Summary), cmp.Or(f.Description, a.Description)
	a.State, a.CVE = cmp.Or(f.State, a.State), cmp.Or(f.CVE, a.CVE)
	a.CWEs, a.Collaborators = *cmp.Or(f.CWEs, &a.CWEs), *cmp.Or(f.Collaborators, &a.Collaborators)
	if f.Severity != "" || f.Vector != "" {
		a.Severity, a.Vector, a.Score = f.Severity, f.Vector, 0
	}
	if f.Vulnerabilities != nil {
		a.Vulnerabilities = nil
		for _, v := range *f.Vulnerabilities {
			a.Vulnerabilities = append(a.Vulnerabilities, github.Vulnerability{
				Package: github.Package(v.Package), Affected: v.Affected, Patched: v.Patched, Functions: v.Functions,
			})
		}
	}
	if f.Credits != nil {
		a.Credits = nil
		for _, credit := range *f.Credits {
			a.Credits = append(a.Credits, github.Credit(credit))
		}
	}
	return a
}

// objection returns the 422 that the fields deserve, or nil. The advisory is
// the result of applying them.
func (f advisoryFields) objection(a Advisory) *reply {
	const resource = "RepositoryAdvisory"
	isForeign := func(v github.Vulnerability) bool {
		return !slices.Contains(strings.Fields(ecosystems), v.Package.Ecosystem)
	}
	switch {
	case utf8.RuneCountInString(a.Summary) > maxSummary:
		return new(tooLong(resource, "summary", maxSummary))
	case utf8.RuneCountInString(a.Description) > maxDescription:
		return new(tooLong(resource, "description", maxDescription))
	case !slices.Contains([]github.AdvisoryState{"", github.AdvisoryDraft, github.AdvisoryPublished, github.AdvisoryClosed}, f.State):
		return new(invalid(resource, "state", "invalid"))
	case !slices.Contains([]string{"", "critical", "high", "medium", "low"}, f.Severity), f.Severity != "" && f.Vector != "":
		return new(invalid(resource, "severity", "invalid"))
	case f.Vulnerabilities != nil && slices.ContainsFunc(a.Vulnerabilities, isForeign):
		return new(invalid(resource, "ecosystem", "invalid"))
	}
	return nil
}

// reportObjection returns the 422 that a new report's text deserves, or nil.
func (r *Repo) reportObjection(report Advisory) *reply {
	switch {
	case strings.TrimSpace(report.Summary) == "":
		return new(invalid("RepositoryAdvisory", "summary", "missing_field"))
	case strings.TrimSpace(report.Description) == "":
		return new(invalid("RepositoryAdvisory", "description", "missing_field"))
	}
	headings, hasText := outline(report.Description)
	var errors []object
	var places []int
	for _, section := range r.reportSections {
		place := slices.Index(headings, section)
		switch {
		case place < 0:
			errors = append(errors, object{"field": "description", "code": "missing_section", "section": section})
			continue
		case !hasText[section]:
			errors = append(errors, object{"field": "description", "code": "empty_section", "section": section})
		}
		places = append(places, place)
	}
	if !slices.IsSorted(places) {
		errors = append(errors, object{"field": "description", "code": "sections_out_of_order"})
	}
	if errors == nil {
		return nil
	}
	return new(invalidBecause(errors...))
}

// outline returns a Markdown text's headings, and which have text under them.
func outline(text string) (headings []string, hasText map[string]bool) {
	hasText = make(map[string]bool)
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "#"):
			headings = append(headings, strings.TrimLeft(line, "# "))
		case line != "" && len(headings) > 0:
			hasText[headings[len(headings)-1]] = true
		}
	}
	return headings, hasText
}
