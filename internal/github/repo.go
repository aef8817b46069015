package github

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"strings"

	"docket/internal/caseless"
)

// A Repo is the name of a repository.
type Repo struct {
	Owner, Name string
}

// ParseRepo reads "owner/name", or the web or clone address of a repository
// on github.com.
func ParseRepo(s string) (Repo, error) {
	name := strings.TrimSpace(s)
	for _, prefix := range []string{"https://", "http://", "ssh://", "git@", "www."} {
		if rest, ok := caseless.CutPrefix(name, prefix); ok && caseless.Contains(rest, "github.com") {
			name = rest
		}
	}
	for _, host := range []string{"github.com/", "github.com:"} {
		name, _ = caseless.CutPrefix(name, host)
	}
	owner, name, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(name, "/"), ".git"), "/")
	if !isName(owner, "-_") || !isName(name, "-_.") || strings.HasSuffix(name, ".git") {
		// The input is not quoted if it may be a clone address with a password.
		if strings.Contains(s, "@") {
			s = "…" + s[strings.LastIndex(s, "@"):]
		}
		return Repo{}, fmt.Errorf("%q is not a GitHub repository: write it as owner/name", s)
	}
	return Repo{owner, name}, nil
}

func isName(s, punctuation string) bool {
	const maxName = 100
	isForeign := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(punctuation, r)
	}
	return s != "" && s != "." && s != ".." && len(s) <= maxName && !strings.ContainsFunc(s, isForeign)
}

// repoOfPage returns the repository that a web address lies in.
func repoOfPage(address string) Repo {
	u, err := url.Parse(address)
	if err != nil {
		return Repo{}
	}
	owner, rest, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	name, _, _ := strings.Cut(rest, "/")
	return Repo{owner, name}
}

func (r Repo) String() string { return r.Owner + "/" + r.Name }

// Equal reports whether two names are the same to GitHub, which ignores case.
func (r Repo) Equal(other Repo) bool { return strings.EqualFold(r.String(), other.String()) }

// Ref names an issue or pull request, as in "acme/gateway#7".
func (r Repo) Ref(number int) string { return fmt.Sprintf("%s#%d", r, number) }

// MarshalText implements [encoding.TextMarshaler]. The zero Repo is empty.
func (r Repo) MarshalText() ([]byte, error) {
	if r == (Repo{}) {
		return nil, nil
	}
	return []byte(r.String()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Repo) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		*r = Repo{}
		return nil
	}
	*r, err = ParseRepo(string(text))
	return err
}

// A Repository is what GitHub knows about a [Repo].
type Repository struct {
	// ID stays the same through renames and transfers.
	ID int64 `json:"id"`
	// Repo is the current name, which may not be the one that was asked for.
	Repo          Repo   `json:"full_name"`
	URL           string `json:"html_url"`
	Description   string `json:"description"`
	DefaultBranch string `json:"default_branch"`
	Private       bool   `json:"private"`
	Archived      bool   `json:"archived"`
	Fork          bool   `json:"fork"`
	HasIssues     bool   `json:"has_issues"`
	// Permissions are the account's. They say nothing of an App or Actions token.
	Permissions Permissions `json:"permissions"`
}

// Permissions say what an account may do in a repository.
type Permissions struct {
	Admin  bool `json:"admin"`
	Push   bool `json:"push"`
	Triage bool `json:"triage"`
	Pull   bool `json:"pull"`
}

// Repository reads a repository's settings.
func (c *Client) Repository(ctx context.Context, repo Repo) (Repository, error) {
	return call[Repository](ctx, c, repo.get("read repository "+repo.String()))
}

// OrgRepositories lists the repositories of an organization that the account
// can see.
func (c *Client) OrgRepositories(ctx context.Context, org string) iter.Seq2[Repository, error] {
	return list[Repository](ctx, c, request{
		action: "list the repositories of " + org,
		repo:   Repo{Owner: org},
		path:   []string{"orgs", org, "repos"},
	})
}

// reportRename looks up the name of a repository for which a request was
// redirected: the redirect itself gives only an id.
func (c *Client) reportRename(ctx context.Context, req request) {
	if c.onRename == nil || req.repo.Name == "" || req.asApp {
		return
	}
	if _, known := c.redirected.LoadOrStore(req.repo, struct{}{}); known {
		return
	}
	current, err := c.Repository(ctx, req.repo)
	if err != nil || current.Repo.Equal(req.repo) {
		// The call itself worked, or it was an issue that moved. The next
		// redirect asks again.
		c.redirected.Delete(req.repo)
		return
	}
	c.onRename(req.repo, current.Repo)
}
