package desk

import (
	"context"
	"maps"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/outbox"
)

// This file is where the jobs are joined to the desk.

// A job is one part of a pass. It does nothing where it is not configured.
type job struct {
	name string
	run  func(context.Context, *pass) error
}

func (d *Desk) jobs() []job {
	return []job{
		{"watch", d.watchFeeds},
	}
}

// A follower proposes the effects that match a change to a case. It runs in the
// transaction that saved the change, and ignores kinds that are not its own.
type follower func(context.Context, *ledger.Tx, *cases.Case) error

func (d *Desk) followers() []follower {
	return []follower{
		d.followInMirror,
	}
}

func (d *Desk) senders() map[cases.ActionType]outbox.Sender {
	senders := map[cases.ActionType]outbox.Sender{}
	maps.Copy(senders, outbox.IssueSenders(d.github))
	return senders
}

// An examination is one topic of [Doctor].
type examination func(context.Context) []Check

func (d *Desk) examinations() []examination {
	return []examination{
		d.examineWorkspace,
		d.examineWatch,
		d.examineGitHub,
	}
}
