package cli_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"docket/internal/feed/feedtest"
)

// declared promises a body of a size, and sends none.
func declared(size int64) feedtest.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	}
}

// endless sends spaces until the client hangs up.
func endless(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
	spaces := bytes.Repeat([]byte(" "), 1<<20)
	for {
		if _, err := w.Write(spaces); err != nil {
			return
		}
	}
}

func roundAndRound(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
	http.Redirect(w, r, r.URL.Path, http.StatusFound)
}

func TestAnAnswerPastALimitIsRefusedCheaply(t *testing.T) {
	t.Parallel()
	page := func(total int, entries ...string) feedtest.Fault {
		return feedtest.Body(fmt.Sprintf(`{"startIndex":0,"totalResults":%d,"vulnerabilities":[%s]}`, total, strings.Join(entries, "")))
	}
	const record = `{"cve":{"id":"CVE-2099-1001","x":`
	bomb := feedtest.Body(packedSpaces(t))
	manyChanges := numbered(time.Now().UTC().Format(time.RFC3339)+",GO-2099-%d\n", 1001)
	for _, tt := range []struct {
		name, feed, path string
		fault            feedtest.Fault
		want             string
	}{
		{"huge page", "nvd", "", declared(128<<20 + 1), "128 MiB"},
		{"endless page", "nvd", "", endless, "128 MiB"},
		{"crowded page", "nvd", "", page(1, strings.Repeat("0,", 10<<20), "0"), "10,000 records"},
		{"many results", "nvd", "", page(5_000_001, record, "0}}"), "limit of 5000000"},
		{"huge record in a page", "nvd", "", page(1, record, `"`, strings.Repeat("a", 16<<20), `"}}`), "16 MiB"},
		{"deep record in a page", "nvd", "", page(1, record, strings.Repeat("[", 64), strings.Repeat("]", 64), "}}"), "64 levels"},
		{"crowded record in a page", "nvd", "", page(1, record, `0,"affected":[`, strings.Repeat("{},", 4<<20), "{}]}}"), "200,000 objects"},
		{"endless redirects", "nvd", "", roundAndRound, "too many redirects"},
		{"long pause", "nvd", "", feedtest.Status(http.StatusTooManyRequests, 6*time.Minute), "a pause of 6m"},
		{"endless meta", "nvd:recent", ".meta", endless, "1 MiB"},
		{"huge bulk file", "nvd:recent", ".gz", declared(512<<20 + 1), "512 MiB"},
		{"gzip bomb as a bulk file", "nvd:recent", ".gz", bomb, "larger than the limit"},
		{"huge list of changes", "osv:Go", ".csv", declared(1<<30 + 1), "1024 MiB"},
		{"unreadable list of changes", "osv:Go", ".csv", feedtest.Body(manyChanges + strings.Repeat("x\n", 101)), "not a list of times"},
		{"endless advisory", "osv:Go", ".json", endless, "16 MiB"},
		{"huge archive", "osv:Go", ".zip", declared(8<<30 + 1), "8192 MiB"},
		{"endless catalog", "kev", "", endless, "128 MiB"},
		{"gzip bomb as scores", "epss", "", bomb, "128 MiB"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			server := feedtest.Start(t, feedtest.Options{})
			server.PutCVEs(feedtest.CVE{ID: "CVE-2099-1001"})
			server.PutAdvisories(feedtest.Advisory{ID: "GO-2099-1", Ecosystem: "Go"})
			if tt.path == ".zip" {
				server.Inject(".csv", feedtest.Body(manyChanges))
			}
			server.Inject(tt.path, feedtest.Always(tt.fault)...)
			o := newOffice(t, fmt.Sprintf("watch: {feeds: [%q], keywords: [mcp], endpoints: {nvd: %[2]q, nvd_bulk: %[2]q, osv: %[2]q, kev: %[2]q, epss: %[2]q}}",
				tt.feed, server.URL))
			o.wantLimit(tt.want, "run")
		})
	}
}

func TestAnEndlessAnswerOfGitHubOrAModelIsRefusedCheaply(t *testing.T) {
	t.Parallel()
	server := feedtest.Start(t, feedtest.Options{})
	server.Inject("", feedtest.Always(endless)...)

	tr := triageIn(newOffice(t, ""), "")
	tr.file("It stops.")
	tr.write("docket.yml", fmt.Sprintf("intake: {repos: [acme/gateway]}\nllm: {runner: openai-compatible, base_url: %q}", server.URL))
	tr.wantLimit("over 1 MiB", "run")
	tr.env["GITHUB_API_URL"] = server.URL
	tr.wantLimitWithin(2*memoryCap, "64 MiB", "run") // a pass makes several requests
}
