package config

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"docket/internal/cases"
)

// Intake configures the triage of issues and pull requests. It is off until it
// names repositories or an organization.
type Intake struct {
	IssueSource `yaml:",inline"`

	IntentFile         string `yaml:"intent_file"` // a path in the watched repository
	IntentFileFallback string `yaml:"intent_file_fallback"`

	ConfidenceThreshold      float64       `yaml:"confidence_threshold"`
	AutoApprove              []cases.Class `yaml:"auto_approve"`
	AllowAutoPRApproval      bool          `yaml:"allow_auto_pr_approval"`
	AllowOverprivilegedToken bool          `yaml:"allow_overprivileged_token"`
	AllowedLabels            []string      `yaml:"allowed_labels"`
	AutoLabel                bool          `yaml:"auto_label"`

	PreFilter   PreFilter `yaml:"pre_filter"`
	Dispatchers []Handler `yaml:"dispatchers"`
	Hooks       []Handler `yaml:"hooks"`
}

// IssueSource says which issues and pull requests are read, and as whom. Its
// keys may stand under intake or under source.
type IssueSource struct {
	Adapter string `yaml:"adapter"`
	// Repos holds "owner/name". With none, all of Org is watched.
	Repos               []string `yaml:"repos"`
	Org                 string   `yaml:"org"`
	PollIntervalSeconds int      `yaml:"poll_interval_seconds"`

	WatchAssociations []string `yaml:"watch_associations"` // in upper case
	IgnoreLogins      []string `yaml:"ignore_logins"`
	WatchLogins       []string `yaml:"watch_logins"`
	AllowBotLogins    []string `yaml:"allow_bot_logins"`

	// A cap of 0 is off.
	MaxEventsPerAuthorPerPoll int `yaml:"max_events_per_author_per_poll"`
	MaxEventsPerRepoPerPoll   int `yaml:"max_events_per_repo_per_poll"`

	AppID             string `yaml:"github_app_id"`
	AppInstallationID int64  `yaml:"github_app_installation_id"`
	AppKeyPath        string `yaml:"github_app_private_key_path"`
	AppKeyEnv         string `yaml:"github_app_private_key_env"`
}

// PreFilter configures a cheap first call that picks out noise.
type PreFilter struct {
	Enabled bool `yaml:"enabled"`
	// Model is one of the same runner; "" is llm.model.
	Model               string  `yaml:"model"`
	ConfidenceThreshold float64 `yaml:"confidence_threshold"`
}

// Enabled reports whether anything is watched.
func (s *IssueSource) Enabled() bool { return len(s.Repos) > 0 || s.Org != "" }

// Watches reports whether the repository "owner/name" is watched.
func (s *IssueSource) Watches(repo string) bool {
	if len(s.Repos) > 0 {
		return slices.ContainsFunc(s.Repos, func(watched string) bool { return strings.EqualFold(watched, repo) })
	}
	owner, _, _ := strings.Cut(repo, "/")
	return s.Org != "" && strings.EqualFold(owner, s.Org)
}

func (in *Intake) complete(src *source) error {
	for _, step := range []func(*source) error{
		in.adoptSource, in.completeRepos, in.completeActors, in.completeLimits, in.completeApp, in.completePolicy, in.completeHandlers,
	} {
		if err := step(src); err != nil {
			return err
		}
	}
	return nil
}

// sourceKey returns the key under which the file sets a field of [IssueSource].
func sourceKey(src *source, name string) string {
	if src.sets("source." + name) {
		return "source." + name
	}
	return "intake." + name
}

func (in *Intake) adoptSource(src *source) error {
	for field, value := range reflect.ValueOf(src.config.Source).Fields() {
		name := field.Tag.Get("yaml")
		if !src.sets("source." + name) {
			continue
		}
		if src.sets("intake." + name) {
			return src.fault("source."+name, fmt.Errorf("intake.%s is the same setting: keep one of them", name))
		}
		reflect.ValueOf(&in.IssueSource).Elem().FieldByIndex(field.Index).Set(value)
	}
	if in.Adapter != "" && !strings.EqualFold(in.Adapter, "github") {
		return src.fault(sourceKey(src, "adapter"), errors.New("only github is supported"))
	}
	return nil
}

func (in *Intake) completeRepos(src *source) error {
	key := sourceKey(src, "repos")
	if err := src.checkBrackets(key); err != nil {
		return err
	}
	if in.Org = strings.TrimSpace(in.Org); in.Org != "" && !isName(in.Org, "-_.") {
		return src.fault(sourceKey(src, "org"), errors.New("want the name of an organization, such as acme"))
	}
	written := in.Repos
	in.Repos = nil
	if slices.Contains(written, "*") {
		if in.Org == "" || len(written) > 1 {
			return src.fault(key, errors.New(`"*" stands alone, for every repository of intake.org, which must be set`))
		}
		return nil
	}
	for i, name := range written {
		name = withoutSite(name)
		if in.Org != "" && !strings.Contains(name, "/") {
			name = in.Org + "/" + name
		}
		repo, err := ParseRepo(name)
		if err != nil {
			return src.fault(item(key, i), err)
		}
		if len(in.Repos) == 0 || !in.Watches(repo) {
			in.Repos = append(in.Repos, repo)
		}
	}
	return nil
}

func (in *Intake) completeActors(src *source) error {
	outsiders := []string{"CONTRIBUTOR", "FIRST_TIME_CONTRIBUTOR", "FIRST_TIMER", "NONE", "MANNEQUIN"}
	known := append([]string{"OWNER", "MEMBER", "COLLABORATOR"}, outsiders...)
	key := sourceKey(src, "watch_associations")
	if !src.sets(key) {
		in.WatchAssociations = outsiders
	}
	for i, association := range in.WatchAssociations {
		in.WatchAssociations[i] = strings.ToUpper(strings.TrimSpace(association))
		if !slices.Contains(known, in.WatchAssociations[i]) {
			return src.fault(item(key, i), fmt.Errorf("%q is no association: use %s", association, strings.Join(known, ", ")))
		}
	}
	for name, logins := range map[string][]string{
		"ignore_logins": in.IgnoreLogins, "watch_logins": in.WatchLogins, "allow_bot_logins": in.AllowBotLogins,
	} {
		if err := src.checkBrackets(sourceKey(src, name)); err != nil {
			return err
		}
		for i, login := range logins {
			logins[i] = strings.TrimPrefix(strings.TrimSpace(login), "@")
		}
	}
	return nil
}

func (in *Intake) completeLimits(src *source) error {
	for _, limit := range []struct {
		name          string
		value         *int
		preset, least int
	}{
		{"poll_interval_seconds", &in.PollIntervalSeconds, 60, 1},
		{"max_events_per_author_per_poll", &in.MaxEventsPerAuthorPerPoll, 20, 0},
		{"max_events_per_repo_per_poll", &in.MaxEventsPerRepoPerPoll, 200, 0},
	} {
		key := sourceKey(src, limit.name)
		if !src.sets(key) {
			*limit.value = limit.preset
		}
		if *limit.value < limit.least {
			return src.fault(key, fmt.Errorf("must be at least %d", limit.least))
		}
	}
	return nil
}

func (in *Intake) completeApp(src *source) (err error) {
	if in.AppKeyPath != "" {
		in.AppKeyPath, err = src.file(sourceKey(src, "github_app_private_key_path"), in.AppKeyPath)
	}
	return err
}

func (in *Intake) completePolicy(src *source) error {
	in.IntentFile = cmp.Or(in.IntentFile, ".github/triage-intent.yml")
	in.IntentFileFallback = cmp.Or(in.IntentFileFallback, ".github/TRIAGE_INTENT.md")
	if err := completeShare(src, "intake.confidence_threshold", &in.ConfidenceThreshold, 0.7); err != nil {
		return err
	}
	if err := completeShare(src, "intake.pre_filter.confidence_threshold", &in.PreFilter.ConfidenceThreshold, 0.8); err != nil {
		return err
	}
	if slices.Contains(in.AutoApprove, cases.ClassApprove) && !in.AllowAutoPRApproval {
		return src.fault("intake.auto_approve", errors.New(
			"approve would let a model approve a stranger's code: remove it, or set intake.allow_auto_pr_approval"))
	}
	if !src.sets("intake.allowed_labels") {
		// GitHub gives these to every new repository.
		in.AllowedLabels = []string{"bug", "documentation", "duplicate", "enhancement", "invalid", "question", "wontfix"}
	}
	return src.checkBrackets("intake.allowed_labels")
}

func completeShare(src *source, key string, value *float64, preset float64) error {
	if !src.sets(key) {
		*value = preset
	}
	if inRange := *value >= 0 && *value <= 1; !inRange {
		return src.fault(key, errors.New("want a number from 0 to 1, such as 0.7"))
	}
	return nil
}
