package gitcmd

import (
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestCloneTakesBranchesAndTagsOnly(t *testing.T) {
	source := newRepo(t)
	git(t, source, "branch", "-M", "main")
	git(t, source, "tag", "v1")
	git(t, source, "update-ref", "refs/pull/1/head", "HEAD")
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	var overstepped atomic.Bool
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { overstepped.Store(true) }))
	defer plain.Close()
	mux := http.NewServeMux()
	mux.Handle("/", &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + source, "GIT_HTTP_EXPORT_ALL=1"}})
	mux.Handle("/moved/", http.RedirectHandler(plain.URL+"/info/refs?service=git-upload-pack", http.StatusFound))
	mux.HandleFunc("/private/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			overstepped.Store(true)
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	server := httptest.NewTLSServer(mux)
	defer server.Close()
	home := t.TempDir()
	write(t, filepath.Join(home, "ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	write(t, filepath.Join(home, ".netrc"), "default login maintainer password secret\n")
	t.Setenv("HOME", home)
	getenv := func(name string) string {
		return map[string]string{"GIT_SSL_CAINFO": filepath.Join(home, "ca.pem"), "HOME": home}[name]
	}

	for _, from := range []string{source, server.URL + "/.git"} {
		dir := filepath.Join(t.TempDir(), "clone")
		if err := Clone(t.Context(), from, dir, getenv); err != nil {
			t.Fatal(err)
		}
		if got := git(t, dir, "for-each-ref", "--format=%(refname)"); got != "refs/heads/main\nrefs/tags/v1" {
			t.Errorf("%s gave the refs %q", from, got)
		}
	}
	for _, path := range []string{"/moved", "/private"} {
		if err := Clone(t.Context(), server.URL+path, filepath.Join(t.TempDir(), "clone"), getenv); err == nil || overstepped.Load() {
			t.Errorf("%s: sent credentials or left https (error %v)", path, err)
		}
	}
}

func TestCloneRefusesSources(t *testing.T) {
	for _, source := range []string{"", "relative", "--upload-pack=x", "ext::x", "host.invalid:path", "file:///absent", "http://host.invalid/x", "https://", "https://a:secret@host.invalid/x"} {
		if _, err := protocolOf(t.Context(), source); !errors.Is(err, ErrBadSource) {
			t.Errorf("%q: got %v", source, err)
		}
	}
	partial := newRepo(t)
	git(t, partial, "config", "remote.origin.promisor", "true")
	err := Clone(t.Context(), partial, filepath.Join(t.TempDir(), "clone"), func(string) string { return "" })
	if err == nil || !strings.Contains(err.Error(), "partial clone") {
		t.Errorf("partial clone: got %v", err)
	}
}
