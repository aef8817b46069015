package feedtest_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"docket/internal/feed/feedtest"
)

func askNVD(t *testing.T, fake *feedtest.Server, query string, keys ...string) *httptest.ResponseRecorder {
	req := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/rest/json/cves/2.0?"+query, nil)
	for _, key := range keys {
		req.Header.Add("apiKey", key)
	}
	answer := httptest.NewRecorder()
	fake.ServeHTTP(answer, req)
	return answer
}

func TestNVDRefusesWhatTheRealOneDoes(t *testing.T) {
	const start = "lastModStartDate=2026-01-01T00:00:00.000"
	fake := feedtest.New(feedtest.Options{})
	if got := askNVD(t, fake, start+"&lastModEndDate=2026-05-01T00:00:00.000"); got.Code != http.StatusOK {
		t.Errorf("120 days: status %d", got.Code)
	}
	for name, got := range map[string]*httptest.ResponseRecorder{
		"over 120 days":  askNVD(t, fake, start+"&lastModEndDate=2026-05-01T00:00:00.001"),
		"half a pair":    askNVD(t, fake, start),
		"unescaped plus": askNVD(t, fake, start+"+00:00&lastModEndDate=2026-01-02T00:00:00.000"),
		"large page":     askNVD(t, fake, "resultsPerPage=2001"),
		"empty key":      askNVD(t, fake, "", ""),
	} {
		if got.Code != http.StatusNotFound || got.Header().Get("Message") == "" {
			t.Errorf("%s: status %d, message %q", name, got.Code, got.Header().Get("Message"))
		}
	}
}

func TestNVDLimitsItsRate(t *testing.T) {
	for allowed, keys := range map[int][]string{5: nil, 50: {"key"}} {
		now := time.Date(2026, time.September, 1, 0, 0, 0, 0, time.UTC)
		fake := feedtest.New(feedtest.Options{RateLimit: true, APIKey: "key", Now: func() time.Time { return now }})
		for i := range allowed + 1 {
			if got := askNVD(t, fake, "", keys...); (got.Code == http.StatusForbidden) != (i == allowed) {
				t.Errorf("request %d of %d allowed: status %d", i+1, allowed, got.Code)
			}
		}
		now = now.Add(31 * time.Second)
		if got := askNVD(t, fake, "", keys...); got.Code != http.StatusOK {
			t.Errorf("after a pause: status %d", got.Code)
		}
	}
}
