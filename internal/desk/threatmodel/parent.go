package threatmodel

import (
	"context"
	"fmt"
	"slices"

	"docket/internal/fork"
	"docket/internal/history"
	"docket/internal/history/shown"
	"docket/internal/lineage"
	"docket/internal/rank"
	"docket/internal/threat"
	"docket/internal/threat/surface"
)

// commitsToCheck returns the parent's commits whose guards the collector found
// absent, and those that it found announced. The fork may be nil.
func commitsToCheck(parent *history.Fork) []string {
	const most = 40
	if parent == nil {
		return nil
	}
	var refs []lineage.CommitRef
	for _, row := range parent.Absent() {
		refs = append(refs, row.CommitRef)
	}
	for _, row := range parent.Announced {
		refs = append(refs, row.CommitRef)
	}
	var ids []string
	for _, ref := range refs {
		if id := ref.ID.String(); len(ids) < most && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// checkParent takes as evidence the parent's likely fixes, and some further commits,
// that the target may lack. A
// parent that cannot be read does not end the run: its row says what happened.
func (r *run) checkParent(ctx context.Context, further []string) error {
	r.material.Inherited = &threat.Inherited{Parent: shown.URL(r.Parent)}
	row := threat.Input{Name: "Parent", Kind: "parent", Reference: r.material.Inherited.Parent, Via: viaParent, Status: "given, not cloned (offline)"}
	if !r.Offline || !fork.IsURL(r.Parent) {
		if err := r.compareWithParent(ctx, &row, further); err != nil {
			row.Status, r.result.Failed = shown.URLs("not used: "+err.Error()), true
			r.result.Problems = append(r.result.Problems, "the fork check did not run: "+shown.URLs(err.Error()))
		}
	}
	r.material.Inputs = append(r.material.Inputs, row)
	return ctx.Err()
}

func (r *run) compareWithParent(ctx context.Context, row *threat.Input, further []string) error {
	opts := fork.Options{Repo: r.tree.Dir, Pin: r.Pin, Paths: r.Paths, Parent: r.Parent, ParentPaths: r.ParentPaths, Import: r.Import, Guards: r.guards, Getenv: r.Getenv}
	if !fork.IsURL(r.Parent) {
		opts.Parent = r.abs(r.Parent)
	}
	pair, err := fork.Open(ctx, opts)
	if err != nil {
		return err
	}
	defer pair.Close()
	findings, err := pair.Check(ctx, fork.Choice{})
	if err != nil {
		return err
	}
	further = slices.DeleteFunc(further, func(id string) bool {
		return slices.ContainsFunc(findings, func(f fork.Finding) bool { return f.ID.String() == id })
	})
	if len(further) > 0 {
		more, err := pair.Check(ctx, fork.Choice{Commits: further})
		if err != nil {
			return err
		}
		findings = append(findings, more...)
	}
	inherited := r.material.Inherited
	if inherited.Checked = true; pair.Point != nil {
		inherited.Point = pair.Point.ID.Short()
	}
	for _, finding := range findings {
		change := "parent's change"
		if finding.Score >= rank.LikelyScore || len(finding.Advisories) > 0 {
			change = "parent's likely fix"
		}
		switch finding.Status {
		case fork.Missing:
			inherited.Missing++
			r.material.Evidence = append(r.material.Evidence, parentEvidence(finding, change+", looks missing here", finding.Score+rank.LikelyScore))
		case fork.Unsure:
			inherited.Unsure++
			r.material.Evidence = append(r.material.Evidence, parentEvidence(finding, change+", unsure here", finding.Score))
		case fork.Present:
			inherited.Present++
		case fork.NotApplicable:
		}
	}
	row.Reference += " @ " + pair.Parent.Pin.ID.String()
	row.Status = fmt.Sprintf("commits checked: %d; see bootstrap/fork.json", len(findings))
	if pair.Parent.Repo.Shallow() {
		row.Status += "; shallow"
	}
	r.result.Problems = append(r.result.Problems, pair.Problems()...)
	return r.addJSON("fork.json", findings)
}

func parentEvidence(finding fork.Finding, remark string, weight float64) threat.Evidence {
	ev := threat.Evidence{ID: "parent@" + finding.ID.Short(), Aliases: finding.Advisories, Remark: remark, Subject: finding.Subject, Class: finding.Class, Weight: weight}
	for _, site := range finding.Sites {
		if site.Fork == nil || site.Form == fork.FixedForm {
			continue
		}
		ev.Sites = append(ev.Sites, threat.Site{Path: site.Fork.Path, Functions: []string{site.Fork.Function}})
		if at := (surface.Place{Path: site.Fork.Path, Line: site.Fork.Line}); at.Citable() && at.Line > 0 {
			ev.Leads = append(ev.Leads, threat.Lead{Place: at, Why: "the code that " + ev.ID + " changed in the parent"})
		}
	}
	return ev
}
