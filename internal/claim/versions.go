package claim

import (
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/gitstore"
	"docket/internal/symbols"
)

func (c *checker) checkVersion(m mention.Mention) verdict {
	if m.Other != "" {
		return c.checkRange(m)
	}
	if !c.isOurVersion(m) {
		return verdict{}
	}
	v := parseVersion(m.Name)
	if r, ok := c.release(v); ok {
		return say(cases.ClaimConfirmed, "tagged %s, of %s", r.name, day(r.date()))
	}
	series := func(r revision) bool { return len(r.version) > len(v) && r.version[:len(v)].compare(v) == 0 }
	if i := slices.IndexFunc(c.releases, series); i >= 0 {
		return say(cases.ClaimConfirmed, "a series of releases, from %s on", c.releases[i].name)
	}
	if _, err := netip.ParseAddr(m.Name); err == nil {
		return verdict{}
	}
	above, _ := slices.BinarySearchFunc(c.releases, v, func(r revision, v version) int { return r.version.compare(v) })
	if above == 0 {
		return say(cases.ClaimUncheckable, "the repository has no tags that old")
	}
	below := c.releases[above-1]
	if !m.Firm || v.follows(below.version) || len(v) != len(below.version) {
		return say(cases.ClaimUncheckable, "no tag has this version; it may be a build after %s", below.name)
	}
	switch why := c.declaration(m.Name); {
	case why != "":
		return say(cases.ClaimUncheckable, "no tag has this version, but %s", why)
	case above == len(c.releases) && !c.upToDate():
		return say(cases.ClaimUncheckable, "newer than the last tag here, %s; fetch, and check again", below.name)
	}
	return c.refute(m, "no release has this version; the nearest below it is %s", below.name)
}

// declaration says why the subject may give itself a version, or returns "". A file
// that cannot be read leaves only the version in doubt, and so is not noted as unread.
func (c *checker) declaration(version string) (why string) {
	for _, entry := range c.list(c.subjects[0].Tree).entries {
		if !entry.Mode.IsRegular() || !mayHoldVersion(entry.Path) {
			continue
		}
		switch text, err := c.reader.Text(entry.ID); {
		case gitstore.Skippable(err):
			why = fmt.Sprintf("%s, which may give it, was not read: %v", entry.Path, err)
		case c.ok(err) && ident.LineWith(text, version) > 0:
			return fmt.Sprintf("builds of %s report it", c.subjects[0].name)
		}
	}
	return why
}

// mayHoldVersion reports whether a file is one in which projects give their version.
func mayHoldVersion(file string) bool {
	name := strings.ToLower(path.Base(file))
	named := strings.Contains(name, "version") || strings.HasSuffix(name, "ver.h") ||
		ident.Among(file, "configure.ac CMakeLists.txt package.json Cargo.toml pyproject.toml pom.xml")
	return named && symbols.RoleOf(file) == symbols.Source
}

// upToDate reports whether the clone is likely to have all that the reporter saw.
func (t *timeline) upToDate() bool {
	const slack = 7 * 24 * time.Hour
	return t.filed.IsZero() || t.filed.Sub(t.tip.date()) < slack
}

func (c *checker) checkRange(m mention.Mention) verdict {
	low, high := parseVersion(m.Name), parseVersion(m.Other)
	first, hasFirst := c.release(low)
	last, hasLast := c.release(high)
	switch {
	case !hasFirst || !hasLast || len(low) != len(first.version) || len(high) != len(last.version):
		return verdict{}
	case low.compare(high) <= 0:
		return say(cases.ClaimConfirmed, "both are releases, of %s and %s", day(first.date()), day(last.date()))
	}
	return c.refute(m, "the range is reversed: %s is later than %s", first.name, last.name)
}

func (c *checker) checkCommit(m mention.Mention) verdict {
	if r, ok := c.resolve(m.Name); ok {
		return say(cases.ClaimConfirmed, "%s, %q", day(r.date()), r.Subject())
	}
	switch {
	case m.Owner != "" && !c.isOurs(m.Owner):
		return verdict{}
	case m.Owner != "" || c.aboutOthers(m) || !c.upToDate() || c.mayMeanSibling():
		return say(cases.ClaimUncheckable, "not in this clone; it may be of a fork, a pull request or another project")
	}
	return c.refute(m, "the repository has no such commit")
}

// mayMeanSibling reports whether a report may be about another of the project's
// repositories: it names one, as in project-gui, or cites only files that we lack.
func (c *checker) mayMeanSibling() bool {
	for word := range c.ProseWords() {
		if name, rest, _ := strings.Cut(word, "-"); rest != "" && ident.IsLower(rest[0]) && c.isOurs(name) {
			return true
		}
	}
	cites := func(m mention.Mention) bool { return m.Path != "" }
	return slices.ContainsFunc(c.Mentions, cites) && !slices.ContainsFunc(c.Mentions, func(m mention.Mention) bool {
		return cites(m) && len(c.matching(m.Path)(c.subjects[0].Tree)) > 0
	})
}
