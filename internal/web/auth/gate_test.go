package auth

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"testing/synctest"
	"time"
)

func TestWorkOnARequestIsCutOff(t *testing.T) {
	for method, want := range map[string]time.Duration{http.MethodGet: 30 * time.Second, http.MethodPost: 2 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			g := &Gate{origin: new(url.URL), mux: http.NewServeMux(), crossSite: http.NewCrossOriginProtection()}
			g.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
				<-r.Context().Done()
				w.WriteHeader(Status(r.Context().Err()))
			})
			w, began := httptest.NewRecorder(), time.Now()
			g.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, "http://localhost/", nil))
			if w.Code != http.StatusServiceUnavailable || time.Since(began) != want {
				t.Errorf("%s is answered %d after %v", method, w.Code, time.Since(began))
			}
		})
	}
}
