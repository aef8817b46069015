package githubtest

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

// ClientSecret is that of the one OAuth app that a [SignIn] knows.
const ClientSecret = "app secret"

// A SignIn is a fake of GitHub's web flow for OAuth apps, at the paths of an
// Enterprise Server. It signs in one person at a time, without asking.
type SignIn struct {
	// URL is the base URL of its API, which knows only who is signed in.
	URL string

	listener  *httptest.Server
	challenge atomic.Pointer[string]
	user      atomic.Pointer[string]
}

// StartSignIn starts a server. The caller must close it.
func StartSignIn() *SignIn {
	s, mux := new(SignIn), http.NewServeMux()
	mux.HandleFunc("GET /login/oauth/authorize", s.authorize)
	mux.HandleFunc("POST /login/oauth/access_token", s.exchange)
	mux.HandleFunc("GET /api/v3/user", s.identify)
	s.listener = httptest.NewServer(mux)
	s.URL = s.listener.URL + "/api/v3"
	return s
}

// Close stops the server.
func (s *SignIn) Close() { s.listener.Close() }

// SetUser says who is at the browser from now on.
func (s *SignIn) SetUser(login string, id int) {
	s.user.Store(new(fmt.Sprintf(`{"login":%q,"id":%d,"type":"User"}`, login, id)))
}

func (s *SignIn) authorize(w http.ResponseWriter, r *http.Request) {
	s.challenge.Store(new(r.FormValue("code_challenge")))
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=granted&state="+r.FormValue("state"), http.StatusFound)
}

func (s *SignIn) exchange(w http.ResponseWriter, r *http.Request) {
	sum, challenge := sha256.Sum256([]byte(r.FormValue("code_verifier"))), s.challenge.Load()
	proven := challenge != nil && *challenge == base64.RawURLEncoding.EncodeToString(sum[:])
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
	if !proven || r.FormValue("code") != "granted" || r.FormValue("client_secret") != ClientSecret {
		fmt.Fprint(w, "error=bad_verification_code")
		return
	}
	fmt.Fprint(w, "access_token=issued&scope=&token_type=bearer")
}

func (s *SignIn) identify(w http.ResponseWriter, r *http.Request) {
	user := s.user.Load()
	if user == nil || r.Header.Get("Authorization") != "Bearer issued" {
		http.Error(w, `{"message":"Bad credentials"}`, http.StatusUnauthorized)
		return
	}
	fmt.Fprint(w, *user)
}
