package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"docket/internal/llm/llmtest"
)

// A sink takes whatever docket posts to it.
type sink struct {
	*httptest.Server
	posts atomic.Int32
}

func startSink() *sink {
	s := new(sink)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		s.posts.Add(1)
		fmt.Fprint(w, "{}")
	}))
	return s
}

// startModel returns a model that answers at once, and the settings that name it.
func startModel() (_ *llmtest.Server, settings string) {
	model := llmtest.Start()
	model.Say(`{"verdict":"needs_changes","confidence":0.9,"reasoning":"No version.",` +
		`"suggested_action":{"classes":["respond"],"body":"Which version?"}}`)
	return model, fmt.Sprintf("llm:\n  runner: openai-compatible\n  base_url: %q\n  daily_tokens: 0\n", model.URL)
}

// timeOpinions times one pass of second opinions on the workspace's open cases.
func (v *visit) timeOpinions(ctx context.Context) {
	model, settings := startModel()
	defer model.Close()
	v.configure(settings + "  second_opinion: true\n")
	v.once(ctx, "`run` that asks for 20 second opinions", "run")
	v.expect("second opinions", len(model.Requests()), 20)
}

// timeNotifications times digests of the workspace's cases, each to a chat, a webhook and a program.
func (v *visit) timeNotifications(ctx context.Context) {
	listener := startSink()
	defer listener.Close()
	v.setenv("CHAT_URL", "ntfy://"+listener.Listener.Addr().String()+"/desk?scheme=http")
	v.setenv("HOOK_URL", listener.URL)
	v.setenv("HOOK_SECRET", webhookSecret)
	v.configure(`watch: {feeds: [news.jsonl], limit: 0}
notify:
  channels:
    chat: {url_env: CHAT_URL}
    hook: {webhook_env: HOOK_URL, secret_env: HOOK_SECRET}
    program: {command: [cat]}
`)
	digests := 0
	notify := func(int) (cost, error) {
		digests++
		v.write("news.jsonl", fmt.Sprintf(`{"id": "CVE-2098-%04d", "description": "An overflow in the parser."}`, digests))
		return v.timeCommand(ctx, "run")
	}
	v.measureAll("first `run` with three channels", cliDoor, 1, notify)
	v.measure("`run` that tells them of one new case", cliDoor, notify)
	v.expect("notifications over HTTP", int(listener.posts.Load()), 2*digests)
	v.command(ctx, "test the channels", "doctor", "--notify")
}
