package report

import (
	"context"
	"slices"
	"strings"

	"docket/internal/github"
)

// A Sight says whether a token is shown a repository's unpublished advisories.
// GitHub answers one that is not with a list that merely lacks them.
type Sight int

// The degrees of sight.
const (
	Blind    Sight = iota
	Doubtful       // GitHub does not say
	Sighted
)

// Access is what is known of a token's sight of one repository.
type Access struct {
	Sight Sight
	// Login is the token's user, if it is a user's.
	Login string
	// Promising is set if polling with the token is likely to find the reports.
	Promising bool
	// Text says it to a person.
	Text string
}

// Probe finds out whether a client is shown a repository's private reports.
func Probe(ctx context.Context, client *github.Client, repo github.Repo) (Access, error) {
	shown := false
	if client.Authenticated() {
		advisories, err := github.Collect(client.RepoAdvisories(ctx, repo, ""))
		if err != nil {
			return Access{}, err
		}
		shown = slices.ContainsFunc(advisories, unpublished)
	}
	return accessTo(ctx, client, repo, shown)
}

// accessTo judges a token. Shown is set if its list had an unpublished advisory.
func accessTo(ctx context.Context, client *github.Client, repo github.Repo, shown bool) (Access, error) {
	blind := func(why string) Access {
		return Access{Sight: Blind, Text: why + " cannot see the unpublished advisories of " + repo.String() +
			", so an empty list proves nothing: set DOCKET_GITHUB_TOKEN to an admin's token with the repo scope, or with the permission for repository security advisories"}
	}
	if !client.Authenticated() {
		return blind("without a token docket"), nil
	}
	account, err := client.Account(ctx)
	if err != nil {
		return Access{}, err
	}
	scoped := slices.ContainsFunc(account.Scopes, func(scope string) bool {
		return scope == "repo" || strings.HasPrefix(scope, "repository_advisories")
	})
	switch {
	case !shown && account.Kind == github.ActionsAccount:
		return blind("a workflow's own token"), nil
	case !shown && !scoped && len(account.Scopes) > 0:
		return blind("a token without the repo scope"), nil
	}
	access := Access{Sight: Sighted, Promising: true, Text: "the token sees the private reports of " + repo.String()}
	if account.Kind == github.UserAccount {
		repository, err := client.Repository(ctx, repo)
		if err != nil {
			return Access{}, err
		}
		if access.Login = account.Login; !repository.Permissions.Admin {
			access.Sight, access.Promising = Doubtful, false
			access.Text = account.Login + " is no admin, and unless a security manager cannot see all unpublished advisories, so an empty list proves nothing"
			return access, nil
		}
	}
	if !shown && !scoped {
		access.Sight = Doubtful
		access.Text = "the token cannot see unpublished advisories unless it has the permission for them, which GitHub does not reveal, so an empty list proves nothing"
	}
	return access, nil
}
