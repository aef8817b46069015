package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
)

// A server is a running docket serve, and an admin's way in.
type server struct {
	*visit
	cmd            *exec.Cmd
	address, token string
}

// serve runs docket serve while work lasts, and notes its peak memory.
func (v *visit) serve(ctx context.Context, work func(*server)) {
	v.step(func() error {
		token, err := v.program(ctx, v.docket, "token", "create", "bench", "--role", "admin", "--confidential").Output()
		if err != nil {
			return fmt.Errorf("make a token: %w", err)
		}
		s := &server{visit: v, token: strings.TrimSpace(string(token))}
		if err := s.start(ctx); err != nil {
			return err
		}
		work(s)
		v.note("peak memory of `serve`", noDoor, megabytes(memoryOf(s.cmd.Process.Pid, "VmHWM")))
		return errors.Join(v.err, s.cmd.Process.Signal(syscall.SIGTERM), s.cmd.Wait())
	})
}

// start returns once the server has logged the free port that it took.
func (s *server) start(ctx context.Context) error {
	s.cmd = s.program(ctx, s.docket, "serve", "--listen", "127.0.0.1:0")
	log, err := s.cmd.StderrPipe()
	if err != nil {
		return err
	}
	if err := s.cmd.Start(); err != nil {
		return err
	}
	listening := regexp.MustCompile(`url=http://(\S+)$`)
	var logged strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(log, &logged)); lines.Scan(); {
		if found := listening.FindStringSubmatch(lines.Text()); found != nil {
			s.address = found[1]
			go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the server
			return nil
		}
	}
	return errors.Join(fmt.Errorf("docket serve did not start:\n%s", &logged), s.cmd.Wait())
}

// ask sends a request, and copies an answer of success to w.
func (s *server) ask(ctx context.Context, method, path, body string, w io.Writer) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	if doorOf(path) == webDoor {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := http.DefaultTransport.RoundTrip(request) // which follows no redirect
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusSeeOther {
		return nil, fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	_, err = io.Copy(w, response.Body)
	return response.Header, err
}

func doorOf(path string) door {
	if strings.HasPrefix(path, apiRoot) || path == "/metrics" {
		return apiDoor
	}
	return webDoor
}

const apiRoot = "/api/v1/"

// get times a page or a reading call of the API.
func (s *server) get(ctx context.Context, feature, path string) {
	s.gets(ctx, feature, func(int) string { return path })
}

// gets is [server.get] for a path that differs from call to call. A page that
// is worked out in the background is asked for until it is whole.
func (s *server) gets(ctx context.Context, feature string, path func(n int) string) {
	s.measure(feature, doorOf(path(0)), maxCalls, func(n int) (cost, error) {
		return elapsed(func() error {
			for {
				header, err := s.ask(ctx, http.MethodGet, path(n), "", io.Discard)
				if err != nil || header.Get("Refresh") == "" {
					return err
				}
				time.Sleep(20 * time.Millisecond)
			}
		})
	})
}

// post times a change to a case through the API.
func (s *server) post(ctx context.Context, feature string, most int, id func(n int) string, verb, body string) {
	s.measure(feature, apiDoor, most, func(n int) (cost, error) {
		return s.timePost(ctx, apiRoot+"cases/"+id(n)+"/"+verb, body)
	})
}

// submit times a change to a case through a page's form.
func (s *server) submit(ctx context.Context, feature string, most int, id func(n int) string, verb string, form url.Values) {
	s.measure(feature, webDoor, most, func(n int) (cost, error) {
		var shown strings.Builder
		var c struct {
			Version int `json:"version"`
		}
		if _, err := s.ask(ctx, http.MethodGet, apiRoot+"cases/"+id(n), "", &shown); err != nil {
			return cost{}, err
		}
		if err := json.Unmarshal([]byte(shown.String()), &c); err != nil {
			return cost{}, err
		}
		form.Set("case", fmt.Sprint(id(n), "@", c.Version))
		return s.timePost(ctx, "/do/"+verb, form.Encode())
	})
}

func (s *server) timePost(ctx context.Context, path, body string) (cost, error) {
	return elapsed(func() error {
		_, err := s.ask(ctx, http.MethodPost, path, body, io.Discard)
		return err
	})
}
