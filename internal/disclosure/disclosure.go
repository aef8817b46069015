// Package disclosure follows the vulnerability reports that a researcher has sent
// to other people's projects.
//
// Each report is a Markdown file whose frontmatter is the truth. A change is a
// difference between that file and GitHub, so the check works as well on a CI runner
// whose ledger is always empty. The ledger mirrors each file as a case, and adds
// ETags, a timeline, and the watch for a CVE id.
//
// A check has two steps, so that no news is lost between them. [Tracker.Check] reads
// the files and GitHub, and stores the cases together with their notifications.
// [Tracker.Record] then brings the files up to date.
package disclosure

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

// A Tracker follows the disclosures of one workspace. Its caller keeps two from
// working at once.
type Tracker struct {
	Ledger *ledger.Ledger
	GitHub *github.Client
	Place  Place

	AgedAfterDays, DeadlineDays int
	// Zone is that of deadlines, and of the times in a timeline.
	Zone *time.Location
	// Issue is the address of the tracking issue, or "".
	Issue string
	Now   ledger.Clock
}

// Options adjust one check.
type Options struct {
	// Only, if not empty, limits it to these GHSA ids, case ids or file names.
	Only []string
	// Announce, if set, proposes the notifications of a report that has news. It runs
	// in the transaction that stores the cases.
	Announce func(context.Context, *ledger.Tx, *Report) error
	Progress cases.Progress
}

// A Report is the outcome of a check.
type Report struct {
	Statuses []*Status
	// Problems names each file that cannot be read or written, and each advisory that
	// GitHub does not show.
	Problems []string
	// Halted is why GitHub was asked no further, or "". It names no report.
	Halted string
	// Others names the Markdown files that are no disclosures.
	Others []string
	// Issue is the address of the tracking issue, or "".
	Issue string
	At    time.Time

	zone          *time.Location
	agedAfterDays int
}

// Check reads every disclosure, asks GitHub about those that are there, and stores
// what it learns. It changes no file. A file or an advisory that cannot be read is
// part of the report, not an error.
func (t *Tracker) Check(ctx context.Context, opts Options) (*Report, error) {
	report := &Report{Issue: t.Issue, At: t.Now().UTC().Truncate(time.Second), zone: t.Zone, agedAfterDays: t.AgedAfterDays}
	files, err := t.listPending()
	if err != nil {
		report.Halted = "cannot read the folder: " + err.Error()
		return report, nil //nolint:nilerr // a source that fails is part of the report
	}
	known, err := t.Ledger.List(ctx, cases.Query{Kind: cases.KindDisclosure})
	if err != nil {
		return nil, err
	}
	if err := t.adoptSubmissions(ctx, files.entries, known.Cases); err != nil {
		return nil, err
	}
	report.Others, report.Statuses = files.others, pair(files, known.Cases)
	if len(opts.Only) > 0 {
		report.Statuses = slices.DeleteFunc(report.Statuses, func(s *Status) bool { return !slices.ContainsFunc(opts.Only, s.answersTo) })
	}
	// A broken file may be the very one that was asked for.
	if len(opts.Only) == 0 || len(report.Statuses) == 0 {
		for _, name := range slices.Sorted(maps.Keys(files.broken)) {
			report.Problems = append(report.Problems, files.broken[name].Error())
		}
	}

	p := prober{client: t.GitHub, report: report}
	for i, s := range report.Statuses {
		if opts.Progress != nil {
			opts.Progress("disclosures", int64(i), int64(len(report.Statuses)))
		}
		p.probe(ctx, s)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.assess(s, report.At, opts.Announce != nil)
	}
	return report, t.store(ctx, report, opts)
}

func (t *Tracker) listPending() (listing, error) {
	f, err := t.openFolder(false)
	if errors.Is(err, fs.ErrNotExist) {
		return listing{}, nil
	}
	if err != nil {
		return listing{}, err
	}
	defer f.Close()
	return f.list(".")
}

// pair gives each file its case, and adds the cases that go on without a file: those
// that wait for a CVE id, and those whose file is gone.
func pair(files listing, known []*cases.Case) []*Status {
	byID, byFile := map[string]*cases.Case{}, map[string]*cases.Case{}
	for _, c := range known {
		if d := c.Disclosure; d.GHSA != "" {
			byID[d.GHSA] = c
		} else if other := byFile[d.File]; other == nil || other.ID < c.ID {
			byFile[d.File] = c
		}
	}
	var statuses []*Status
	paired, holders := map[*cases.Case]bool{}, map[string]string{}
	for _, e := range files.entries {
		if holder := holders[e.ghsa]; holder != "" && e.ghsa != "" {
			files.broken[e.file] = fmt.Errorf("%s: %s is already tracked in %s: keep one of the two", e.file, e.ghsa, holder)
			continue
		}
		holders[e.ghsa] = e.file
		c := byID[e.ghsa]
		// A new file may take the name of one that was resolved and moved.
		if named := byFile[e.file]; c == nil && named != nil && (e.stage.Resolved() || !named.Disclosure.Stage.Resolved()) {
			c = named
		}
		paired[c] = true
		statuses = append(statuses, &Status{entry: e, before: c, whereabouts: pending})
	}
	for _, c := range known {
		switch d := c.Disclosure; {
		case paired[c] || c.State == cases.Closed || files.broken[d.File] != nil:
		case d.AwaitsCVE():
			statuses = append(statuses, &Status{entry: entryOf(c), before: c, whereabouts: archived})
		case !d.Stage.Resolved():
			statuses = append(statuses, &Status{entry: entryOf(c), before: c, whereabouts: missing})
		}
	}
	return statuses
}

// entryOf stands in for the file of a case that has none in the folder.
func entryOf(c *cases.Case) *entry {
	d := c.Disclosure
	repo, _ := github.ParseRepo(d.Repo) // only a report on GitHub needs it, and that has one
	return &entry{
		file: d.File, project: d.Repo, repo: repo, ghsa: d.GHSA, cve: d.CVE, byHand: d.ByHand, stage: d.Stage, stageKey: "state",
		title: c.Title, body: c.Body, contact: d.Contact, patchBranch: d.PatchBranch, severity: c.Severity,
		submitted: d.Submitted, deadline: d.Deadline, lastSent: d.SilentSince,
	}
}

func (s *Status) answersTo(name string) bool {
	if id, ok := cases.ParseID(name); ok {
		return s.before != nil && s.before.ID == id
	}
	return vuln.CanonicalID(name) == s.entry.ghsa || name == s.entry.file || (s.before != nil && strings.EqualFold(name, s.before.Ref))
}
