package notify_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/internal/notify"
)

const (
	hostile = "@everyone @room <!channel> <b>x</b> [y](https://example.org) *z*\n.\nBcc: a@example.org"
	secret  = "sEcReTsEcReTsEcReTsEcReT"
)

// A recorder stands in for every service, and for the network on the way to it.
type recorder struct {
	status int
	answer string
	seen   strings.Builder
	// requests holds the method and address of each.
	requests []string
}

func (r *recorder) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	r.seen.WriteString(strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&", `\\`, `\`).Replace(string(body)))
	w.Header().Set("Location", "http://127.0.0.1/elsewhere")
	w.Header().Set("Retry-After", "90")
	w.WriteHeader(r.status)
	_, _ = io.WriteString(w, r.answer)
}

func (r *recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	r.requests = append(r.requests, req.Method+" "+req.URL.String())
	if r.status == 0 {
		return nil, &net.OpError{Op: "read", Err: os.ErrDeadlineExceeded}
	}
	w := httptest.NewRecorder()
	if req.Body == nil {
		req.Body = http.NoBody
	}
	r.ServeHTTP(w, req)
	return w.Result(), nil
}

// newRecorder takes the network's place, since the hosts of three services are fixed.
func newRecorder(t *testing.T) *recorder {
	t.Helper()
	fake, original := &recorder{}, http.DefaultTransport
	http.DefaultTransport = fake
	t.Cleanup(func() { http.DefaultTransport = original })
	return fake
}

func deliver(t *testing.T, address, text string) error {
	t.Helper()
	service, err := notify.ParseService(address)
	if err != nil {
		t.Fatal(err)
	}
	return service.Deliver(t.Context(), "key", notify.Digest{Title: "docket: 1 opened.", Text: text})
}

func TestOutsideTextStaysTextInEachService(t *testing.T) {
	const host = "127.0.0.1"
	fake := newRecorder(t)

	for _, test := range []struct {
		address, answer string
		status          int
		want, unwanted  string
	}{
		{"https://hooks.slack.com/services/T00000000/B00000000/" + secret, "ok", 200, "&lt;!channel&gt;", "@everyone"},
		{"slack://xoxb:123456789012-1234567890123-" + secret + "@C001", `{"ok":true}`, 200, "&lt;!channel&gt;", `"ts"`},
		{"https://discord.com/api/webhooks/123/" + secret + "?json=yes", "", 204, `\[y\](https://example.org) \*z\*`, "@everyone"},
		{"discord://" + secret + "@123?JSON=yes", "", 204, `{"content":"@`, "@everyone"},
		{"telegram://123:" + secret + "@telegram?chats=7&ParseMode=HTML", `{"ok":true}`, 200, `"disable_web_page_preview":true`, "parse_mode"},
		{"telegram://123:" + secret + "@telegram?chats=7&title=T", `{"ok":true}`, 200, "<b>x</b>", "parse_mode"},
		{"matrix://:" + secret + "@" + host + "?disableTLS=yes&rooms=!r:example.org", `{"room_id":"!r:example.org"}`, 200, `"m.text"`, "@room"},
		{"ntfy://" + host + "/" + secret + "?scheme=http", "{}", 200, hostile, "\u2060"},
	} {
		*fake = recorder{status: test.status, answer: test.answer}
		err := deliver(t, test.address, hostile)
		if seen := fake.seen.String(); err != nil || !strings.Contains(seen, test.want) || strings.Contains(seen, test.unwanted) {
			t.Errorf("%s: %v; it was sent %s", test.address, err, seen)
		}
		*fake = recorder{status: test.status, answer: test.answer}
		if err := deliver(t, test.address, strings.Repeat("a <long> list\n", 900)); err != nil || !strings.Contains(fake.seen.String(), "lines left out") {
			t.Errorf("%s, with a long text: %v", test.address, err)
		}
		wantOneAttempt(t, fake, test.address)
	}
}

// wantOneAttempt requires that a redirect, a refusal or a lost answer ends a delivery.
func wantOneAttempt(t *testing.T, fake *recorder, address string) {
	t.Helper()
	for _, status := range []int{0, 302, 307, 403, 429, 503} {
		*fake = recorder{status: status, answer: `{"ok":true,"echo":"` + secret + `"}`}
		err := deliver(t, address, "text")
		failure, ok := errors.AsType[*notify.Error](err)
		switch {
		case !ok || strings.Contains(err.Error(), secret) || len(fake.requests) != 1:
			t.Errorf("%s, answered %d: %v, after %q", address, status, err, fake.requests)
		case status == http.StatusTooManyRequests && failure.RetryAfter != 90*time.Second:
			t.Errorf("%s asked for 90 s of rest, and gets %s", address, failure.RetryAfter)
		}
	}
}

func TestMatrixSignsInAndNamesEachMessage(t *testing.T) {
	const root = "https://127.0.0.1/_matrix/client/v3/"
	fake := newRecorder(t)
	send := "PUT " + root + "rooms/%21r:example.org/send/m.room.message/" + notify.DeliveryID("key")
	for address, want := range map[string][]string{
		"matrix://bot:" + secret + "@127.0.0.1?rooms=team:example.org": {"POST " + root + "login", "POST " + root + "join/%23team:example.org", send},
		"matrix://:" + secret + "@127.0.0.1":                           {"GET " + root + "joined_rooms", send},
	} {
		*fake = recorder{status: http.StatusOK, answer: `{"access_token":"t","room_id":"!r:example.org","joined_rooms":["!r:example.org"]}`}
		if err := deliver(t, address, "text"); err != nil || !slices.Equal(fake.requests, want) {
			t.Errorf("%s: %v, after %q", address, err, fake.requests)
		}
	}
	*fake = recorder{status: http.StatusOK, answer: `{"joined_rooms":[]}`}
	if err := deliver(t, "matrix://:"+secret+"@127.0.0.1", "text"); err == nil {
		t.Error("a message that reached no room counts as sent")
	}
}

func TestMailIsPlainText(t *testing.T) {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	mail := make(chan string, 1)
	go func() { mail <- receiveMail(listener) }()
	if err := deliver(t, fmt.Sprintf("smtp://%s/?from=a@example.org&to=b@example.org&usehtml=yes&starttls=no", listener.Addr()), hostile); err != nil {
		t.Fatal(err)
	}
	header, body, _ := strings.Cut(<-mail, "\n\n")
	if !strings.Contains(header, "text/plain") || !strings.Contains(header, "Subject: docket: 1 opened.") || !strings.Contains(body, "\n..\nBcc:") {
		t.Errorf("the mail is %q and %q", header, body)
	}
}

func receiveMail(listener net.Listener) (mail string) {
	conn, err := listener.Accept()
	if err != nil {
		return ""
	}
	defer conn.Close()
	answer := func(line string) { _, _ = io.WriteString(conn, line+"\r\n") }
	answer("220 ready")
	for lines, inData := bufio.NewScanner(conn), false; lines.Scan(); {
		switch line := lines.Text(); {
		case inData && line != ".":
			mail += line + "\n"
		case line == "DATA":
			inData = true
			answer("354 go on")
		case line == "QUIT":
			answer("221 bye")
			return mail
		default:
			inData = false
			answer("250 ok")
		}
	}
	return mail
}

func TestUnknownServiceIsRefusedWithoutItsAddress(t *testing.T) {
	for _, address := range []string{"generic://" + secret, "slack://%zz" + secret, secret} {
		if _, err := notify.ParseService(address); err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: %v", address, err)
		}
	}
}
