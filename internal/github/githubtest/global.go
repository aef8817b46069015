package githubtest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"docket/internal/github"
)

// A GlobalAdvisory is a reviewed entry of GitHub's advisory database.
type GlobalAdvisory struct {
	ID, CVE              string
	Summary, Description string
	// Severity is "critical", "high", "medium", "low" or empty.
	Severity string
	// Vector is of CVSS 3 or 4.
	Vector     string
	Score      float64
	CWEs       []string
	Packages   []github.Package
	References []string

	Published, Updated, Withdrawn time.Time
}

type globalEntry struct {
	GlobalAdvisory
	id int64
}

// PutGlobalAdvisory adds an advisory to the database, or replaces the one with
// its id, and returns it as stored. A zero id is assigned, a zero Updated is
// now, and a zero Published is Updated.
func (s *Server) PutGlobalAdvisory(advisory GlobalAdvisory) GlobalAdvisory {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry := globalEntry{advisory, s.nextID()}
	entry.ID = cmp.Or(entry.ID, ghsaID(entry.id))
	entry.Updated = cmp.Or(entry.Updated, s.now())
	entry.Published = cmp.Or(entry.Published, entry.Updated)
	s.global[entry.ID] = entry
	return entry.GlobalAdvisory
}

// listGlobal knows one form of the modified filter, ">=TIME".
func listGlobal(c *call) reply {
	var since time.Time
	if modified := c.param("modified"); modified != "" {
		text, ok := strings.CutPrefix(modified, ">=")
		var err error
		if since, err = time.Parse(time.RFC3339, text); err != nil || !ok {
			return unprocessable("The modified filter is not a date range")
		}
	}
	reviewed, onlyWithdrawn := cmp.Or(c.param("type"), "reviewed") == "reviewed", c.param("is_withdrawn") == "true"
	found := filter(slices.Collect(maps.Values(c.server.global)), func(e globalEntry) bool {
		return reviewed && (!e.Updated.Before(since) || !e.Published.Before(since)) && (!onlyWithdrawn || !e.Withdrawn.IsZero())
	})
	key := func(e globalEntry) sortKey { return keyOf(e.Published, e.id) }
	if c.param("sort") == "updated" {
		key = func(e globalEntry) sortKey { return keyOf(e.Updated, e.id) }
	}
	return cursorPage(c, found, key, c.renderGlobal)
}

func (c *call) renderGlobal(e globalEntry) object {
	advisory := object{
		"url": c.server.URL + "/advisories/" + e.ID, "html_url": webURL + "/advisories/" + e.ID, "type": "reviewed",
		"summary": e.Summary, "description": orNull(e.Description), "severity": cmp.Or(e.Severity, "unknown"),
		"references": e.References, "credits": []object{}, "repository_advisory_url": nil, "source_code_location": nil,
		"published_at": stamp(e.Published), "updated_at": stamp(e.Updated), "withdrawn_at": stamp(e.Withdrawn),
		"github_reviewed_at": stamp(e.Published), "nvd_published_at": nil,
		"vulnerabilities": each(e.Packages, func(p github.Package) object {
			return object{
				"package":                  object{"ecosystem": cmp.Or(p.Ecosystem, "other"), "name": p.Name},
				"vulnerable_version_range": nil, "first_patched_version": nil, "vulnerable_functions": nil,
			}
		}),
	}
	maps.Copy(advisory, renderFlaw(e.ID, e.CVE, e.Vector, e.Score, e.CWEs))
	return advisory
}
