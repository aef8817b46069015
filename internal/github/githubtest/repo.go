package githubtest

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"docket/internal/github"
)

// A Role is a level of access to a repository.
type Role int

// The roles, from least to most.
const (
	NoAccess Role = iota
	Read
	Triage
	Write
	// Admin also stands for a security manager.
	Admin
)

// A Repo is a repository on a [Server].
type Repo struct {
	server  *Server
	id      int64
	created time.Time

	name     github.Repo
	private  bool
	archived bool
	noIssues bool
	roles    map[string]Role
	threads  []*thread // thread n is at n-1
	files    map[fileKey]string

	takesReports   bool
	reportSections []string
	discussions    []*discussion
}

// AddRepo adds a public repository, named "owner/name". Its owner is an admin.
func (s *Server) AddRepo(name string) *Repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &Repo{
		server: s, id: s.nextID(), created: s.now(), name: mustParseRepo(name),
		roles: make(map[string]Role), files: make(map[fileKey]string),
	}
	if other, renamed := s.repoNamed(r.name); other != nil && !renamed {
		panic("githubtest: there is already a repository " + name)
	}
	s.repos, s.byName[nameKey(r.name)] = append(s.repos, r), r
	return r
}

// Repo returns the repository that has the name now.
func (s *Server) Repo(name string) *Repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	repo, renamed := s.repoNamed(mustParseRepo(name))
	if repo == nil || renamed {
		panic("githubtest: there is no repository " + name)
	}
	return repo
}

func mustParseRepo(name string) github.Repo {
	repo, err := github.ParseRepo(name)
	if err != nil {
		panic(err)
	}
	return repo
}

// Name returns the repository's current name.
func (r *Repo) Name() github.Repo {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.name
}

func (r *Repo) change(edit func()) *Repo {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	edit()
	return r
}

// Grant makes a user a collaborator, or with NoAccess a stranger again.
func (r *Repo) Grant(login string, role Role) *Repo {
	return r.change(func() { r.roles[strings.ToLower(login)] = role })
}

// SetPrivate hides the repository from all but its collaborators, or shows it.
func (r *Repo) SetPrivate(private bool) *Repo { return r.change(func() { r.private = private }) }

// Archive makes the repository refuse every write.
func (r *Repo) Archive() *Repo { return r.change(func() { r.archived = true }) }

// DisableIssues makes the repository refuse new issues.
func (r *Repo) DisableIssues() *Repo { return r.change(func() { r.noIssues = true }) }

// Rename gives the repository a new name. Requests for the old one are redirected.
func (r *Repo) Rename(name string) *Repo {
	return r.change(func() {
		r.name = mustParseRepo(name)
		r.server.byName[nameKey(r.name)] = r
	})
}

func (r *Repo) ownedBy(login string) bool { return strings.EqualFold(r.name.Owner, login) }
func (r *Repo) pathByID() string          { return "/repositories/" + strconv.FormatInt(r.id, 10) }
func (r *Repo) apiURL() string            { return r.server.URL + "/repos/" + r.name.String() }
func (r *Repo) webURL() string            { return webURL + "/" + r.name.String() }

// roleOf returns what a token may do here.
func (r *Repo) roleOf(t Token) Role {
	role := r.roles[strings.ToLower(t.Login)]
	switch {
	case r.ownedBy(t.Login), t.installedOn != nil && t.installedOn(r):
		return Admin
	case !r.private:
		return max(role, Read)
	}
	return role
}

func (r *Repo) associationOf(login string) github.Association {
	switch {
	case r.ownedBy(login):
		return github.Owner
	case r.roles[strings.ToLower(login)] != NoAccess:
		return github.Collaborator
	}
	return github.NoAssociation
}

func (c *call) role() Role { return c.repo.roleOf(c.token) }

func (s *Server) repoNamed(name github.Repo) (repo *Repo, renamed bool) {
	repo = s.byName[nameKey(name)]
	return repo, repo != nil && !repo.name.Equal(name)
}

func nameKey(name github.Repo) string { return strings.ToLower(name.String()) }

// findRepo returns the repository that the call's path names, or nil.
func (c *call) findRepo() (repo *Repo, renamed bool) {
	if id := c.PathValue("repo_id"); id != "" {
		for _, r := range c.server.repos {
			if strconv.FormatInt(r.id, 10) == id {
				return r, false
			}
		}
	}
	return c.server.repoNamed(github.Repo{Owner: c.PathValue("owner"), Name: c.PathValue("repo")})
}

// subpath returns the call's escaped path after the repository's name or id.
func (c *call) subpath() string {
	skip := 4
	if c.PathValue("repo_id") != "" {
		skip = 3
	}
	segments := strings.Split(c.URL.EscapedPath(), "/")
	return strings.Join(append([]string{""}, segments[skip:]...), "/")
}

// routeInRepo serves a path under a repository, by name and by id. A write
// needs a token with the permission, such as "issues".
func (s *Server) routeInRepo(method, subpath, permission string, handle handler) {
	inRepo := func(c *call) reply {
		repo, renamed := c.findRepo()
		if repo == nil || repo.roleOf(c.token) == NoAccess {
			return notFound()
		}
		c.repo = repo
		switch {
		case renamed:
			return c.redirect(repo.pathByID() + c.subpath())
		case method == http.MethodGet:
		case c.token.ReadOnly, c.token.installedOn != nil && !c.token.installedOn(repo):
			return c.token.lacks(permission + "=write")
		case repo.archived:
			return failure(http.StatusForbidden, "Repository was archived so is read-only.")
		}
		return handle(c)
	}
	s.route(method+" /repos/{owner}/{repo}"+subpath, inRepo)
	s.route(method+" /repositories/{repo_id}"+subpath, inRepo)
}

func (s *Server) routeRepos() {
	s.routeInRepo(http.MethodGet, "", "metadata", func(c *call) reply { return respond(http.StatusOK, c.renderRepo(c.repo)) })
	s.routeInRepo(http.MethodGet, "/collaborators/{login}/permission", "metadata", getPermission)
	s.route("GET /orgs/{org}/repos", func(c *call) reply {
		owned := filter(s.repos, func(r *Repo) bool { return r.ownedBy(c.PathValue("org")) })
		if len(owned) == 0 {
			return notFound()
		}
		return numberedPage(c, filter(owned, func(r *Repo) bool { return r.roleOf(c.token) != NoAccess }), c.renderRepo)
	})
}

func getPermission(c *call) reply {
	if c.role() < Write {
		return failure(http.StatusForbidden, "Must have push access to view collaborator permission.")
	}
	role := c.repo.roleOf(Token{Login: c.PathValue("login")})
	name := [...]string{"none", "read", "triage", "write", "admin"}[role]
	user := *c.server.renderUser(c.PathValue("login"))
	user["role_name"] = name
	return respond(http.StatusOK, object{"permission": strings.Replace(name, "triage", "read", 1), "role_name": name, "user": user})
}

func (c *call) renderRepo(r *Repo) object {
	repo := object{
		"id": r.id, "node_id": nodeID(r.id), "name": r.name.Name, "full_name": r.name.String(),
		"owner": c.server.renderUser(r.name.Owner), "url": r.apiURL(), "html_url": r.webURL(),
		"private": r.private, "archived": r.archived, "has_issues": !r.noIssues, "default_branch": "main",
		"created_at": stamp(r.created), "updated_at": stamp(r.created), "pushed_at": stamp(r.created),
		"description": nil, "homepage": nil, "language": nil, "license": nil, "mirror_url": nil,
	}
	for name := range strings.FieldsSeq("fork disabled has_projects has_wiki has_pages has_discussions has_downloads") {
		repo[name] = false
	}
	for name := range strings.FieldsSeq(`forks forks_count network_count open_issues open_issues_count size
		stargazers_count subscribers_count watchers watchers_count`) {
		repo[name] = 0
	}
	repo.addLinks(r.apiURL(), `archive assignees blobs branches clone collaborators comments commits compare contents
		contributors deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events
		issues keys labels languages merges milestones notifications pulls releases ssh stargazers statuses subscribers
		subscription svn tags teams trees`)
	if role := r.roleOf(c.token); c.token.Login != "" {
		is := func(least Role) bool { return role >= least && c.token.installedOn == nil }
		repo["permissions"] = object{"admin": is(Admin), "push": is(Write), "triage": is(Triage), "pull": is(Read)}
	}
	return repo
}
