package rank

import (
	"slices"
	"strings"

	"docket/internal/gitstore"
)

// An Advisory is a known vulnerability.
type Advisory struct {
	// Names are its id and then its aliases, in canonical form.
	Names []string
	// References are URLs, or any text, that may name its commits.
	References []string
}

// A Link is what ties an advisory to a commit.
type Link string

// The links, strongest first.
const (
	ByCommitID    Link = "commit"       // the advisory gives the commit's id
	ByPullRequest Link = "pull-request" // it links to the pull request that the commit merged
	ByName        Link = "name"         // the commit's message or changelog entry names it
)

// An AdvisoryTie joins a commit to an advisory.
type AdvisoryTie struct {
	Advisory string `json:"advisory"`
	By       Link   `json:"by"`
}

func (t AdvisoryTie) String() string {
	switch t.By {
	case ByCommitID:
		return t.Advisory + " refers to this commit"
	case ByPullRequest:
		return t.Advisory + " refers to the pull request that it merged"
	default:
		return "it names " + t.Advisory + ", a known advisory"
	}
}

// tiedScore is the least score of a commit that changes code and is tied to an advisory.
const tiedScore = 90

// Tie joins advisories to commits, raises those commits' scores, and returns the
// ids of the advisories that it found no commit for. A pull request counts only
// if its URL is in one of the remotes, since every project has a number 12.
func Tie(commits []*Commit, advisories []Advisory, remotes []gitstore.Remote) (untied []string) {
	if len(advisories) == 0 {
		return nil
	}
	index, found := newTieIndex(commits), map[string]bool{}
	for _, advisory := range advisories {
		tie := func(matches []*Commit, by Link) {
			for _, c := range matches {
				c.tie(AdvisoryTie{advisory.Names[0], by})
				found[advisory.Names[0]] = true
			}
		}
		for _, text := range advisory.References {
			tie(index.byID(text), ByCommitID)
		}
		for _, text := range advisory.References {
			tie(index.pulls[pullRequest(text, remotes)], ByPullRequest)
		}
		for _, name := range advisory.Names {
			tie(index.names[name], ByName)
		}
		untied = append(untied, advisory.Names[0])
	}
	return slices.DeleteFunc(sortedSet(untied), func(id string) bool { return found[id] })
}

func (c *Commit) tie(t AdvisoryTie) {
	if slices.ContainsFunc(c.Ties, func(have AdvisoryTie) bool { return have.Advisory == t.Advisory }) {
		return
	}
	// A commit that only names an advisory, and changes no code, just tells of it.
	raises := func(t AdvisoryTie) bool { return len(c.Files) > 0 || t.By != ByName }
	if raises(t) && !slices.ContainsFunc(c.Ties, raises) {
		c.Score = tiedScore + c.Score*(100-tiedScore)/100
	}
	c.Ties = append(c.Ties, t)
}

type tieIndex struct{ ids, pulls, names map[string][]*Commit }

func newTieIndex(commits []*Commit) tieIndex {
	index := tieIndex{map[string][]*Commit{}, map[string][]*Commit{}, map[string][]*Commit{}}
	for _, c := range commits {
		id := c.ID.String()[:shortID]
		index.ids[id] = append(index.ids[id], c)
		if number := c.mergedPull(); number != "" {
			index.pulls[number] = append(index.pulls[number], c)
		}
		for _, name := range c.Named() {
			index.names[name] = append(index.names[name], c)
		}
	}
	return index
}

// byID returns the commits whose ids a text gives. A link to a file at a commit
// shows the flaw, not its fix, and a comparison gives two ends of a release.
func (index tieIndex) byID(text string) []*Commit {
	for _, part := range [...]string{"/blob/", "/tree/", "/blame/", "/compare/"} {
		if strings.Contains(text, part) {
			return nil
		}
	}
	var commits []*Commit
	for reference := range references(strings.ToLower(text)) {
		for _, c := range index.ids[reference[:min(len(reference), shortID)]] {
			if strings.HasPrefix(c.ID.String(), reference) {
				commits = append(commits, c)
			}
		}
	}
	return commits
}

// mergedPull returns the number of the pull request that a subject says it merged.
func (c *Commit) mergedPull() string {
	subject := strings.TrimSpace(c.firstLine())
	if rest, ok := strings.CutPrefix(subject, "Merge pull request #"); ok {
		number, _, _ := strings.Cut(rest, " ")
		return number
	}
	if i := strings.LastIndex(subject, "(#"); i >= 0 && strings.HasSuffix(subject, ")") {
		return subject[i+len("(#") : len(subject)-1]
	}
	return ""
}

// pullRequest returns the number in the URL of a pull request to one of the remotes.
func pullRequest(url string, remotes []gitstore.Remote) string {
	project, rest, ok := strings.Cut(url, "/pull/")
	if !ok || !slices.ContainsFunc(remotes, func(r gitstore.Remote) bool { return ownerAndName(r.URL) == ownerAndName(project) }) {
		return ""
	}
	return rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
}

func ownerAndName(url string) string {
	url = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(url), "/"), ".git")
	parts := strings.FieldsFunc(url, func(r rune) bool { return r == '/' || r == ':' })
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}
