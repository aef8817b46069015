// Package setup proposes and writes the first docket.yml of a project.
//
// The proposal errs on the quiet side: a keyword that is missing is added in a
// moment, but one that matches hundreds of records buries the first inbox.
// Everything it reads is outside text from a checkout that may be hostile.
package setup

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"docket/internal/config"
	"docket/internal/gitcmd"
)

// A Proposal is a starting configuration for a project.
type Proposal struct {
	Name     string
	Repo     string // "owner/name" on GitHub, or ""
	Keywords []string
	Feeds    []string // built-in feeds; none when there is no keyword to narrow them
	Read     []string // the manifests that were used
	Skipped  []error  // why a manifest or the git remote could not be used
	// Reports turns on the polling of the private reports of Repo, which then
	// belong to ReportOwner. It is for a caller that has tried the token.
	Reports     bool
	ReportOwner string
	// Triage is nil unless the project has a triage.config.json.
	Triage *Conversion
}

// Propose looks at the git remote and the manifests in the root of the
// workspace that holds dir. It writes nothing and uses no network.
func Propose(ctx context.Context, dir string) (Proposal, error) {
	rootDir, _, err := config.Locate(config.Options{Dir: dir})
	if err != nil {
		return Proposal{}, err
	}
	root, err := os.OpenRoot(rootDir)
	if err != nil {
		return Proposal{}, fmt.Errorf("open the project: %w", err)
	}
	defer root.Close()

	manifests, skipped := readManifests(root)
	remoteURL, err := gitcmd.RemoteURL(ctx, rootDir)
	if ctx.Err() != nil {
		return Proposal{}, ctx.Err()
	}
	if err != nil {
		skipped = append(skipped, fmt.Errorf("read the git remote: %w", err))
	}
	origin := parseRemote(remoteURL)
	words := loadVocabulary()
	names := projectNames(origin, manifests, filepath.Base(rootDir))
	p := Proposal{
		Name:     words.bestName(names),
		Keywords: words.keywords(origin, names, manifests),
		Skipped:  skipped,
	}
	if origin.onGitHub {
		p.Repo = origin.repo
	}
	for _, m := range manifests {
		p.Read = append(p.Read, m.file)
	}
	if len(p.Keywords) > 0 {
		p.Feeds = feedsFor(manifests)
	}
	if p.Triage, err = readTriage(root); p.Triage != nil {
		p.Read = append(p.Read, triageFile)
		for _, left := range p.Triage.Left {
			p.Skipped = append(p.Skipped, fmt.Errorf("%s: %s", triageFile, left))
		}
	}
	return p, err
}

// projectNames lists what the project is called, at least once. A folder can be
// named anything, so its name counts only when there is no other.
func projectNames(origin remote, manifests []manifest, folder string) []string {
	var names []string
	if origin.repo != "" {
		names = append(names, path.Base(origin.repo))
	}
	for _, m := range manifests {
		names = append(names, m.names...)
	}
	if len(names) == 0 {
		return []string{folder}
	}
	return names
}

func feedsFor(manifests []manifest) []string {
	feeds := []string{"nvd"}
	for _, m := range manifests {
		if feed := "osv:" + string(m.ecosystem); !slices.Contains(feeds, feed) {
			feeds = append(feeds, feed)
		}
	}
	return append(feeds, "kev", "epss")
}

// A remote is all that is kept of a remote's URL, which may hold credentials.
type remote struct {
	repo     string // "owner/name", or ""
	onGitHub bool
}

// parseRemote reads a URL, or the scp form "user@host:owner/name".
func parseRemote(address string) remote {
	if !strings.Contains(address, "://") {
		host, repo, _ := strings.Cut(address, ":")
		address = "ssh://" + host + "/" + repo
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return remote{}
	}
	repo, err := config.ParseRepo(u.Path)
	if err != nil {
		return remote{}
	}
	// Enterprise servers and SSH aliases usually keep the word in their name.
	return remote{repo: repo, onGitHub: strings.Contains(strings.ToLower(u.Hostname()), "github")}
}
