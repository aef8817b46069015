package notify_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/notify"
	"docket/internal/testkit"
)

func TestSignMatchesGitHubsVector(t *testing.T) {
	const want = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	if got := notify.Sign("It's a Secret to Everybody", []byte("Hello, World!")); got != want {
		t.Errorf("got %s", got)
	}
}

func TestWebhookFailuresHideTheAddress(t *testing.T) {
	requests := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests++
		w.Header().Set("Retry-After", "60")
		http.Redirect(w, r, "/elsewhere/"+secret, http.StatusTemporaryRedirect)
	}))
	hook := notify.Webhook{URL: server.URL + "/" + secret}
	_, redirected := hook.Post(t.Context(), notify.Delivery{})
	server.Close()
	_, unreachable := hook.Post(t.Context(), notify.Delivery{})
	for _, err := range []error{redirected, unreachable} {
		if failure, ok := errors.AsType[*notify.Error](err); !ok || failure.MaybeDelivered || strings.Contains(err.Error(), secret) {
			t.Errorf("got %#v", err)
		}
	}
	if failure, _ := errors.AsType[*notify.Error](redirected); requests != 1 || failure.RetryAfter != time.Minute {
		t.Errorf("%d requests, and %+v", requests, failure)
	}
	if (notify.Webhook{URL: "http://example.org/hook"}).Check() == nil {
		t.Error("plain http to another host is accepted")
	}
}

func TestProgram(t *testing.T) {
	t.Setenv("DOCKET_GITHUB_TOKEN", secret)
	shell := func(script string) notify.Program {
		return notify.Program{Path: "/bin/sh", Args: []string{"-c", script}}
	}
	if out, err := shell(`read -r line; echo "$line$DOCKET_GITHUB_TOKEN"`).Run(t.Context(), []byte("$(input)\n")); err != nil || string(out) != "$(input)\n" {
		t.Errorf("got %q, %v", out, err)
	}
	failing := shell(`echo "refused $KEY" >&2; exit 3`)
	failing.Env = []string{"KEY=" + secret}
	if _, err := failing.Run(t.Context(), nil); err == nil || err.Error() != "sh: exit status 3: refused $KEY" {
		t.Errorf("got %v", err)
	}
	slow := shell("exec sleep 60")
	slow.Timeout = 20 * time.Millisecond
	if _, err := slow.Run(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "was stopped") {
		t.Errorf("got %v", err)
	}
}

func TestASilentWebhookGets30Seconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		began := time.Now()
		_, err := notify.Webhook{URL: "https://hook.test", HTTP: testkit.ClientOf(t, silent)}.Post(t.Context(), notify.Delivery{})
		if failure, ok := errors.AsType[*notify.Error](err); !ok || !failure.MaybeDelivered || time.Since(began) != 30*time.Second {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}

func TestATemplatePastItsLimitLeavesThePlainText(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		huge, endless := filepath.Join(t.TempDir(), "huge"), filepath.Join(t.TempDir(), "endless")
		err := errors.Join(os.WriteFile(huge, nil, 0o600), os.Truncate(huge, 600<<20),
			os.WriteFile(endless, []byte("{{range 1000000000000}}{{$.Text}}{{end}}"), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{huge, endless} {
			if got, err := notify.Sample().InVoice(path); err == nil || !strings.Contains(err.Error(), "1 MiB") || got.Text != notify.Sample().Text {
				t.Errorf("%s gives %d bytes, and %v", path, len(got.Text), err)
			}
		}
	})
}
