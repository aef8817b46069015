package githubtest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"docket/internal/github"
)

const advisoryPermission = "repository_advisories"

func (s *Server) routeAdvisories() {
	const list, one, setting = "/security-advisories", "/security-advisories/{ghsa}", "/private-vulnerability-reporting"
	s.routeInRepo(http.MethodGet, list, advisoryPermission, listRepoAdvisories)
	s.routeInRepo(http.MethodPost, list+"/reports", advisoryPermission, createReport)
	s.routeInRepo(http.MethodGet, one, advisoryPermission, onDiscussion(getAdvisory))
	s.routeInRepo(http.MethodPatch, one, advisoryPermission, onDiscussion(updateAdvisory))
	s.routeInRepo(http.MethodPost, one+"/cve", advisoryPermission, onDiscussion(requestCVE))
	s.routeInRepo(http.MethodGet, one+"/comments", advisoryPermission, onDiscussion(listAdvisoryComments))
	s.routeInRepo(http.MethodPost, one+"/comments", advisoryPermission, onDiscussion(createAdvisoryComment))
	s.routeInRepo(http.MethodGet, setting, "metadata", func(c *call) reply {
		return respond(http.StatusOK, object{"enabled": c.repo.takesReports})
	})
}

// isParty reports whether the caller is on the inside of an advisory.
func (c *call) isParty(d *discussion) bool {
	isCaller := func(login string) bool { return login != "" && strings.EqualFold(login, c.token.Login) }
	return !c.token.NoAdvisories &&
		(d.repo.roleOf(c.token) == Admin || isCaller(d.Author) || slices.ContainsFunc(d.Collaborators, isCaller))
}

func (c *call) canSee(d *discussion) bool {
	return d.State == github.AdvisoryPublished || d.State == github.AdvisoryWithdrawn || c.isParty(d)
}

// onDiscussion serves a path under the advisory that the call names.
func onDiscussion(handle func(*call, *discussion) reply) handler {
	return func(c *call) reply {
		d := c.repo.findDiscussion(c.PathValue("ghsa"))
		switch {
		case d == nil:
			return notFound()
		case c.token.NoAdvisories && c.Method != http.MethodGet:
			return c.token.lacks(advisoryPermission + "=write")
		case c.token.NoAdvisories && !c.canSee(d):
			return c.token.lacks(advisoryPermission + "=read")
		case !c.canSee(d), c.Method != http.MethodGet && !c.isParty(d):
			return notFound()
		}
		return handle(c, d)
	}
}

func listRepoAdvisories(c *call) reply {
	if c.repo.private {
		return notFound()
	}
	state := c.param("state")
	if !slices.Contains([]string{"", "triage", "draft", "published", "closed"}, state) {
		return failure(http.StatusBadRequest, "The state is not valid.")
	}
	found := filter(c.repo.discussions, func(d *discussion) bool { return c.canSee(d) && (state == "" || string(d.State) == state) })
	key := func(d *discussion) sortKey {
		switch c.param("sort") {
		case "updated":
			return keyOf(d.Updated, d.id)
		case "published":
			return keyOf(cmp.Or(d.Published, d.Created), d.id)
		}
		return keyOf(d.Created, d.id)
	}
	return cursorPage(c, found, key, c.renderAdvisory)
}

func getAdvisory(c *call, d *discussion) reply { return respond(http.StatusOK, c.renderAdvisory(d)) }

func createReport(c *call) reply {
	switch {
	case c.token.NoAdvisories:
		return c.token.lacks(advisoryPermission + "=write")
	case !c.repo.takesReports:
		return failure(http.StatusForbidden, "Repository does not have private vulnerability reporting enabled")
	}
	var fields advisoryFields
	if !c.decode(&fields) {
		return badJSON()
	}
	report := fields.applyTo(Advisory{Author: c.token.Login})
	report.State, report.Credits = github.AdvisoryTriage, []github.Credit{{Login: c.token.Login, Type: "reporter"}}
	if refusal := cmp.Or(fields.objection(report), c.repo.reportObjection(report)); refusal != nil {
		return *refusal
	}
	if len(report.Vulnerabilities) == 0 {
		// The schema allows it, but this is what GitHub has been seen to do.
		return reply{status: http.StatusInternalServerError}
	}
	return respond(http.StatusCreated, c.renderAdvisory(c.repo.addDiscussion(report)))
}

func updateAdvisory(c *call, d *discussion) reply {
	var fields advisoryFields
	if !c.decode(&fields) {
		return badJSON()
	}
	if c.role() < Admin && (fields.State != "" || fields.Collaborators != nil) {
		return needsAdmin()
	}
	updated := fields.applyTo(d.Advisory)
	if refusal := fields.objection(updated); refusal != nil {
		return *refusal
	}
	if d.State == github.AdvisoryPublished && updated.State != d.State {
		return invalid("RepositoryAdvisory", "state", "invalid")
	}
	d.Advisory = updated
	d.Updated = c.server.now()
	d.settle()
	return getAdvisory(c, d)
}

func requestCVE(c *call, d *discussion) reply {
	switch {
	case c.role() < Admin:
		return needsAdmin()
	case d.CVE != "" || c.repo.private:
		return invalid("RepositoryAdvisory", "cve_id", "invalid")
	}
	d.CVERequests++
	return respond(http.StatusAccepted, object{})
}

func listAdvisoryComments(c *call, d *discussion) reply {
	comments := d.comments
	if !c.isParty(d) || c.token.ReadOnly {
		comments = nil
	}
	return c.commentPage(comments, func(comment Comment) object { return c.renderAdvisoryComment(d, comment) })
}

func createAdvisoryComment(c *call, d *discussion) reply {
	comment, refusal := c.newComment()
	if refusal != nil {
		return *refusal
	}
	d.comments = append(d.comments, comment)
	return respond(http.StatusCreated, c.renderAdvisoryComment(d, comment))
}

func (d *discussion) urls() (api, web string) {
	return d.repo.apiURL() + "/security-advisories/" + d.ID, d.repo.webURL() + "/security/advisories/" + d.ID
}

func (c *call) renderAdvisory(d *discussion) object {
	api, web := d.urls()
	advisory := object{
		"url": api, "html_url": web, "summary": d.Summary, "description": orNull(d.Description), "severity": orNull(d.Severity),
		"state": d.State, "author": c.server.renderUser(d.Author), "publisher": nil, "submission": nil, "private_fork": nil,
		"created_at": stamp(d.Created), "updated_at": stamp(d.Updated), "published_at": stamp(d.Published),
		"closed_at": stamp(d.Closed), "withdrawn_at": stamp(d.Withdrawn),
		"cwe_ids": d.CWEs, "vulnerabilities": each(d.Vulnerabilities, renderVulnerability),
		"credits": each(d.Credits, func(credit github.Credit) object { return object{"login": credit.Login, "type": credit.Type} }),
		"credits_detailed": each(d.Credits, func(credit github.Credit) object {
			return object{"user": c.server.renderUser(credit.Login), "type": credit.Type, "state": "pending"}
		}),
		"collaborating_users": each(d.Collaborators, func(login string) object { return *c.server.renderUser(login) }),
		"collaborating_teams": []object{},
	}
	maps.Copy(advisory, renderFlaw(d.ID, d.CVE, d.Vector, d.Score, d.CWEs))
	if d.Reported {
		advisory["submission"] = object{"accepted": d.Accepted}
	}
	return advisory
}

func renderVulnerability(v github.Vulnerability) object {
	return object{
		"package":                  object{"ecosystem": v.Package.Ecosystem, "name": orNull(v.Package.Name)},
		"vulnerable_version_range": orNull(v.Affected), "patched_versions": orNull(v.Patched), "vulnerable_functions": v.Functions,
	}
}

// renderFlaw gives the fields that repository and global advisories share.
func renderFlaw(id, cve, vector string, score float64, cwes []string) object {
	identifiers := []object{{"type": "GHSA", "value": id}}
	if cve != "" {
		identifiers = append(identifiers, object{"type": "CVE", "value": cve})
	}
	v3, v4 := object{"vector_string": orNull(vector), "score": score}, object{"vector_string": nil, "score": 0}
	if strings.HasPrefix(vector, "CVSS:4") {
		v3, v4 = v4, v3
	}
	return object{
		"ghsa_id": id, "cve_id": orNull(cve), "identifiers": identifiers,
		"cvss": v3, "cvss_severities": object{"cvss_v3": v3, "cvss_v4": v4},
		"cwes": each(cwes, func(cwe string) object { return object{"cwe_id": cwe, "name": cwe} }),
	}
}

func (c *call) renderAdvisoryComment(d *discussion, comment Comment) object {
	api, web := d.urls()
	rendered := c.renderComment(comment, api, web+"#advisory-comment-")
	rendered["advisory_url"] = api
	return rendered
}
