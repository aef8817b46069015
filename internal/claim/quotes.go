package claim

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/gitstore"
	"docket/internal/symbols"
)

// likelyFiles locates the cited file, and those that share rare names with a quote.
func (c *checker) likelyFiles(m mention.Mention) locator {
	const most = 8
	names := m.QuotedNames()
	return func(tree gitstore.ID) []string {
		scores := map[string]float64{}
		for _, name := range names {
			holders := c.holders(tree, name)
			for _, entry := range holders {
				scores[entry.Path] += 1 + 1/float64(len(holders))
			}
		}
		paths := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
		// What a document quotes too is better shown in the code.
		paths = slices.DeleteFunc(paths, func(name string) bool { return symbols.RoleOf(name) == symbols.Documentation })
		return append(c.matching(m.Path)(tree), paths[:min(len(paths), most)]...)
	}
}

// matchQuote returns how many of the lines a file has, and where they are.
func matchQuote(f *file, quote []string) (found int, at spot) {
	const reach = 40
	longest, anchor := 0, 0
	for _, line := range quote {
		if n := f.find(line, 1); n > 0 {
			found++
			// A line that stands only once says best where the quote is.
			weight := len(line)
			if f.holdsOnce(line) {
				weight += 4 * ident.MaxLength
			}
			if weight > longest {
				longest, anchor = weight, n
			}
		}
	}
	at = spot{line: anchor, last: anchor, exact: true}
	for _, line := range quote {
		if n := f.find(line, anchor-len(quote)); n > 0 && n < anchor+reach {
			at.line, at.last = min(at.line, n), max(at.last, n)
		}
	}
	return found, at
}

// quoted probes for at least a share of the lines of a quote.
func quoted(m mention.Mention, percent int) probe {
	names := m.QuotedNames()
	return func(f *file) (spot, bool) {
		// Looking for the names first spares squeezing most versions of a file.
		if namesIn(f.data, names)*100 < percent*len(names) {
			return spot{}, false
		}
		found, at := matchQuote(f, m.Quote)
		return at, found > 0 && found*100 >= percent*len(m.Quote)
	}
}

func namesIn(code []byte, names []string) (n int) {
	for _, name := range names {
		n += min(1, ident.LineWith(code, name))
	}
	return n
}

// A quote is found if it mostly matches, and may be a retelling if it partly does.
// Both are percentages of its lines.
const mostly, partly = 60, 30

func (c *checker) checkQuote(m mention.Mention) verdict {
	where := c.likelyFiles(m)
	s, ok := c.search(c.subjects[:1], c.matching(m.Path), quoted(m, mostly))
	if !ok {
		s, ok = c.search(c.subjects, where, quoted(m, mostly))
	}
	if ok {
		return c.checkMatchedQuote(m, s)
	}
	if !m.Firm {
		return verdict{}
	}
	paths := where(c.subjects[0].Tree)
	if s, ok := c.search(c.nearby, fixedPaths(paths), quoted(m, mostly)); ok {
		m.Firm = false
		return c.elsewhen(m, s)
	}
	if m.Shortened {
		return c.checkShortenedQuote(m)
	}
	s, ok = c.search(c.subjects, where, quoted(m, partly))
	if !ok {
		return c.checkUnmatchedQuote(m, paths)
	}
	found, _ := matchQuote(s.file, m.Quote)
	// A function's head is public, and says nothing for the body below it.
	if _, function, ok := c.homeOfQuote(m); ok && function != "" && found == 1 && strings.Contains(m.Quote[0], function) && s.file.find(m.Quote[0], 1) > 0 {
		return c.checkUnmatchedQuote(m, paths)
	}
	if cited, ok := c.search(c.subjects, c.matching(m.Path), anyFile); ok && !c.isOthersCode(m) && !c.aboutOthers(m) {
		if v, ok := c.checkQuotedCalls(m, cited, ""); ok {
			return v
		}
	}
	return s.say(cases.ClaimUncheckable, "only %d of %s match %s; it may be shortened or reworded", found, english.Plural(len(m.Quote), "line", ""), s)
}

// checkMatchedQuote checks what else is said of a quote that stands at a spot.
func (c *checker) checkMatchedQuote(m mention.Mention, s spot) verdict {
	cited := c.matching(m.Path)(s.at.Tree)
	if len(cited) > 0 && !slices.Contains(cited, s.file.path) {
		return s.say(cases.ClaimMoved, "the code is at %s in %s", s, s.at.name)
	}
	if v, ok := c.checkQuotedCalls(m, s, ""); ok {
		return v
	}
	if m.Firm && m.Line > 0 && len(cited) > 0 && isExact(m, s.file) && !c.lately(s.file.path, quotedNearLine(m)) {
		return c.refute(m, "the code is at %s in %s, and far from line %d in every release near it", s, s.at.name, m.Line).beside(s)
	}
	found, _ := matchQuote(s.file, m.Quote)
	return s.say(cases.ClaimConfirmed, "%d of %s match %s in %s", found, english.Plural(len(m.Quote), "line", ""), describe(s), s.at.name)
}

// quotedNearLine probes for any line of a quote that is not far from the cited
// line, or from the function around it.
func quotedNearLine(m mention.Mention) probe {
	return func(f *file) (spot, bool) {
		within := func(first, last int) bool {
			return first <= len(f.allLines()) && slices.ContainsFunc(m.Quote, func(line string) bool {
				n := f.find(line, first)
				return n > 0 && n <= last
			})
		}
		if within(m.Line-farLines, max(m.Line, m.Last)+farLines) {
			return spot{}, true
		}
		function, ok := symbols.Enclosing(f.allFunctions(), m.Line)
		return spot{}, ok && within(function.Start, function.End)
	}
}

// checkShortenedQuote checks a quote that need not match, and so is a claim only
// if it adds a call.
func (c *checker) checkShortenedQuote(m mention.Mention) verdict {
	if home, _, ok := c.homeOfQuote(m); ok {
		// It may have the code of helpers folded in, so the whole file counts.
		v, _ := c.checkQuotedCalls(m, home, "")
		return v
	}
	return verdict{}
}

// checkUnmatchedQuote checks a quote that the subject does not hold. It is wrong
// only if it is given as a certain function or file, and never looked like it.
func (c *checker) checkUnmatchedQuote(m mention.Mention, likely []string) verdict {
	const enough = 3
	home, name, ok := c.homeOfQuote(m)
	if !ok {
		if invented := c.inventedFunction(m); invented != "" {
			return c.refute(m, "given as the vulnerable code, but no commit ever held %s()", invented)
		}
		if v, ok := c.checkStrayQuote(m); ok {
			return v
		}
		return say(cases.ClaimUncheckable, "matches no code in %s; it may be the reporter's own or another project's", c.subjects[0].name)
	}
	traces := c.everCalled(home.file.path)
	for _, t := range c.history().traces(name) {
		if isShippedCode(t.path) && len(traces) < maxPaths {
			traces = append(traces, t)
		}
	}
	others := slices.Concat(c.nearby, c.otherRevisions())
	if s, ok := c.search(others, pathsOf(traces), quoted(m, mostly)); ok {
		return c.elsewhen(m, s)
	}
	if v, ok := c.checkQuotedCalls(m, home, name); ok {
		return v
	}
	resembling := resemblance(m, name)
	_, alike := c.search(c.subjects, fixedPaths(likely), resembling)
	if !alike {
		_, alike = c.search(slices.Concat(c.subjects, others), pathsOf(traces), resembling)
	}
	if alike || len(m.Quote) < enough || !isExact(m, home.file) {
		return home.say(cases.ClaimUncheckable, "does not match %s in %s; it may be shortened or reworded", home, home.at.name)
	}
	if name != "" {
		return c.refute(m, "%s() never looked like this, in %s or in any release", name, home.at.name).beside(home)
	}
	return c.refute(m, "%s has nothing like this, in %s or in any release", home.file.path, home.at.name).beside(home)
}

// checkStrayQuote checks the calls in "the vulnerable code" against the only file
// that the report has cited.
func (c *checker) checkStrayQuote(m mention.Mention) (verdict, bool) {
	if !m.Accused || m.Path != "" || c.reachesOutside() || c.isOthersCode(m) {
		return verdict{}, false
	}
	home, ok := c.search(c.subjects, c.matching(m.Beside), shipped(anyFile))
	if !ok || symbols.LanguageOf(home.file.path) != symbols.C {
		return verdict{}, false
	}
	return c.checkQuotedCalls(m, home, "")
}

// inventedFunction returns a function that a quote of "the vulnerable code"
// defines and no commit held, if the report lays the flaw in a file of ours.
func (c *checker) inventedFunction(m mention.Mention) string {
	if !m.Accused || c.aboutOthers(m) || c.isOthersCode(m) || !slices.ContainsFunc(c.Mentions, c.citesOurCode) {
		return ""
	}
	for _, defined := range m.Defines(cmp.Or(symbols.LanguageOf(m.Path), symbols.C)) {
		name := defined.Name
		if ident.Compound(name) && !c.Written[ident.KeyOf(name)] && len(c.history().traces(name)) == 0 && !c.isLibraryName(name) && c.houseStyle().meant(name) == "" {
			return name
		}
	}
	return ""
}

func (c *checker) citesOurCode(m mention.Mention) bool {
	if m.Path == "" || m.Kind == cases.FrameClaim || c.aboutOthers(m) {
		return false
	}
	s, ok := c.search(c.subjects, c.matching(m.Path), shipped(anyFile))
	return ok && c.surelyOurs(m, s.file.path)
}

// homeOfQuote returns the real function that a quote defines, or else the file
// that it is said to come from.
func (c *checker) homeOfQuote(m mention.Mention) (home spot, function string, ok bool) {
	file, cited := c.search(c.subjects, c.matching(m.Path), anyFile)
	for _, defined := range m.Defines(cmp.Or(symbols.LanguageOf(m.Path), symbols.C)) {
		if !ident.Compound(defined.Name) {
			continue
		}
		// The reporter's callbacks have everyday names, which ours may share.
		s, ok := c.home(defined.Name)
		if ok && (cited && s.file == file.file || c.houseStyle().owns(defined.Name) || m.Accused && c.houseStyle().hasModule(defined.Name) && !c.aboutOthers(m)) {
			return s, defined.Name, true
		}
	}
	isCode := slices.ContainsFunc(m.Quote, func(line string) bool { return line[len(line)-1] == ';' }) || cited && !symbols.LanguageOf(file.file.path).NeedsSemicolons()
	return file, "", cited && isCode && !c.aboutOthers(m) && !c.isForeign(m) && c.surelyOurs(m, file.file.path) && !c.isOthersCode(m)
}

// isOthersCode reports whether a quote only uses what the project offers, as an
// application does.
func (c *checker) isOthersCode(m mention.Mention) bool {
	return slices.ContainsFunc(m.QuotedNames(), func(name string) bool {
		return c.isOurs(ident.Prefix(name)) && slices.ContainsFunc(c.holders(c.subjects[0].Tree, name), func(entry gitstore.Entry) bool {
			return symbols.RoleOf(entry.Path) == symbols.Example
		})
	})
}

// resemblance probes for code that a quote could be a retelling of: the named
// function, or else the file, has a third of its lines or most of its names, or the
// function is in the quote.
func resemblance(m mention.Mention, function string) probe {
	names := slices.DeleteFunc(m.QuotedNames(), func(name string) bool { return name == function })
	if function == "" {
		// Nearly any file has the plain names, so only the others count.
		names = slices.DeleteFunc(names, func(name string) bool { return !ident.Compound(name) })
	}
	hasNames := func(code []byte) bool { return namesIn(code, names)*5 >= len(names)*3 }
	hasLines := quoted(m, 34)
	return func(f *file) (spot, bool) {
		if s, ok := hasLines(f); ok {
			return s, true
		}
		if function == "" {
			return spot{}, hasNames(f.data)
		}
		return spot{}, slices.ContainsFunc(f.definitions(function), func(defined symbols.Function) bool {
			return hasNames(f.body(defined)) || isWithin(f.span(defined.Start+1, defined.End), m.Quote)
		})
	}
}

// isWithin reports whether a quote has most lines of some code, whatever else the
// reporter pasted around them.
func isWithin(code [][]byte, quote []string) bool {
	const fewest = 2
	telling, found := 0, 0
	for _, line := range code {
		if part := mention.TellingPart(string(line)); part != "" {
			telling++
			if slices.Contains(quote, part) {
				found++
			}
		}
	}
	return found >= fewest && found*2 > telling
}
