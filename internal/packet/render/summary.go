package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/packet"
	"docket/internal/vuln"
)

// How much the first page shows.
const (
	shownRisks   = 5
	shownChanges = 6
	gistLength   = 200
)

// summary writes the part that a reader decides on.
func (d document) summary() {
	d.heading(2, "summary", "Executive Summary")
	d.paragraph(literal(Verdict(d.Packet)))
	if len(d.Entries) > 0 {
		d.charts(d.Packet)
		d.riskTable()
	}
	d.topRisks()
	d.changes()
	d.heading(3, "gaps", "Not covered")
	var gaps [][]span
	for _, failure := range d.Failures {
		gaps = append(gaps, []span{{text: "Failed:", style: strong}, literal(" "), text(failure)})
	}
	d.list(append(gaps, texts(d.Gaps)...))
	d.index()
}

// Verdict sums a packet up in a sentence or two that name no finding.
func Verdict(p *packet.Packet) string {
	if len(p.Entries) == 0 && len(p.Failures) > 0 {
		return "No findings are listed, but the input is incomplete: this is not a clean result."
	}
	var parts []string
	for _, state := range packet.States() {
		if n := p.Tally(state); n > 0 {
			parts = append(parts, humanize.Comma(int64(n))+" "+map[packet.State]string{
				packet.Unpatched: "confirmed with no working patch", packet.Proposed: "with a patch proposed",
				packet.Verified: "with a verified patch to merge", packet.Unconfirmed: "unconfirmed",
				packet.Settled: "closed or accepted by a person",
			}[state])
		}
	}
	if len(parts) == 0 {
		return "No findings are listed, out of " + english.Plural(p.Totals.Read, "item", "") + " read."
	}
	return english.Plural(len(p.Entries), "finding", "") + ": " + strings.Join(parts, ", ") + "."
}

func (d document) riskTable() {
	states := slices.DeleteFunc(packet.States(), func(s packet.State) bool { return s == packet.Settled && d.Tally(s) == 0 })
	head, totals := []string{"Priority"}, []span{{text: "Total", style: strong}}
	for _, state := range states {
		head, totals = append(head, capitalize(string(state))), append(totals, number(d.Tally(state)))
	}
	var rows [][]span
	for _, r := range d.Risk {
		row := []span{ratingOf(r.Rating)}
		for _, state := range states {
			row = append(row, number(r.States[state]))
		}
		rows = append(rows, append(row, number(r.Total)))
	}
	d.table(append(head, "Total"), slices.Values(append(rows, append(totals, number(len(d.Entries))))))
}

func (d document) topRisks() {
	var items [][]span
	for _, e := range d.TopRisks(shownRisks) {
		item := []span{priority(e), literal(" "), ref(e.ShortID), literal(" "), {text: e.Title, style: strong}, literal(" — ")}
		if gist := cmp.Or(e.Summary, e.Impact); gist != "" {
			item = append(item, text(escape.Truncate(strings.Join(strings.Fields(gist), " "), gistLength)), literal(" "))
		} else if len(e.Locations) > 0 {
			item = append(item, code(e.Locations[0]), literal(". "))
		}
		items = append(items, append(item, literal("Next: "+nextStep(e)+".")))
	}
	if len(items) > 0 {
		d.heading(3, "top-risks", "Top risks")
		d.list(items)
	}
}

func nextStep(e *packet.Entry) string {
	switch {
	case e.State == packet.Unconfirmed:
		return "confirm or dismiss it"
	case e.Chain:
		return "break the chain by patching one of its parts"
	case e.State == packet.Verified:
		return "review and merge the patch"
	case e.State == packet.Proposed:
		return "test the proposed remedy"
	}
	return "write a patch"
}

func (d document) changes() {
	if !d.Reviewed {
		return
	}
	var items [][]span
	for _, change := range []cases.Change{cases.ChangeNew, cases.ChangeStillOpen, cases.ChangeResolved, cases.ChangeRegressed} {
		ids := d.Changed(change)
		item := []span{{text: capitalize(string(change)) + ": " + strconv.Itoa(len(ids)), style: strong}}
		for _, id := range ids[:min(shownChanges, len(ids))] {
			item = append(item, literal(" "), ref(id))
		}
		items = append(items, append(item, literal(more(len(ids)-shownChanges))))
	}
	d.heading(3, "changes", "Since the last pass")
	d.list(items)
}

// index lists the findings of the body, in its order.
func (d document) index() {
	var entries []*packet.Entry
	for _, s := range bodySections() {
		entries = append(entries, d.In(s.id)...)
	}
	low := len(d.In(packet.SectionLow))
	if len(entries)+low == 0 {
		return
	}
	d.heading(3, "index", "Confirmed findings")
	if len(entries) > 0 {
		d.table([]string{"ID", "Finding", "Priority", "Risk score", "State"}, rowsOf(entries, func(e *packet.Entry) []span {
			state := string(e.State)
			if e.Chain {
				state = "chain, " + state
			}
			return []span{ref(e.ShortID), text(e.Title), priority(e), literal(cmp.Or(packet.Score(e.Finding), "—")), literal(state)}
		}))
	}
	if low > 0 {
		d.paragraph(literal("Of low priority: "+english.Plural(low, "more finding", "")+", in "),
			span{text: "the appendix", style: own, link: "#" + appendixAnchor}, literal("."))
	}
}

func priority(e *packet.Entry) span { return span{text: packet.Priority(e.Finding), style: rating} }

func ratingOf(severity vuln.Severity) span {
	return span{text: packet.Priority(&cases.Finding{Priority: severity}), style: rating}
}

func capitalize(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
