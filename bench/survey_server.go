package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// A server is a running docket serve, and an admin's way in.
type server struct {
	*visit
	cmd            *exec.Cmd
	address, token string
	startup        time.Duration
}

// serve runs docket serve while work lasts, and notes its peak memory.
func (v *visit) serve(ctx context.Context, work func(*server)) {
	s := &server{visit: v, token: v.prepare(ctx, "token", "create", "bench", "--role", "admin", "--confidential")}
	v.step(func() error {
		start := time.Now()
		if err := s.start(ctx); err != nil {
			return err
		}
		s.startup = time.Since(start)
		s.settle()
		work(s)
		v.note("peak memory of `serve`", noDoor, megabytes(memoryOf(s.cmd.Process.Pid, "VmHWM")))
		return errors.Join(s.cmd.Process.Signal(syscall.SIGTERM), s.cmd.Wait())
	})
}

// start returns once the server has logged the free port that it took.
func (s *server) start(ctx context.Context) error {
	s.cmd = s.program(ctx, s.docket, "serve", "--listen", s.listen)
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

// settle waits until the server's first pass over its sources is done, which is
// when it stops using the processor.
func (s *server) settle() {
	const quiet = 500 * time.Millisecond // its queue looks for tasks more often
	for before, now := -1, 0; now != before; before, now = now, ticksOf(s.cmd.Process.Pid) {
		time.Sleep(quiet)
	}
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
		answer, _ := io.ReadAll(response.Body)
		reason := regexp.MustCompile(`(role="alert">|"error":).*`).Find(answer)
		return nil, fmt.Errorf("%s %s: %s: %s", method, path, response.Status, reason)
	}
	_, err = io.Copy(w, response.Body)
	return response.Header, err
}

func doorOf(path string) door {
	if strings.HasPrefix(path, apiRoot) || path == "/metrics" || path == "/healthz" {
		return apiDoor
	}
	return webDoor
}

const apiRoot = "/api/v1/"

// get times a page or a reading call of the API.
func (s *server) get(ctx context.Context, feature, path string) {
	s.gets(ctx, feature, func(int) string { return path })
}

// gets is [server.get] for a path that differs from call to call.
func (s *server) gets(ctx context.Context, feature string, path func(n int) string) {
	if s.err == nil {
		s.measure(feature, doorOf(path(0)), func(n int) (cost, error) { return s.timeRequest(ctx, http.MethodGet, path(n), "") })
	}
}

// timeRequest asks for a page that is worked out in the background until it is whole.
func (s *server) timeRequest(ctx context.Context, method, path, body string) (cost, error) {
	s.timed.add(method, path)
	return elapsed(func() error {
		for {
			header, err := s.ask(ctx, method, path, body, io.Discard)
			if err != nil || header.Get("Refresh") == "" {
				return err
			}
			time.Sleep(20 * time.Millisecond)
		}
	})
}
