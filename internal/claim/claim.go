// Package claim checks what a vulnerability report says about the code against
// a repository, and writes the parts of a brief that need nothing else.
//
// [Read] turns a file into a [Report], and [Check] returns its brief. Package
// mention finds the claims, which are first tried at the revision that the report
// is about. Only those that fail there need all of history, which an [Index]
// answers for.
//
// Wrongly contradicting a reporter is the worst mistake, so a claim is
// contradicted only if it is plainly about this project and no revision that the
// reporter could have meant bears it out. docs/check.md lists the rules.
package claim

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"docket/internal/cases"
	"docket/internal/claim/mention"
	"docket/internal/gitstore"
)

// Options adjust a check. The zero value is ready.
type Options struct {
	// Pin is the revision to check at, in place of the one that the report names.
	// If there is none such, the error wraps [gitstore.ErrUnknownRevision].
	Pin string
	// Filed is when the report was sent. The default is the report's own date,
	// and failing that the present.
	Filed time.Time
	// Project is what reporters call the project. The tags, the remotes and the
	// code give further names.
	Project string
	// Index is what is known of history already. A check that needs it brings it
	// up to date, so it must not be shared between goroutines. Without one, such
	// a check reads all of history.
	Index *Index
	// Fixes are the repository's known security fixes, best first. Without any,
	// commit messages are searched.
	Fixes []Fix
	// ThreatModel is the text of threat-model.md. The default is the repository's.
	ThreatModel string
	// Hidden lists folders, from the top of the repository, whose files the check
	// treats as absent.
	Hidden []string
	// ClaimsOnly leaves out the brief's History and Scope, which take half the time.
	ClaimsOnly bool
}

// A Fix is a commit that is known or likely to have fixed a vulnerability.
type Fix struct {
	Commit gitstore.ID `json:"commit"`
	// Reason says why it is taken for one.
	Reason string `json:"reason"`
}

// Check returns the brief on a report. It only reads the repository.
func Check(ctx context.Context, repo *gitstore.Repo, report Report, opts Options) (*cases.Brief, error) {
	c := &checker{source: newSource(ctx, repo, opts.Hidden), Reading: mention.Extract(report.text()), index: cmp.Or(opts.Index, &Index{})}
	if c.filed = opts.Filed; c.filed.IsZero() {
		c.filed = report.Date
	}
	c.readTags()
	c.learnNames(opts.Project)
	if err := c.chooseRevisions(opts.Pin); err != nil {
		return nil, fmt.Errorf("choose the revision to check: %w", err)
	}
	subject := c.subjects[0]
	brief := &cases.Brief{Revision: cases.Revision{Commit: subject.ID.String(), Name: subject.name, Date: subject.date(), Reason: c.reason}}
	if opts.ClaimsOnly {
		brief.Claims, _ = c.checkAll()
	} else {
		brief.Claims, brief.History = c.checkWithHistory(opts.Fixes)
		brief.Scope = c.scope(report, brief.Claims, opts.ThreatModel)
	}
	brief.Missing = c.gaps(brief.Claims)
	brief.Reply = reply(brief.Missing)
	brief.Evidence = evidence(brief)
	brief.Limits = c.limits()
	if c.err != nil {
		return nil, fmt.Errorf("read the repository: %w", c.err)
	}
	return brief, nil
}

func (c *checker) limits() []string {
	var limits []string
	if c.Cut {
		limits = append(limits, fmt.Sprintf("only the first %d claims in the first %d KiB of text are checked", mention.MaxClaims, mention.MaxTextSize>>10))
	}
	switch {
	case c.firstUnread() != nil:
		limits = append(limits, "some claims may be left open, since "+c.firstUnread().Error())
	case c.partial && c.repo.Shallow():
		limits = append(limits, "the clone is shallow or incomplete, so no claim is contradicted; fetch all of its history")
	case c.partial:
		limits = append(limits, "some of the history could not be read, so some claims may be left open; `docket history` lists what")
	}
	return limits
}
