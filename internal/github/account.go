package github

import (
	"context"
	"errors"
	"strings"
	"time"
)

// ActionsLogin is the account that a workflow's own token acts as.
const ActionsLogin = "github-actions[bot]"

// A User is the author of something. It is zero for a deleted account.
type User struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	// Type is "User", "Bot", "Organization" or "Mannequin".
	Type string `json:"type"`
}

// Is reports whether the user has the login. GitHub ignores case.
func (u User) Is(login string) bool { return u.Login != "" && strings.EqualFold(u.Login, login) }

// IsBot reports whether the user is an App.
func (u User) IsBot() bool { return u.Type == "Bot" || strings.HasSuffix(u.Login, "[bot]") }

// An Association is how an author is related to a repository.
type Association string

// The associations.
const (
	Owner                Association = "OWNER"
	Member               Association = "MEMBER"
	Collaborator         Association = "COLLABORATOR"
	Contributor          Association = "CONTRIBUTOR"
	FirstTimeContributor Association = "FIRST_TIME_CONTRIBUTOR"
	FirstTimer           Association = "FIRST_TIMER"
	Mannequin            Association = "MANNEQUIN"
	NoAssociation        Association = "NONE"
)

// Maintainer reports whether the author owns the repository, belongs to its
// organization or was invited to it. That does not prove write access;
// [Client.CanPush] does.
func (a Association) Maintainer() bool { return a == Owner || a == Member || a == Collaborator }

// An AccountKind says what sort of credential a client has.
type AccountKind string

// The kinds of account.
const (
	UserAccount    AccountKind = "user"
	AppAccount     AccountKind = "app"
	ActionsAccount AccountKind = "actions"
)

// An Account is who the client acts as.
type Account struct {
	// Login is the author of what the client writes.
	Login string
	Kind  AccountKind
	// Scopes are those of a classic or OAuth token. None means unknown.
	Scopes []string
	// Expires is zero if the token does not expire, or GitHub does not say.
	Expires time.Time
}

// Account asks who the client acts as.
//
// GitHub does not name the owner of an installation token. One that is given
// as [Options.Token] is taken to be a workflow's own, [ActionsLogin].
func (c *Client) Account(ctx context.Context) (Account, error) {
	if c.app != nil {
		return c.appAccount(ctx)
	}
	req := request{action: "identify the GitHub account", path: []string{"user"}}
	if c.token == "" {
		return Account{}, req.fail(Unauthorized, "there is no token")
	}
	resp, err := c.do(ctx, req)
	if e, ok := errors.AsType[*Error](err); ok && e.Cause == Forbidden && strings.HasSuffix(e.Message, "by integration") {
		return Account{Login: ActionsLogin, Kind: ActionsAccount}, nil
	}
	if err != nil {
		return Account{}, err
	}
	user, err := decodeResponse[User](req, resp)
	if err != nil {
		return Account{}, err
	}
	if user.Value.Login == "" {
		return Account{}, req.fail(Unexpected, "it names no account")
	}
	return Account{
		Login:   user.Value.Login,
		Kind:    UserAccount,
		Scopes:  strings.Fields(strings.ReplaceAll(resp.header.Get("X-OAuth-Scopes"), ",", " ")),
		Expires: parseExpiry(resp.header.Get("GitHub-Authentication-Token-Expiration")),
	}, nil
}

func parseExpiry(header string) time.Time {
	for _, layout := range []string{time.DateTime + " -0700", time.DateTime + " MST"} {
		if t, err := time.Parse(layout, header); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}

// CanPush reports whether a user has write access to a repository. GitHub
// tells this only to those who have it themselves.
func (c *Client) CanPush(ctx context.Context, repo Repo, login string) (bool, error) {
	type access struct {
		Permission string `json:"permission"`
	}
	got, err := call[access](ctx, c, repo.get("read the access of "+login+" to "+repo.String(), "collaborators", login, "permission"))
	return got.Permission == "admin" || got.Permission == "write", err
}
