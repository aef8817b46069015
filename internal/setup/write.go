package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"docket/internal/config"
)

// ErrExists reports that the workspace already has a configuration.
var ErrExists = errors.New("already exists")

// Write saves the proposal as the workspace's configuration, trusts it, and
// returns the workspace. A file that is already there is neither touched nor
// trusted: the error then wraps [ErrExists]. Converted settings that need a
// review are written, and not trusted.
func Write(ctx context.Context, opts config.Options, p Proposal) (*config.Workspace, error) {
	_, file, err := config.Locate(opts)
	if err != nil {
		return nil, err
	}
	var converted string
	if p.Triage != nil {
		if converted, err = p.Triage.render(); err != nil {
			return nil, err
		}
	}
	err = create(file, p.render()+p.renderReports()+converted)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s %w: edit it, or review it and run `docket trust`", file, ErrExists)
	}
	if err != nil {
		return nil, fmt.Errorf("write the configuration: %w", err)
	}
	if p.Triage != nil && p.Triage.NeedsReview {
		opts.File = file // to read a named file grants nothing
		w, err := config.Load(ctx, opts)
		if err != nil {
			return nil, fmt.Errorf("wrote %s, but a converted setting needs mending: %w", file, err)
		}
		w.Trusted = false
		return w, nil
	}
	w, err := config.Trust(ctx, opts)
	if err != nil {
		return nil, fmt.Errorf("wrote %s, but could not trust it: %w", file, err)
	}
	return w, nil
}

// create fails if anything has the name, even a link to nothing.
func create(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}

// render quotes every value. Go's escapes are all valid in a double-quoted YAML
// string, so no name can end its line and start a key.
func (p Proposal) render() string {
	repo := "repo: " + strconv.Quote(p.Repo)
	if p.Repo == "" {
		repo = "# repo: owner/name"
	}
	keywords := " []"
	if len(p.Keywords) > 0 {
		keywords = "\n    - " + strings.Join(quoted(p.Keywords), "\n    - ")
	}
	return fmt.Sprintf(`# Settings for docket. Run "docket run" to fill the inbox.
project:
  name: %s
  %s

watch:
  # A record must hold one of these as a whole word or phrase. Add what your
  # project is called and what it builds on; remove what brings noise.
  keywords:%s

  # nvd, osv:ECOSYSTEM, ghsa, or a file or folder. kev and epss add what is
  # known about exploitation.
  feeds: [%s]

  # What counts as in scope: project, tool-arguments, or a file of your own.
  profile: %s

  # With this many cases open or waiting, new ones are held. 0 is no limit.
  limit: %d

  # File each case as an issue in project.repo. Needs "docket trust" again.
  # mirror: true
`, strconv.Quote(p.Name), repo, keywords, strings.Join(quoted(p.Feeds), ", "), config.ProfileProject, config.DefaultLimit)
}

func (p Proposal) renderReports() string {
	if !p.Reports {
		return ""
	}
	return fmt.Sprintf(`
# Private vulnerability reports, from the repository's advisories on GitHub.
reports:
  repos: [%q]
  owner: %q
`, p.Repo, p.ReportOwner)
}

func quoted(values []string) []string {
	result := make([]string, len(values))
	for i, value := range values {
		result[i] = strconv.Quote(value)
	}
	return result
}
