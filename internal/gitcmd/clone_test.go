package gitcmd

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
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

	around := newRepo(t) // whose configuration must not count
	git(t, around, "config", "url."+plain.URL+".insteadOf", server.URL)

	for i, from := range []string{source, server.URL + "/.git"} {
		dir := filepath.Join(around, strconv.Itoa(i))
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

// Git keeps real time, so the minute is shortened here.
func TestCloneGivesUpOnAStall(t *testing.T) {
	t.Parallel()
	t.Run("before it is connected", func(t *testing.T) {
		t.Parallel()
		mute := httptest.NewUnstartedServer(nil)
		defer mute.Close()
		err := clone(t.Context(), "https://"+mute.Listener.Addr().String(), filepath.Join(t.TempDir(), "clone"), func(string) string { return "" }, patience{answer: time.Second, stall: time.Minute})
		if err == nil || !strings.Contains(err.Error(), "no answer within 1 s") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("in the transfer", func(t *testing.T) {
		t.Parallel()
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
				_, _ = fmt.Fprintf(w, "001e# service=git-upload-pack\n0000003e%040d refs/heads/main\x00\n0000", 1)
				return
			}
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}))
		defer server.Close()
		authority := filepath.Join(t.TempDir(), "ca.pem")
		write(t, authority, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
		getenv := func(name string) string { return map[string]string{"GIT_SSL_CAINFO": authority}[name] }
		err := clone(t.Context(), server.URL, filepath.Join(t.TempDir(), "clone"), getenv, patience{answer: time.Minute, stall: time.Second})
		if err == nil || !strings.Contains(err.Error(), "too slow") {
			t.Errorf("got %v", err)
		}
	})
}

func TestACloneThatIsStoppedLeavesNoHelperConnected(t *testing.T) {
	t.Parallel()
	mute, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	dir, ended := filepath.Join(t.TempDir(), "clone"), make(chan error, 1)
	go func() {
		defer mute.Close()
		ended <- Clone(ctx, "https://"+mute.Addr().String(), dir, func(string) string { return "" })
	}()
	helper, err := mute.Accept()
	if err != nil {
		t.Fatalf("git did not connect: %v", <-ended)
	}
	defer helper.Close()
	stop()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if err := helper.SetReadDeadline(time.Now().Add(20 * time.Second)); err != nil {
		t.Fatal(err)
	}
	if _, err := io.Copy(io.Discard, helper); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("git's helper is still connected")
	}
}

func TestCloneAllowsAStallOfAMinute(t *testing.T) {
	tools := t.TempDir()
	if err := os.WriteFile(filepath.Join(tools, "git"), []byte("#!/bin/sh\necho \"$@\" >&2\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", tools)
	err := Clone(t.Context(), "https://127.0.0.1/", filepath.Join(t.TempDir(), "clone"), func(string) string { return "" })
	if err == nil || !strings.Contains(err.Error(), " http.lowSpeedLimit=1000 -c http.lowSpeedTime=60 ") {
		t.Errorf("git was started as: %v", err)
	}
}
