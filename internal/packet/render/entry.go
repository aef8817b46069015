package render

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/packet"
	"docket/internal/vuln"
)

const notRecorded = "(not recorded)"

func (d document) entries(entries []*packet.Entry) {
	for _, e := range entries {
		d.finding(e, func() { d.entry(e) })
	}
}

func (d document) entry(e *packet.Entry) {
	f := e.Finding
	d.facts(d.identity(e))
	for _, remark := range f.Remarks {
		d.notice("Note:", remark)
	}
	if f.PossibleDuplicate != "" {
		d.paragraph(literal("Possibly related to finding "), text(f.PossibleDuplicate),
			literal(" (cross-pass candidate; snapshots differ — not confirmed duplicate)."))
	}
	d.optional("Summary", f.Summary)
	d.optional("Description", f.Description)
	if f.Snippet != "" {
		d.code("text", excerpt(f.Snippet))
	}
	d.optional("Impact", f.Impact)
	if len(e.Parts) > 0 {
		d.table([]string{"Constituent", "Short ID", "Status"}, rowsOf(e.Parts, func(p packet.Part) []span {
			return []span{code(p.ID), code(p.ShortID), literal(p.Status)}
		}))
	}
	if !d.Cut.Executive {
		d.evidence(e)
		d.optional("Validation reasoning", f.Reasoning)
		d.optional("Production viability", f.Critique)
		d.optional("Outrage factor", f.Outrage)
		d.optional("Mitigation", f.Mitigation)
		d.patch(e)
	}
	for _, caution := range e.Cautions {
		d.notice("Caution:", caution)
	}
}

func (d document) optional(label, text string) {
	if text != "" {
		d.prose(label, text)
	}
}

type factList []fact

// add leaves out a fact that starts with no text.
func (l *factList) add(label string, value ...span) {
	if len(value) > 0 && value[0].text != "" {
		*l = append(*l, fact{label, value})
	}
}

func (d document) identity(e *packet.Entry) []fact {
	f, p := e.Finding, &e.Progression
	facts := make(factList, 0, 16)
	facts.add("Priority", priority(e))
	facts.add("Risk score", literal(packet.Score(f)))
	facts.add("State", literal(string(e.State)))
	facts.add("Verification", text(packet.Verification(f)))
	facts.add("Inferred exposure", text(f.Exposure))
	facts.add("Weakness", literal(vuln.JoinCWEs(f.CWEs)))
	facts.add("Attacker", text(f.Attacker))
	facts.add("Location", d.locations(f.Locations, f.Snapshot)...)
	facts.add("Newer location", d.locations(p.Moved, "")...)
	facts.add("ID", code(f.ID))
	switch {
	case p.Standing == cases.StandingOpen:
		facts.add("History", literal(fmt.Sprintf("discovered pass %d · still open as of pass %d", p.FirstPass, d.Pass)))
	case p.LastPass > 0:
		facts.add("History", literal(fmt.Sprintf("discovered pass %d · last reported in pass %d", p.FirstPass, p.LastPass)))
	}
	if f.Tool == "" || f.Snapshot != "" {
		facts.add("Discovery Snapshot", text(cmp.Or(f.Snapshot, "(legacy — not recorded)")))
	}
	if p.Missed > 0 {
		facts.add("Lately", literal(packet.NotSeen(p.Missed)))
	}
	if e.Case != 0 {
		facts.add("Case", literal(e.Case.String()))
	}
	facts.add("Owner", text(e.Owner))
	facts.add("Decision", text(e.Ruling()))
	return facts
}

func (d document) locations(locations []string, commit string) []span {
	var spans []span
	for i, location := range locations {
		if i > 0 {
			spans = append(spans, literal(", "))
		}
		spans = append(spans, span{text: location, style: mono, link: sourceURL(d.Repo, commit, location)})
	}
	return spans
}

// sourceURL links a line at the commit where it was found, if that is a plain one.
func sourceURL(repo, commit, location string) string {
	path, line := cases.SplitLocation(location)
	isCommit := len(commit) >= 7 && strings.Trim(commit, "0123456789abcdef") == ""
	if repo == "" || !isCommit || line == 0 || !filepath.IsLocal(path) || strings.ContainsAny(path, `:\<`) {
		return ""
	}
	// A query's escaping also covers the brackets that would end a Markdown link.
	escaped := strings.ReplaceAll(strings.ReplaceAll(url.QueryEscape(path), "+", "%20"), "%2F", "/")
	return "https://github.com/" + repo + "/blob/" + commit + "/" + escaped + "#L" + strconv.Itoa(line)
}

func (d document) evidence(e *packet.Entry) {
	r := e.Repro
	if e.Section == packet.SectionUnconfirmed && r.File+r.Command+r.Output == "" {
		return
	}
	d.prose("Reproduction evidence", "")
	var facts factList
	facts.add("Proof of concept", code(r.File))
	facts.add("Evidence base", text(cmp.Or(r.Snapshot, notRecorded)))
	d.facts(facts)
	if r.Command != "" {
		d.code("sh", r.Command)
	}
	if r.Output != "" {
		d.code("text", excerpt(r.Output))
	}
}

func (d document) patch(e *packet.Entry) {
	patch := e.Patch
	if e.Section == packet.SectionUnconfirmed && patch == (cases.Patch{}) {
		return
	}
	d.prose("Patch", "")
	var facts factList
	facts.add("Patch status", text(cmp.Or(string(patch.Status), notRecorded)))
	facts.add("Re-attack", text(string(patch.Reattack)))
	facts.add("Apply against", text(cmp.Or(patch.Base, notRecorded)))
	d.facts(facts)
	if patch.Diff != "" {
		d.code("diff", patch.Diff)
	}
}

// An excerpt keeps both ends of a log, since the trigger may be at either.
const (
	excerptHead  = 40
	excerptTail  = 20
	excerptWidth = 500
)

func excerpt(log string) string {
	if len(log) <= excerptWidth && strings.Count(log, "\n") < excerptHead {
		return log
	}
	lines := strings.Split(log, "\n")
	if cut := len(lines) - excerptHead - excerptTail; cut > 1 {
		lines = slices.Replace(lines, excerptHead, excerptHead+cut, "[… "+english.Plural(cut, "line", "")+" cut …]")
	}
	for i, line := range lines {
		if short := escape.Truncate(line, excerptWidth); short != line {
			lines[i] = short + " [line cut]"
		}
	}
	return strings.Join(lines, "\n")
}
