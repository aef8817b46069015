package githubtest

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"docket/internal/github"
)

// An App is a GitHub App, with every permission where it is installed.
type App struct {
	server        *Server
	id            int64
	slug          string
	key           *rsa.PrivateKey
	installations map[string]int64 // by lower-case owner
}

// AddApp registers an App, whose login is its slug followed by "[bot]".
func (s *Server) AddApp(slug string) *App {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	app := &App{server: s, id: s.nextID(), slug: slug, key: key, installations: make(map[string]int64)}
	s.apps = append(s.apps, app)
	return app
}

// Install installs the App on all of an owner's repositories, and returns the
// installation's id.
func (a *App) Install(owner string) int64 {
	a.server.mu.Lock()
	defer a.server.mu.Unlock()
	id := a.server.nextID()
	a.installations[strings.ToLower(owner)] = id
	return id
}

// Credentials returns the App's id and key, without an installation.
func (a *App) Credentials() *github.AppCredentials {
	return &github.AppCredentials{
		ID:         strconv.FormatInt(a.id, 10),
		PrivateKey: pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(a.key)}),
	}
}

func (a *App) login() string { return a.slug + "[bot]" }

// signed reports whether a JWT is the App's, and valid now.
func (a *App) signed(jwt string) bool {
	parts := strings.Split(jwt, ".")
	if len(parts) != 3 {
		return false
	}
	// Text that is not base64 fails the checks that follow.
	decoded := func(part int) []byte {
		data, _ := base64.RawURLEncoding.DecodeString(parts[part])
		return data
	}
	var header struct {
		Algorithm string `json:"alg"`
	}
	var claims struct {
		Issuer  string `json:"iss"`
		Issued  int64  `json:"iat"`
		Expires int64  `json:"exp"`
	}
	digest, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), a.server.now()
	return json.Unmarshal(decoded(0), &header) == nil && header.Algorithm == "RS256" &&
		json.Unmarshal(decoded(1), &claims) == nil && claims.Issuer == strconv.FormatInt(a.id, 10) &&
		claims.Issued <= now.Unix() && now.Unix() < claims.Expires && claims.Expires <= now.Add(10*time.Minute).Unix() &&
		rsa.VerifyPKCS1v15(&a.key.PublicKey, crypto.SHA256, digest[:], decoded(2)) == nil
}

// authenticateApp accepts a JWT, on the endpoints that take one.
func (c *call) authenticateApp(jwt string) bool {
	if !strings.HasPrefix(c.URL.Path, "/app") && !strings.HasSuffix(c.URL.Path, "/installation") {
		return false
	}
	for _, app := range c.server.apps {
		if app.signed(jwt) {
			c.app = app
			c.token = Token{Login: app.login(), installedOn: func(r *Repo) bool { return app.installations[strings.ToLower(r.name.Owner)] != 0 }}
			return true
		}
	}
	return false
}

func (s *Server) routeApps() {
	s.route("GET /app", asApp(func(c *call) reply {
		return respond(http.StatusOK, object{"id": c.app.id, "slug": c.app.slug, "name": c.app.slug})
	}))
	s.route("POST /app/installations/{id}/access_tokens", asApp(createInstallationToken))
	s.route("GET /orgs/{org}/installation", asApp(func(c *call) reply { return getInstallation(c, c.PathValue("org")) }))
	s.routeInRepo(http.MethodGet, "/installation", "metadata", asApp(func(c *call) reply { return getInstallation(c, c.repo.name.Owner) }))
}

func asApp(handle handler) handler {
	return func(c *call) reply {
		if c.app == nil {
			return failure(http.StatusUnauthorized, "A JSON web token could not be decoded")
		}
		return handle(c)
	}
}

func getInstallation(c *call, owner string) reply {
	id := c.app.installations[strings.ToLower(owner)]
	if id == 0 {
		return notFound()
	}
	installed := stamp(time.Unix(0, 0))
	// The schema asks of the account both a user's fields and an enterprise's.
	account := *c.server.renderUser(owner)
	account["name"], account["slug"], account["created_at"], account["updated_at"] = owner, owner, installed, installed
	installation := object{
		"id": id, "app_id": c.app.id, "app_slug": c.app.slug, "html_url": webURL + "/apps/" + c.app.slug,
		"account": account, "target_id": c.server.userID(owner), "target_type": "Organization",
		"repository_selection": "all", "permissions": object{"issues": "write"}, "events": []string{}, "single_file_name": nil,
		"created_at": installed, "updated_at": installed, "suspended_at": nil, "suspended_by": nil,
	}
	installation.addLinks(c.server.URL+"/app/installations/"+strconv.FormatInt(id, 10), "access_tokens repositories")
	return respond(http.StatusOK, installation)
}

func createInstallationToken(c *call) reply {
	for owner, id := range c.app.installations {
		if strconv.FormatInt(id, 10) == c.PathValue("id") {
			token := Token{Login: c.app.login(), Expires: c.server.now().Add(time.Hour), installedOn: func(r *Repo) bool { return r.ownedBy(owner) }}
			return respond(http.StatusCreated, object{"token": c.server.issueToken("ghs_", token), "expires_at": stamp(token.Expires)})
		}
	}
	return notFound()
}
