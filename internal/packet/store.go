package packet

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/packet/fold"
	"docket/internal/redact"
)

// seenScans holds every scan and pass that was imported, by source and digest.
const seenScans ledger.Topic[bool] = "findings-scan"

// An Import accounts for what [Store] did with a collection.
type Import struct {
	Findings, Opened, Changed, Unchanged int
	// Missing counts the undecided cases that their source no longer reports.
	Missing            int
	Filtered, Reopened []cases.ID
}

// String gives the account in a line, without any text of a finding.
func (i *Import) String() string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, humanize.Comma(int64(n))+" "+what)
		}
	}
	add(i.Opened, "new")
	add(len(i.Filtered), "filtered")
	add(len(i.Reopened), "reopened")
	add(i.Changed, "changed")
	add(i.Unchanged, "unchanged")
	account := strings.TrimSuffix(english.Plural(i.Findings, "finding", "")+": "+strings.Join(parts, ", "), ": ")
	if i.Missing > 0 {
		account += "; " + humanize.Comma(int64(i.Missing)) + " from before not seen, and kept"
	}
	return account
}

// Store mirrors a collection, which it uses up, as confidential cases. It never
// closes one, and undoes a decision only when the finding has come back.
func Store(ctx context.Context, tx *ledger.Tx, c *Collection) (*Import, error) {
	s := &store{tx: tx, byKey: map[string]*cases.Case{}, names: map[string]bool{}, present: map[string]bool{}}
	var stored []*cases.Case
	for known, err := range tx.Each(ctx, cases.Query{Kind: cases.KindFinding}) {
		if err != nil {
			return nil, err
		}
		for _, name := range known.Names() {
			s.names[strings.ToLower(name)] = true
		}
		if known.Finding != nil {
			s.byKey[known.Finding.Key], stored = known, append(stored, known)
		}
	}
	moved := c.moved(stored)
	if err := moved.forget(ctx, tx); err != nil {
		return nil, err
	}
	maps.Copy(s.byKey, moved.cases)
	slices.SortStableFunc(c.entries, byRisk)
	for _, src := range c.sources {
		if err := s.mirror(ctx, src, c, stored); err != nil {
			return nil, err
		}
	}
	return &s.Import, nil
}

type store struct {
	Import
	tx    *ledger.Tx
	byKey map[string]*cases.Case
	// names holds the refs and aliases in use, and present the keys just reported.
	names, present map[string]bool
}

func (s *store) mirror(ctx context.Context, src *source, c *Collection, stored []*cases.Case) error {
	scan := digestOf(src.name, src.digest)
	seen, err := seenScans.Get(ctx, s.tx.Reader, scan)
	if err != nil {
		return err
	}
	// An old scan that is imported again must not undo what a newer one said.
	stale := seen && !src.editable
	elsewhere := c.otherParts(src, stored)
	for _, e := range c.entries {
		if e.Source == src.name {
			if err := s.put(ctx, e, stale); err != nil {
				return err
			}
		}
	}
	if stale || src.failed {
		return nil
	}
	for _, known := range stored {
		p := &known.Finding.Progression
		if p.Source == src.name && !s.present[p.Key] && !elsewhere[known.Finding.File] && (!seen || p.Missed == 0) {
			if err := s.miss(ctx, known); err != nil {
				return err
			}
		}
	}
	return seenScans.Put(ctx, s.tx, scan, true)
}

func (s *store) put(ctx context.Context, e *Entry, stale bool) error {
	f := e.Finding
	known := s.byKey[f.Key]
	eachText(f, func(text *string, _ bool) { *text = storable(*text) })
	s.Findings++
	switch {
	case known == nil:
		return s.create(ctx, e)
	case stale:
		s.Unchanged++
		return nil
	case f.Dismissal == cases.GoneFromScan && known.Finding.Dismissal != cases.GoneFromScan:
		// It is counted with the others that the scan lacks.
		return nil
	}
	s.present[f.Key] = true
	return s.update(ctx, known, f)
}

func storable(text string) string { return strings.ToValidUTF8(redact.Secrets(text), "\ufffd") }

func (s *store) create(ctx context.Context, e *Entry) error {
	taken := func(name string) bool { return s.names[strings.ToLower(name)] }
	c := &cases.Case{Kind: cases.KindFinding, Ref: freeName(e.ShortID, taken), State: cases.Open, Confidential: true}
	if id := e.ID; e.Tool == "" && isAlias(id) && !taken(id) {
		c.Aliases = []string{id}
	}
	for _, name := range c.Names() {
		s.names[strings.ToLower(name)] = true
	}
	describe(c, e.Finding)
	events := []cases.Event{cases.Logged(cases.EventCreated, "from "+e.File)}
	if why := reasonToFilter(e.Finding); why != "" {
		c.State, events = cases.Filtered, append(events, cases.Logged(cases.EventFiltered, why))
	}
	err := s.tx.Save(ctx, c, events...)
	if c.State == cases.Filtered {
		s.Filtered = append(s.Filtered, c.ID)
	} else {
		s.Opened++
	}
	return err
}

// isAlias keeps out the ids that would pass for a case's own, or are no names.
func isAlias(id string) bool {
	const maxAlias = 128
	_, isCaseID := cases.ParseID(id)
	return !isCaseID && len(id) <= maxAlias && !strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' })
}

func (s *store) update(ctx context.Context, c *cases.Case, f *cases.Finding) error {
	before := *c
	describe(c, f)
	if c.Equal(&before) {
		s.Unchanged++
		return nil
	}
	var events []cases.Event
	was, now := before.Finding.Progression, f.Progression
	if was.Key != now.Key {
		events = append(events, cases.Logged(cases.EventChanged, "its workspace moved from "+was.Source+" to "+now.Source))
	}
	if was.Standing != now.Standing || before.Severity != c.Severity {
		events = append(events, cases.Logged(cases.EventChanged, fmt.Sprintf("now %s and %s", now.Standing, c.Severity)))
	} else if was.Missed > 0 {
		events = append(events, cases.Logged(cases.EventChanged, "seen again"))
	}
	switch why := reasonToReopen(&before, f); {
	case why != "":
		events, s.Reopened = append(events, c.Reopen(cases.Docket, why)), append(s.Reopened, c.ID)
	case now.Standing == cases.StandingDismissed && was.Standing != now.Standing && c.State == cases.Open:
		c.State, s.Filtered = cases.Filtered, append(s.Filtered, c.ID)
		events = append(events, cases.Logged(cases.EventFiltered, reasonToFilter(f)))
	default:
		s.Changed++
	}
	return s.tx.Save(ctx, c, events...)
}

func reasonToFilter(f *cases.Finding) string {
	if p := f.Progression; p.Standing == cases.StandingResolved && p.Archived {
		return fmt.Sprintf("resolved in pass %d", p.LastPass)
	}
	return string(f.Dismissal)
}

// reasonToReopen says how the basis of a case's state has changed, if it has.
func reasonToReopen(c *cases.Case, f *cases.Finding) string {
	was, now := c.Finding.Progression, f.Progression
	var outcome cases.Outcome
	if c.Decision != nil {
		outcome = c.Decision.Disposition.Outcome
	}
	switch {
	case reasonToFilter(f) != "":
		return ""
	case c.State == cases.Filtered:
		return "its source now reports it as live"
	case outcome == cases.Fixed && (was.Missed > 0 || was.Standing == cases.StandingDismissed):
		return "it was gone, and is reported again"
	case (outcome == cases.Fixed || outcome == cases.Invalid) && now.Standing == cases.StandingOpen && was.Standing != now.Standing:
		return fmt.Sprintf("it is confirmed in pass %d", now.LastPass)
	case outcome == cases.Fixed && confirmedAgain(c.Finding, f):
		return fmt.Sprintf("it is confirmed again in pass %d", now.LastPass)
	case (outcome == cases.RiskAccepted || outcome == cases.DeferredUntil) && f.Rating().Worsens(c.Severity):
		return fmt.Sprintf("its rating went from %s to %s", c.Severity, f.Rating())
	}
	return ""
}

// confirmedAgain reports whether a newer look than the stored one found the bug
// open. One at the same snapshot cannot have seen a fix.
func confirmedAgain(was, now *cases.Finding) bool {
	pending := func(f *cases.Finding) bool {
		return slices.ContainsFunc(f.Remarks, func(remark string) bool { return strings.HasPrefix(remark, fold.ReproPending) })
	}
	newer := now.LastPass > was.LastPass || pending(was)
	sameCode := now.Repro.Snapshot != "" && now.Repro.Snapshot == was.Repro.Snapshot
	return now.Standing == cases.StandingOpen && !pending(now) && newer && !sameCode
}

func (s *store) miss(ctx context.Context, c *cases.Case) error {
	p := &c.Finding.Progression
	p.Missed++
	c.Reasons = reasons(c.Finding)
	if c.Decision == nil && c.State == cases.Open {
		s.Missing++
	}
	if p.Missed == 1 {
		return s.tx.Save(ctx, c, cases.Logged(cases.EventChanged, NotSeen(1)))
	}
	return s.tx.Save(ctx, c)
}

// NotSeen words a finding's absence from the latest scans.
func NotSeen(scans int) string { return "not seen in " + english.Plural(scans, "scan", "") }

// describe puts a finding into its case, which holds the title and the text.
func describe(c *cases.Case, f *cases.Finding) {
	detail := *f
	detail.Title, detail.Description = "", ""
	c.Title, c.Body, c.Severity, c.Finding, c.Reasons = f.Title, f.Description, f.Rating(), &detail, reasons(f)
	// The risk score is not CVSS, so it only orders the cases of one severity.
	c.Likelihood = f.Score / 10
}

func reasons(f *cases.Finding) []cases.Reason {
	var list []cases.Reason
	add := func(rule, text string) {
		if text != "" {
			list = append(list, cases.Reason{Rule: rule, Text: text})
		}
	}
	add("filter", reasonToFilter(f))
	if f.Missed > 0 {
		add("absence", NotSeen(f.Missed))
	}
	verification := Verification(f)
	if len(f.Locations) > 0 {
		verification += ", at " + f.Locations[0]
	}
	add("verification", verification)
	for _, remark := range f.Remarks {
		add("fold", remark)
	}
	return list
}
