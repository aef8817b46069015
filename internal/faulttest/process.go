package faulttest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A server is one "docket serve", over all its restarts.
type server struct {
	cmd *exec.Cmd

	mu  sync.Mutex
	url string
	log bytes.Buffer
}

func (s *server) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(p)
}

func (s *server) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// address is empty while the server is down, since its port may go to another.
func (s *server) address() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.url
}

func (s *server) setAddress(url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.url = url
}

func (s *server) kill() {
	s.setAddress("")
	if s.cmd != nil {
		_ = s.cmd.Process.Kill() // it may have ended
		_ = s.cmd.Wait()
		s.cmd = nil
	}
}

func (d *Drill) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, d.plan.Docket, args...) //nolint:gosec // the program under test
	cmd.Dir, cmd.Env = d.plan.Dir, d.env
	return cmd
}

// startServers starts those that are down. One that ends by itself stays down,
// and so fails the drill.
func (d *Drill) startServers(ctx context.Context) error {
	listening := regexp.MustCompile(`site=desk url=(http://[\d.:]+)\s`)
	for _, s := range d.servers {
		if s.cmd != nil {
			continue
		}
		earlier := len(s.logged())
		cmd := d.command(context.WithoutCancel(ctx), "serve", "--listen", "127.0.0.1:0")
		cmd.Stderr = s
		if err := cmd.Start(); err != nil {
			return err
		}
		s.cmd = cmd
		err := await(ctx, "a server listens", func() error {
			found := listening.FindStringSubmatch(s.logged()[earlier:])
			if found == nil {
				return errors.New("its log names no address")
			}
			s.setAddress(found[1])
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *Drill) logTails() string {
	var tails strings.Builder
	for i, s := range d.servers {
		log := s.logged()
		fmt.Fprintf(&tails, "the log of server %d ends:\n%s", i+1, log[max(len(log)-2000, 0):])
	}
	return tails.String()
}

// commands are the processes that run beside the servers just now.
type commands struct {
	mu      sync.Mutex
	running map[*os.Process]bool
}

func (c *commands) track(p *os.Process) (forget func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running == nil {
		c.running = map[*os.Process]bool{}
	}
	c.running[p] = true
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.running, p)
	}
}

func (c *commands) list() []*os.Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.running))
}

// docket runs a command. Exit status 0 is its acknowledgement.
func (d *Drill) docket(ctx context.Context, args ...string) error {
	return d.finish(d.command(ctx, args...))
}

func (d *Drill) finish(cmd *exec.Cmd) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	defer d.commands.track(cmd.Process)()
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, &stderr)
	}
	return nil
}

// limitFiles prepares a command that makes every write to a file fail for a
// running process, or lets them succeed again.
func limitFiles(ctx context.Context, pid int, full bool) *exec.Cmd {
	limit := "--fsize=unlimited:"
	if full {
		limit = "--fsize=1:"
	}
	return exec.CommandContext(ctx, "prlimit", "--pid", strconv.Itoa(pid), limit) //nolint:gosec // a number and a constant
}
