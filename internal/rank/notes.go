package rank

import (
	"bytes"
	"hash/fnv"
	"iter"
	"regexp"
	"strings"
	"sync"

	"docket/internal/patch"
	"docket/internal/vuln"
)

const (
	// shortID is the fewest digits by which a text names a commit.
	shortID = 7
	// maxChangelogBytes is how much of one change to a changelog is read.
	maxChangelogBytes = 64 << 10
	// maxOwnEntryLines is the longest changelog entry that speaks of its own
	// commit. More is a release's list of other commits.
	maxOwnEntryLines = 12
	minEntryLine     = 30 // bytes of a line that is not markup alone
)

// A note is a changelog entry that speaks of a vulnerability.
type note struct {
	text string
	// rewrites holds hashes of the lines that it replaced or was joined to.
	rewrites []uint64
}

func (r reader) readChangelog(e *evidence, d diff) {
	if added, _ := patch.Count(d.edits); added <= maxOwnEntryLines {
		for line := range changedLines(d.after, d.edits, newSide, maxAddedBytes) {
			find(r.words, line)
			e.entries = appendEntryLine(e.entries, line)
		}
		e.words[inChangelog] = r.words.take()
	}
	budget := maxChangelogBytes
	for i, edit := range d.edits {
		added := d.after[edit.New.Start:min(edit.New.End, edit.New.Start+budget)]
		budget -= len(added)
		for text, underSecurity := range changelogEntries(added) {
			if find(r.words, text); !alarming(r.words.take()) && !underSecurity {
				continue
			}
			n := note{text: string(text)}
			if edit.Old.Lines <= maxOwnEntryLines && edit.New.Lines <= maxOwnEntryLines {
				for line := range changedLines(d.before, d.edits[i:i+1], oldSide, maxRemovedBytes) {
					n.rewrites = appendEntryLine(n.rewrites, line)
				}
			}
			e.notes = append(e.notes, n)
		}
	}
}

func appendEntryLine(hashes []uint64, line []byte) []uint64 {
	if len(line) < minEntryLine {
		return hashes
	}
	hash := fnv.New64a()
	_, _ = hash.Write(line) // a hash takes everything
	return append(hashes, hash.Sum64())
}

// changelogEntries splits text at blank lines, bullets and headings, and says of
// each piece whether it stands under a heading such as "### Security".
func changelogEntries(text []byte) iter.Seq2[[]byte, bool] {
	return func(yield func([]byte, bool) bool) {
		start, end, underSecurity := 0, 0, false
		for line := range bytes.Lines(text) {
			trimmed := bytes.TrimSpace(line)
			if len(trimmed) == 0 || strings.IndexByte("-*+#", trimmed[0]) >= 0 || bytes.HasPrefix(trimmed, []byte("o ")) {
				if end > start && !yield(text[start:end], underSecurity) {
					return
				}
				start = end
			}
			if bytes.HasPrefix(trimmed, []byte("##")) {
				underSecurity = bytes.Contains(bytes.ToLower(trimmed), []byte("security"))
			}
			end += len(line)
		}
		if end > start {
			yield(text[start:end], underSecurity)
		}
	}
}

// references yields how a text names commits and issues: the first digits of a
// commit id, and "#12" for an issue or a pull request, also in a URL.
func references(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(text); start++ {
			end, digits, hex := measureWord(text, start)
			word, before := text[start:end], text[:start]
			start = end
			switch {
			case digits == 0:
			case digits == len(word) && namesIssue(before):
				if !yield("#" + word) {
					return
				}
			case digits+hex == len(word) && len(word) >= shortID:
				if !yield(word) {
					return
				}
			}
		}
	}
}

// measureWord returns the end of the word at start, and how many of its bytes
// are digits, and letters from a to f.
func measureWord(text string, start int) (end, digits, hex int) {
	for end = start; end < len(text) && symbolOf[text[end]] != 0; end++ {
		if b := text[end]; isDigit(b) {
			digits++
		} else if 'a' <= b && b <= 'f' {
			hex++
		}
	}
	return end, digits, hex
}

func namesIssue(before string) bool {
	for _, mark := range [...]string{"#", "/pull/", "/issues/", ":pr:`", ":issue:`"} {
		if strings.HasSuffix(before, mark) {
			return true
		}
	}
	return false
}

var advisoryPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:(?:CVE|RUSTSEC|PYSEC|GO|OSV)-(?:19|20)\d\d-\d{1,12}|GHSA(?:-[0-9a-z]{4}){3})\b`)
})

// AdvisoryIDs returns the advisory ids in a text, each once, sorted.
func AdvisoryIDs(text string) []string {
	// Every id has one of these, and looking for them is far faster than the pattern.
	if !strings.Contains(text, "-20") && !strings.Contains(text, "-19") && !strings.Contains(text, "SA-") && !strings.Contains(text, "sa-") {
		return nil
	}
	ids := advisoryPattern().FindAllString(text, -1)
	for i, id := range ids {
		ids[i] = vuln.CanonicalID(id)
	}
	return sortedSet(ids)
}

// Named returns the advisory ids in the commit's message and in its own
// changelog entry, and those of its ties: each once, sorted.
func (c *Commit) Named() []string {
	ids := AdvisoryIDs(c.Message)
	if len(c.evidence.words[inChangelog]) > 0 {
		for _, n := range c.evidence.notes {
			ids = append(ids, AdvisoryIDs(n.text)...)
		}
	}
	for _, tie := range c.Ties {
		ids = append(ids, tie.Advisory)
	}
	return sortedSet(ids)
}
