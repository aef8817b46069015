package config

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"docket/internal/remote"
)

// The built-in profiles.
const (
	ProfileProject       = "project"
	ProfileToolArguments = "tool-arguments"
)

// DefaultLimit is watch.limit where the file does not set it.
const DefaultLimit = 10

// Watch configures the CVE watch.
type Watch struct {
	Profile   string    `yaml:"profile"` // a built-in name, or an absolute path
	Keywords  []string  `yaml:"keywords"`
	Feeds     []Feed    `yaml:"feeds"`
	Limit     int       `yaml:"limit"`  // of open and waiting cases; 0 is no limit
	Mirror    bool      `yaml:"mirror"` // to GitHub issues in project.repo
	Endpoints Endpoints `yaml:"endpoints"`
}

// Endpoints are the URLs of mirrors for the built-in feeds, without a final
// slash. An empty one means the feed's own server.
type Endpoints struct {
	NVD     string `yaml:"nvd"`
	NVDBulk string `yaml:"nvd_bulk"`
	OSV     string `yaml:"osv"`
	KEV     string `yaml:"kev"`
	EPSS    string `yaml:"epss"`
}

func (w *Watch) complete(src *source) error {
	if !src.sets("watch.limit") {
		w.Limit = DefaultLimit
	}
	if w.Limit < 0 {
		return src.fault("watch.limit", errors.New("must not be negative: 0 means no limit"))
	}
	for _, step := range []func(*source) error{
		w.completeMirror, w.completeProfile, w.completeKeywords, w.completeFeeds, w.Endpoints.complete,
	} {
		if err := step(src); err != nil {
			return err
		}
	}
	return nil
}

// completeMirror makes project.repo sensitive, as it now says where writes go.
func (w *Watch) completeMirror(src *source) error {
	if !w.Mirror {
		return nil
	}
	repo := src.config.Project.Repo
	if repo == "" {
		return src.fault("watch.mirror", errors.New("needs project.repo, where the issues are filed"))
	}
	return src.admit("project.repo", strconv.Quote(repo))
}

func (w *Watch) completeProfile(src *source) (err error) {
	written := cmp.Or(strings.TrimSpace(w.Profile), ProfileProject)
	if name := strings.ToLower(written); name == ProfileProject || name == ProfileToolArguments {
		w.Profile = name
		return nil
	}
	w.Profile, err = src.file("watch.profile", written)
	return err
}

func (w *Watch) completeKeywords(src *source) error {
	if err := src.checkBrackets("watch.keywords"); err != nil {
		return err
	}
	for i, keyword := range w.Keywords {
		w.Keywords[i] = strings.Join(strings.Fields(keyword), " ")
		if w.Keywords[i] == "" {
			return src.fault(item("watch.keywords", i), errors.New("a keyword is empty"))
		}
	}
	return nil
}

func (e *Endpoints) complete(src *source) error {
	for _, endpoint := range []struct {
		key string
		url *string
	}{{"nvd", &e.NVD}, {"nvd_bulk", &e.NVDBulk}, {"osv", &e.OSV}, {"kev", &e.KEV}, {"epss", &e.EPSS}} {
		if *endpoint.url == "" {
			continue
		}
		base, err := baseURL(*endpoint.url)
		if err != nil {
			return src.fault("watch.endpoints."+endpoint.key, err)
		}
		*endpoint.url = base
	}
	return nil
}

// baseURL checks the URL of a service and drops its final slash. Its errors do
// not repeat the URL, which may hold a password.
func baseURL(written string) (string, error) {
	written = strings.TrimSpace(written)
	u, err := url.Parse(written)
	switch {
	case err != nil || u.Hostname() == "":
		return "", errors.New("want a URL that starts with https://")
	case u.User != nil || strings.ContainsAny(written, "?#"):
		return "", errors.New("the URL must hold no credentials, query or fragment")
	case !remote.IsSecure(u):
		return "", errors.New("want https: plain http is accepted for loopback only")
	}
	return strings.TrimRight(u.String(), "/"), nil
}
