package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/packet"
	"docket/internal/term"
	"docket/internal/vuln"
)

func (f *Facts) addCVE(cve *cases.CVE) {
	if cve == nil {
		return
	}
	if cve.CVSS.Version != "" {
		f.Add("CVSS "+escape.Line(cve.CVSS.Version), fmt.Sprintf("%.1f %s", cve.CVSS.Score, cve.CVSS.Vector))
	}
	if cve.KEV.ID != "" {
		f.Add("exploited", strings.TrimSpace("in CISA's KEV catalog"+since(cve.KEV.Added)+". "+cve.KEV.Action))
	}
	if cve.EPSS.ID != "" {
		f.Add("EPSS", fmt.Sprintf("%.1f%% in 30 days, above %.0f%% of all CVEs", 100*cve.EPSS.Probability, 100*cve.EPSS.Percentile))
	}
	if cve.Disputed {
		f.Add("disputed", "yes")
	}
	f.Add("shape", cve.Shape)
	f.Add("weaknesses", vuln.JoinCWEs(cve.CWEs))
	f.Add("products", strings.Join(cve.Products, ", "))
	if !cve.Published.IsZero() {
		f.Add("published", cve.Published.Format(time.DateOnly))
	}
	if cve.Mirror != nil {
		f.Add("issue", cve.Mirror.URL)
	}
}

func since(day time.Time) string {
	if day.IsZero() {
		return ""
	}
	return " since " + day.Format(time.DateOnly)
}

func (p Printer) printFinding(file *desk.File) {
	f := file.Finding
	if f == nil {
		return
	}
	p.Section("Finding")
	var list Facts
	list.Add("standing", string(f.Standing))
	list.Add("priority", packet.Priority(f))
	list.Add("risk score", packet.Score(f))
	list.Add("location", strings.Join(f.Locations, ", "))
	list.Add("weaknesses", vuln.JoinCWEs(f.CWEs))
	list.Add("attacker", f.Attacker)
	list.Add("command", f.Repro.Command)
	list.Add("patch", string(f.Patch.Status))
	list.Add("read from", f.File)
	p.Facts(list)
	for _, part := range [][2]string{{"Code", f.Snippet}, {"Impact", f.Impact}, {"Mitigation", f.Mitigation}} {
		if part[1] != "" {
			p.Section(part[0])
			p.out.Wrap("  ", escape.Terminal(strings.TrimSpace(part[1])))
		}
	}
}

func (p Printer) printLead(file *desk.File) {
	lead := file.Lead
	if lead == nil {
		return
	}
	var f Facts
	f.Add("look at", strings.TrimSpace(fmt.Sprintf("%s:%d %s", lead.Path, lead.Line, lead.Function)))
	f.Add("fix", lead.Fix)
	f.Add("changed by", lead.Commit)
	f.Add("class", lead.Class)
	f.Add("advisories", strings.Join(lead.Advisories, ", "))
	p.Section("Lead")
	p.Facts(f)
}

func (p Printer) printDisclosure(file *desk.File) {
	d := file.Disclosure
	if d == nil {
		return
	}
	var f Facts
	f.Add("project", d.Repo)
	f.Add("stage", string(d.Stage))
	f.Add("not seen", d.Unseen)
	f.Add("CVE", d.CVE)
	f.Add("contact", d.Contact)
	f.addTimeOf(file.Case, "submitted", d.Submitted)
	f.addTimeOf(file.Case, "silent since", d.SilentSince)
	if remarks := d.Seen.Remarks; len(remarks) > 0 {
		f.Add("spoke last", cmp.Or(remarks[len(remarks)-1].By, "a deleted account"))
	}
	f.addTimeOf(file.Case, "deadline", d.Deadline)
	f.Add("patch", d.PatchBranch)
	f.Add("file", d.File)
	p.Section("Disclosure")
	p.Facts(f)
}

// printIssue shows the thread and the assessment of an issue or pull request.
func (p Printer) printIssue(file *desk.File) {
	issue := file.Issue
	if issue == nil {
		return
	}
	p.printThread(issue.Thread)
	if assessment := issue.Assessment; assessment != nil {
		p.Section("Assessment: " + assessment.Summary())
		if assessment.Basis != file.Basis() {
			p.out.Wrap("  ", p.out.Paint(term.Bad, "It has changed since this assessment."))
		}
		p.out.Wrap("  ", escape.Terminal(assessment.Reasoning))
		for _, caution := range assessment.Cautions {
			p.out.Wrap("  - ", escape.Line(caution))
		}
	}
}

func (p Printer) printThread(thread []cases.Remark) {
	if len(thread) > 0 {
		p.Section("Thread")
	}
	for _, r := range thread {
		p.out.Printf("  %s", p.out.Paint(term.Faint, escape.Line(r.Author)+", "+cases.FormatTime(r.Created)))
		if r.Deleted {
			r.Text = "(deleted)"
		}
		p.out.Wrap("    ", escape.Terminal(r.Text))
	}
}

func (f *Facts) addReport(c *cases.Case) {
	r := c.Report
	if r == nil {
		return
	}
	f.Add("waiting on", string(c.WaitingOn()))
	f.Add("reporter", r.Reporter)
	f.addTime("received", "", r.Received)
	if r.Responded.IsZero() {
		f.addTime("first response", "not yet given; due by ", r.RespondBy)
	}
	f.addTime("first response", "given at ", r.Responded)
	f.addTime("embargo", "until ", r.Embargo)
	if r.OnGitHub() {
		f.Add("advisory", strings.TrimSuffix(fmt.Sprintf("%s in %s, %s", r.Stage, r.Repo, r.CVE), ", "))
	}
	f.Add("weaknesses", vuln.JoinCWEs(r.CWEs))
	if r.NoComments {
		f.Add("comments", "GitHub does not give them by API here: read and answer them at the link")
	}
}

// printReport shows what a report said at first, and what has been said since.
func (p Printer) printReport(file *desk.File) {
	r := file.Report
	if r == nil {
		return
	}
	if r.First != nil {
		p.Section("As first seen")
		p.out.Wrap("  ", escape.Line(r.First.Title))
		p.out.Blank()
		p.out.Wrap("  ", escape.Terminal(r.First.Body))
	}
	p.printThread(r.Thread)
}
