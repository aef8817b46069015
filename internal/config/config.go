// Package config finds a workspace, reads its docket.yml and the environment,
// and decides whether the workspace is trusted.
//
// A checkout may be hostile, so a docket.yml that was merely found may set only
// a few harmless keys. Every other setting is sensitive: [Load] refuses it until
// [Trust] has recorded it, and again once it changes.
//
// To add a section, give [Config] a field. Its keys are sensitive unless the
// function harmless lists them, and if its type implements section, it is
// checked and completed after decoding.
package config

import (
	"errors"
	"reflect"
	"strings"
)

// Config is what a docket.yml says, with defaults filled in and paths absolute.
type Config struct {
	Project Project `yaml:"project"`
	Watch   Watch   `yaml:"watch"`

	Intake      Intake      `yaml:"intake"`
	Source      IssueSource `yaml:"source"` // read into Intake
	LLM         LLM         `yaml:"llm"`
	Webhooks    Webhooks    `yaml:"webhooks"`
	Serve       Serve       `yaml:"serve"`
	Web         Web         `yaml:"web"`
	Reports     Reports     `yaml:"reports"`
	Disclosures Disclosures `yaml:"disclosures"`
	Notify      Notify      `yaml:"notify"`
	Findings    Findings    `yaml:"findings"`
	History     History     `yaml:"history"`

	Confidential Confidential `yaml:"confidential"`
}

// A section is a part of [Config] that needs more than decoding.
type section interface {
	// complete fills in defaults, resolves paths and refuses bad values. It is
	// called even when the file lacks the section, or there is no file.
	complete(src *source) error
}

func (c *Config) complete(src *source) error {
	for _, field := range reflect.ValueOf(c).Elem().Fields() {
		if s, ok := field.Addr().Interface().(section); ok {
			if err := s.complete(src); err != nil {
				return err
			}
		}
	}
	return nil
}

// Project says whose desk this is.
type Project struct {
	Name string `yaml:"name"`
	Repo string `yaml:"repo"` // "owner/name" on GitHub, or ""
}

func (p *Project) complete(src *source) error {
	p.Name = strings.Join(strings.Fields(p.Name), " ")
	if p.Repo == "" {
		return nil
	}
	repo, err := ParseRepo(withoutSite(p.Repo))
	if err != nil {
		return src.fault("project.repo", err)
	}
	p.Repo = repo
	return nil
}

// withoutSite lets a repository be written as its web address.
func withoutSite(repo string) string {
	return strings.TrimPrefix(strings.TrimSpace(repo), "https://github.com/")
}

// ParseRepo returns the "owner/name" in path, which may have slashes around it
// and end in ".git". The result is safe in the path of a URL.
func ParseRepo(path string) (string, error) {
	repo := strings.TrimSuffix(strings.Trim(path, "/"), ".git")
	owner, name, _ := strings.Cut(repo, "/")
	if !isName(owner, "-_.") || !isName(name, "-_.") {
		// The value is not repeated: it may be a URL with a token in it.
		return "", errors.New("want owner/name, such as acme/gateway")
	}
	return repo, nil
}

// isName reports whether s is made of ASCII letters, digits and the given
// punctuation, and not of dots alone.
func isName(s, punctuation string) bool {
	return strings.Trim(s, ".") != "" && !strings.ContainsFunc(s, func(r rune) bool {
		alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !alphanumeric && !strings.ContainsRune(punctuation, r)
	})
}
