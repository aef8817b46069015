package faulttest

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"docket/internal/cases"
	"docket/internal/github/githubtest"
)

// unlisted starts the numbers of issues that GitHub does not have. No poll can
// make up for the loss of their deliveries.
const unlisted = 1_000_000

// A promiseKind is a kind of work that docket acknowledges.
type promiseKind string

const (
	delivered promiseKind = "deliveries"
	synced    promiseKind = "feed records"
	decided   promiseKind = "decisions"
	approved  promiseKind = "approvals"
)

// A promise is one acknowledgement about a case, with the text that was given.
type promise struct {
	kind      promiseKind
	ref, text string
}

type promises struct {
	// serial makes every ref and text unique.
	serial atomic.Int64

	mu   sync.Mutex
	made []promise
}

// record keeps the promises unless err says that they were not made.
func (p *promises) record(err error, made ...promise) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		p.made = append(p.made, made...)
	}
	return err
}

func (p *promises) list() []promise {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.made)
}

// A routine is work that is done again and again.
type routine struct {
	every time.Duration
	do    func(context.Context) error
}

func (d *Drill) workload() []routine {
	return []routine{
		{100 * time.Millisecond, d.deliverUnlisted},
		{300 * time.Millisecond, d.deliverListed},
		{2 * time.Second, d.syncFeed},
		{300 * time.Millisecond, d.decide},
		{100 * time.Millisecond, d.approve},
		{400 * time.Millisecond, d.approve}, // a second person, after the same case
	}
}

func (d *Drill) deliverListed(ctx context.Context) error {
	issue := d.repo.AddIssue(githubtest.Issue{Title: "A crash", Body: "It stops.", Author: "reporter"})
	return d.deliver(ctx, issue.Number, issue.Updated)
}

func (d *Drill) deliverUnlisted(ctx context.Context) error {
	return d.deliver(ctx, unlisted+int(d.promises.serial.Add(1)), time.Now())
}

// deliver sends the opening of an issue to each server in turn, until one takes it.
func (d *Drill) deliver(ctx context.Context, number int, at time.Time) (err error) {
	payload := fmt.Sprintf(`{"action":"opened","repository":{"full_name":%q},"sender":{"login":"reporter"},"issue":{"number":%d,`+
		`"title":"A crash","body":"It stops.","state":"open","user":{"login":"reporter"},"author_association":"NONE","updated_at":%q}}`,
		repoName, number, at.UTC().Format(time.RFC3339))
	for i := range d.servers {
		if err = post(ctx, d.servers[(number+i)%len(d.servers)].address(), number, payload); err == nil {
			break
		}
	}
	return d.promises.record(err, promise{kind: delivered, ref: fmt.Sprint(repoName, "#", number)})
}

func post(ctx context.Context, address string, id int, payload string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address+"/webhook", strings.NewReader(payload))
	if err != nil {
		return err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(payload))
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "X-Github-Event": {"issues"}, "X-Github-Delivery": {fmt.Sprint("delivery-", id)},
		"X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", mac.Sum(nil))},
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	// A duplicate is a promise too: another server stored it and died.
	if reply.StatusCode != http.StatusAccepted && reply.StatusCode != http.StatusOK {
		return errors.New(reply.Status)
	}
	return nil
}

// syncFeed runs a pass on a feed that holds each record this once.
func (d *Drill) syncFeed(ctx context.Context) error {
	var feed []byte
	var records []promise
	for range 20 {
		id := fmt.Sprint("CVE-2099-", 10_000+d.promises.serial.Add(1))
		feed = fmt.Appendf(feed, `{"id":%q,"description":"Command injection in the gateway.","cwes":["CWE-78"]}`+"\n", id)
		records = append(records, promise{kind: synced, ref: id})
	}
	path := filepath.Join(d.plan.Dir, "feed.jsonl")
	if err := errors.Join(os.WriteFile(path+".new", feed, 0o600), os.Rename(path+".new", path)); err != nil {
		return err
	}
	// A pass exits 1 if GitHub or the model fails, so the feed has its own settings.
	cmd := d.command(ctx, "run")
	cmd.Env = append(slices.Clip(cmd.Env), "DOCKET_CONFIG="+filepath.Join(d.plan.Dir, "feed.yml"))
	return d.promises.record(d.finish(cmd), records...)
}

// decide rules on the most urgent open CVE.
func (d *Drill) decide(ctx context.Context) error {
	page, err := d.ledger.List(ctx, cases.Query{Kind: cases.KindCVE, State: cases.Open, Limit: 1})
	if err != nil || len(page.Cases) == 0 {
		return errors.Join(err, errors.New("no CVE is open"))
	}
	p := promise{decided, page.Cases[0].Ref, fmt.Sprint("reason", d.promises.serial.Add(1))}
	return d.promises.record(d.docket(ctx, "decide", p.ref, "invalid", p.text), p)
}

// approve approves the oldest draft on an issue that GitHub has.
func (d *Drill) approve(ctx context.Context) error {
	effects, err := d.ledger.Unsettled(ctx)
	for _, e := range effects {
		if e.State == cases.EffectProposed && e.Action.Type == cases.ActionComment && numberOf(e.Action.Target) < unlisted {
			p := promise{approved, e.Action.Target, e.Marker()}
			return d.promises.record(d.docket(ctx, "approve", p.ref), p)
		}
	}
	return errors.Join(err, errors.New("nothing is proposed"))
}
