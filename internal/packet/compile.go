package packet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/packet/workspace"
	"docket/internal/vuln"
)

// Options adjust a packet.
type Options struct {
	Project  config.Project
	Settings config.Findings
	// Date, if set, replaces the date of what was read. No clock is consulted, so
	// that the same input gives the same bytes.
	Date time.Time
	Cut  Cut
}

// Compile makes the packet of a collection, which it uses up.
func Compile(c *Collection, opts Options) (*Packet, error) {
	state := cmp.Or(c.review, &workspace.State{Target: workspace.UnknownTarget})
	p := &Packet{
		Project: opts.Project.Name, Repo: opts.Project.Repo, Date: dateOf(c.date, opts.Date), Cut: opts.Cut,
		Pass: max(state.Pass, 1), Reviewed: c.review != nil, Target: state.Target, Snapshot: state.Snapshot, Pinned: state.Pinned,
		Scope: c.scope, Failures: c.failures, Oddities: groupOddities(c.oddities), Totals: c.totals, Trend: c.trend,
		RetryCap: cmp.Or(opts.Settings.RetryCap, config.DefaultRetryCap),
	}
	separateIDs(c.entries)
	for _, e := range c.entries {
		e.State, e.Section = e.place()
		e.Cautions = e.cautions(state.Halted)
	}
	for _, e := range c.entries {
		e.Parts = c.parts(e)
	}
	entries := c.entries
	if opts.Cut.Only != "" {
		only, err := c.only(opts.Cut.Only)
		if err != nil {
			return nil, err
		}
		entries = []*Entry{only}
		p.Cut.Only, p.Totals = only.ShortID, Totals{Read: 1}
		p.Scope, p.Oddities, p.Trend = nil, nil, nil
		if len(p.Failures) > 0 {
			p.Failures = []string{english.Plural(len(p.Failures), "source", "") + " could not be read in full; the whole packet names them"}
		}
	}
	slices.SortFunc(entries, byRisk)
	// The banners compare snapshots, which redaction may change.
	p.Banners = banners(state, entries, len(c.failures))
	p.redact(entries, opts.Settings.Redact)
	for _, e := range entries {
		p.add(e)
	}
	p.Totals.Listed, p.Risk = len(p.Entries), risk(p.Entries)
	p.Gaps, p.SnapshotNote = p.gaps(), staleSnapshot(state)
	return p, nil
}

func dateOf(written string, chosen time.Time) string {
	if !chosen.IsZero() {
		return chosen.Format(time.DateOnly)
	}
	day := written[:min(len(written), len(time.DateOnly))]
	if _, err := time.Parse(time.DateOnly, day); err != nil {
		return ""
	}
	return day
}

func byRisk(a, b *Entry) int {
	f, g := a.Finding, b.Finding
	if order := cmp.Or(cmp.Compare(g.Rating(), f.Rating()), cmp.Compare(g.Score, f.Score)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(f.Title, g.Title), strings.Compare(f.ID, g.ID), strings.Compare(a.ShortID, b.ShortID))
}

// place returns an entry's state, and its section if it is listed.
func (e *Entry) place() (State, Section) {
	f := e.Finding
	state, section := category(f.Patch)
	switch standing := f.Standing; {
	case standing == cases.StandingDismissed:
		return "", ""
	case standing == cases.StandingResolved && f.Archived:
		section = ""
	case standing == cases.StandingUnconfirmed:
		state, section = Unconfirmed, SectionUnconfirmed
	case f.Chain:
		section = SectionChains
	case f.Priority == vuln.Low:
		section = SectionLow
	}
	if d := e.Decision; d != nil && (d.Disposition.State() == cases.Closed || d.Disposition.Outcome == cases.RiskAccepted) {
		state = Settled
	}
	return state, section
}

func category(patch cases.Patch) (State, Section) {
	switch {
	case patch.Reattack == cases.ReattackBypassed, patch.Status == cases.PatchFailed, patch.Status == cases.PatchError:
		return Unpatched, SectionUnpatched
	case patch.Status == cases.PatchVerified:
		return Verified, SectionVerified
	case patch.Status == cases.PatchProposed, patch.Status == cases.PatchIncomplete, patch.Diff != "":
		return Proposed, SectionProposed
	}
	return Unpatched, SectionUnpatched
}

func (e *Entry) cautions(halted bool) []string {
	var cautions []string
	add := func(applies bool, caution string) {
		if applies {
			cautions = append(cautions, caution)
		}
	}
	patch := e.Patch
	bypassed := patch.Reattack == cases.ReattackBypassed
	verified := patch.Status == cases.PatchVerified && !bypassed
	add(bypassed, "A second attack got past this patch.")
	add(verified && patch.Reattack != cases.ReattackHeld, "The patch is marked verified, but no failed re-attack is recorded.")
	add(verified && patch.Diff == "", "The patch is marked verified, but no diff is recorded.")
	add(verified && halted, "The patch is marked verified, but the code was not frozen while it was tested.")
	add(patch.Base != "" && patch.Base != e.Snapshot,
		"The diff was made against a different snapshot, and may not apply cleanly to the discovery snapshot.")
	return cautions
}

func (c *Collection) parts(chain *Entry) []Part {
	var parts []Part
	for _, id := range chain.Constituents {
		part := Part{ID: id, Status: "not found"}
		if e := c.byID[id]; e != nil {
			part.ShortID, part.Status = e.ShortID, cmp.Or(string(e.State), string(e.Dismissal))
			if e.State != "" && e.Repro.Status == cases.Reproduced {
				part.Status = "reproduced, " + part.Status
			}
		}
		parts = append(parts, part)
	}
	return parts
}

func (c *Collection) only(name string) (*Entry, error) {
	var matches []*Entry
	for _, e := range c.entries {
		if e.answersTo(name) {
			matches = append(matches, e)
		}
	}
	switch {
	case len(matches) == 0:
		return nil, cases.Refuse("no finding has the id %q: the whole packet lists the ids", name)
	case len(matches) > 1:
		return nil, cases.Refuse("%q is the id of both %s and %s: name one of those", name, matches[0].ShortID, matches[1].ShortID)
	}
	e := matches[0]
	if e.Standing == cases.StandingDismissed {
		return nil, cases.Refuse("%s is excluded from the packet: %s", e.ShortID, e.Dismissal)
	}
	if e.Section == "" {
		_, e.Section = category(e.Patch)
	}
	return e, nil
}

func (p *Packet) add(e *Entry) {
	f := e.Finding
	brief := Brief{
		ShortID: e.ShortID, Title: f.Title, Rating: f.Rating(), Pass: f.LastPass, Change: f.Change,
		Remarks: f.Remarks,
	}
	switch {
	case f.Standing == cases.StandingResolved:
		brief.Verified = f.Patch.Status == cases.PatchVerified
		p.Resolved = append(p.Resolved, brief)
	case f.Reversed:
		p.Reversed = append(p.Reversed, brief)
	}
	switch {
	case e.Section != "":
		p.Entries = append(p.Entries, e)
	case f.Standing == cases.StandingResolved:
		p.Totals.ResolvedEarlier++
	default:
		p.Totals.Excluded++
		i := slices.IndexFunc(p.Excluded, func(x Exclusion) bool { return x.Reason == f.Dismissal })
		if i < 0 {
			i, p.Excluded = len(p.Excluded), append(p.Excluded, Exclusion{Reason: f.Dismissal})
		}
		p.Excluded[i].ShortIDs = append(p.Excluded[i].ShortIDs, e.ShortID)
	}
}

// risk has a row for each of the four priorities, and for any other rating in use.
func risk(entries []*Entry) []RiskRow {
	var rows []RiskRow
	for _, rating := range []vuln.Severity{vuln.Critical, vuln.High, vuln.Medium, vuln.Low, vuln.None, vuln.Unknown} {
		row := RiskRow{Rating: rating, States: map[State]int{}}
		for _, e := range entries {
			if e.Rating() == rating {
				row.Total++
				row.States[e.State]++
			}
		}
		if row.Total > 0 || rating >= vuln.Low {
			rows = append(rows, row)
		}
	}
	return rows
}

func groupOddities(remarks []workspace.Remark) []Oddity {
	var oddities []Oddity
	index := map[string]int{}
	for _, remark := range remarks {
		i, ok := index[remark.Text]
		if !ok {
			i, oddities = len(oddities), append(oddities, Oddity{Text: remark.Text})
			index[remark.Text] = i
		}
		oddities[i].Files = append(oddities[i].Files, remark.File)
	}
	return oddities
}
