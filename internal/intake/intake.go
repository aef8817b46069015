// Package intake triages the issues and pull requests that a project receives.
//
// [Intake.Take] turns events, polled or delivered, into cases without touching
// the network. [Intake.Assess] then asks a model about each case that changed.
// What the model answers is outside text: it is checked, and becomes effects
// that wait for a person unless the configured policy approves them.
package intake

import (
	"docket/internal/config"
	"docket/internal/github"
	"docket/internal/ledger"
)

// An Intake is the triage of one workspace.
type Intake struct {
	Ledger   *ledger.Ledger
	GitHub   *github.Client
	Settings *config.Intake
	Now      ledger.Clock
}
