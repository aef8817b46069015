package claim

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/gitstore"
)

// A version is the numbers of a release.
type version []int

func parseVersion(text string) version {
	var v version
	for part := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '.' || c == '_' }) {
		n, _ := strconv.Atoi(part) // only digits were matched
		v = append(v, n)
	}
	return v
}

// compare orders versions, taking 1.2 and 1.2.0 as equal.
func (v version) compare(other version) int {
	for i := range max(len(v), len(other)) {
		if order := cmp.Compare(v.part(i), other.part(i)); order != 0 {
			return order
		}
	}
	return 0
}

func (v version) part(i int) int {
	if i < len(v) {
		return v[i]
	}
	return 0
}

// follows reports whether v could be the very next release after earlier.
// Builds from a branch carry such a number, whether or not it is ever released.
func (v version) follows(earlier version) bool {
	for i := range v {
		if v[i] != earlier.part(i) {
			return v[i] == earlier.part(i)+1 && v[i+1:].compare(nil) == 0
		}
	}
	return false
}

// A revision is a commit that a report may be about.
type revision struct {
	*gitstore.Commit
	name    string
	version version // of a release
}

func (r revision) date() time.Time { return r.Committer.When.UTC() }

func revisionOf(commit *gitstore.Commit) revision {
	return revision{Commit: commit, name: commit.ID.Short()}
}

// A timeline holds the revisions that matter to one report.
type timeline struct {
	// releases are in order of version. Previews are the other tags with one.
	releases, previews []revision
	// tagPrefix is what most tags start with.
	tagPrefix string
	filed     time.Time
	// tip is the branch now, head the branch at filing, and states its recent past
	// once that is needed.
	tip, head revision
	states    []revision
	// subjects are those that the report is about, the likeliest first, and
	// nearby those that the reporter may have had at hand.
	subjects, nearby []revision
	reason           string
	// oldestNamed is the date of the oldest revision that the report names.
	oldestNamed time.Time
}

func (s *source) resolve(name string) (revision, bool) {
	id, err := s.repo.Resolve(s.ctx, name)
	if !s.ok(err) {
		return revision{}, false
	}
	commit, err := s.reader.Commit(id)
	if !s.ok(err) {
		return revision{}, false
	}
	r := revisionOf(commit)
	if !strings.HasPrefix(id.String(), name) && name != "HEAD" {
		r.name = name
	}
	return r, true
}

// versionTag cuts a tag into its prefix, its numbers and its suffix.
var versionTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*?)(\d{1,8}(?:[._]\d{1,8})+)(.*)$`) })

func (c *checker) readTags() {
	refs, err := c.repo.Refs(c.ctx)
	c.ok(err)
	prefixes, prefixOf := map[string]int{}, map[string]string{}
	for _, ref := range refs {
		name, isTag := strings.CutPrefix(ref.Name, "refs/tags/")
		match := versionTag().FindStringSubmatch(name)
		if !isTag || match == nil {
			continue
		}
		commit, err := c.reader.Commit(ref.Commit)
		if !c.ok(err) {
			continue
		}
		r := revision{commit, name, parseVersion(match[2])}
		if suffix := strings.ToLower(strings.Trim(match[3], "._-")); suffix != "" && !ident.Among(suffix, "final release ga") {
			c.previews = append(c.previews, r)
			continue
		}
		c.releases, prefixOf[name] = append(c.releases, r), match[1]
		if prefixes[match[1]]++; prefixes[match[1]] > prefixes[c.tagPrefix] {
			c.tagPrefix = match[1]
		}
	}
	slices.SortStableFunc(c.releases, func(a, b revision) int {
		return cmp.Or(a.version.compare(b.version), prefixes[prefixOf[b.name]]-prefixes[prefixOf[a.name]])
	})
	c.releases = slices.CompactFunc(c.releases, func(a, b revision) bool { return a.version.compare(b.version) == 0 })
}

// release returns the tag of a version.
func (t *timeline) release(v version) (revision, bool) {
	for _, tags := range [][]revision{t.releases, t.previews} {
		if i := slices.IndexFunc(tags, func(r revision) bool { return r.version.compare(v) == 0 }); i >= 0 {
			return tags[i], true
		}
	}
	return revision{}, false
}

// chooseRevisions settles which revisions the report is about.
func (c *checker) chooseRevisions(pin string) error {
	var ok bool
	if c.tip, ok = c.resolve(cmp.Or(pin, "HEAD")); !ok {
		return cmp.Or(c.err, fmt.Errorf("%w %q", gitstore.ErrUnknownRevision, cmp.Or(pin, "HEAD")))
	}
	pinned := c.tip
	if head, ok := c.resolve("HEAD"); ok {
		c.tip = head
	}
	current := c.currentAtFiling()
	c.head = current[0]
	named := c.namedRevisions()
	c.oldestNamed = c.oldestMentioned(named)
	switch {
	case pin != "":
		c.subjects, c.reason = []revision{pinned}, "pinned"
	case len(named) > 0:
		c.subjects, c.reason = slices.Clone(named), "named in the report"
		if c.NamesHead {
			c.subjects = append(c.subjects, c.head)
		}
	case c.filed.IsZero():
		c.subjects, c.reason = current, "the branch head, since the report names no release"
	default:
		c.subjects, c.reason = current, "the branch head on "+c.filed.Format(time.DateOnly)+", since the report names no release"
	}
	all := distinct(slices.Concat(c.subjects, named, current, []revision{c.tip}))
	c.subjects = distinct(c.subjects)
	c.nearby = all[len(c.subjects):]
	return nil
}

// oldestMentioned returns the date of the oldest of the named revisions and of
// the releases that the report mentions for any reason, if it names one at all.
func (c *checker) oldestMentioned(named []revision) time.Time {
	if len(named) == 0 {
		return time.Time{}
	}
	oldest := slices.MinFunc(named, func(a, b revision) int { return a.date().Compare(b.date()) }).date()
	for _, m := range c.Mentions {
		if m.Kind != cases.VersionClaim || !c.isOurVersion(m) {
			continue
		}
		if r, ok := c.release(parseVersion(m.Name)); ok && r.date().Before(oldest) {
			oldest = r.date()
		}
	}
	return oldest
}

func distinct(revisions []revision) []revision {
	seen := map[gitstore.ID]bool{}
	return slices.DeleteFunc(slices.Clone(revisions), func(r revision) bool {
		defer func() { seen[r.ID] = true }()
		return seen[r.ID]
	})
}

func (t *timeline) afterFiling(r revision) bool { return !t.filed.IsZero() && r.date().After(t.filed) }

// currentAtFiling returns the branch head when the report was filed, and the
// highest release by then if there was one.
func (c *checker) currentAtFiling() []revision {
	head := c.tip
	for c.afterFiling(head) {
		parent, ok := c.parentOf(head)
		if !ok {
			break
		}
		head = parent
	}
	for _, r := range slices.Backward(c.releases) {
		if !c.afterFiling(r) {
			if r.ID == head.ID {
				head = r
			}
			return []revision{head, r}
		}
	}
	return []revision{head}
}

// namedRevisions returns the commits and releases at which the report says that
// it saw the flaw: commits first, and then releases from the highest down.
func (c *checker) namedRevisions() []revision {
	const most = 6
	var commits, releases []revision
	for _, m := range c.Mentions {
		switch {
		case m.Revision == "":
		case m.Kind == cases.VersionClaim:
			// A day's grace lets a release count on the day of filing.
			r, ok := c.release(parseVersion(m.Name))
			if ok && c.isOurVersion(m) && !strings.Contains(strings.ToLower(m.Revision), "dev") && (c.filed.IsZero() || r.date().Sub(c.filed) < 24*time.Hour) {
				releases = append(releases, r)
			}
		case mention.IsHash(m.Revision) || versionTag().MatchString(m.Revision) && c.isOurs(m.Owner):
			if r, ok := c.resolve(m.Revision); ok {
				commits = append(commits, r)
			}
		}
	}
	slices.SortStableFunc(commits, func(a, b revision) int { return b.date().Compare(a.date()) })
	slices.SortStableFunc(releases, func(a, b revision) int { return b.version.compare(a.version) })
	named := distinct(append(commits, releases...))
	if len(named) > most {
		named = append(named[:most-1], named[len(named)-1])
	}
	return named
}

// isOurVersion reports whether a number is given as a version of this project. A
// number without an owner must have three parts, or else be one of our releases.
func (c *checker) isOurVersion(m mention.Mention) bool {
	if m.Owner != "" {
		return c.isOurs(m.Owner)
	}
	v := parseVersion(m.Name)
	r, ok := c.release(v)
	return ok && len(v) == len(r.version)
}

// otherRevisions returns what else a reporter may have read: the releases, those
// nearest in time to the subject first, and then the states of the branch.
func (c *checker) otherRevisions() []revision {
	at := c.subjects[0].date()
	releases := slices.SortedStableFunc(slices.Values(c.releases), func(a, b revision) int {
		return cmp.Compare(a.date().Sub(at).Abs(), b.date().Sub(at).Abs())
	})
	return append(releases, c.branchStates()...)
}

// branchStates returns the branch at the end of each day of the year before filing,
// latest first. People build from a checkout that they made some time ago, whose
// code may be in no release.
func (c *checker) branchStates() []revision {
	const year = 365 * 24 * time.Hour
	if c.states != nil {
		return c.states
	}
	c.states = []revision{c.head}
	for r, ok := c.parentOf(c.head); ok && c.head.date().Sub(r.date()) < year; r, ok = c.parentOf(r) {
		if day(r.date()) != day(c.states[len(c.states)-1].date()) {
			c.states = append(c.states, r)
		}
	}
	return c.states
}

// parentOf returns the first parent of a revision, if it has one that can be read.
func (s *source) parentOf(r revision) (revision, bool) {
	if len(r.Parents) == 0 {
		return revision{}, false
	}
	parent, err := s.reader.Commit(r.Parents[0])
	if !s.ok(err) {
		return revision{}, false
	}
	return revisionOf(parent), true
}

// staleAfter is how long before the oldest version that a report names the code
// must have gone for the report to be wrong, and not merely out of date.
const staleAfter = 3 * 365 * 24 * time.Hour

func (t *timeline) longGone(lastSeen time.Time) bool {
	return !t.oldestNamed.IsZero() && t.oldestNamed.Sub(lastSeen) > staleAfter && t.subjects[0].date().Sub(lastSeen) > staleAfter
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }
