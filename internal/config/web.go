package config

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"docket/internal/cases"
)

// Web says where the web desk is reached, and who may sign in to it.
type Web struct {
	// URL is the desk's public origin, without a final slash, or "".
	URL    string    `yaml:"url"`
	GitHub GitHubApp `yaml:"github"`
	OIDC   OIDC      `yaml:"oidc"`
	// People is the allow-list of both ways to sign in.
	People []Member `yaml:"people"`
}

// A GitHubApp is the OAuth app through which people sign in with GitHub.
type GitHubApp struct {
	ClientID string `yaml:"client_id"`
}

// OIDC is the OpenID Connect provider through which people sign in.
type OIDC struct {
	Issuer   string `yaml:"issuer"`
	ClientID string `yaml:"client_id"`
}

// A Member is one entry of the allow-list. It has exactly one of GitHub, Email
// and Subject.
type Member struct {
	GitHub string `yaml:"github"`
	// Email must be one that the OIDC provider says it has verified.
	Email string `yaml:"email"`
	// Subject is the OIDC provider's own id of the account.
	Subject string `yaml:"subject"`

	// Name is what the log calls the person.
	Name         string     `yaml:"name"`
	Role         cases.Role `yaml:"role"`
	Confidential bool       `yaml:"confidential"`
}

// Key names the account that the entry admits. It is unique in the list.
func (m Member) Key() string {
	switch {
	case m.GitHub != "":
		return "github:" + strings.ToLower(m.GitHub)
	case m.Email != "":
		return "email:" + lowerASCII(m.Email)
	}
	return "subject:" + m.Subject
}

// lowerASCII leaves other letters alone, since some of them, such as the Kelvin
// sign, would turn into ASCII and make one address pass for another.
func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, s)
}

// Member returns the entry of the allow-list with a [Member.Key].
func (w *Web) Member(key string) (Member, bool) {
	at := slices.IndexFunc(w.People, func(m Member) bool { return m.Key() == key })
	if at < 0 {
		return Member{}, false
	}
	return w.People[at], true
}

// HasTeam reports whether people can sign in with GitHub or OIDC.
func (w *Web) HasTeam() bool { return w.GitHub.ClientID != "" || w.OIDC.ClientID != "" }

func (w *Web) complete(src *source) error {
	if err := w.completeURL(); err != nil {
		return src.fault("web.url", err)
	}
	if (w.OIDC.Issuer == "") != (w.OIDC.ClientID == "") {
		return src.fault("web.oidc", errors.New("needs both issuer and client_id"))
	}
	if w.OIDC.Issuer != "" {
		// The issuer stays as typed: tokens must repeat it to the letter.
		if _, err := baseURL(w.OIDC.Issuer); err != nil {
			return src.fault("web.oidc.issuer", err)
		}
	}
	if w.HasTeam() && (w.URL == "" || len(w.People) == 0) {
		return src.fault("web", errors.New("signing in with GitHub or OIDC needs web.url, to come back to, and web.people, the allow-list"))
	}
	for i := range w.People {
		if err := w.completeMember(&w.People[i], w.People[:i]); err != nil {
			return src.fault(item("web.people", i), err)
		}
	}
	return nil
}

func (w *Web) completeURL() (err error) {
	if w.URL == "" {
		return nil
	}
	if w.URL, err = baseURL(w.URL); err != nil {
		return err
	}
	if origin, err := url.Parse(w.URL); err != nil || origin.Path != "" {
		return errors.New("the desk needs a host of its own, without a path, such as https://desk.example.org")
	}
	w.URL = strings.ToLower(w.URL)
	return nil
}

func (w *Web) completeMember(m *Member, earlier []Member) (err error) {
	m.GitHub = strings.TrimPrefix(m.GitHub, "@")
	accounts := slices.DeleteFunc([]string{m.GitHub, m.Email, m.Subject}, func(s string) bool { return s == "" })
	switch {
	case len(accounts) != 1:
		return errors.New("needs exactly one of github, email and subject")
	case m.GitHub != "" && w.GitHub.ClientID == "":
		return errors.New("names a GitHub account, but web.github.client_id is not set")
	case m.GitHub == "" && w.OIDC.ClientID == "":
		return errors.New("names an OIDC account, but web.oidc is not set")
	case slices.ContainsFunc(earlier, func(other Member) bool { return other.Key() == m.Key() }):
		return errors.New("repeats an earlier entry")
	}
	if m.Name = cmp.Or(strings.TrimSpace(m.Name), accounts[0]); strings.EqualFold(m.Name, string(cases.Docket)) {
		return errors.New("the log keeps the name docket for rules: give the person another with name")
	}
	m.Role, err = cases.ParseRole(cmp.Or(string(m.Role), string(cases.Viewer)))
	return err
}
