package github_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"docket/internal/github"
	"docket/internal/github/githubtest"
	"docket/internal/testkit"
	"docket/internal/vuln"
)

// An inspector checks the traffic that it carries against GitHub's OpenAPI
// description.
type inspector struct {
	t    *testing.T
	spec *openapi3.T
	next http.RoundTripper
	// checked holds the ids of operations, and unknown the requests for which
	// the description has none.
	checked, unknown map[string]bool
}

func (in *inspector) RoundTrip(r *http.Request) (*http.Response, error) {
	resp, err := in.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	body := must(io.ReadAll(resp.Body))(in.t)
	check(in.t, resp.Body.Close())
	resp.Body = io.NopCloser(bytes.NewReader(body))

	route, params := in.route(r)
	if route == nil {
		in.unknown[r.Method+" "+r.URL.Path] = true
		return resp, nil
	}
	in.checked[route.Operation.OperationID] = true
	sent := r.Clone(r.Context())
	if r.GetBody != nil {
		sent.Body = must(r.GetBody())(in.t)
	}
	options := &openapi3filter.Options{IncludeResponseStatus: true, SkipSettingDefaults: true, MultiError: true}
	request := &openapi3filter.RequestValidationInput{Request: sent, PathParams: params, Route: route, Options: options}
	if err := openapi3filter.ValidateRequest(r.Context(), request); err != nil {
		in.t.Errorf("request of %s: %.600v", route.Operation.OperationID, err)
	}
	for name := range r.URL.Query() {
		if route.Operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			in.t.Errorf("%s has no parameter %s", route.Operation.OperationID, name)
		}
	}
	response := &openapi3filter.ResponseValidationInput{RequestValidationInput: request, Status: resp.StatusCode, Header: resp.Header, Options: options}
	if err := openapi3filter.ValidateResponse(r.Context(), response.SetBodyBytes(body)); err != nil {
		in.t.Errorf("response %d of %s: %.600v", resp.StatusCode, route.Operation.OperationID, err)
	}
	return resp, nil
}

func (in *inspector) route(r *http.Request) (*routers.Route, map[string]string) {
	for _, path := range in.spec.Paths.InMatchingOrder() {
		item := in.spec.Paths.Value(path)
		pattern := regexp.MustCompile("^" + strings.NewReplacer("{", "(?P<", "}", ">[^/]+)").Replace(path) + "$")
		values, operation := pattern.FindStringSubmatch(r.URL.Path), item.GetOperation(r.Method)
		if values == nil || operation == nil {
			continue
		}
		params := make(map[string]string)
		for i, name := range pattern.SubexpNames() {
			params[name] = values[i]
		}
		return &routers.Route{Spec: in.spec, Path: path, PathItem: item, Method: r.Method, Operation: operation}, params
	}
	return nil, nil
}

func TestClientAndFakeMatchOpenAPI(t *testing.T) {
	spec := must(openapi3.NewLoader().LoadFromFile(testkit.SharedData(t, "github/openapi-subset.json")))(t)
	w := newWorld(t)
	in := &inspector{t: t, spec: spec, next: w.hub.Options("").HTTP.Transport, checked: map[string]bool{}, unknown: map[string]bool{}}
	inspected := func(change func(*github.Options)) *github.Client {
		return w.clientWith(t, func(o *github.Options) {
			o.HTTP = &http.Client{Transport: in}
			change(o)
		})
	}
	w.client = inspected(func(*github.Options) {})
	callIssues(t, w)
	callAdvisories(t, w)

	app := w.hub.AddApp("triage")
	app.Install("acme")
	asApp := inspected(func(o *github.Options) { o.App = app.Credentials() })
	must(asApp.Account(t.Context()))(t)
	must(asApp.Repository(t.Context(), w.name))(t)
	must(github.Collect(inspected(func(o *github.Options) { o.App = app.Credentials() }).OrgRepositories(t.Context(), "acme")))(t)
	must(inspected(func(o *github.Options) { o.Token = w.repo.AddActionsToken() }).Account(t.Context()))(t)

	equal(t, "operations checked", len(in.checked), 21)
	equal(t, "requests that the description lacks", slices.Sorted(maps.Keys(in.unknown)), []string{
		"GET /app",
		"GET /orgs/acme/installation",
		"GET /orgs/acme/repos",
		"GET /repos/acme/gateway/contents/README.md",
		"GET /repos/acme/gateway/pulls/2/reviews",
		"GET /repos/acme/gateway/security-advisories/GHSA-2222-3333-4444/comments",
		"POST /repos/acme/gateway/pulls/2/reviews",
		"POST /repos/acme/gateway/security-advisories/GHSA-2222-3333-4444/comments",
	})
}

func callIssues(t *testing.T, w world) {
	c, ctx := w.client, t.Context()
	must(c.Account(ctx))(t)
	must(c.CanPush(ctx, w.name, "reporter"))(t)
	must(c.Repository(ctx, w.name))(t)
	must(c.File(ctx, w.repo.SetFile("README.md", "Hello").Name(), "README.md", ""))(t)

	must(c.CreateIssue(ctx, w.name, github.NewIssue{Title: "Crash", Body: "On start", Labels: []string{"bug"}}))(t)
	failsWith(t, errorOf(c.CreateIssue(ctx, w.name, github.NewIssue{})), github.Invalid, "title")
	w.repo.AddIssue(githubtest.Issue{Author: "contributor", Labels: []string{"bug"}, Pull: &githubtest.Pull{}})
	w.repo.AddIssue(githubtest.Issue{})
	w.repo.AddComment(1, githubtest.Comment{Body: "From a deleted account"})
	must(c.CreateComment(ctx, w.name, 1, "Thanks"))(t)
	must(github.Collect(c.Comments(ctx, w.name, 1)))(t)
	must(c.AddLabels(ctx, w.name, 1, "triage"))(t)
	check(t, c.RemoveLabel(ctx, w.name, 1, "triage"))
	must(c.SetIssueState(ctx, w.name, 1, github.Closed, github.NotPlanned))(t)
	must(github.Collect(c.Issues(ctx, w.name, github.IssueQuery{State: github.AnyState})))(t)
	query := github.IssueQuery{Labels: []string{"bug"}, Creator: "contributor", Since: w.hub.Now(), Sort: github.ByUpdated, Ascending: true}
	must(github.Collect(c.Issues(ctx, w.name, query)))(t)
	must(c.Issue(ctx, w.name, 3))(t)
	w.repo.DeleteIssue(3)
	failsWith(t, errorOf(c.Issue(ctx, w.name, 3)), github.Gone, "#3")
	failsWith(t, errorOf(c.Issue(ctx, w.name, 4)), github.NotFound, "#4")

	must(c.Pull(ctx, w.name, 2))(t)
	must(c.CreateReview(ctx, w.name, 2, github.NewReview{Event: github.Approve}))(t)
	must(github.Collect(c.Reviews(ctx, w.name, 2)))(t)
}

func callAdvisories(t *testing.T, w world) {
	c, ctx := w.client, t.Context()
	const id, vector = "GHSA-2222-3333-4444", "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"
	report := github.Report{Summary: "Flaw", Description: "Details", Severity: vuln.Medium, CWEs: []vuln.CWE{22}}
	w.repo.SetPrivateReporting(false)
	failsWith(t, errorOf(c.SubmitReport(ctx, w.name, report)), github.Forbidden, "report")
	w.repo.SetPrivateReporting(true)
	must(c.PrivateReporting(ctx, w.name))(t)
	must(c.SubmitReport(ctx, w.name, report))(t)
	w.repo.SetReportTemplate("Impact")
	failsWith(t, errorOf(c.SubmitReport(ctx, w.name, report)), github.Invalid, "Impact")

	w.repo.AddAdvisory(githubtest.Advisory{ID: id})
	w.repo.AddAdvisory(githubtest.Advisory{State: github.AdvisoryWithdrawn})
	must(c.Advisory(ctx, w.name, id))(t)
	check(t, c.RequestCVE(ctx, w.name, id))
	must(c.UpdateAdvisory(ctx, w.name, id, github.AdvisoryUpdate{
		State: github.AdvisoryPublished, Summary: "Flaw", Description: "Details", CVE: "CVE-2026-1000", Vector: vector, CWEs: []vuln.CWE{22},
		Vulnerabilities: []github.Vulnerability{{Affected: "< 2", Patched: "2", Functions: []string{"Open"}}},
		Credits:         []github.Credit{{Login: "reporter", Type: "finder"}}, Collaborators: []string{"reporter"},
	}))(t)
	must(c.CreateAdvisoryComment(ctx, w.name, id, "Thanks"))(t)
	must(github.Collect(c.AdvisoryComments(ctx, w.name, id)))(t)
	must(github.Collect(c.RepoAdvisories(ctx, w.name, "")))(t)

	w.hub.PutGlobalAdvisory(githubtest.GlobalAdvisory{Withdrawn: w.hub.Now()})
	w.hub.PutGlobalAdvisory(githubtest.GlobalAdvisory{
		CVE: "CVE-2026-1000", Vector: vector, Score: 9.8, CWEs: []string{"CWE-22"}, Packages: []github.Package{{Name: "gateway"}},
	})
	w.hub.SetPageSize(1)
	must(github.Collect(c.Advisories().Read(ctx, w.hub.Now().Add(-time.Hour))))(t)
}
