package threatmodel

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"docket/internal/filetree"
	"docket/internal/history"
	"docket/internal/history/inputs"
	"docket/internal/history/rundir"
	"docket/internal/threat"
	"docket/internal/threat/document"
	"docket/internal/threat/surface"
)

// detect evaluates the triggers T3 and T4. For a plain folder it also returns its survey.
func detect(ctx context.Context, tree *filetree.Tree, opts history.Options) (history.Triggers, *history.Folder, error) {
	if tree.Repo != nil {
		triggers, err := history.Detect(ctx, opts)
		return triggers, nil, err
	}
	folder, err := history.SurveyFolder(tree, opts)
	if err != nil {
		return history.Triggers{}, nil, err
	}
	return folder.Triggers, folder, nil
}

// readEvidence evaluates the triggers and, if one fires, collects what went wrong before.
func (r *run) readEvidence(ctx context.Context) error {
	// All that follows reads one commit, even if a branch moves meanwhile.
	r.Pin = r.material.Commit
	found, folder, err := detect(ctx, r.tree, r.Options)
	if err != nil {
		return err
	}
	r.material.Triggers = r.triggers(found)
	past := threat.Input{Name: "History", Kind: "history", Via: "collector and ranking", Status: "not collected, since no trigger fired"}
	at := len(r.material.Inputs)
	var provenance history.Provenance
	var parentLeads []string
	switch {
	case folder != nil:
		past.Status, provenance = "a plain folder has none", folder.Provenance
		r.addInputs(folder.Inputs(ctx), true)
	case len(r.material.Triggers) > 0:
		report, err := r.collect(ctx)
		if err != nil {
			return err
		}
		parentLeads = commitsToCheck(report.Fork)
		past.Reference, provenance = path.Join(path.Base(history.DefaultOut), history.MarkdownFile), report.Provenance
		past.Status = fmt.Sprintf("commits in scope: %d; likely fixes: %d; objects not read: %d", report.CommitsInScope, len(report.Fixes), len(report.Unread))
	}
	if r.tree.Repo != nil && r.tree.Repo.Shallow() {
		past.Status += "; shallow, so older commits are missing"
	}
	r.material.Inputs = slices.Insert(r.material.Inputs, at, past)
	if r.Parent != "" {
		return r.checkParent(ctx, parentLeads)
	}
	if len(found.Fork) > 0 {
		r.noteSignOfParent(provenance)
	}
	return ctx.Err()
}

// triggers lists those that fire, with their reasons.
func (r *run) triggers(found history.Triggers) []string {
	var fired []string
	if r.Prior || r.seed != nil && strings.Contains(r.seed.Field("Triggers"), "T2") {
		fired = append(fired, "T2 earlier audit or incident")
	}
	if len(found.Fork) > 0 {
		fired = append(fired, "T3 "+strings.Join(found.Fork, ", "))
	}
	if len(found.Prior) > 0 {
		fired = append(fired, "T4 "+strings.Join(found.Prior, ", "))
	}
	// A refresh starts from history if the model did.
	again := r.seed != nil && (strings.Contains(r.seed.Field("Triggers"), "T1") || len(fired) == 0 && threat.Bootstrapped(r.seed))
	if r.Bootstrap || r.Parent != "" || len(r.Vulns) > 0 || r.Seed != "" || again {
		fired = slices.Insert(fired, 0, "T1 asked for")
	}
	return fired
}

func (r *run) collect(ctx context.Context) (*history.Report, error) {
	report, err := history.Collect(ctx, r.Options)
	if err != nil {
		return nil, err
	}
	files, err := report.Files()
	if err != nil {
		return nil, err
	}
	r.files, r.result.Problems = append(r.files, files...), report.Problems()
	r.material.Evidence = threat.CommitEvidence(report.Scored())
	r.addInputs(report.Inputs, false)
	return report, nil
}

// addInputs lists each input, and takes its findings as evidence. Unless the
// collector has seen to it, it also stores them and reports those that failed.
func (r *run) addInputs(read []inputs.Input, store bool) {
	cited := map[string]bool{}
	for _, ev := range r.material.Evidence {
		for _, alias := range ev.Aliases {
			cited[alias] = true
		}
	}
	for _, in := range read {
		kind, findings := findingsOf(in)
		row := threat.Input{Name: path.Base(strings.TrimPrefix(in.Source, "pinned tree: ")), Kind: kind, Reference: in.Source, SHA256: in.SHA256, Via: "found with the code", Status: in.Status}
		if in.Origin == inputs.Named {
			row.Via, r.result.Failed = viaVulns, r.result.Failed || in.Failed
		}
		if in.StoredAs != "" {
			row.Status += fmt.Sprintf("; ids found: %d", len(findings))
		}
		r.material.Inputs = append(r.material.Inputs, row)
		for _, finding := range findings {
			if !cited[finding.ID] || !strings.HasPrefix(finding.ID, "CVE-") && !strings.HasPrefix(finding.ID, "GHSA-") {
				cited[finding.ID] = true
				r.material.Evidence = append(r.material.Evidence, finding.Evidence(r.material.Surface, kind+" in "+document.Quote(row.Name)))
			}
		}
		if store && in.StoredAs != "" {
			r.files = append(r.files, rundir.File{Name: in.StoredAs, Content: in.Content})
		}
		if store && in.Failed {
			r.result.Problems = append(r.result.Problems, in.Source+": "+in.Status)
		}
	}
}

// findingsOf returns the kind of an input, and what it reports.
func findingsOf(in inputs.Input) (string, []threat.Finding) {
	text, name := in.Text(), strings.ToLower(in.Source)
	switch in.Format {
	case inputs.Incidents:
		var findings []threat.Finding
		for _, incident := range in.Incidents {
			if flaw := incident.Vuln; document.IsEvidence(incident.ID.Text) && !incident.RuledOut() {
				findings = append(findings, threat.Finding{ID: incident.ID.Text,
					Text: strings.Join([]string{incident.RootCauseClass.Text, flaw.Function.Text, flaw.Instruction.Text, flaw.File.Text, flaw.Mechanism.Text}, " ")})
			}
		}
		return "incident", findings
	case inputs.CSV:
		return "list", threat.FindingsInCSV(text)
	case inputs.JSON:
		return "list", threat.FindingsInJSON(text)
	default:
	}
	findings := threat.FindingsInText(text)
	switch {
	case len(findings) == 0 && text != "" && inputs.IsHTTPS(in.Source) && document.IsEvidence(in.Source):
		return "post-mortem", []threat.Finding{{ID: in.Source, Text: text}}
	case strings.Contains(name, "mortem") || strings.Contains(name, "incident"):
		return "post-mortem", findings
	case in.Format == inputs.PDF || strings.Contains(name, "audit") || strings.Contains(name, "report"):
		return "prior-audit", findings
	}
	return "advisory", findings
}

// noteSignOfParent records a parent that the target only speaks of. What the
// target names is never fetched.
func (r *run) noteSignOfParent(p history.Provenance) {
	r.material.Inherited = &threat.Inherited{}
	row := threat.Input{Name: "Parent", Kind: "parent", Via: "found with the code", Status: document.NotCloned}
	if signs := slices.Concat(p.ForkPhrases, p.SecurityTxt); len(signs) > 0 {
		sign := surface.Place{Path: signs[0].Path, Line: signs[0].Line}
		if row.Reference = sign.Path; sign.Citable() {
			r.material.Inherited.Sign = &sign
		}
	}
	r.material.Inputs = append(r.material.Inputs, row)
}
