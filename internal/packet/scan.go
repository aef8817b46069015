package packet

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/packet/fold"
	"docket/internal/packet/workspace"
	"docket/internal/redact"
	"docket/internal/sarif"
	"docket/internal/textfile"
	"docket/internal/vuln"
)

const maxTitle = 160

// AddSARIF adds the results in a file, all of them unconfirmed. If the file cannot
// be read, that is noted among the failures as well as returned.
func (c *Collection) AddSARIF(path, root string) error {
	name := NameFrom(root, path)
	report, err := readSARIF(path, root)
	if err != nil {
		c.fail(name, err.Error())
		c.totals.Read++
		c.totals.Unreadable++
		return err
	}
	if report.Oddity != "" {
		c.oddities = append(c.oddities, workspace.Remark{File: name, Text: report.Oddity})
	}
	if len(report.Scans) == 0 {
		c.fail(name, "it holds no run, so nothing was scanned")
	}
	for i := range report.Scans {
		c.addScan(name, report.Digest, &report.Scans[i])
	}
	return nil
}

func readSARIF(path, root string) (*sarif.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return sarif.Read(file, root)
}

func (c *Collection) addScan(file, digest string, scan *sarif.Scan) {
	scan.Tool = cmp.Or(scan.Tool, "an unnamed scanner")
	name := scan.Tool
	if scan.Category != "" {
		name += " (" + scan.Category + ")"
	}
	i := slices.IndexFunc(c.sources, func(s *source) bool { return s.name == name && s.digest == digest })
	if i < 0 {
		i, c.sources = len(c.sources), append(c.sources, &source{name: name, digest: digest, file: file})
	}
	if scan.Failure != "" {
		c.sources[i].failed = true
		c.fail(file, scan.Failure)
	}
	c.scope = append(c.scope, file+": "+english.Plural(len(scan.Results), "result", "")+" from "+name)
	c.totals.Read += len(scan.Results)

	for i := range scan.Results {
		removeSecrets(scan.Tool, &scan.Results[i])
	}
	if c.scanned == nil {
		c.scanned = map[string]*Entry{}
	}
	for i, id := range identities(name, scan.Results) {
		f := findingOf(scan, &scan.Results[i])
		f.ID, f.File, f.Key, f.Source = id, file, id, name
		entry := c.scanned[id]
		if entry == nil {
			entry = &Entry{ShortID: shortID(id), Finding: f}
			c.scanned[id], c.entries = entry, append(c.entries, entry)
			continue
		}
		// Two files report it. If either has it live, it is.
		if c.totals.OlderCopies++; entry.Dismissal != "" {
			entry.Finding = f
		}
	}
}

// identities gives each result an id that no other of the scan has. The id leaves
// out the line, and so survives edits above it, only where the code or a
// fingerprint tells the result from all others.
func identities(source string, results []sarif.Result) []string {
	ids, anchored := make([]string, len(results)), make([]bool, len(results))
	uses := map[string]int{}
	for i := range results {
		r, place := &results[i], firstPlace(&results[i])
		anchor := cmp.Or(strings.Join(strings.Fields(place.Snippet), " "), r.Fingerprint)
		ids[i], anchored[i] = digestOf(source, r.Rule, place.Path, r.Message, anchor), anchor != ""
		uses[ids[i]]++
	}
	repeats := map[string]int{}
	for i, id := range ids {
		if !anchored[i] || uses[id] > 1 {
			place := firstPlace(&results[i])
			id = fmt.Sprintf("%s:%d:%d", id, place.Line, place.Column)
			repeats[id]++
			ids[i] = digestOf(id, strconv.Itoa(repeats[id]))
		}
	}
	return ids
}

func digestOf(parts ...string) string {
	sum := sha256.Sum256([]byte(textfile.Canonical(strings.Join(parts, "\x00"))))
	return hex.EncodeToString(sum[:16])
}

func firstPlace(r *sarif.Result) sarif.Place {
	if len(r.Places) == 0 {
		return sarif.Place{}
	}
	return r.Places[0]
}

// removeSecrets cleans a result before anything is derived from it. A scanner that
// looks for secrets quotes them bare, in no shape that could be recognised.
func removeSecrets(tool string, r *sarif.Result) {
	about := strings.ToLower(strings.Join(append([]string{tool, r.Rule, r.RuleName, r.Title}, r.Tags...), " "))
	findsSecrets := slices.ContainsFunc(r.CWEs, func(cwe vuln.CWE) bool { return cwe == 259 || cwe == 321 || cwe == 798 }) ||
		slices.ContainsFunc([]string{"secret", "gitleaks", "trufflehog", "credential", "password"},
			func(word string) bool { return strings.Contains(about, word) })
	for i := range r.Places {
		place := &r.Places[i]
		if quoted := strings.TrimSpace(place.Snippet); findsSecrets && quoted != "" {
			r.Message, place.Snippet = strings.ReplaceAll(r.Message, quoted, "[REDACTED:secret]"), ""
		}
		place.Snippet = redact.Secrets(place.Snippet)
	}
	r.Title, r.Message = redact.Secrets(strings.TrimSpace(r.Title)), redact.Secrets(strings.TrimSpace(r.Message))
}

func findingOf(scan *sarif.Scan, r *sarif.Result) *cases.Finding {
	headline, _, _ := strings.Cut(r.Message, "\n")
	f := &cases.Finding{
		Tool: scan.Tool, Rule: r.Rule, Snapshot: scan.Revision, Severity: r.Severity, CWEs: r.CWEs,
		Title:       escape.Truncate(cmp.Or(r.Title, headline, r.RuleName, r.Rule, "(untitled)"), maxTitle),
		Description: r.Message, Mitigation: strings.TrimSpace(r.Help), Snippet: firstPlace(r).Snippet,
		Dismissal: [...]cases.Dismissal{
			sarif.NotAProblem: cases.NotAProblem, sarif.Absent: cases.GoneFromScan, sarif.Suppressed: cases.Suppressed,
		}[r.Status],
	}
	f.Standing = fold.Judge(f)
	if r.Justification != "" {
		f.Remarks = []string{"The suppression says: " + r.Justification}
	}
	for _, place := range r.Places {
		if place.Line > 0 {
			place.Path += ":" + strconv.Itoa(place.Line)
		}
		f.Locations = append(f.Locations, place.Path)
	}
	return f
}
