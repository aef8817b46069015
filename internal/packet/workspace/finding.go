package workspace

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/vuln"
)

// oddities collects the ways in which a record breaks the schema.
type oddities []string

func (o *oddities) add(format string, args ...any) { *o = append(*o, fmt.Sprintf(format, args...)) }

func (o *oddities) unknown(field string, value text) {
	const shown = 40
	if len(value) > shown {
		// A cut secret could no longer be recognised, so none of it is shown.
		value = "…"
	}
	o.add("unknown %s %q", field, escape.Line(string(value)))
}

// choose returns the known value that a field spells, or else the field's text.
func choose[T ~string](o *oddities, field string, value text, known ...T) T {
	word := value.word()
	for _, k := range known {
		if strings.EqualFold(word, string(k)) {
			return k
		}
	}
	if word != "" {
		o.unknown(field, value)
	}
	return T(value.line())
}

// finding interprets the record in a file. Paths below root become relative.
func (r *record) finding(file, root string) (*cases.Finding, []string) {
	var odd oddities
	f := &cases.Finding{
		ID: r.ID.line(), Lineage: r.Lineage.line(), Signature: r.Signature.line(), File: file,
		Title: r.Title.line(), Summary: r.Summary.prose(), Description: r.Description.prose(), Impact: r.Impact.prose(),
		Mitigation: cmp.Or(r.Mitigation, r.Remediation).prose(),
		Reasoning:  r.Reasoning.prose(), Critique: r.Critique.prose(), Outrage: r.Outrage.prose(),
		Locations: r.locations(root), CWEs: r.weaknesses(&odd), Attacker: r.attacker(), Snapshot: r.Snapshot.line(),
		Exposure: choose(&odd, "inferred_exposure", r.Exposure, "EXPOSED", "INTERNAL", "PRIVILEGED"),
		Severity: rating(&odd, "severity", r.Severity), Priority: rating(&odd, "priority", r.Priority), Score: r.score(&odd),
		Repro: r.reproduction(&odd), Patch: r.patch(&odd),
		DuplicateOf: r.DuplicateOf.line(), PossibleDuplicate: r.PossibleDuplicate.line(), Constituents: lines(r.Constituents),
	}
	r.applyStatus(f, &odd)
	r.applyHistory(f)

	if f.ID == "" {
		f.ID = strings.TrimSuffix(path.Base(file), path.Ext(file))
		if strings.EqualFold(path.Ext(file), ".json") {
			odd.add("no id, so the file's name is used")
		}
	}
	if f.Title == "" {
		f.Title = "(untitled)"
		odd.add("no title")
	}
	if f.Rating() == vuln.Unknown {
		odd.add("no priority or severity")
	}
	if len(f.Locations) == 0 && !f.Chain {
		odd.add("no code_paths")
	}
	if f.Repro.Status == cases.Reproduced && f.Repro.Output == "" {
		odd.add("reproduced, but without repro_output")
	}
	if f.Priority != vuln.Unknown && f.Score > 0 && band(f.Score) != f.Priority {
		odd.add("priority and risk score disagree, so the priority is used")
	}
	return f, odd
}

func (r *record) applyStatus(f *cases.Finding, odd *oddities) {
	viability := choose(odd, "production_viability", r.Viability, "VIABLE", "CONDITIONAL_VIABLE", "SAMPLE_OR_TEST", "NON_VIABLE")
	switch choose(odd, "status", r.Status, "VALID", "PROVISIONALLY_VALID", "NEEDS_RESEARCH",
		"FALSE_POSITIVE", "DUPLICATE", "NON_VIABLE", "DYNAMIC_CONFIRMED", "REPRODUCED", "PATCH_VERIFIED") {
	case "FALSE_POSITIVE":
		f.Dismissal = cases.FalsePositive
	case "DUPLICATE":
		f.Dismissal = cases.DuplicateEntry
	case "NON_VIABLE":
		f.Dismissal = cases.NonViable
	case "PATCH_VERIFIED":
		f.Patch.Status = cmp.Or(f.Patch.Status, cases.PatchVerified)
		fallthrough
	case "DYNAMIC_CONFIRMED", "REPRODUCED":
		f.Repro.Status = cmp.Or(f.Repro.Status, cases.Reproduced)
	}
	if viability == "NON_VIABLE" {
		f.Dismissal = cmp.Or(f.Dismissal, cases.NonViable)
	}
}

func (r *record) applyHistory(f *cases.Finding) {
	f.Chain = len(f.Constituents) > 0 || strings.Contains(strings.ToLower(f.Title), "exploit chain")
	evidence := []string{f.Repro.Output, f.Description}
	for _, e := range r.History {
		f.Chain = f.Chain || e.Stage.word() == "CHAINER"
		evidence = append(evidence, string(e.Details), string(e.Note))
		if pass := cmp.Or(e.PassNumber, e.Pass).count(); pass > 0 && (f.FirstPass == 0 || pass < f.FirstPass) {
			f.FirstPass = pass
		}
	}
	if f.Repro.Status == cases.StaticallyConfirmed {
		f.Repro.Trace = findTrace(evidence)
	}
}

func (r *record) reproduction(odd *oddities) cases.Reproduction {
	return cases.Reproduction{
		Status: choose(odd, "repro_status", r.ReproStatus,
			cases.Reproduced, cases.StaticallyConfirmed, cases.NotAttempted, cases.FailedToReproduce),
		File: r.ReproFile.line(), Command: cmp.Or(r.Command, r.ReproCommand).prose(),
		Output: r.Output.prose(), Snapshot: r.ReproSnapshot.line(),
	}
}

func (r *record) patch(odd *oddities) cases.Patch {
	p := cases.Patch{
		Status: choose(odd, "patch_status", r.PatchStatus,
			cases.PatchVerified, cases.PatchProposed, cases.PatchIncomplete, cases.PatchFailed, cases.PatchError),
		Reattack: choose(odd, "reattack_status", r.Reattack, cases.ReattackHeld, cases.ReattackBypassed, cases.ReattackInconclusive),
		Base:     r.PatchBase.line(),
	}
	if r.Diff.line() != "" {
		// White space and line endings are part of a diff.
		p.Diff = unfence(string(r.Diff))
	}
	return p
}

func (r *record) locations(root string) []string {
	locations := lines(r.Locations)
	if file := r.FilePath.line(); len(locations) == 0 && file != "" {
		for _, line := range lines(r.LineNumbers) {
			locations = append(locations, file+":"+line)
		}
		if len(locations) == 0 {
			locations = []string{file}
		}
	}
	for i, location := range locations {
		if rest, ok := strings.CutPrefix(location, root); ok && root != "" && strings.IndexAny(rest, `/\`) == 0 {
			locations[i] = strings.ReplaceAll(rest[1:], `\`, "/")
		}
	}
	return locations
}

func (r *record) weaknesses(odd *oddities) []vuln.CWE {
	var cwes []vuln.CWE
	for _, value := range lines(r.CWE) {
		// As in "CWE-22, CWE-73" and "CWE-22: Path Traversal".
		before := len(cwes)
		for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(",;/", r) }) {
			name, _, _ := strings.Cut(strings.Replace(strings.ToUpper(strings.TrimSpace(part)), "CWE ", "CWE-", 1), " ")
			if cwe, ok := vuln.ParseCWE(strings.TrimSuffix(name, ":")); ok {
				cwes = append(cwes, cwe)
			}
		}
		if len(cwes) == before {
			odd.unknown("cwe", text(value))
		}
	}
	return slices.Compact(cwes)
}

func (r *record) attacker() string {
	var needs []string
	for _, need := range [...]struct {
		label string
		value text
	}{{"position ", r.Position}, {"privileges ", r.Privileges}, {"user interaction ", r.Interaction}} {
		if value := need.value.line(); value != "" {
			needs = append(needs, need.label+value)
		}
	}
	return strings.Join(needs, ", ")
}

func rating(odd *oddities, field string, value text) vuln.Severity {
	severity, ok := vuln.ParseSeverity(value.word())
	if !ok && value.line() != "" {
		odd.unknown(field, value)
	}
	return severity
}

func (r *record) score(odd *oddities) float64 {
	value, scale := cmp.Or(r.RiskScore, r.PlainScore), 1.0
	if value == "" {
		value, scale = r.Percent, 10
	}
	score, err := strconv.ParseFloat(strings.Replace(value.line(), ",", ".", 1), 64)
	if score /= scale; err == nil && 0 <= score && score <= 10 {
		return math.Round(score*100) / 100
	}
	if value.line() != "" {
		odd.unknown("risk score", value)
	}
	return 0
}

// band returns the priority that a risk score stands for.
func band(score float64) vuln.Severity {
	switch {
	case score >= 8:
		return vuln.Critical
	case score >= 6:
		return vuln.High
	case score >= 3:
		return vuln.Medium
	}
	return vuln.Low
}
