package claim

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/escape"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/patch"
	"docket/internal/rank"
	"docket/internal/symbols"
)

const (
	maxSites = 4
	// maxListed is the most fixes that are listed for one place, and maxWeighed
	// the most that are read to choose them.
	maxListed, maxWeighed = 4, 40
	// maxLaterCommits is how far past the report's revision a fix is looked for.
	maxLaterCommits = 4000
)

// A site is a cited place whose history is told.
type site struct {
	spot
	function string
	// lines are the telling ones among those cited. They are distinctive if they
	// stand only once in the file, and so can be known under any function name.
	lines       []string
	distinctive bool
	// paths are the names that its file has had, newest first.
	paths []string
}

// holds reports whether a version of the file has most of the cited code.
func (s *site) holds(f *file) bool {
	if f == nil || !s.distinctive && s.function != "" && ident.LineWith(f.data, s.function) == 0 {
		return false
	}
	return s.linesIn(f)*2 >= len(s.lines)
}

func (s *site) linesIn(f *file) (n int) {
	for _, line := range s.lines {
		n += min(1, f.find(line, 1))
	}
	return n
}

// chooseLines picks the cited lines by which the site is known in other versions.
func (s *site) chooseLines() {
	const most = 5
	var common []string
	for _, line := range s.file.span(s.line, max(s.line, min(s.last, s.line+mention.MaxQuoteLines))) {
		switch telling := mention.TellingPart(string(line)); {
		case telling == "":
		case s.file.holdsOnce(telling):
			s.lines = append(s.lines, telling)
		default:
			common = append(common, telling)
		}
	}
	if s.distinctive = len(s.lines) > 0; !s.distinctive {
		s.lines = common
	}
	s.lines = s.lines[:min(len(s.lines), most)]
}

// sitesOf returns the first few distinct places that were found, exact lines first.
func sitesOf(verdicts []verdict) []*site {
	precision := func(v verdict) int {
		switch {
		case v.exact:
			return 0
		case v.last > 0:
			return 1
		}
		return 2
	}
	verdicts = slices.DeleteFunc(slices.Clone(verdicts), func(v verdict) bool {
		found := v.status == cases.ClaimConfirmed || v.status == cases.ClaimMoved
		return !found || v.file == nil || v.line > 0 && precision(v) == 2
	})
	slices.SortStableFunc(verdicts, func(a, b verdict) int {
		return cmp.Or(precision(a)-precision(b), cmp.Compare(min(b.last, 1), min(a.last, 1)))
	})
	var sites []*site
	for _, v := range verdicts {
		s := &site{spot: v.spot, function: v.place().Function, paths: []string{v.file.path}}
		if len(sites) == maxSites || slices.ContainsFunc(sites, func(other *site) bool {
			return other.file.path == s.file.path && (s.function == "" || s.function == other.function)
		}) {
			continue
		}
		if s.exact {
			s.chooseLines()
		}
		sites = append(sites, s)
	}
	return sites
}

// A past is the commits around the report's revision.
type past struct {
	// earlier are the revision and its ancestors, and later the commits of the
	// branch since then, both newest first.
	earlier, later []*gitstore.Commit
	byID           map[gitstore.ID]*gitstore.Commit
}

func readPast(ctx context.Context, repo *gitstore.Repo, subject, tip gitstore.ID) (past, error) {
	earlier, err := repo.Log(ctx, []gitstore.ID{subject}, nil)
	if err != nil {
		return past{}, err
	}
	later, err := repo.Log(ctx, []gitstore.ID{tip}, []gitstore.ID{subject})
	p := past{earlier, later, make(map[gitstore.ID]*gitstore.Commit, len(earlier)+len(later))}
	for _, commit := range slices.Concat(earlier, later) {
		p.byID[commit.ID] = commit
	}
	return p, err
}

// checkWithHistory checks the claims and tells the history of what they cite. It
// reads the log meanwhile, since that takes as long and uses one core.
func (c *checker) checkWithHistory(fixes []Fix) ([]cases.Claim, []cases.CodeHistory) {
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	var (
		p       past
		reading errgroup.Group
	)
	subject, tip := c.subjects[0].ID, c.tip.ID
	reading.Go(func() (err error) {
		p, err = readPast(ctx, c.repo, subject, tip)
		return err
	})
	claims, verdicts := c.checkAll()
	sites := sitesOf(verdicts)
	if len(sites) == 0 {
		cancel()
	}
	if err := reading.Wait(); len(sites) == 0 || !c.ok(err) {
		return claims, nil
	}
	return claims, c.histories(sites, p, fixes)
}

// mainLine returns a commit and its first parents.
func (p past) mainLine(commit *gitstore.Commit) []*gitstore.Commit {
	var line []*gitstore.Commit
	for commit != nil {
		line = append(line, commit)
		if len(commit.Parents) == 0 {
			break
		}
		commit = p.byID[commit.Parents[0]]
	}
	return line
}

func (c *checker) histories(sites []*site, p past, fixes []Fix) []cases.CodeHistory {
	if len(fixes) == 0 {
		fixes = announcedFixes(slices.Concat(p.later, p.earlier))
	}
	histories := make([]cases.CodeHistory, len(sites))
	var paths pathSet
	for i, s := range sites {
		histories[i] = cases.CodeHistory{Place: s.place(), Introduced: c.introduction(s, p.mainLine(s.at.Commit))}
		paths = append(paths, s.paths...)
	}
	// The releases are read meanwhile, through a source of their own.
	var reading sync.WaitGroup
	other := checker{source: newSource(c.ctx, c.repo, c.hidden), timeline: c.timeline}
	reading.Go(func() {
		for i, s := range sites {
			histories[i].Releases = other.releasesWith(s)
		}
	})

	reasons, isLater := map[gitstore.ID]string{}, map[gitstore.ID]bool{}
	for _, commit := range p.later {
		isLater[commit.ID] = true
	}
	var earlierFixes []*gitstore.Commit
	for _, fix := range fixes {
		reasons[fix.Commit] = cmp.Or(fix.Reason, "a known fix")
		if commit := p.byID[fix.Commit]; commit != nil && !isLater[fix.Commit] && len(commit.Parents) > 0 {
			earlierFixes = append(earlierFixes, commit)
		}
	}
	earlier, err := c.repo.Changes(c.ctx, earlierFixes, gitstore.ChangeOptions{Filter: paths})
	c.ok(err)
	later, err := c.repo.Changes(c.ctx, p.later[max(0, len(p.later)-maxLaterCommits):], gitstore.ChangeOptions{Filter: paths})
	c.ok(err)
	slices.Reverse(later)
	scanner := guard.Builtin().NewScanner()
	for i, s := range sites {
		histories[i].EarlierFixes = best(c.edits(s, earlier), func(e edit) (int, string) { return s.weighEarlier(e, reasons[e.commit.ID]) })
		histories[i].LaterFixes = best(c.edits(s, later), func(e edit) (int, string) { return s.weighLater(e, reasons[e.commit.ID], scanner) })
	}
	reading.Wait()
	c.ok(other.err)
	c.partial = c.partial || other.partial
	return histories
}

// A pathSet is a [gitstore.Filter] for a few files.
type pathSet []string

func (s pathSet) Match(path string) bool { return slices.Contains(s, path) }

func (s pathSet) Descend(dir string) bool {
	dir = strings.TrimSuffix(dir, "/")
	return dir == "" || slices.ContainsFunc(s, func(path string) bool {
		return len(path) > len(dir) && path[len(dir)] == '/' && path[:len(dir)] == dir
	})
}

// announcedFixes returns the commits whose messages speak of a vulnerability.
func announcedFixes(commits []*gitstore.Commit) []Fix {
	signs := []string{"overflow", "use-after-free", "use after free", "double free", "double-free", "out of bounds", "out-of-bounds", "vulnerab", "security", "injection", "traversal", "xss"}
	var fixes []Fix
	for _, commit := range commits {
		subject, _, _ := strings.Cut(commit.Message, "\n")
		subject = strings.ToLower(subject)
		if strings.Contains(commit.Message, "CVE-") || strings.Contains(commit.Message, "GHSA-") {
			ids := rank.AdvisoryIDs(commit.Message)
			fixes = append(fixes, Fix{commit.ID, "names " + cmp.Or(strings.Join(ids[:min(len(ids), maxListed)], ", "), "an advisory")})
		} else if slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(subject, sign) }) {
			fixes = append(fixes, Fix{commit.ID, "its subject speaks of a vulnerability"})
		}
	}
	return fixes
}

// introduction returns the commit of a line of history, newest first, since which
// the site's code has been there. It follows the file through renames.
func (c *checker) introduction(s *site, line []*gitstore.Commit) *cases.CodeChange {
	for {
		name := s.paths[len(s.paths)-1]
		lacks := func(i int) bool { return !s.holds(c.file(line[i].Tree, name)) }
		// Doubling the step finds the latest gap, should the code have come twice.
		far := 1
		for far < len(line) && !lacks(far) {
			far *= 2
		}
		near := far / 2
		first := near + sort.Search(min(far, len(line))-near-1, func(i int) bool { return lacks(near + 1 + i) })
		if first+1 == len(line) {
			if oldest := line[first]; oldest.Shallow || len(oldest.Parents) > 0 {
				return nil
			}
			return new(change(line[first], ""))
		}
		before := c.formerPath(line[first+1], line[first], name)
		if before == "" || !s.holds(c.file(line[first+1].Tree, before)) {
			return new(change(line[first], ""))
		}
		s.paths, line = append(s.paths, before), line[first+1:]
	}
}

// formerPath returns the name that a file had in parent if commit renamed it.
func (c *checker) formerPath(parent, commit *gitstore.Commit, name string) string {
	if c.file(parent.Tree, name) != nil {
		return ""
	}
	changes, err := c.reader.Diff(c.ctx, parent.Tree, commit.Tree, nil)
	c.ok(err)
	changes = slices.DeleteFunc(changes, func(change gitstore.Change) bool { return !change.Deleted() && change.Path() != name })
	changes, err = c.reader.FindRenames(c.ctx, changes)
	c.ok(err)
	for _, change := range changes {
		if change.Renamed() && change.Path() == name {
			return change.Old.Path
		}
	}
	return ""
}

func (c *checker) releasesWith(s *site) []string {
	// The file may have moved since.
	paths := slices.Concat(s.paths, c.list(c.tip.Tree).namesakes(s.file.path))
	var names []string
	for _, r := range c.releases {
		for _, name := range paths[:min(len(paths), maxPaths)] {
			if f := c.file(r.Tree, name); s.holds(f) {
				names = append(names, r.name)
				break
			}
		}
	}
	return names
}

// An edit is what one commit did to a site's file.
type edit struct {
	commit        *gitstore.Commit
	before, after *file
}

// edits returns the first changes to a site's file.
func (c *checker) edits(s *site, sets []gitstore.Changeset) []edit {
	var edits []edit
	for _, set := range sets {
		for _, change := range set.Changes {
			if len(edits) < maxWeighed && slices.Contains(s.paths, change.Path()) && !change.Added() {
				if before := c.open(change.Old); before != nil {
					edits = append(edits, edit{set.Commit, before, cmp.Or(c.open(change.New), &file{})})
				}
			}
		}
	}
	return edits
}

// changes reports whether an edit alters the body of a function.
func (e edit) changes(function string) bool {
	if ident.LineWith(e.before.data, function) == 0 {
		return false
	}
	var locator symbols.Locator
	for _, lines := range patch.Diff(e.before.data, e.after.data) {
		locator.Reset(symbols.LanguageOf(e.before.path), e.before.data)
		if bytes.Equal(locator.FunctionAt(lines.Old.Start), []byte(function)) {
			return true
		}
	}
	return false
}

func (s *site) weighEarlier(e edit, reason string) (weight int, why string) {
	if e.changes(s.function) {
		return 2, "changed " + s.function + "(); " + reason
	}
	return 1, "changed the file; " + reason
}

// weighLater says how much a later commit looks like the fix. The reason is why
// it is taken for a security fix, if it is.
func (s *site) weighLater(e edit, reason string, scanner *guard.Scanner) (weight int, why string) {
	var signs []string
	if s.linesIn(e.after) < s.linesIn(e.before) {
		weight, signs = 2, append(signs, "changes the cited lines")
	}
	inFunction := e.changes(s.function)
	if inFunction && slices.ContainsFunc(scanner.Compare(e.before.path, e.before.data, e.after.data).Rows(), func(row guard.Row) bool {
		return row.Function == s.function && row.Class != guard.Routine && (row.Kind == guard.Added || row.Direction == guard.Tightened)
	}) {
		weight, signs = weight+1, append(signs, "adds or tightens a check in "+s.function+"()")
	}
	if reason != "" && (weight > 0 || inFunction || s.function == "") {
		weight, signs = weight+3, append(signs, reason)
	}
	return weight, strings.Join(signs, "; ")
}

// best returns the edits that weigh the most, and leaves out those of no weight.
func best(edits []edit, weigh func(edit) (weight int, why string)) []cases.CodeChange {
	var changes []cases.CodeChange
	weights := map[string]int{}
	for _, e := range edits {
		if weight, why := weigh(e); weight > 0 && weights[e.commit.ID.String()] == 0 {
			weights[e.commit.ID.String()] = weight
			changes = append(changes, change(e.commit, why))
		}
	}
	slices.SortStableFunc(changes, func(a, b cases.CodeChange) int { return weights[b.Commit] - weights[a.Commit] })
	return changes[:min(len(changes), maxListed)]
}

func change(commit *gitstore.Commit, reason string) cases.CodeChange {
	subject := escape.Truncate(strings.ToValidUTF8(commit.Subject(), "\uFFFD"), maxTitle)
	return cases.CodeChange{Commit: commit.ID.String(), Date: commit.Committer.When.UTC(), Subject: subject, Reason: reason}
}
