package claim

import (
	"docket/internal/cases"
	"docket/internal/claim/mention"
)

// Unchecked returns the brief on a report whose repository cannot be read, for the
// reason given. It has no revision and no claims, but says what is missing.
func Unchecked(report Report, why error) *cases.Brief {
	c := &checker{source: new(source), Reading: mention.Extract(report.text())}
	brief := &cases.Brief{Missing: c.gaps(nil), Limits: []string{"the claims were not checked: " + why.Error()}}
	brief.Reply, brief.Evidence = reply(brief.Missing), evidence(brief)
	return brief
}
