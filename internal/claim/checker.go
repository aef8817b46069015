package claim

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/gitstore"
)

// A checker holds the state of one check.
type checker struct {
	*source
	*mention.Reading
	timeline
	// names are what the project is called, in lower case.
	names []string
	index *Index
	// indexed is set once the index is up to date.
	indexed bool
	style   *style
}

// A verdict is the outcome for one mention. It has no status if the mention is
// no claim about this project.
type verdict struct {
	status   cases.ClaimStatus
	evidence string
	spot
}

// A spot is where the real code is.
type spot struct {
	at   revision
	file *file
	// line is 0 if the claim is about the whole file.
	line, last int
	// exact is set if the lines themselves are cited, and not just their function.
	exact bool
}

func (s spot) String() string {
	if s.line == 0 {
		return s.file.path
	}
	return fmt.Sprintf("%s:%d", s.file.path, s.line)
}

func say(status cases.ClaimStatus, format string, args ...any) verdict {
	return spot{}.say(status, format, args...)
}

func (s spot) say(status cases.ClaimStatus, format string, args ...any) verdict {
	return verdict{status, fmt.Sprintf(format, args...), s}
}

func (v verdict) beside(s spot) verdict {
	v.spot = s
	return v
}

// refute is the only way to a contradiction. It gives none for what the report
// does not state as a fact, or if part of history could not be read.
func (c *checker) refute(m mention.Mention, format string, args ...any) verdict {
	switch {
	case !m.Firm:
		return say(cases.ClaimUncheckable, format+", but the report may mean its own or proposed code", args...)
	case c.firstUnread() != nil:
		return say(cases.ClaimUncheckable, format+", but %v", append(args, c.firstUnread())...)
	case c.partial:
		return say(cases.ClaimUncheckable, format+", as far as this incomplete clone shows", args...)
	}
	return say(cases.ClaimContradicted, format, args...)
}

// history returns the index, which is what makes a check slow if it has none yet.
func (c *checker) history() *Index {
	if !c.indexed {
		_, err := c.index.Update(c.ctx, c.repo)
		c.ok(err)
		c.indexed, c.partial = true, c.partial || c.index.data.Unread > 0
	}
	return c.index
}

func (c *checker) learnNames(project string) {
	names := []string{project, c.tagPrefix}
	for _, remote := range c.repo.Remotes() {
		names = append(names, strings.TrimSuffix(path.Base(remote.URL), ".git"))
	}
	for _, name := range names {
		if name = strings.ToLower(strings.Trim(path.Base(name), "-_. ")); len(name) > 1 && !ident.Among(name, "lib rel release version") {
			c.names = append(c.names, strings.TrimPrefix(name, "lib"))
		}
	}
}

// isOurs reports whether a word names this project, or its library.
func (c *checker) isOurs(word string) bool {
	return slices.Contains(c.names, strings.TrimPrefix(strings.ToLower(word), "lib"))
}

// aboutOthers reports whether a mention stands in talk of another project.
func (c *checker) aboutOthers(m mention.Mention) bool {
	return slices.ContainsFunc(m.Projects, func(word string) bool { return !c.isOurs(word) })
}

// checkAll returns the claims, and the verdicts behind them.
func (c *checker) checkAll() ([]cases.Claim, []verdict) {
	for _, m := range c.Mentions {
		for _, name := range searchNames(m) {
			c.wanted[ident.KeyOf(name)] = true
		}
	}
	var (
		claims   []cases.Claim
		verdicts []verdict
	)
	for _, m := range c.Mentions {
		v := c.check(m)
		if v.status == "" {
			continue
		}
		claim := v.claim(m)
		i := slices.IndexFunc(claims, func(other cases.Claim) bool { return other.Kind == claim.Kind && other.Text == claim.Text })
		switch {
		case i < 0:
			claims, verdicts = append(claims, claim), append(verdicts, v)
		case claims[i].Status == cases.ClaimUncheckable:
			claims[i], verdicts[i] = claim, v
		}
	}
	return claims, verdicts
}

func (v verdict) claim(m mention.Mention) cases.Claim {
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	claim := cases.Claim{Text: valid(m.String()), Kind: m.Kind, Status: v.status, Evidence: valid(v.evidence)}
	if v.file != nil {
		claim.Place, claim.Revision = v.place(), valid(v.at.name)
		if v.line > 0 {
			claim.Code = v.file.excerpt(v.line)
		}
	}
	return claim
}

func (s spot) place() cases.Place {
	place := cases.Place{Path: strings.ToValidUTF8(s.file.path, "\uFFFD"), Line: s.line}
	if s.line > 0 {
		place.Function = strings.ToValidUTF8(s.file.functionAt(s.line), "\uFFFD")
	}
	return place
}

// searchNames returns the names that checking a mention may look for in a tree.
func searchNames(m mention.Mention) []string {
	switch m.Kind {
	case cases.QuoteClaim:
		return m.QuotedNames()
	case cases.OptionClaim:
		return optionSpellings(m.Name)
	case cases.FunctionClaim, cases.NameClaim, cases.CallClaim, cases.FrameClaim:
		return []string{m.Name}
	default:
		return nil
	}
}

func (c *checker) check(m mention.Mention) verdict {
	switch {
	case m.Kind == cases.VersionClaim:
		return c.checkVersion(m)
	case m.Kind == cases.CommitClaim:
		return c.checkCommit(m)
	case m.Kind == cases.OptionClaim:
		return c.checkOption(m)
	case m.Kind == cases.QuoteClaim:
		return c.checkQuote(m)
	case m.Kind == cases.CallClaim:
		return c.checkCall(m)
	case m.Path != "":
		return c.checkPlace(m)
	}
	return c.checkName(m)
}

// A probe looks for something in one version of a file.
type probe func(*file) (spot, bool)

// A locator returns the paths worth probing in a tree.
type locator func(tree gitstore.ID) []string

func fixedPaths(paths []string) locator { return func(gitstore.ID) []string { return paths } }

// search returns the first spot that a probe finds in some revisions.
func (c *checker) search(revisions []revision, paths locator, find probe) (spot, bool) {
	tried := map[*file]bool{}
	for _, r := range revisions {
		for _, name := range paths(r.Tree) {
			f := c.file(r.Tree, name)
			if f == nil || tried[f] {
				continue
			}
			tried[f] = true
			if s, ok := find(f); ok {
				s.at, s.file = r, f
				return s, true
			}
		}
	}
	return spot{}, false
}

// elsewhen words the verdict on something that is absent from the subject, and
// found in another revision.
func (c *checker) elsewhen(m mention.Mention, s spot) verdict {
	subject := c.subjects[0]
	if m.Firm && c.longGone(s.at.date()) {
		return c.refute(m, "not so in %s, nor in any release since %s of %s", subject.name, s.at.name, day(s.at.date())).beside(s)
	}
	return s.say(cases.ClaimMoved, "not so in %s, but at %s in %s of %s", subject.name, s, s.at.name, day(s.at.date()))
}

// traced returns the spot of a trace: the version of the file before or after
// its commit in which a probe finds something.
func (c *checker) traced(t trace, find probe) (spot, bool) {
	after, ok := c.resolve(t.commit)
	if !ok {
		return spot{}, false
	}
	revisions := []revision{after}
	if before, ok := c.resolve(t.commit + "^"); ok {
		before.name = before.ID.Short()
		revisions = append(revisions, before)
	}
	return c.search(revisions, fixedPaths([]string{t.path}), find)
}

func anyFile(*file) (spot, bool) { return spot{}, true }

// spelling probes for a name in any spelling, and for the exact one first.
func spelling(name string) probe {
	return func(f *file) (spot, bool) {
		line := cmp.Or(ident.LineWith(f.data, name), ident.LineWith(f.data, spelledIn(f, name)))
		return spot{line: line}, line > 0
	}
}

// spelledIn returns how a file spells a name, or "".
func spelledIn(f *file, name string) string {
	want := ident.KeyOf(name)
	for _, word := range ident.All(f.data) {
		if ident.KeyOf(word) == want {
			return string(word)
		}
	}
	return ""
}
