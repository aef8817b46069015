package main

import (
	"bufio"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"docket/internal/cases"
)

const (
	webhookSecret = "a secret for the benchmark"
	senders       = 32
	// Of a delivery, nearly all is the issue's text, which is redacted and stored.
	deliverySize, deliveryText = 8 << 10, 7500
)

// timeWebhook times a flood of deliveries, each of which opens another issue.
func (v *visit) timeWebhook(ctx context.Context) {
	v.hub.AddRepo(ownRepo)
	v.setenv("DOCKET_WEBHOOK_SECRET", webhookSecret)
	// The caps are raised and not turned off, so that every delivery is counted.
	v.configure("intake: {repos: [" + ownRepo + "], max_events_per_author_per_poll: 10000000}\nwebhooks: {max_events_per_minute: 10000000}")
	v.serve(ctx, func(s *server) { s.step(func() error { return s.flood(ctx) }) })
}

func (s *server) flood(ctx context.Context) error {
	requests := signedDeliveries(s.deliveries)
	start := time.Now()
	rate := func() string { return fmt.Sprintf("%.0f a second", float64(s.deliveries)/time.Since(start).Seconds()) }
	waits, err := deliver(ctx, s.address, requests)
	if err != nil {
		return err
	}
	slices.Sort(waits)
	s.note("accepted and synced", webhookDoor, rate()+", p99 "+rounded(waits[len(waits)*99/100]))
	for filed := 0; filed < s.deliveries; time.Sleep(50 * time.Millisecond) {
		if filed, err = s.countIssues(ctx); err != nil {
			return err
		}
	}
	s.note("taken on to cases", webhookDoor, rate())
	return nil
}

func (s *server) countIssues(ctx context.Context) (int, error) {
	var answer strings.Builder
	if _, err := s.ask(ctx, http.MethodGet, apiRoot+"cases?limit=1&state=all&kind="+string(cases.KindIssue), "", &answer); err != nil {
		return 0, err
	}
	var page struct {
		Total int `json:"total"`
	}
	err := json.Unmarshal([]byte(answer.String()), &page)
	return page.Total, err
}

// signedDeliveries signs the deliveries beforehand, since the senders share the server's
// processors. Each opens another issue, whose text holds a token to redact.
func signedDeliveries(n int) [][]byte {
	const prose = `After the upgrade the gateway drops the second request on a kept connection, and the log shows a reset. ` +
		`Steps: start it with the sample key file, send two calls to https://example.com/v1/tools, and read the trace.\n`
	requests := make([][]byte, n)
	for i := range requests {
		text := fmt.Sprintf(`Report %d, with ghp_%036d. %s`, i, i, strings.Repeat(prose, deliveryText/len(prose)))
		body := fmt.Appendf(nil, `{"action":"opened","repository":{"full_name":%[4]q},"sender":{"login":"reporter%[1]d"},`+
			`"issue":{"number":%[2]d,"title":"Connection reset %[2]d","state":"open","user":{"login":"reporter%[1]d"},`+
			`"author_association":"NONE","updated_at":"2026-01-02T03:04:05Z","body":"%[3]s"},"unread":[""`, i%500, i+1, text, ownRepo)
		for len(body) < deliverySize {
			body = append(body, `,{"url":"https://example.com/repos/acme/gateway"}`...)
		}
		body = append(body, "]}"...)
		mac := hmac.New(sha256.New, []byte(webhookSecret))
		mac.Write(body)
		requests[i] = fmt.Appendf(nil, "POST /webhook HTTP/1.1\r\nHost: docket\r\nContent-Type: application/json\r\nContent-Length: %d\r\n"+
			"X-GitHub-Event: issues\r\nX-GitHub-Delivery: delivery-%d\r\nX-Hub-Signature-256: sha256=%x\r\n\r\n%s", len(body), i, mac.Sum(nil), body)
	}
	return requests
}

// deliver returns how long each request waited, and fails unless all were accepted.
func deliver(ctx context.Context, address string, requests [][]byte) ([]time.Duration, error) {
	waits := make([]time.Duration, len(requests))
	group, ctx := errgroup.WithContext(ctx)
	for sender := range senders {
		group.Go(func() error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if err != nil {
				return err
			}
			defer conn.Close()
			replies := bufio.NewReader(conn)
			for i := sender; i < len(requests) && ctx.Err() == nil; i += senders {
				start := time.Now()
				if err := exchange(conn, replies, requests[i]); err != nil {
					return err
				}
				waits[i] = time.Since(start)
			}
			return ctx.Err()
		})
	}
	return waits, group.Wait()
}

func exchange(conn io.Writer, replies *bufio.Reader, request []byte) error {
	if _, err := conn.Write(request); err != nil {
		return err
	}
	reply, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusAccepted {
		err = fmt.Errorf("a delivery was not accepted: %s %s", reply.Status, body)
	}
	return err
}
