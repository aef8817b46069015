package githubtest

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"docket/internal/github"
)

// webURL is the host in the addresses of web pages. It does not resolve.
const webURL = "https://github.invalid"

// A Token is a credential of a user. It can do what the user can, less what
// its fields deny.
type Token struct {
	Login string
	// Scopes are reported, as for a classic token, but not enforced.
	Scopes  []string
	Expires time.Time
	// ReadOnly refuses every write.
	ReadOnly bool
	// NoAdvisories hides unpublished advisories, and refuses to write any.
	NoAdvisories bool

	// installedOn is set for the token of an App or a workflow, and tells which
	// repositories it is for.
	installedOn func(*Repo) bool
}

// AddUser returns a classic token with the repo scope for a user. Authors and
// collaborators need not be added first.
func (s *Server) AddUser(login string) (token string) {
	return s.AddToken(Token{Login: login, Scopes: []string{"repo"}})
}

// AddToken issues a token, and returns its secret.
func (s *Server) AddToken(t Token) (token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.issueToken("ghp_", t)
}

// AddActionsToken returns the token of a workflow in the repository. It may
// write issues there, but it cannot read /user or unpublished advisories.
func (r *Repo) AddActionsToken() (token string) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.server.issueToken("ghs_", Token{
		Login:        github.ActionsLogin,
		NoAdvisories: true,
		installedOn:  func(other *Repo) bool { return other == r },
	})
}

func (s *Server) issueToken(prefix string, t Token) string {
	s.userID(t.Login)
	secret := fmt.Sprintf("%sfake%032d", prefix, s.nextID())
	s.tokens[secret] = &t
	return secret
}

// Revoke ends every token of an account.
func (s *Server) Revoke(login string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.tokens, func(_ string, t *Token) bool { return t.Login == login })
}

// authenticate finds the call's token. It reports false for a bad one.
func (c *call) authenticate() bool {
	header := c.Header.Get("Authorization")
	if header == "" {
		return true
	}
	_, secret, _ := strings.Cut(header, " ")
	token := c.server.tokens[secret]
	if token == nil {
		return c.authenticateApp(secret)
	}
	if !token.Expires.IsZero() && !c.server.now().Before(token.Expires) {
		return false
	}
	c.token = *token
	return true
}

func (t Token) stamp(rep reply) reply {
	if t.Scopes != nil {
		rep = rep.with("X-OAuth-Scopes", strings.Join(t.Scopes, ", "))
	}
	if !t.Expires.IsZero() && t.installedOn == nil {
		rep = rep.with("GitHub-Authentication-Token-Expiration", t.Expires.UTC().Format(time.DateTime+" MST"))
	}
	return rep
}

// lacks refuses a call for want of a token's permission, such as "issues=write".
func (t Token) lacks(permission string) reply {
	holder := "personal access token"
	if t.installedOn != nil {
		holder = "integration"
	}
	return failure(http.StatusForbidden, "Resource not accessible by "+holder).with("X-Accepted-GitHub-Permissions", permission)
}

func (s *Server) routeAccounts() {
	s.route("GET /user", func(c *call) reply {
		switch {
		case c.token.Login == "":
			return unauthenticated()
		case c.token.installedOn != nil:
			return c.token.lacks("")
		}
		return respond(http.StatusOK, s.renderProfile(c.token.Login))
	})
}

// userID returns the id of an account, which exists from its first mention.
func (s *Server) userID(login string) int64 {
	key := strings.ToLower(login)
	if s.users[key] == 0 {
		s.users[key] = s.nextID()
	}
	return s.users[key]
}

// renderUser gives null for the empty login, which stands for a deleted account.
func (s *Server) renderUser(login string) *object {
	if login == "" {
		return nil
	}
	name, isBot := strings.CutSuffix(login, "[bot]")
	id, api := s.userID(login), s.URL+"/users/"+name
	user := object{
		"login": login, "id": id, "node_id": nodeID(id), "type": "User", "site_admin": false,
		"url": api, "html_url": webURL + "/" + name, "avatar_url": webURL + "/" + name + ".png", "gravatar_id": "",
	}
	if isBot {
		user["type"] = "Bot"
	}
	user.addLinks(api, "events followers following gists organizations received_events repos starred subscriptions")
	return &user
}

func (s *Server) renderProfile(login string) object {
	const joined = "2020-01-01T00:00:00Z"
	profile := *s.renderUser(login)
	maps.Copy(profile, object{
		"user_view_type": "public",
		"name":           nil, "bio": nil, "blog": nil, "company": nil, "email": nil, "hireable": nil, "location": nil,
		"followers": 0, "following": 0, "public_gists": 0, "created_at": joined, "updated_at": joined,
		"public_repos": len(filter(s.repos, func(r *Repo) bool { return r.ownedBy(login) && !r.private })),
	})
	return profile
}

func nodeID(id int64) string { return fmt.Sprintf("N_%d", id) }

// addLinks adds a field NAME_url for each name in a list. GitHub's schemas
// require many such links, and no caller follows them.
func (o object) addLinks(base, names string) {
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = base + "/" + name
	}
}
