package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"docket/internal/github/githubtest"
)

const (
	webhookSecret = "a secret for the benchmark"
	deliverySize  = 8 << 10
	// The caps are raised and not turned off, so that every delivery is counted.
	webhookConfig = `intake: {repos: [acme/gateway], max_events_per_author_per_poll: 10000000}
webhooks: {max_events_per_minute: 10000000}`
)

type webhookLoad struct {
	deliveries, senders, text int
	database                  string
}

func webhookCommands() []*cobra.Command {
	var load webhookLoad
	cmd := &cobra.Command{
		Use:   "webhook",
		Short: "Time signed 8 KB deliveries to docket serve, on loopback",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if load.deliveries < 1 || load.senders < 1 {
				return errors.New("--deliveries and --senders must be at least 1")
			}
			return withRig(cmd.Context(), func(r *rig) error { return load.measure(cmd.Context(), r, cmd.OutOrStdout()) })
		},
	}
	cmd.Flags().IntVar(&load.deliveries, "deliveries", 10_000, "how many distinct deliveries to send")
	cmd.Flags().IntVar(&load.senders, "senders", 32, "how many are in flight at once")
	cmd.Flags().IntVar(&load.text, "text", 7500, "bytes of each delivery that are the issue's text, which is redacted and stored")
	cmd.Flags().StringVar(&load.database, "database", "", "`URL` of an empty PostgreSQL database, in place of SQLite")
	return []*cobra.Command{cmd}
}

func (load webhookLoad) measure(ctx context.Context, r *rig, out io.Writer) error {
	hub := githubtest.Start()
	defer hub.Close()
	hub.AddRepo("acme/gateway")
	if err := os.WriteFile(filepath.Join(r.dir, "docket.yml"), []byte(webhookConfig), 0o600); err != nil {
		return err
	}
	r.env = append(r.env, "DOCKET_CONFIG=docket.yml", "GITHUB_API_URL="+hub.URL,
		"DOCKET_WEBHOOK_SECRET="+webhookSecret, "DOCKET_DATABASE_URL="+load.database)
	server, address, err := r.startServer(ctx)
	if err != nil {
		return err
	}
	// Made earlier, they would count in the peak memory of the forked server.
	requests := load.requests()

	start := time.Now()
	waits, err := load.send(ctx, address, requests)
	answered, busy := time.Since(start), cpuSoFar(server.Process)
	if err == nil {
		err = r.awaitCase(ctx, fmt.Sprint("acme/gateway#", load.deliveries))
	}
	filed := time.Since(start)
	if err := errors.Join(err, server.Process.Signal(syscall.SIGTERM), server.Wait()); err != nil {
		return err
	}

	slices.Sort(waits)
	ms := func(share float64) float64 { return waits[int(share*float64(len(waits)-1))].Seconds() * 1000 }
	n := float64(load.deliveries)
	fmt.Fprintf(out, "%d deliveries of %d bytes from %d senders\n", load.deliveries, deliverySize, load.senders)
	fmt.Fprintf(out, "accepted  %6.0f a second; p50 %.1f ms, p99 %.1f ms, worst %.1f ms\n", n/answered.Seconds(), ms(0.5), ms(0.99), ms(1))
	fmt.Fprintf(out, "          %6.0f µs of the server's CPU each, until the last answer\n", busy.Seconds()*1e6/n)
	fmt.Fprintf(out, "as cases  %6.0f a second\n", n/filed.Seconds())
	fmt.Fprintf(out, "server    %s\n", costOf(server, filed))
	return nil
}

// requests signs the deliveries beforehand, since the senders share the server's
// processors. Each opens another issue, whose text holds a token to redact.
func (load webhookLoad) requests() [][]byte {
	const prose = `After the upgrade the gateway drops the second request on a kept connection, and the log shows a reset. ` +
		`Steps: start it with the sample key file, send two calls to https://example.com/v1/tools, and read the trace.\n`
	requests := make([][]byte, load.deliveries)
	for i := range requests {
		text := fmt.Sprintf(`Report %d, with ghp_%036d. %s`, i, i, strings.Repeat(prose, load.text/len(prose)))
		body := fmt.Appendf(nil, `{"action":"opened","repository":{"full_name":"acme/gateway"},"sender":{"login":"reporter%[1]d"},`+
			`"issue":{"number":%[2]d,"title":"Connection reset %[2]d","state":"open","user":{"login":"reporter%[1]d"},`+
			`"author_association":"NONE","updated_at":"2026-01-02T03:04:05Z","body":"%[3]s"},"unread":[""`, i%500, i+1, text)
		for len(body) < deliverySize {
			body = append(body, `,{"url":"https://example.com/repos/acme/gateway"}`...)
		}
		body = append(body, "]}"...)
		mac := hmac.New(sha256.New, []byte(webhookSecret))
		mac.Write(body)
		requests[i] = fmt.Appendf(nil, "POST /webhook HTTP/1.1\r\nHost: docket\r\nContent-Type: application/json\r\nContent-Length: %d\r\n"+
			"X-GitHub-Event: issues\r\nX-GitHub-Delivery: delivery-%d\r\nX-Hub-Signature-256: sha256=%x\r\n\r\n%s", len(body), i, mac.Sum(nil), body)
	}
	return requests
}

// send returns how long each request waited, and fails unless all were accepted.
func (load webhookLoad) send(ctx context.Context, address string, requests [][]byte) ([]time.Duration, error) {
	waits := make([]time.Duration, len(requests))
	group, ctx := errgroup.WithContext(ctx)
	for sender := range load.senders {
		group.Go(func() error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if err != nil {
				return err
			}
			defer conn.Close()
			replies := bufio.NewReader(conn)
			for i := sender; i < len(requests) && ctx.Err() == nil; i += load.senders {
				start := time.Now()
				if err := exchange(conn, replies, requests[i]); err != nil {
					return err
				}
				waits[i] = time.Since(start)
			}
			return ctx.Err()
		})
	}
	return waits, group.Wait()
}

func exchange(conn io.Writer, replies *bufio.Reader, request []byte) error {
	if _, err := conn.Write(request); err != nil {
		return err
	}
	reply, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusAccepted {
		err = fmt.Errorf("a delivery was not accepted: %s %s", reply.Status, body)
	}
	return err
}

// startServer starts docket serve on a free port, with its log in a file.
func (r *rig) startServer(ctx context.Context) (_ *exec.Cmd, address string, _ error) {
	log, err := os.Create(filepath.Join(r.dir, "serve.log"))
	if err != nil {
		return nil, "", err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, r.docket, "serve", "--listen", "127.0.0.1:0")
	cmd.Dir, cmd.Env, cmd.Stderr = r.dir, r.env, log
	if err := cmd.Start(); err != nil {
		return nil, "", err
	}
	listening := regexp.MustCompile(`url=http://(\S+)\n`)
	var logged []byte
	for range 300 {
		time.Sleep(100 * time.Millisecond)
		logged, _ = os.ReadFile(log.Name()) // it is read again, or shown as it is
		if found := listening.FindSubmatch(logged); found != nil {
			return cmd, string(found[1]), nil
		}
	}
	return nil, "", errors.Join(fmt.Errorf("docket serve did not start:\n%s", bytes.TrimSpace(logged)), cmd.Process.Kill(), cmd.Wait())
}

// cpuSoFar returns the processor time of a running process, or 0 off Linux.
func cpuSoFar(p *os.Process) time.Duration {
	const tick = 10 * time.Millisecond
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.Pid))
	var user, system int64
	if fields := strings.Fields(string(stat)); len(fields) > 14 {
		_, _ = fmt.Sscan(fields[13]+" "+fields[14], &user, &system)
	}
	return time.Duration(user+system) * tick
}

// awaitCase waits until the ledger has a case.
func (r *rig) awaitCase(ctx context.Context, ref string) (err error) {
	for range 1000 {
		if _, err = r.time(ctx, r.docket, "show", ref); err == nil || ctx.Err() != nil {
			break
		}
		time.Sleep(200 * time.Millisecond)
	}
	return err
}
