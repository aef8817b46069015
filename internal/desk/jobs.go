package desk

import (
	"context"
	"maps"
	"time"

	"docket/internal/cases"
	"docket/internal/disclosure"
	"docket/internal/intake"
	"docket/internal/ledger"
	"docket/internal/outbox"
	"docket/internal/report"
)

// This file is where the jobs are joined to the desk.

// A job is one part of a pass. It does nothing where it is not configured.
type job struct {
	name string
	// every is how often "docket serve" runs it.
	every time.Duration
	run   func(context.Context, *pass) error
}

func (d *Desk) jobs() []job {
	return []job{
		{"watch", 2 * time.Hour, d.watchFeeds},
		{"intake", d.intakeInterval(), d.pollIntake},
		{"disclosures", time.Hour, d.checkDisclosures},
		{"findings", 10 * time.Minute, d.readFindings},
		{historySource, 10 * time.Minute, d.followHistory},
		{reportJob, 5 * time.Minute, d.pollReports}, // after history, on which its briefs draw
		{"opinions", time.Minute, d.getSecondOpinions},
		{"notify", time.Minute, d.notify},
	}
}

// A follower proposes the effects that match a change to a case. It runs in the
// transaction that saved the change, and ignores kinds that are not its own.
type follower func(context.Context, *ledger.Tx, *cases.Case) error

func (d *Desk) followers() []follower {
	return []follower{
		d.followInMirror,
		d.followInIntake,
		disclosure.Follow,
		report.Follow,
	}
}

func (d *Desk) senders() map[cases.ActionType]outbox.Sender {
	senders := map[cases.ActionType]outbox.Sender{cases.ActionNotify: d.announcer().Sender()}
	maps.Copy(senders, outbox.IssueSenders(d.github))
	maps.Copy(senders, intake.Senders(d.github, d.handlers()))
	maps.Copy(senders, outbox.AdvisorySenders(d.github))
	maps.Copy(senders, d.reports().Senders()) // its commenter wraps the disclosures'
	return senders
}

// An importer makes cases of a file or folder. It returns no reading, and does
// nothing, if the content is not in its format.
type importer func(ctx context.Context, who Person, path string) (*cases.Reading, error)

// importers returns those for paths that are imported together.
func (d *Desk) importers(paths []string) []importer {
	return []importer{
		d.importPending,
		d.findingsImporter(paths),
		d.importReport,
	}
}

// An examination is one topic of [Doctor].
type examination func(context.Context) []Check

func (d *Desk) examinations() []examination {
	return []examination{
		d.examineWorkspace,
		d.examineWatch,
		d.examineGitHub,
		d.examineIntake,
		d.examineReports,
		d.examineDisclosures,
		d.examineNotify,
	}
}
