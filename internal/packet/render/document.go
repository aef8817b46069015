package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"docket/internal/packet"
	"docket/internal/packet/fold"
	"docket/internal/packet/scrub"
	"docket/internal/vuln"
)

// A document is the packet as people read it, in any markup.
type document struct {
	page
	*packet.Packet
}

const disclaimer = "This packet was compiled by a program, from findings that models and scanners may have made. " +
	"A security expert must check each finding and each patch before deployment or disclosure."

type section struct {
	id           packet.Section
	title, about string
}

func bodySections() []section {
	return []section{
		{packet.SectionVerified, "Category 1: Patch Independently Verified",
			"Each patch was tested on a copy of the code. It still has to be reviewed and merged."},
		{packet.SectionProposed, "Category 2: Patch Proposed / Mitigation Identified",
			"A patch or a mitigation exists, but has not passed verification."},
		{packet.SectionUnpatched, "Category 3: Unpatched / Verification Failed",
			"No patch exists, or the one that was tried did not hold."},
		{packet.SectionChains, "Exploit Chains (Not End-to-End Reproduced)",
			"Each combines other findings into a worse attack. No chain was run as a whole."},
	}
}

const (
	unconfirmedTitle = "Unconfirmed Findings"
	appendixTitle    = "Appendix: Low Priority Findings"
	appendixAnchor   = "appendix-low-priority-findings"
)

func (d document) write() {
	for _, banner := range d.Banners {
		d.banner(banner)
	}
	d.cover(title(d.Packet), d.subtitle(), d.provenance())
	d.notice("Disclaimer:", disclaimer)
	if d.Cut.Only != "" {
		d.entries(d.Entries)
		return
	}
	d.summary()
	for _, s := range bodySections() {
		d.section(s)
	}
	d.unconfirmed()
	d.resolved()
	d.capped()
	d.accounting()
	d.legend()
	d.section(section{packet.SectionLow, appendixTitle, "These are confirmed, and carry little risk."})
}

func title(p *packet.Packet) string {
	if p.Project == "" {
		return "Security Review Packet"
	}
	return "Security Review Packet: " + p.Project
}

func (d document) subtitle() string {
	parts := []string{"Confidential"}
	if d.Reviewed {
		parts = append(parts, "Pass "+strconv.Itoa(d.Pass))
	}
	if d.Date != "" {
		parts = append(parts, d.Date)
	}
	if d.Cut.Executive {
		parts = append(parts, "Executive cut, without exploit detail")
	}
	return strings.Join(parts, " · ")
}

func (d document) provenance() [][]span {
	snapshot := []span{literal("Snapshot ID: (legacy — snapshot not recorded)")}
	if d.Snapshot != "" {
		snapshot = []span{literal("Snapshot ID: "), text(d.Snapshot), literal(fmt.Sprintf("  (pinned: %t)", d.Pinned))}
	}
	lines := [][]span{{literal("Target Version: "), text(d.Target)}, snapshot}
	if d.SnapshotNote != "" {
		lines = append(lines, []span{literal(d.SnapshotNote)})
	}
	return lines
}

// section leaves out what scanners alone could never fill.
func (d document) section(s section) {
	entries := d.In(s.id)
	if len(entries) == 0 && !d.Reviewed {
		return
	}
	anchor := string(s.id)
	if s.id == packet.SectionLow {
		anchor = appendixAnchor
	}
	d.heading(2, anchor, s.title)
	if len(entries) == 0 {
		d.paragraph(literal("None."))
		return
	}
	d.paragraph(literal(s.about))
	d.entries(entries)
}

func (d document) unconfirmed() {
	entries := d.In(packet.SectionUnconfirmed)
	if len(entries) == 0 {
		return
	}
	d.heading(2, string(packet.SectionUnconfirmed), unconfirmedTitle)
	d.paragraph(literal("These were reported, but not shown to happen in running code. Any of them may be real."))
	d.table([]string{"ID", "Finding", "Priority", "Location"}, rowsOf(entries, func(e *packet.Entry) []span {
		var location string
		if len(e.Locations) > 0 {
			location = e.Locations[0]
		}
		return []span{ref(e.ShortID), text(e.Title), priority(e), code(location)}
	}))
	d.entries(entries)
}

func (d document) resolved() {
	if len(d.Resolved) > 0 {
		d.heading(2, "resolved", "Resolved this campaign")
		d.paragraph(literal("Each has a remedy. The review does not know whether it was merged."))
	}
	for _, group := range []struct {
		verified bool
		label    string
	}{{true, "With a verified patch"}, {false, "With a proposed mitigation only"}} {
		briefs := slices.DeleteFunc(slices.Clone(d.Resolved), func(b packet.Brief) bool { return b.Verified != group.verified })
		if len(briefs) > 0 {
			d.paragraph(span{text: group.label, style: strong})
			d.table([]string{"ID", "Finding", "Priority", "Pass"}, rowsOf(briefs, func(b packet.Brief) []span {
				return []span{code(b.ShortID), text(b.Title), ratingOf(b.Rating), number(b.Pass)}
			}))
		}
	}
	if len(d.Reversed) > 0 {
		d.heading(2, "reversed", "Reversed verdicts")
		d.table([]string{"ID", "Finding", "Reversal"}, rowsOf(d.Reversed, func(b packet.Brief) []span {
			return []span{code(b.ShortID), text(b.Title), text(strings.Join(b.Remarks, " "))}
		}))
	}
}

func (d document) capped() {
	entries := d.Capped()
	if len(entries) == 0 {
		return
	}
	d.heading(2, "retry-cap", "Unresolved — retry cap reached")
	d.paragraph(literal("The review stops after " + english.Plural(d.RetryCap, "attempt", "") + " to reproduce a finding. These need a person."))
	d.table([]string{"ID", "Finding", "Priority", "State", "Attempts"}, rowsOf(entries, func(e *packet.Entry) []span {
		return []span{ref(e.ShortID), text(e.Title), priority(e), literal(string(e.State)), number(e.Attempts)}
	}))
}

// shownFiles is how many files are named for one oddity. JSON has them all.
const shownFiles = 5

func (d document) accounting() {
	d.heading(2, "accounting", "What was read")
	d.list(texts(d.Scope))
	rows := [][]span{}
	add := func(n int, what string) {
		if n > 0 {
			rows = append(rows, []span{literal(what), number(n)})
		}
	}
	t := d.Totals
	add(t.Listed, "Listed in this packet")
	add(t.ResolvedEarlier, "Resolved in an earlier pass")
	for _, x := range d.Excluded {
		add(len(x.ShortIDs), "Excluded: "+string(x.Reason))
	}
	add(t.OlderCopies, "Older or repeated copies of the above")
	add(t.NotFindings, "Files that are no findings")
	add(t.Unreadable, "Unreadable")
	rows = append(rows, []span{{text: "Total read", style: strong}, number(t.Read)})
	d.table([]string{"Files and results", "Count"}, slices.Values(rows))

	if len(d.Trend) > 1 {
		d.paragraph(span{text: "At the end of each pass", style: strong})
		d.table([]string{"Pass", "Open", "Resolved", "Unconfirmed"}, rowsOf(d.Trend, func(p fold.Point) []span {
			return []span{number(p.Pass), number(p.Open), number(p.Resolved), number(p.Unconfirmed)}
		}))
	}
	if len(d.Oddities) > 0 {
		d.paragraph(span{text: "Odd, but readable", style: strong})
		d.table([]string{"Oddity", "Files"}, rowsOf(d.Oddities, func(o packet.Oddity) []span {
			return []span{text(o.Text), text(strings.Join(o.Files[:min(shownFiles, len(o.Files))], ", ") + more(len(o.Files)-shownFiles))}
		}))
	}
	var counts []string
	for _, marker := range scrub.Markers() {
		if n := d.Redactions[marker]; n > 0 {
			counts = append(counts, strconv.Itoa(n)+" × "+string(marker))
		}
	}
	d.paragraph(literal("Redactions: "), text(cmp.Or(strings.Join(counts, ", "), "none")),
		literal(". Redaction goes by patterns and listed words, and can miss a name or a payload."))
}

func more(n int) string {
	if n <= 0 {
		return ""
	}
	return " and " + strconv.Itoa(n) + " more"
}

func texts(lines []string) [][]span {
	items := make([][]span, len(lines))
	for i, line := range lines {
		items[i] = []span{text(line)}
	}
	return items
}

func (d document) legend() {
	d.heading(2, "ratings", "How to read the ratings")
	d.table([]string{"Priority", "Risk score", "Suggested response"}, slices.Values([][]span{
		{ratingOf(vuln.Critical), literal("8.0 to 10"), literal("Act now.")},
		{ratingOf(vuln.High), literal("6.0 to 7.9"), literal("Remedy before the next release.")},
		{ratingOf(vuln.Medium), literal("3.0 to 5.9"), literal("Plan the work.")},
		{ratingOf(vuln.Low), literal("0.1 to 2.9"), literal("Remedy when the code is next changed.")},
	}))
	d.paragraph(literal("The risk score is the review's own, and is not CVSS. " +
		"A rating that no review has calibrated is marked so: it is the reporter's first guess, and has no score."))
}
