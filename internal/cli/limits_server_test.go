package cli_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/internal/testkit"
)

func (o *office) serveCapped() *node {
	o.t.Helper()
	return o.start(testkit.Cap(o.t, o.command("serve", "--listen", "127.0.0.1:0"), memoryCap))
}

func TestTheWebhookRefusesWhatIsPastItsLimits(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "intake: {repos: [acme/gateway]}\nwebhooks: {max_events_per_minute: 1}")
	hooked(o)
	n := o.serveCapped()
	n.deliver("issues", "deep", `{"issue":{"x":`+strings.Repeat("[", 100_000)).want(t, 400)
	n.request(http.MethodGet, n.url+"/healthz", http.Header{"Padding": {strings.Repeat("a", 40<<10)}}, "").want(t, 431)

	// The refusal comes before the body, which is therefore never sent.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, n.url+"/webhook", strings.NewReader(strings.Repeat(" ", 25<<20+1)))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{"Expect": {"100-continue"}, "X-Hub-Signature-256": {"sha256=" + strings.Repeat("0", 64)}}
	reply, err := (&http.Transport{ExpectContinueTimeout: time.Minute, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("a body over 25 MiB is answered %s", reply.Status)
	}

	n.open(1).want(t, 202)
	n.open(2).want(t, 429)
	n.stop()
}

func TestTheDeskRefusesWhatIsPastItsLimits(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "watch: {feeds: [feed.json]}")
	o.write("feed.json", plainFeed(1))
	o.run(0, "run")
	o.run(0, "decide", "D-1", "out", "not ours")
	token := strings.TrimSpace(o.run(0, "token", "create", "bot", "--role", "triager").stdout)
	n := o.serveCapped()
	long := func(bytes int) string { return strings.Repeat("a", bytes+1) }
	for _, tt := range []struct {
		path, body string
		code       int
		want       string
	}{
		{"/api/v1/cases/D-1/note", `{"text":"a"}` + strings.Repeat(" ", 1<<20-len(`{"text":"a"}`)), 200, ""},
		{"/api/v1/cases/D-1/justify", `{"ground":"component_not_present","impact":"` + strings.Repeat("a", 4<<10) + `"}`, 200, ""},
		{"/api/v1/scope?description=" + strings.Repeat("a", 32<<10), "", 200, ""},

		{"/do/note", "case=D-1@1&text=" + long(1<<20), 413, "1 MiB"},
		{"/do/decide", numbered("case=D-%d@1&", 201), 400, "200 cases"},
		{"/api/v1/cases/D-1/note", `{"text":"` + long(1<<20) + `"}`, 413, "1 MiB"},
		{"/api/v1/cases/D-1/note", `{"text":"` + long(64<<10) + `"}`, 400, "64 KiB"},
		{"/api/v1/cases/D-1/note", `{"text":` + strings.Repeat("[", 100_000), 400, "the body"},
		{"/api/v1/cases/D-1/justify", `{"ground":"component_not_present","impact":"` + long(4<<10) + `"}`, 400, "4 KiB"},
		{"/api/v1/decisions", `{"disposition":"fixed","cases":[` + strings.Repeat(`{"id":"D-1"},`, 500) + `{"id":"D-1"}]}`, 400, "500 cases"},
		{"/api/v1/cases?limit=501", "", 400, "500"},
		{"/api/v1/cases?q=" + numbered("w%d+", 65), "", 400, "64 words"},
		{"/api/v1/scope?description=" + long(40<<10), "", 431, ""},
	} {
		method, header := http.MethodGet, http.Header{"Authorization": {"Bearer " + token}}
		if tt.body != "" {
			method = http.MethodPost
		}
		if strings.HasPrefix(tt.path, "/do/") {
			header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
		if got := n.request(method, n.url+tt.path, header, tt.body); got.code != tt.code || !strings.Contains(got.body, tt.want) {
			t.Errorf("%.40s is answered %d, want %d and %q:\n%.300s", tt.path, got.code, tt.code, tt.want, got.body)
		}
	}
	n.stop()
}

func TestAnAgentIsHeldToItsLimits(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "watch: {feeds: [feed.json]}")
	o.write("feed.json", plainFeed(1))
	o.run(0, "run")
	for range 17 {
		o.run(0, "note", "D-1", strings.Repeat("a ", 32<<10))
	}
	a := o.agentAt(testkit.Cap(t, o.command("mcp"), memoryCap))
	a.refused("search", `{"limit":201}`, "200")
	a.refused("propose", `{"case":"D-1","disposition":"in","reasoning":"`+strings.Repeat("a", 4<<10+1)+`"}`, "4 KiB")
	a.call("propose", `{"case":"D-1","disposition":"in","reasoning":"`+strings.Repeat("a", 4<<10)+`"}`)
	a.refused("show", `{"case":"D-1"}`, "the limit is 1024 KiB")

	o.stdin = `{"jsonrpc":"2.0","id":1,"method":"` + strings.Repeat("a", 17<<20)
	o.wantLimit("16 MiB", "mcp")
}

func TestTheLargestDeliveriesTakeTurnsUnderACap(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "intake: {repos: [acme/gateway]}")
	hooked(o)
	n := o.start(testkit.Cap(t, o.command("serve", "--listen", "127.0.0.1:0"), 600))
	padding := `,"padding":"` + strings.Repeat("a", 24_000_000) + `"}`
	var senders sync.WaitGroup
	codes := make([]int, 8)
	for i := range codes {
		senders.Go(func() {
			codes[i] = n.deliver("issues", fmt.Sprint("large-", i), strings.TrimSuffix(openedIssue(i+1, "It stops."), "}")+padding).code
		})
	}
	senders.Wait()
	if !slices.Contains(codes, 202) { // on a slow machine some are turned out
		t.Errorf("answered %v", codes)
	}
	n.open(9).want(t, 202)
	n.stop()
}
