package github

import (
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"docket/internal/textfile"
)

// renewBefore is how long before its end an installation token is replaced.
const renewBefore = 5 * time.Minute

// AppCredentials let a client act as a GitHub App.
type AppCredentials struct {
	// ID is the App's id or its client id.
	ID string
	// InstallationID may be 0. The installation is then looked up for each
	// owner, and calls that concern no owner are anonymous.
	InstallationID int64
	// PrivateKey is the App's RSA key, in PEM.
	PrivateKey []byte
}

// An app signs as a GitHub App and keeps the tokens of its installations.
type app struct {
	id           string
	installation int64
	key          *rsa.PrivateKey

	minting turn     // so that callers share one new token
	tokens  sync.Map // from lower-case owner, or "" for the fixed installation, to installationToken
}

type installationToken struct {
	Token   string    `json:"token"`
	Expires time.Time `json:"expires_at"`
}

func newApp(creds AppCredentials) (*app, error) {
	id := strings.TrimSpace(creds.ID)
	if id == "" {
		return nil, errors.New("the GitHub App has no id: copy it from the App's settings")
	}
	key, ok := parseKey(creds.PrivateKey)
	if !ok {
		return nil, errors.New("the GitHub App's key is not an RSA private key in PEM: use the .pem file from the App's settings")
	}
	return &app{id: id, installation: creds.InstallationID, key: key, minting: newTurn()}, nil
}

// parseKey reads PKCS #1, which GitHub issues, and PKCS #8, which key stores
// convert it to.
func parseKey(data []byte) (*rsa.PrivateKey, bool) {
	block, _ := pem.Decode([]byte(strings.TrimSpace(textfile.Text(data))))
	if block == nil {
		return nil, false
	}
	if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
		return key, true
	}
	parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	key, ok := parsed.(*rsa.PrivateKey)
	return key, ok && err == nil
}

// jwt returns the App's own token. It allows for a clock that is a minute off
// either way.
func (a *app) jwt(now time.Time) (string, error) {
	claims, err := json.Marshal(struct {
		Issuer  string `json:"iss"`
		Issued  int64  `json:"iat"`
		Expires int64  `json:"exp"`
	}{a.id, now.Add(-time.Minute).Unix(), now.Add(9 * time.Minute).Unix()})
	if err != nil {
		return "", fmt.Errorf("sign as the GitHub App: %w", err)
	}
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode(claims)
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, a.key, crypto.SHA256, digest[:])
	if err != nil {
		return "", fmt.Errorf("sign as the GitHub App: %w", err)
	}
	return signed + "." + encode(signature), nil
}

// forget drops a token that GitHub no longer accepts.
func (a *app) forget(token string) {
	for owner, kept := range a.tokens.Range {
		if kept.(installationToken).Token == token {
			a.tokens.CompareAndDelete(owner, kept)
		}
	}
}

// tokenFor returns the token that a request carries, or "" for none.
func (c *Client) tokenFor(ctx context.Context, req request) (string, error) {
	switch {
	case c.app == nil:
		return c.token, nil
	case req.asApp:
		return c.app.jwt(c.now())
	case c.app.installation != 0:
		return c.installationToken(ctx, Repo{})
	case req.repo.Owner != "":
		return c.installationToken(ctx, req.repo)
	}
	return "", nil
}

// installationToken returns a live token for the owner of repo, or for the
// fixed installation if repo is zero.
func (c *Client) installationToken(ctx context.Context, repo Repo) (string, error) {
	const action = "get a token for the GitHub App"
	if err := c.app.minting.take(ctx); err != nil {
		failure := interrupted(err)
		failure.Action = action
		return "", failure
	}
	defer c.app.minting.release()

	owner := strings.ToLower(repo.Owner)
	if kept, ok := c.app.tokens.Load(owner); ok {
		if token := kept.(installationToken); token.Expires.Sub(c.now()) > renewBefore {
			return token.Token, nil
		}
	}
	id, err := c.installationID(ctx, repo)
	if err != nil {
		return "", err
	}
	token, err := callAsApp[installationToken](ctx, c, request{
		action: action,
		method: http.MethodPost,
		path:   []string{"app", "installations", strconv.FormatInt(id, 10), "access_tokens"},
	})
	if err != nil {
		return "", err
	}
	c.app.tokens.Store(owner, token)
	return token.Token, nil
}

func (c *Client) installationID(ctx context.Context, repo Repo) (int64, error) {
	if c.app.installation != 0 {
		return c.app.installation, nil
	}
	req := repo.get("find the GitHub App's installation on "+repo.Owner, "installation")
	if repo.Name == "" {
		req.path = []string{"orgs", repo.Owner, "installation"}
	}
	type installation struct {
		ID int64 `json:"id"`
	}
	found, err := callAsApp[installation](ctx, c, req)
	return found.ID, err
}

func (c *Client) appAccount(ctx context.Context) (Account, error) {
	type integration struct {
		Slug string `json:"slug"`
	}
	self, err := callAsApp[integration](ctx, c, request{action: "identify the GitHub App", path: []string{"app"}})
	if err != nil {
		return Account{}, err
	}
	return Account{Login: self.Slug + "[bot]", Kind: AppAccount}, nil
}

func callAsApp[T any](ctx context.Context, c *Client, req request) (T, error) {
	req.asApp = true
	value, err := call[T](ctx, c, req)
	if e, ok := errors.AsType[*Error](err); ok {
		switch e.Cause {
		case Unauthorized:
			e.advice = "check the App's id, its private key and this machine's clock"
		case NotFound:
			e.advice = "check that the App is installed there"
		default:
		}
	}
	return value, err
}
