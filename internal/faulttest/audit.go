package faulttest

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/github"
)

// A Report is what a drill came to.
type Report struct {
	// Faults counts those that struck, Acknowledged the promises, and Seen what
	// the ledger, the fakes and the servers' logs hold in the end.
	Faults, Acknowledged, Seen map[string]int
	// Breaches is empty if docket lost and doubled nothing.
	Breaches []string
}

func (r *Report) String() string {
	var b strings.Builder
	section := func(title string, counts map[string]int) {
		fmt.Fprintln(&b, title)
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(&b, "%8d %s\n", counts[name], name)
		}
	}
	section("faults", r.Faults)
	section("acknowledged", r.Acknowledged)
	section("seen", r.Seen)
	fmt.Fprintln(&b, len(r.Breaches), "breaches")
	return b.String() + strings.Join(r.Breaches, "\n")
}

// require notes a breach unless something holds.
func (r *Report) require(holds bool, format string, args ...any) {
	if !holds {
		r.Breaches = append(r.Breaches, fmt.Sprintf(format, args...))
	}
}

// Audit stops the servers, and compares the promises, the ledger and GitHub.
func (d *Drill) Audit(ctx context.Context) (*Report, error) {
	r := &Report{Faults: d.struck, Acknowledged: map[string]int{}, Seen: map[string]int{}}
	for _, s := range d.servers {
		s.kill()
		log := s.logged()
		r.Seen["failed tasks"] += strings.Count(log, "task failed")
		r.require(!strings.Contains(log, "panic"), "a server panicked")
	}
	for _, write := range d.hub.Writes() {
		if write.Status == 0 || write.Status >= http.StatusBadRequest {
			r.Seen["writes to GitHub that hung or were refused"]++
		}
	}
	for _, check := range []func(context.Context, *Report) error{d.auditPromises, d.auditComments, d.auditCases} {
		if err := check(ctx, r); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (d *Drill) auditPromises(ctx context.Context, r *Report) error {
	for _, p := range d.promises.list() {
		r.Acknowledged[string(p.kind)]++
		kind := cases.KindIssue
		if p.kind == synced || p.kind == decided {
			kind = cases.KindCVE
		}
		c, err := d.ledger.Named(ctx, kind, p.ref)
		switch {
		case err != nil:
			return err
		case c == nil:
			r.require(false, "%s was acknowledged, and has no case", p.ref)
		case p.kind == decided:
			r.require(c.Decision != nil && c.Decision.Disposition.Clause == p.text, "the decision on %s is lost", p.ref)
		case p.kind == approved:
			r.require(d.posted(p.ref, p.text) > 0, "the approved comment on %s is lost", p.ref)
		}
	}
	return nil
}

// auditComments requires each comment on GitHub once if its effect is sent, and
// otherwise not at all.
func (d *Drill) auditComments(ctx context.Context, r *Report) error {
	effects, err := d.ledger.AllEffects(ctx)
	if err != nil {
		return err
	}
	sent := 0
	for _, e := range effects {
		if e.Action.Type != cases.ActionComment || numberOf(e.Action.Target) >= unlisted {
			continue
		}
		want := 0
		if e.State == cases.EffectSent {
			want = 1
		}
		got := d.posted(e.Action.Target, e.Marker())
		r.require(got == want, "%s is %s, and was posted %d times", e.ID, e.State, got)
		sent += want
		if e.Attempts > 1 {
			r.Seen["comments that took several attempts"]++
		}
	}
	for _, issue := range d.repo.Issues() {
		n := len(d.repo.Comments(issue.Number))
		r.require(n <= 1, "issue %d never changed, and has %d comments", issue.Number, n)
		r.Seen["comments"] += n
	}
	r.require(r.Seen["comments"] == sent, "GitHub has %d comments, and the ledger sent %d", r.Seen["comments"], sent)
	return nil
}

// posted counts the comments on an issue that carry a marker.
func (d *Drill) posted(ref, marker string) (n int) {
	for _, comment := range d.repo.Comments(numberOf(ref)) {
		n += strings.Count(comment.Body, marker)
	}
	return n
}

func numberOf(ref string) int {
	_, number, _ := github.ParseRef(ref) // the drill made the ref
	return number
}

// auditCases compares every case with its log, the search index and the tallies.
func (d *Drill) auditCases(ctx context.Context, r *Report) error {
	page, err := d.ledger.List(ctx, cases.Query{})
	if err != nil {
		return err
	}
	r.Seen["cases"] = len(page.Cases)
	counted := cases.Tally{}
	for _, c := range page.Cases {
		if counted[c.Kind] == nil {
			counted[c.Kind] = map[cases.State]int{}
		}
		counted[c.Kind][c.State]++
		if err := d.auditCase(ctx, r, c); err != nil {
			return err
		}
	}
	tally, err := d.ledger.Tally(ctx, false)
	r.require(maps.EqualFunc(tally, counted, maps.Equal), "the tallies say %v, and the cases %v", tally, counted)
	return err
}

func (d *Drill) auditCase(ctx context.Context, r *Report, c *cases.Case) error {
	log, err := d.ledger.Log(ctx, c.ID)
	if err != nil {
		return err
	}
	r.require(len(log) > 0 && len(log) == c.Version && log[len(log)-1].State == c.State,
		"the log of %s does not lead to %s at version %d: %v", c.Ref, c.State, c.Version, log)
	ruled := slices.ContainsFunc(log, func(e cases.Event) bool { return e.Type == cases.EventDecided })
	r.require(c.Kind != cases.KindCVE || ruled == (c.Decision != nil), "the log of %s disagrees with its decision", c.Ref)

	found, err := d.ledger.IDs(ctx, cases.Query{State: c.State, Terms: []cases.Term{{Words: cases.Words(c.Ref)}}})
	r.require(slices.Contains(found, c.ID), "a search does not find %s", c.Ref)
	return err
}
