package config

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os/user"
	"strings"
)

// Env is what docket takes from the environment.
type Env struct {
	GitHubToken     Secret
	GitHubTokenFrom string // the variable that gave GitHubToken, or ""
	GitHubAPIURL    string // never empty, and without a final slash
	WebhookSecret   Secret
	DatabaseURL     Secret // "" means SQLite
	NVDKey          Secret
	StepSummary     string // the file of a GitHub Actions step summary, or ""
	CI              bool
	User            string // who decisions are recorded under; never empty

	getenv func(string) string
}

func readEnv(getenv func(string) string) (Env, error) {
	// A value that was read from a file often ends in a newline.
	get := func(name string) string { return strings.TrimSpace(getenv(name)) }
	env := Env{
		WebhookSecret: Secret(cmp.Or(get("DOCKET_WEBHOOK_SECRET"), get("CLAGENTIC_TRIAGE_WEBHOOK_SECRET"))),
		DatabaseURL:   Secret(get("DOCKET_DATABASE_URL")),
		NVDKey:        Secret(get("NVD_API_KEY")),
		StepSummary:   get("GITHUB_STEP_SUMMARY"),
		CI:            isOn(get("CI")) || isOn(get("GITHUB_ACTIONS")),
		User:          cmp.Or(get("DOCKET_USER"), get("USER"), get("LOGNAME")),
		getenv:        getenv,
	}
	for _, name := range []string{"DOCKET_GITHUB_TOKEN", "CLAGENTIC_TRIAGE_GITHUB_TOKEN", "GH_GLOBAL", "GH_TOKEN", "GITHUB_TOKEN"} {
		if token := get(name); token != "" {
			env.GitHubToken, env.GitHubTokenFrom = Secret(token), name
			break
		}
	}
	if env.User == "" {
		env.User = accountName()
	}
	var err error
	if env.GitHubAPIURL, err = baseURL(cmp.Or(get("GITHUB_API_URL"), "https://api.github.com")); err != nil {
		return Env{}, fmt.Errorf("GITHUB_API_URL: %w", err)
	}
	return env, nil
}

func isOn(value string) bool {
	switch strings.ToLower(value) {
	case "", "0", "false", "no", "off":
		return false
	}
	return true
}

func accountName() string {
	if account, err := user.Current(); err == nil && account.Username != "" {
		return account.Username
	}
	return "unknown"
}

// A Secret is a credential. Printed, logged or marshalled, it shows only
// whether it is set. Package fmt cannot ask a value in an unexported field how
// to print itself, so do not print a struct that keeps a Secret in one.
type Secret string

// Reveal returns the value, for the one host that it belongs to.
func (s Secret) Reveal() string { return string(s) }

// String returns a placeholder, or "" for a secret that is not set.
func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return "[secret]"
}

// Format hides the value from every verb of package fmt.
func (s Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, s.String()) }

// LogValue hides the value from package slog.
func (s Secret) LogValue() slog.Value { return slog.StringValue(s.String()) }

// MarshalText hides the value from JSON and YAML.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Lookup returns a variable whose name the configuration chooses, or that only
// one job reads. It is a secret until its reader says otherwise.
func (e Env) Lookup(name string) Secret {
	if e.getenv == nil {
		return ""
	}
	return Secret(strings.TrimSpace(e.getenv(name)))
}
