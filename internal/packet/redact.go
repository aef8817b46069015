package packet

import (
	"runtime"
	"sync"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/packet/scrub"
)

// eachText visits all text of a finding that a reader can come to see, and says
// which is source code. A field that is missing here is not redacted.
func eachText(f *cases.Finding, visit func(text *string, code bool)) {
	for _, text := range [...]*string{
		&f.ID, &f.Lineage, &f.Signature, &f.File, &f.Tool, &f.Rule, &f.Title, &f.Summary, &f.Description, &f.Impact,
		&f.Mitigation, &f.Reasoning, &f.Critique, &f.Outrage, &f.Exposure, &f.Attacker, &f.Snapshot,
		&f.DuplicateOf, &f.PossibleDuplicate,
		(*string)(&f.Repro.Status), &f.Repro.File, &f.Repro.Command, &f.Repro.Output, &f.Repro.Snapshot,
		(*string)(&f.Patch.Status), (*string)(&f.Patch.Reattack), &f.Patch.Base,
	} {
		visit(text, false)
	}
	visit(&f.Snippet, true)
	visit(&f.Patch.Diff, true)
	for _, list := range [...][]string{f.Locations, f.Constituents, f.Remarks, f.Moved} {
		for i := range list {
			visit(&list[i], false)
		}
	}
}

// redact runs after the fold, which must compare the text as it was written.
func (p *Packet) redact(entries []*Entry, lists config.Redact) {
	scrubber := scrub.New(lists)
	counts := make([]scrub.Counts, runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for worker := range counts {
		counts[worker] = scrub.Counts{}
		group.Go(func() {
			for i := worker; i < len(entries); i += len(counts) {
				entries[i].redact(scrubber, p.Cut, counts[worker])
			}
		})
	}
	group.Wait()

	p.Redactions = scrub.Counts{}
	for _, part := range counts {
		for marker, n := range part {
			p.Redactions[marker] += n
		}
	}
	texts := []*string{&p.Target, &p.Snapshot}
	for i := range p.Banners {
		texts = append(texts, &p.Banners[i].Text)
	}
	plain := [][]string{p.Scope, p.Failures}
	for i := range p.Oddities {
		texts, plain = append(texts, &p.Oddities[i].Text), append(plain, p.Oddities[i].Files)
	}
	for _, list := range plain {
		for i := range list {
			texts = append(texts, &list[i])
		}
	}
	for _, text := range texts {
		*text = scrubber.Text(*text, p.Redactions)
	}
}

func (e *Entry) redact(scrubber *scrub.Scrubber, cut Cut, counts scrub.Counts) {
	f := e.Finding
	f.Key, f.Source = "", ""
	if e.Section == "" {
		// At most a brief of it is shown.
		e.Parts = nil
		*f = cases.Finding{
			Title: f.Title, Severity: f.Severity, Priority: f.Priority, Dismissal: f.Dismissal,
			Patch: cases.Patch{Status: f.Patch.Status}, Progression: f.Progression,
		}
	} else if cut.Executive {
		dropExploitDetail(f)
	}
	diff := f.Patch.Diff
	eachText(f, func(text *string, code bool) {
		if code {
			*text = scrubber.Code(*text, counts)
		} else {
			*text = scrubber.Text(*text, counts)
		}
	})
	if e.DiffAltered = diff != f.Patch.Diff; e.DiffAltered {
		e.Cautions = append(e.Cautions, "Redaction altered the diff, so it will not apply: take it from the finding's own file.")
	}
	for i := range e.Parts {
		e.Parts[i].ID = f.Constituents[i]
	}
	texts := []*string{&e.Owner}
	if d := e.Decision; d != nil {
		d.Quote, texts = "", append(texts, &d.Disposition.Clause, (*string)(&d.By))
		if j := d.Justification; j != nil {
			texts = append(texts, &j.Impact, (*string)(&j.By))
		}
	}
	for _, text := range texts {
		*text = scrubber.Text(*text, counts)
	}
}

// dropExploitDetail keeps only the listed fields, so that a new one is left out
// until someone decides otherwise.
func dropExploitDetail(f *cases.Finding) {
	*f = cases.Finding{
		ID: f.ID, Tool: f.Tool, Title: f.Title, Summary: f.Summary, Impact: f.Impact, CWEs: f.CWEs, Exposure: f.Exposure,
		Severity: f.Severity, Priority: f.Priority, Score: f.Score, Snapshot: f.Snapshot,
		Repro: cases.Reproduction{Status: f.Repro.Status, Trace: f.Repro.Trace},
		Patch: cases.Patch{Status: f.Patch.Status, Reattack: f.Patch.Reattack},
		Chain: f.Chain, Constituents: f.Constituents, Progression: f.Progression,
	}
	f.Moved = nil
}
