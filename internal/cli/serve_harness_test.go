package cli_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const webhookSecret = "correct horse battery staple"

// A node is a "docket serve" process.
type node struct {
	t   *testing.T
	cmd *exec.Cmd
	url string

	mu  sync.Mutex
	log bytes.Buffer
}

// serve starts a server on a free port, and kills it with the test.
func (o *office) serve(args ...string) *node {
	o.t.Helper()
	return o.start(o.command(append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...))
}

func (o *office) start(server *exec.Cmd) *node {
	o.t.Helper()
	n := &node{t: o.t, cmd: server}
	n.cmd.Stderr = n
	if err := n.cmd.Start(); err != nil {
		o.t.Fatal(err)
	}
	o.t.Cleanup(func() {
		n.kill()
		if o.t.Failed() {
			logged := n.logged()
			o.t.Logf("the server's log ends:\n%s", logged[max(len(logged)-3000, 0):])
		}
	})
	n.url = n.site("desk")
	return n
}

func (n *node) Write(p []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.log.Write(p)
}

func (n *node) logged() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.log.String()
}

// site returns the URL at which the server says that a site listens.
func (n *node) site(name string) string {
	n.t.Helper()
	listening := regexp.MustCompile(`site\W+` + name + `\W+url\W+(http://[\d.:]+)`)
	eventually(n.t, "the server listens", func() bool { return listening.MatchString(n.logged()) })
	return listening.FindStringSubmatch(n.logged())[1]
}

func (n *node) kill() {
	_ = n.cmd.Process.Kill() // it may have ended
	_ = n.cmd.Wait()
}

// stop requires a clean end on SIGTERM.
func (n *node) stop() {
	n.t.Helper()
	if err := n.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		n.t.Fatal(err)
	}
	if err := n.cmd.Wait(); err != nil {
		n.t.Fatalf("the server ended with %v", err)
	}
}

// A response has a code of 0 if none came.
type response struct {
	code   int
	header http.Header
	body   string
}

func (n *node) request(method, url string, header http.Header, body string) response {
	r, err := http.NewRequestWithContext(n.t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		return response{body: err.Error()}
	}
	r.Header = header
	reply, err := http.DefaultClient.Do(r)
	if err != nil {
		return response{body: err.Error()}
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body) // the status line is the acknowledgement
	return response{reply.StatusCode, reply.Header, string(text)}
}

// deliver sends a signed delivery.
func (n *node) deliver(event, id, payload string) response {
	mac := hmac.New(sha256.New, []byte(webhookSecret))
	mac.Write([]byte(payload))
	return n.request(http.MethodPost, n.url+"/webhook", http.Header{
		"Content-Type": {"application/json"}, "X-Github-Event": {event}, "X-Github-Delivery": {id},
		"X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", mac.Sum(nil))},
	}, payload)
}

// open delivers the opening of an issue of acme/gateway.
func (n *node) open(number int) response {
	return n.deliver("issues", fmt.Sprint("delivery-", number), openedIssue(number, "It stops."))
}

func openedIssue(number int, body string) string {
	return fmt.Sprintf(`{"action":"opened","repository":{"full_name":"acme/gateway"},"sender":{"login":"reporter"},"unread":"only in the raw body",`+
		`"issue":{"number":%[1]d,"title":"Issue %[1]d","body":%[2]q,"state":"open","user":{"login":"reporter"},"author_association":"NONE",`+
		`"updated_at":"2026-01-02T03:04:05Z"}}`, number, body)
}

func (r response) want(t *testing.T, code int, parts ...string) {
	t.Helper()
	if r.code != code {
		t.Fatalf("answered %d %s, want %d", r.code, r.body, code)
	}
	wantText(t, r.body, parts...)
}

// eventually waits for what another process does.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
