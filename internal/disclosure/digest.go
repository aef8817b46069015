package disclosure

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/notify"
	"docket/internal/vuln"
)

// Counts sum a report up, and give nothing away.
type Counts struct {
	// Advisories counts the reports on GitHub, ByHand those sent another way, and
	// Drafts those not sent.
	Advisories int `json:"advisories"`
	ByHand     int `json:"by_hand"`
	Drafts     int `json:"drafts"`

	Changed int `json:"changed"`
	Aged    int `json:"aged"`
	// StillTriage counts those in triage that have neither changed nor aged.
	StillTriage int `json:"still_triage"`
	// Unseen counts those of which GitHub said nothing.
	Unseen int `json:"unseen"`
}

// Counts sums the report up.
func (r *Report) Counts() Counts {
	var c Counts
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	for _, s := range r.Statuses {
		d := &s.Detail
		count(&c.Advisories, d.GHSA != "" && s.whereabouts != missing)
		count(&c.ByHand, d.ByHand && d.Stage != cases.StageUnsent && s.whereabouts != missing)
		count(&c.Drafts, d.Stage == cases.StageUnsent && s.whereabouts != missing)
		count(&c.Changed, s.News.Any())
		count(&c.Aged, s.Has(cases.NeedNudge))
		count(&c.StillTriage, s.quietIn(cases.StageTriage))
		count(&c.Unseen, d.Unseen != "")
	}
	return c
}

func (c Counts) String() string {
	text := fmt.Sprintf("advisories: %d", c.Advisories)
	if c.ByHand+c.Drafts > 0 {
		text += fmt.Sprintf(", by hand: %d, unsent: %d", c.ByHand, c.Drafts)
	}
	text += fmt.Sprintf("; %d changed, %d aged, %d still in triage", c.Changed, c.Aged, c.StillTriage)
	if c.Unseen > 0 {
		text += fmt.Sprintf(", %d not seen", c.Unseen)
	}
	return text
}

func (s *Status) quietIn(stage cases.Stage) bool {
	return s.Detail.Stage == stage && !s.News.Any() && !s.Has(cases.NeedNudge) && s.whereabouts != missing
}

// A Reader is whom a digest is written for.
type Reader struct {
	// Present is set for the person who asked, who sees all that stands. A channel
	// sees only what it has not been told.
	Present bool
	// Cleared adds what may give a flaw away: titles, file names and patch branches.
	Cleared bool
	// Wants, if set, chooses the disclosures by severity.
	Wants func(vuln.Severity) bool
}

// Digest writes the report for a reader. It has no items if nothing is worth a message.
func (r *Report) Digest(reader Reader) notify.Digest {
	counts := r.Counts()
	w := digestWriter{Report: r, reader: reader}
	w.digest = notify.Digest{
		Topic: "disclosures", Tracker: r.Issue,
		Title: fmt.Sprintf("pvr triage: %s in flight. %d changed.", advisories(counts.Advisories+counts.ByHand), counts.Changed),
	}
	w.lines = []string{w.digest.Title}
	w.section("CHANGED:", w.changed)
	w.section(fmt.Sprintf("AGED (>%dd no response):", r.agedAfterDays), w.aged)
	w.section("NEEDS YOU:", w.attention)
	w.summary("STILL TRIAGE:", advisories, "waiting", func(s *Status) bool { return s.quietIn(cases.StageTriage) })
	w.summary("ACCEPTED:", advisories, "being fixed", func(s *Status) bool { return s.quietIn(cases.StageDraft) })
	w.summary("PUBLISHED:", advisories, "without a CVE id", func(s *Status) bool { return s.quietIn(cases.StagePublished) && s.Detail.AwaitsCVE() })
	w.summary("UNSENT:", drafts, "waiting", func(s *Status) bool { return s.quietIn(cases.StageUnsent) && !s.Has(cases.NeedSending) })
	if counts.Unseen > 0 {
		w.lines = append(w.lines, "", "NOT SEEN:", "GitHub did not show "+advisories(counts.Unseen)+", so the last known state stays.")
	}
	if r.Issue != "" {
		w.lines = append(w.lines, "", "tracker: "+r.Issue)
	}
	w.digest.Text = strings.Join(w.lines, "\n")
	return w.digest
}

func advisories(n int) string { return english.Plural(n, "advisory", "advisories") }

func drafts(n int) string { return english.Plural(n, "draft", "") }

type digestWriter struct {
	*Report
	reader Reader
	digest notify.Digest
	lines  []string
}

// A mention is what a section says of one disclosure. It is zero for nothing.
type mention struct {
	why, headline, action string
	// below holds further lines.
	below []string
}

func (w *digestWriter) section(heading string, mentionOf func(*Status) mention) {
	lines := []string{"", heading}
	for _, s := range w.Statuses {
		m := mentionOf(s)
		if m.why == "" || (w.reader.Wants != nil && !w.reader.Wants(s.Severity)) {
			continue
		}
		d := &s.Detail
		item := notify.Item{
			Case: s.Case, Kind: cases.KindDisclosure, Why: m.why, Repo: d.Repo, Ref: d.GHSA, State: string(d.Stage), Was: string(s.News.Was),
			Days: notify.Days(d.Submitted, w.At), Severity: s.Severity, Action: m.action,
		}
		if w.reader.Cleared {
			item.Title, item.URL, item.Patch = cmp.Or(s.entry.title, d.Seen.Summary), d.Seen.URL, d.PatchBranch
		}
		w.digest.Items = append(w.digest.Items, item)
		lines = append(lines, fmt.Sprintf("- %s %s — %s", d.Repo, cmp.Or(d.GHSA, s.Case.String()), m.headline))
		for _, line := range m.below {
			lines = append(lines, "  "+line)
		}
	}
	if len(lines) > 2 {
		w.lines = append(w.lines, lines...)
	}
}

func (w *digestWriter) changed(s *Status) mention {
	if !s.tell && (!w.reader.Present || !s.News.Any()) {
		return mention{}
	}
	m := mention{why: "changed", headline: s.Headline(), action: s.Action()}
	if m.action == "" {
		return m
	}
	m.below = []string{m.action}
	if d := &s.Detail; w.reader.Cleared && s.Has(cases.NeedPatch) && d.PatchBranch != "" {
		m.below[0] = strings.TrimSuffix(m.action, ".") + ": " + d.PatchBranch
	} else if w.reader.Cleared && d.Stage == cases.StageClosed && d.Seen.LastWord != "" {
		m.below = append(m.below, `last comment: "`+d.Seen.LastWord+`"`)
	}
	return m
}

func (w *digestWriter) aged(s *Status) mention {
	if !s.Has(cases.NeedNudge) || (!s.nag && !w.reader.Present) {
		return mention{}
	}
	d := &s.Detail
	age, silence := notify.Days(d.Submitted, w.At), notify.Days(d.SilentSince, w.At)
	m := mention{why: "aged", headline: fmt.Sprintf("%dd in %s", age, d.Stage), action: "escalate or close."}
	if silence != age {
		m.headline += fmt.Sprintf(", silent for %dd", silence)
	}
	m.headline += fmt.Sprintf(". %s. %s", s.Severity, m.action)
	if w.reader.Cleared && d.PatchBranch != "" {
		m.below = append(m.below, "patch: "+d.PatchBranch)
	}
	if !d.Deadline.IsZero() {
		m.below = append(m.below, w.deadline(s))
	}
	return m
}

func (w *digestWriter) deadline(s *Status) string {
	when := cases.FormatIn(s.Detail.Deadline, w.zone)
	if s.Has(cases.NeedDecision) {
		return "the deadline passed at " + when + ": publish, or set a new one."
	}
	return "deadline: " + when
}

// attention covers the needs that the other sections have not named.
func (w *digestWriter) attention(s *Status) mention {
	var actions []string
	add := func(need cases.Need, action string, unsaid bool) {
		if s.Has(need) && unsaid {
			actions = append(actions, action)
		}
	}
	add(cases.NeedDecision, w.deadline(s), !s.Has(cases.NeedNudge))
	add(cases.NeedAnswer, "a maintainer spoke last: answer them.", w.reader.Present && !s.News.Any())
	add(cases.NeedPatch, "accepted: offer the patch.", w.reader.Present && !s.News.Any())
	add(cases.NeedSending, "private reporting is on: submit the draft.", !s.Detail.ByHand)
	add(cases.NeedSending, "send the draft, then record that in its file.", s.Detail.ByHand)
	add(cases.NeedAccess, "GitHub does not show it to this token, so this is its last known state.", true)
	add(cases.NeedFile, "its file is gone: put it back, or decide "+s.Case.String()+".", true)
	if len(actions) == 0 || (!s.nag && !w.reader.Present) {
		return mention{}
	}
	headline := fmt.Sprintf("%s, %dd. %s.", s.Detail.Stage, notify.Days(s.Detail.Submitted, w.At), s.Severity)
	if s.Detail.Stage == cases.StageUnsent {
		headline = fmt.Sprintf("unsent. %s.", s.Severity)
	}
	return mention{why: "attention", headline: headline, action: strings.Join(actions, " "), below: actions}
}

// summary counts the disclosures of one sort, and names the oldest.
func (w *digestWriter) summary(heading string, counted func(int) string, sort string, belongs func(*Status) bool) {
	var oldest *cases.Disclosure
	count := 0
	for _, s := range w.Statuses {
		if !belongs(s) {
			continue
		}
		count++
		if d := &s.Detail; !d.Submitted.IsZero() && (oldest == nil || d.Submitted.Before(oldest.Submitted)) {
			oldest = d
		}
	}
	if count == 0 {
		return
	}
	line := counted(count) + " " + sort + "."
	if oldest != nil {
		line += fmt.Sprintf(" oldest: %s (%dd).", oldest.Repo, notify.Days(oldest.Submitted, w.At))
	}
	w.lines = append(w.lines, "", heading, line)
}

// Headline says what the news is. It gives no flaw away.
func (s *Status) Headline() string { return strings.Join(s.changes(s.News), "; ") }

// Action says what to do about the news, if anything. It gives no flaw away.
func (s *Status) Action() string {
	was, d := s.News.Was, &s.Detail
	switch {
	case was == "" && !s.News.Reply.IsZero():
		return "read the reply, and answer it."
	case was == "" && s.News.CVE && d.Stage.Resolved():
		return "it has its CVE id. nothing is left to track."
	case was == "":
		return ""
	case d.AwaitsCVE():
		return "published, with no CVE id yet. watched until it has one."
	case d.Stage == cases.StagePublished:
		return "published as " + d.CVE + ". moved to resolved/."
	case d.Stage == cases.StageWithdrawn && was == cases.StagePublished:
		return "withdrawn after publication. correct any write-up. moved to resolved/."
	case d.Stage == cases.StageWithdrawn:
		return "withdrawn. check whether the flaw was fixed. moved to resolved/."
	case d.Stage == cases.StageClosed && was == cases.StageTriage:
		return "closed without being accepted. GitHub keeps no reason: read the last comment. moved to resolved/."
	case d.Stage == cases.StageClosed:
		return "closed with no public advisory. check for a quiet fix, and ask for credit. moved to resolved/."
	case d.Stage == cases.StageDraft && was == cases.StageTriage:
		return "maintainer accepted — offer to PR the patch branch."
	case d.Stage == cases.StageDraft:
		return "reopened as accepted — offer to PR the patch branch."
	case was == cases.StageDraft:
		return "back in triage. ask the maintainers what changed."
	}
	return "reopened, and in triage again. tracking goes on."
}
