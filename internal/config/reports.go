package config

import (
	"cmp"
	"slices"
	"strings"
)

// Reports says where private reports come from, and how soon they need answers.
type Reports struct {
	// Repos are the repositories whose advisories are polled, as owner/name.
	Repos []string `yaml:"repos"`
	// Owner is who a new report is assigned to.
	Owner             string `yaml:"owner"`
	FirstResponseDays int    `yaml:"first_response_days"`
	EmbargoDays       int    `yaml:"embargo_days"`
	// Checkouts holds the absolute path of a repository's clone, under its name in
	// lower case. The project's own is the workspace.
	Checkouts map[string]string `yaml:"checkouts"`
}

// Watches reports whether a repository's advisories are polled.
func (r *Reports) Watches(repo string) bool {
	return slices.ContainsFunc(r.Repos, func(watched string) bool { return strings.EqualFold(watched, repo) })
}

func (r *Reports) complete(src *source) error {
	err := cmp.Or(src.days("reports.first_response_days", &r.FirstResponseDays, 3), src.days("reports.embargo_days", &r.EmbargoDays, 90))
	if err != nil {
		return err
	}
	r.Owner = strings.TrimPrefix(strings.Join(strings.Fields(r.Owner), " "), "@")

	written := r.Repos
	r.Repos = nil
	for i, name := range written {
		repo, err := ParseRepo(withoutSite(name))
		if err != nil {
			return src.fault(item("reports.repos", i), err)
		}
		if !r.Watches(repo) {
			r.Repos = append(r.Repos, repo)
		}
	}
	return r.completeCheckouts(src)
}

func (r *Reports) completeCheckouts(src *source) error {
	written := r.Checkouts
	r.Checkouts = make(map[string]string, len(written))
	for name, dir := range written {
		key := "reports.checkouts." + name
		repo, err := ParseRepo(name)
		if err != nil {
			return src.fault(key, err)
		}
		if r.Checkouts[strings.ToLower(repo)], err = src.file(key, dir); err != nil {
			return err
		}
	}
	return nil
}
