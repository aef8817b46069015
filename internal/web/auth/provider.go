package auth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/github"
)

// A Way is a provider as the sign-in page offers it.
type Way struct{ Name, Address string }

// A provider is an OAuth 2 client of a service that vouches for people.
type provider struct {
	Way
	voucher
	config oauth2.Config
}

// A voucher is what differs between providers.
type voucher interface {
	endpoint(ctx context.Context) (oauth2.Endpoint, error)
	identify(ctx context.Context, token *oauth2.Token, nonce string) (desk.Identity, error)
}

func providersOf(workspace *config.Workspace) ([]*provider, error) {
	web := workspace.Web
	var providers []*provider
	for _, p := range []struct {
		way                Way
		clientID, variable string
		scopes             []string
		voucher            voucher
	}{
		{Way{"GitHub", "/signin/github"}, web.GitHub.ClientID, "DOCKET_GITHUB_CLIENT_SECRET", nil, gitHub{workspace.Env.GitHubAPIURL}},
		{Way{"single sign-on", "/signin/oidc"}, web.OIDC.ClientID, "DOCKET_OIDC_CLIENT_SECRET", []string{oidc.ScopeOpenID, "email"}, &openID{OIDC: web.OIDC}},
	} {
		if p.clientID == "" {
			continue
		}
		secret := workspace.Env.Lookup(p.variable)
		if secret == "" {
			return nil, cases.Refuse("signing in with %s needs the client's secret: set %s", p.way.Name, p.variable)
		}
		providers = append(providers, &provider{p.way, p.voucher, oauth2.Config{
			ClientID: p.clientID, ClientSecret: secret.Reveal(), Scopes: p.scopes, RedirectURL: web.URL + p.way.Address + "/callback",
		}})
	}
	return providers, nil
}

func (p *provider) client(ctx context.Context) (client oauth2.Config, err error) {
	client = p.config
	client.Endpoint, err = p.endpoint(ctx)
	return client, err
}

// exchange turns a code into an identity. The provider's token is not kept.
func (p *provider) exchange(ctx context.Context, code, verifier, nonce string) (desk.Identity, error) {
	client, err := p.client(ctx)
	if err != nil {
		return desk.Identity{}, err
	}
	token, err := client.Exchange(ctx, code, oauth2.VerifierOption(verifier))
	if err != nil {
		return desk.Identity{}, err
	}
	return p.identify(ctx, token, nonce)
}

type gitHub struct{ api string }

// endpoint finds the site from its API, which is api.HOST or HOST/api/v3.
func (g gitHub) endpoint(context.Context) (oauth2.Endpoint, error) {
	site, enterprise := strings.CutSuffix(g.api, "/api/v3")
	if !enterprise {
		site = strings.Replace(site, "://api.", "://", 1)
	}
	return oauth2.Endpoint{
		AuthURL: site + "/login/oauth/authorize", TokenURL: site + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams,
	}, nil
}

func (g gitHub) identify(ctx context.Context, token *oauth2.Token, _ string) (desk.Identity, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, g.api+"/user", nil)
	if err != nil {
		return desk.Identity{}, err
	}
	token.SetAuthHeader(req)
	resp, err := oauth2.NewClient(ctx, nil).Do(req)
	if err != nil {
		return desk.Identity{}, err
	}
	defer resp.Body.Close()
	var user github.User
	if err := json.UnmarshalRead(io.LimitReader(resp.Body, MaxBody), &user); err != nil || user.ID == 0 || user.Login == "" {
		return desk.Identity{}, fmt.Errorf("GitHub named no account (status %d)", resp.StatusCode)
	}
	return desk.Identity{ID: strconv.FormatInt(user.ID, 10), Accounts: []config.Member{{GitHub: user.Login}}}, nil
}

type openID struct {
	config.OIDC
	// discovered is filled at the first sign-in, so that a provider that is down
	// does not keep the server from starting.
	discovered atomic.Pointer[oidc.Provider]
}

func (o *openID) endpoint(ctx context.Context) (oauth2.Endpoint, error) {
	if o.discovered.Load() == nil {
		found, err := oidc.NewProvider(ctx, o.Issuer)
		if err != nil {
			return oauth2.Endpoint{}, err
		}
		o.discovered.Store(found)
	}
	return o.discovered.Load().Endpoint(), nil
}

func (o *openID) identify(ctx context.Context, token *oauth2.Token, nonce string) (desk.Identity, error) {
	raw, _ := token.Extra("id_token").(string)
	id, err := o.discovered.Load().Verifier(&oidc.Config{ClientID: o.ClientID}).Verify(ctx, raw)
	if err != nil {
		return desk.Identity{}, err
	}
	if id.Nonce != nonce || id.Subject == "" {
		return desk.Identity{}, errors.New("the ID token is not for this sign-in")
	}
	var claims struct {
		Email    string `json:"email"`
		Verified bool   `json:"email_verified"`
	}
	identity := desk.Identity{ID: id.Issuer + " " + id.Subject, Accounts: []config.Member{{Subject: id.Subject}}}
	if id.Claims(&claims) == nil && claims.Verified && claims.Email != "" {
		identity.Accounts = append(identity.Accounts, config.Member{Email: claims.Email})
	}
	return identity, nil
}
