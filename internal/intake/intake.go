// Package intake triages the issues and pull requests that a project receives.
//
// [Intake.Take] turns events, polled or delivered, into cases without touching
// the network, and queues those that changed. [Intake.Assess] works through the
// queue: it reads each thread and asks a model. What the model answers is
// outside text. It is checked, and becomes effects that wait for a person
// unless the configured policy approves them.
package intake

import (
	"context"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/github"
	"docket/internal/ledger"
)

// An Intake is the triage of one workspace.
type Intake struct {
	Ledger   *ledger.Ledger
	GitHub   *github.Client
	Settings *config.Intake
	// Model is nil where there is none; rules alone then judge.
	Model *Model
	Now   ledger.Clock
}

// queue holds the cases that wait to be read and assessed, under their ids.
const queue ledger.Topic[entry] = "intake-queue"

// An entry is a case's place in the queue.
type entry struct {
	Case   cases.ID    `json:"case"`
	Repo   github.Repo `json:"repo"`
	Author string      `json:"author"`
	// New is set until a person could have seen the case, which a cap may hold.
	New bool `json:"new,omitzero"`
	// Unread is set from a poll until the thread has been read, which needs no model.
	Unread bool `json:"unread,omitzero"`
	// Urgent entries pass the caps.
	Urgent   bool      `json:"urgent,omitzero"`
	Attempts int       `json:"attempts,omitzero"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
	// Serial changes whenever the case is queued anew, so that a change that
	// arrives during an assessment is not dropped with it.
	Serial int `json:"serial"`
}

func (e *entry) rank() int {
	if e.Unread {
		return e.Attempts
	}
	return e.Attempts + 1
}

// enqueue queues a case. Marks may say more about why.
func enqueue(ctx context.Context, tx *ledger.Tx, c *cases.Case, marks ...func(*entry)) error {
	e, err := queue.Get(ctx, tx.Reader, c.ID.String())
	if err != nil {
		return err
	}
	if e.Repo, _, err = github.ParseRef(c.Ref); err != nil {
		return err
	}
	e.Case, e.Author, e.Urgent = c.ID, c.Issue.Author, c.Issue.Vulnerability && c.State == cases.Open
	e.Serial++
	for _, mark := range marks {
		mark(&e)
	}
	return queue.Put(ctx, tx, c.ID.String(), e)
}

// needsAssessment reports whether a model has yet to see the case as it stands.
func (in *Intake) needsAssessment(c *cases.Case) bool {
	assessed := c.Issue.Assessment != nil && c.Issue.Assessment.Basis == c.Basis()
	return in.Model != nil && c.State == cases.Open && !c.Issue.Closed && !assessed
}
