package history

import (
	"bytes"
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/internal/gitstore"
	"docket/internal/history/inputs"
	"docket/internal/history/shown"
	"docket/internal/lineage"
	"docket/internal/textfile"
)

const (
	firstCommits   = 3
	sourceURLsRead = 3       // for trigger T3
	maxMatches     = 100_000 // of one search
)

// Provenance holds the signs of where a target's code came from. Its URLs are
// masked, and are never visited.
type Provenance struct {
	ForkPhrases  []Match             `json:"fork_phrases"`
	SecurityTxt  []Match             `json:"security_txt"`
	ProgramIDs   []Match             `json:"declare_id"`
	Remotes      []Remote            `json:"remotes"`
	FirstCommits []lineage.CommitRef `json:"first_commits"` // oldest first
	Reports      []ReportFile        `json:"reports"`       // in reverse order of name, which tends to be newest first
	AuditReports []inputs.Neighbour  `json:"audit_reports"`
	Incidents    []inputs.Neighbour  `json:"incident_files"`

	// foreignSource marks a declared source URL that is none of the remotes.
	foreignSource bool
}

// A Match is a line of the pinned tree.
type Match struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// A Remote is a URL in the target's configuration.
type Remote struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// A ReportFile is a file of the pinned tree that is named like an audit report.
type ReportFile struct {
	Path string `json:"path"`
	Link bool   `json:"link,omitzero"`

	id gitstore.ID
}

// Triggers hold the reasons for which a threat model should start from history.
type Triggers struct {
	Fork  []string `json:"t3"` // the code may be inherited
	Prior []string `json:"t4"` // something was found in it before
}

// Lines returns the lines "T3 yes|no reasons" and "T4 yes|no reasons".
func (t Triggers) Lines() []string {
	line := func(name string, reasons []string) string {
		if len(reasons) == 0 {
			return name + " no none"
		}
		return name + " yes " + strings.Join(reasons, ",")
	}
	return []string{line("T3", t.Fork), line("T4", t.Prior)}
}

// triggers leaves out the report of the current audit, whose folder it is given.
func (p *Provenance) triggers(currentAudit string) Triggers {
	var t Triggers
	add := func(reasons *[]string, reason string, fires bool) {
		if fires {
			*reasons = append(*reasons, reason)
		}
	}
	earlier := func(file inputs.Neighbour) bool { return !file.Link && path.Dir(file.Path) != currentAudit }
	add(&t.Fork, "readme-phrase", len(p.ForkPhrases) > 0)
	add(&t.Fork, "security_txt-source_code", p.foreignSource)
	add(&t.Prior, "prior-audit-dir", slices.ContainsFunc(p.AuditReports, earlier))
	add(&t.Prior, "in-tree-report", slices.ContainsFunc(p.Reports, func(file ReportFile) bool { return !file.Link }))
	add(&t.Prior, "incidents-json", slices.ContainsFunc(p.Incidents, earlier))
	return t
}

// currentAudit returns the folder that holds the run directory, from the
// target's top.
func (c *collector) currentAudit() string {
	folder, _ := filepath.EvalSymlinks(filepath.Dir(c.path(c.Out))) // one that is not there holds no report
	relative, _ := filepath.Rel(c.target.Dir, folder)
	return filepath.ToSlash(relative)
}

// A search finds lines. Only a line with one of its lower-case clues is tried
// against the pattern.
type search struct {
	clues   []string
	pattern *regexp.Regexp
}

var searches = sync.OnceValue(func() (s struct{ forkPhrase, securityTxt, programID search }) {
	s.forkPhrase = search{[]string{"fork", "label"}, regexp.MustCompile(`(?i)fork(ed)? (of|from)\b|white[- ]?label`)}
	s.securityTxt = search{[]string{"source_code", "auditors"}, regexp.MustCompile(`\bsource_code\s*:\s*"([^"]*)"|\b(source_code|auditors)\s*:`)}
	s.programID = search{[]string{"declare_id!"}, regexp.MustCompile(`declare_id!`)}
	return s
})

func (s search) appendMatches(matches []Match, file string, content, lower []byte) []Match {
	hasClue := func(text []byte) bool {
		return slices.ContainsFunc(s.clues, func(clue string) bool { return bytes.Contains(text, []byte(clue)) })
	}
	if !hasClue(lower) {
		return matches
	}
	number := 0
	for line := range bytes.Lines(content) {
		if len(matches) == maxMatches {
			break
		}
		var lowerLine []byte
		lowerLine, lower, _ = bytes.Cut(lower, []byte("\n"))
		if number++; hasClue(lowerLine) && s.pattern.Match(line) {
			matches = append(matches, Match{file, number, string(bytes.TrimRight(line, "\r\n"))})
		}
	}
	return matches
}

// provenance reads the pinned tree. It leaves FirstCommits to the pass over history.
func (c *collector) provenance(ctx context.Context) (Provenance, []lineage.Unread, error) {
	p := Provenance{AuditReports: inputs.AuditReports(c.target.Dir), Incidents: inputs.IncidentFiles(c.target.Dir)}
	unread, err := c.target.EachFile(ctx, func(file string) bool {
		lower := strings.ToLower(file)
		return isProse(lower) || path.Ext(lower) == ".rs"
	}, p.search)
	if err != nil {
		return p, nil, err
	}
	for _, file := range c.target.Files {
		if isReport(strings.ToLower(file.Path)) && file.Mode != gitstore.ModeSubmodule {
			p.Reports = append(p.Reports, ReportFile{file.Path, file.Mode == gitstore.ModeSymlink, file.ID})
		}
	}
	slices.Reverse(p.Reports)
	p.foreignSource = declaresForeignSource(p.SecurityTxt, c.target.Repo.Remotes())
	for _, remote := range c.target.Repo.Remotes() {
		p.Remotes = append(p.Remotes, Remote{shown.URLs(remote.Name), shown.URL(remote.URL)})
	}
	for _, matches := range [][]Match{p.ForkPhrases, p.SecurityTxt, p.ProgramIDs} {
		for i := range matches {
			matches[i].Text = shown.URLs(matches[i].Text)
		}
	}
	return p, unread, nil
}

func (p *Provenance) search(file string, content []byte) {
	s, name := searches(), strings.ToLower(file)
	if isProse(name) {
		text := []byte(textfile.Canonical(textfile.Text(content)))
		p.ForkPhrases = s.forkPhrase.appendMatches(p.ForkPhrases, file, text, bytes.ToLower(text))
	}
	if path.Ext(name) == ".rs" {
		lower := bytes.ToLower(content)
		p.SecurityTxt = s.securityTxt.appendMatches(p.SecurityTxt, file, content, lower)
		p.ProgramIDs = s.programID.appendMatches(p.ProgramIDs, file, content, lower)
	}
}

func isProse(lowerPath string) bool {
	switch path.Ext(lowerPath) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".mp4", ".pdf", ".zip", ".woff", ".woff2":
		return false
	}
	return strings.HasPrefix(lowerPath, "docs/") || strings.HasPrefix(path.Base(lowerPath), "readme")
}

func isReport(lowerPath string) bool {
	if extension := path.Ext(lowerPath); extension != ".pdf" && extension != ".md" {
		return false
	}
	return slices.ContainsFunc([]string{"audit", "postmortem", "post-mortem", "post_mortem", "incident"},
		func(word string) bool { return strings.Contains(lowerPath, word) })
}

func declaresForeignSource(lines []Match, remotes []gitstore.Remote) bool {
	var declared []string
	for _, line := range lines {
		if match := searches().securityTxt.pattern.FindStringSubmatch(line.Text); match[1] != "" {
			declared = append(declared, repositoryName(match[1]))
		}
	}
	return slices.ContainsFunc(declared[:min(len(declared), sourceURLsRead)], func(name string) bool {
		return !slices.ContainsFunc(remotes, func(remote gitstore.Remote) bool { return repositoryName(remote.URL) == name })
	})
}

// repositoryName is equal for the ways to spell the URL of one repository.
func repositoryName(url string) string {
	name := strings.ToLower(url)
	if _, rest, ok := strings.Cut(name, "://"); ok {
		name = rest
	}
	host, _, _ := strings.Cut(name, "/")
	name = name[strings.LastIndexByte(host, '@')+1:]
	return strings.Replace(strings.TrimSuffix(strings.TrimSuffix(name, "/"), ".git"), ":", "/", 1)
}
