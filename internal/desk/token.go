package desk

import (
	"context"
	"slices"
	"strings"

	"docket/internal/config"
	"docket/internal/github"
)

// tokenAdvice says how to get a token that reads reports in other people's repositories.
const tokenAdvice = `to follow reports that you sent, set DOCKET_GITHUB_TOKEN to a classic token with the repo scope, ` +
	`from https://github.com/settings/tokens/new?scopes=repo, or to what "gh auth token" prints`

// ExamineToken tries the workspace's GitHub token, if it has one, and says whether it
// can follow private reports.
func ExamineToken(ctx context.Context, workspace *config.Workspace, opts Options) Check {
	d, err := newDesk(workspace, opts)
	if err != nil {
		return Check{"token", Fault, err.Error(), tokenAdvice}
	}
	return d.examineToken(ctx)
}

func (d *Desk) examineToken(ctx context.Context) Check {
	check := Check{Topic: "token", Health: Warning, Fix: tokenAdvice}
	if !d.github.Authenticated() {
		check.Text = "none is set, and GitHub shows a private report only with one"
		return check
	}
	account, err := d.github.Account(ctx)
	reads := func(scope string) bool { return scope == "repo" || strings.HasPrefix(scope, "repository_advisories") }
	switch {
	case err != nil:
		check.Health, check.Text = Fault, err.Error()
	case account.Kind != github.UserAccount:
		check.Text = "it is a workflow's or an App's, which cannot read reports in other people's repositories"
	case slices.ContainsFunc(account.Scopes, reads):
		check.Health, check.Text, check.Fix = Fine, "it can read the private reports that "+account.Login+" has sent", ""
	case len(account.Scopes) == 0:
		check.Text = "it has no scopes; a fine-grained token is bound to one owner, and cannot read reports sent to others"
	default:
		check.Text = "it lacks the repo scope, and has only " + strings.Join(account.Scopes, ", ")
	}
	return check
}

func (d *Desk) examineDisclosures(ctx context.Context) []Check {
	t := d.tracker()
	if !t.Place.Exists() {
		if d.github.Authenticated() {
			return nil
		}
		return []Check{{"disclosures", Fine, "none is tracked", tokenAdvice}}
	}
	checks := []Check{{Topic: "disclosures", Health: Fine, Text: "in " + t.Place.Relative(t.Place.Folder)}, d.examineToken(ctx)}
	if err := d.findTrackingIssue(t); err != nil {
		checks[0].Health, checks[0].Fix = Warning, err.Error()
	}
	return checks
}
