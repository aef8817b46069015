package claim

import (
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/gitstore"
	"docket/internal/symbols"
	"docket/internal/textfile"
)

const (
	// closeLines is how far a cited line may lie from its function and still be
	// right, and farLines how far it must lie to be wrong. Between them lie the
	// patches of distributions and of the reporter, and commits between releases.
	closeLines, farLines = 3, 100
	// maxPaths is the most files of one name that are followed through history.
	maxPaths = 12
	// minUnusual is the length from which a name of one word is seldom shared by chance.
	minUnusual = 8
)

// foreignFolders hold code that is not the project's, wherever they are.
const foreignFolders = "usr lib64 sysdeps compiler-rt libsanitizer sanitizer_common csu nptl node_modules site-packages dist-packages vendor third_party _deps .cargo rustc mod"

// fit returns how many of the last parts of two paths agree, if one path is the
// end of the other, and else 0.
func fit(cited, known string) int {
	short, long := "/"+strings.TrimPrefix(cited, "/"), "/"+known
	if len(short) > len(long) {
		short, long = long, short
	}
	if !strings.HasSuffix(long, short) {
		return 0
	}
	return strings.Count(short, "/")
}

// rooted returns a cited path from the project's own folder on, if it has one,
// as in /src/project-1.2/lib/parse.c.
func (c *checker) rooted(cited string) (rest string, ok bool) {
	parts := strings.Split(cited, "/")
	for i := len(parts) - 2; i >= 0; i-- {
		name, _, _ := strings.Cut(parts[i], "@")
		if cut := strings.LastIndexByte(name, '-'); !c.isOurs(name) && cut > 0 {
			name = name[:cut]
		}
		if c.isOurs(name) {
			return strings.Join(parts[i+1:], "/"), true
		}
	}
	return cited, false
}

// matching locates the files that a cited path fits best.
func (c *checker) matching(cited string) locator {
	rest, _ := c.rooted(cited)
	return func(tree gitstore.ID) []string {
		var best []string
		most := 1
		for _, known := range c.list(tree).namesakes(cited) {
			switch n := max(fit(cited, known), fit(rest, known)); {
			case n > most:
				best, most = []string{known}, n
			case n == most && isShippedCode(known):
				best = slices.Insert(best, 0, known)
			case n == most:
				best = append(best, known)
			}
		}
		return best
	}
}

// isForeign reports whether a path lies in the system or in a dependency.
func (c *checker) isForeign(m mention.Mention) bool {
	if m.Owner != "" {
		return !c.isOurs(m.Owner)
	}
	rest, rooted := c.rooted(m.Path)
	if (!rooted || rest != m.Path) && slices.ContainsFunc(c.list(c.subjects[0].Tree).namesakes(rest), func(known string) bool { return known == rest }) {
		return false
	}
	return slices.ContainsFunc(strings.Split(path.Dir(rest), "/"), func(folder string) bool { return ident.Among(folder, foreignFolders) })
}

// surelyOurs reports whether a cited path means a file of ours, and not another
// project's of the same name.
func (c *checker) surelyOurs(m mention.Mention, known string) bool {
	rest, rooted := c.rooted(m.Path)
	// A binding's folder has the project's name too, but not its layout.
	if rooted && (rest == known || fit(m.Path, known) > 1 || fit(rest, known) > 1) || strings.Contains(m.Path, "/") && strings.HasSuffix("/"+known, "/"+m.Path) {
		return true
	}
	if m.Name != "" && ident.Compound(m.Name) {
		bare := m.Path == path.Base(known) && !c.aboutOthers(m)
		if _, ok := c.home(m.Name); ok || bare && c.houseStyle().owns(m.Name) {
			return true
		}
	}
	return m.Path == path.Base(known) && !c.aboutOthers(m) && isShippedCode(known) && (m.Kind != cases.FrameClaim || c.vouchedFor(m.Path))
}

// vouchedFor reports whether some frame rightly puts one of our functions in a
// cited file, which shows whose file it is.
func (c *checker) vouchedFor(cited string) bool {
	return slices.ContainsFunc(c.Mentions, func(m mention.Mention) bool {
		if m.Kind != cases.FrameClaim || m.Path != cited || !ident.Compound(m.Name) {
			return false
		}
		_, ok := c.search(c.subjects, c.matching(cited), definition(m.Name))
		return ok
	})
}

// placement probes for all that a mention says of a file, with the line at most
// slack away from the name.
func placement(m mention.Mention, slack int) probe {
	return func(f *file) (spot, bool) {
		if m.Line > 0 && m.Line > len(f.allLines())+slack-closeLines {
			return spot{}, false
		}
		cited := spot{line: m.Line, last: m.Last, exact: m.Line > 0}
		switch {
		case m.Name == "":
			return cited, true
		case m.Line == 0:
			if s, ok := definition(m.Name)(f); ok {
				return s, true
			}
			return occurrence(m.Name)(f)
		}
		near := func(first, last int) bool { return max(m.Line, m.Last) >= first-slack && m.Line <= last+slack }
		for line := range ident.LinesWith(f.data, m.Name) {
			if near(line, line) {
				return cited, true
			}
		}
		return cited, slices.ContainsFunc(f.definitions(m.Name), func(function symbols.Function) bool { return near(function.Start, function.End) })
	}
}

// checkPlace checks a file, with the line and the name that the report puts there.
func (c *checker) checkPlace(m mention.Mention) verdict {
	if c.isForeign(m) {
		return say(cases.ClaimUncheckable, "a file of the system or of another project")
	}
	where := c.matching(m.Path)
	if s, ok := c.search(c.subjects, where, placement(m, closeLines)); ok {
		if c.Coined[ident.KeyOf(m.Name)] && m.Name == "main" || !isShippedCode(s.file.path) && m.Kind == cases.FrameClaim && !c.surelyOurs(m, s.file.path) {
			return say(cases.ClaimUncheckable, "probably the reporter's own file, though %s has the same name", s.file.path)
		}
		return s.say(cases.ClaimConfirmed, "%s in %s", describe(s), s.at.name)
	}
	for _, name := range where(c.subjects[0].Tree) {
		if err := c.unread[name]; err != nil {
			return say(cases.ClaimUncheckable, "%v", err)
		}
	}
	here, exists := c.search(c.subjects, where, anyFile)
	if exists && !c.surelyOurs(m, here.file.path) {
		return say(cases.ClaimUncheckable, "does not fit %s; it may be another project's file of that name", here.file.path)
	}
	if s, ok := c.search(c.nearby, where, placement(m, closeLines)); ok {
		m.Firm = false
		return c.elsewhen(m, s)
	}
	if !exists {
		return c.checkAbsentFile(m)
	}
	if m.Name == "" {
		return c.checkLine(m, here)
	}
	unplaced := m
	unplaced.Line, unplaced.Last = 0, 0
	if s, ok := c.search(c.subjects, where, placement(unplaced, closeLines)); ok {
		return c.checkLine(m, s)
	}
	return c.checkStranger(m, here)
}

func describe(s spot) string {
	if function := s.place().Function; function != "" {
		return s.String() + ", in " + function + "(),"
	}
	return s.String()
}

// everCalled returns the paths that ever had the name of a cited file.
func (c *checker) everCalled(cited string) []trace {
	var traces []trace
	data, name := c.history().data, path.Base(cited)
	for _, p := range slices.Backward(data.Paths) {
		if strings.EqualFold(path.Base(p.Name), name) {
			traces = append(traces, trace{p.Name, data.Commits[p.Commit]})
		}
	}
	slices.SortStableFunc(traces, func(a, b trace) int { return fit(cited, b.path) - fit(cited, a.path) })
	return traces[:min(len(traces), maxPaths)]
}

func pathsOf(traces []trace) locator {
	paths := make([]string, len(traces))
	for i, t := range traces {
		paths[i] = t.path
	}
	return fixedPaths(paths)
}

// checkLine checks a line that is past the end of its file, or away from the name
// that the report puts there. The name, or else the file, is at known.
func (c *checker) checkLine(m mention.Mention, known spot) verdict {
	problem := m.Name + " is at " + known.String()
	if m.Name == "" || m.Line > len(known.file.allLines()) {
		problem = known.file.path + " has " + english.Plural(len(known.file.allLines()), "line", "")
	}
	problem += " in " + known.at.name
	if fitsIfCREndsLines(m, known.file) {
		return known.say(cases.ClaimUncheckable, "%s, but its line ends are mixed, and the line fits if each CR is one", problem)
	}
	near := slices.Concat(c.subjects, c.nearby)
	if _, ok := c.search(near, c.matching(m.Path), placement(m, slackFor(m, known.file))); ok {
		return known.say(cases.ClaimMoved, "%s", problem)
	}
	if m.Kind == cases.FrameClaim && fitsIfCutShort(m, known.file) {
		return known.say(cases.ClaimMoved, "%s; the number may be cut short", problem)
	}
	if inner := known.file.functionAt(m.Line); m.Name != "" && inner != "" && related(known.file, m, inner) {
		return known.say(cases.ClaimMoved, "%s; the line is in %s(), which calls it or which it calls", problem, inner)
	}
	// Lines shift so often that one far in the future would fit by chance.
	releases := slices.DeleteFunc(c.otherRevisions(), func(r revision) bool {
		return c.longGone(r.date()) && m.Name != "" || !c.filed.IsZero() && r.date().Sub(c.filed) > staleAfter/6
	})
	if s, ok := c.search(releases, pathsOf(c.everCalled(m.Path)), placement(m, slackFor(m, known.file))); ok {
		if c.longGone(s.at.date()) {
			return c.refute(m, "%s, and no release since %s has been that long", problem, s.at.name).beside(known)
		}
		return known.say(cases.ClaimMoved, "%s; the line fits %s better", problem, s.at.name)
	}
	// A line where something is used may do so through a macro or a wrapper.
	used := m.Name != "" && m.Line <= len(known.file.allLines()) && len(known.file.definitions(m.Name)) == 0 && !ident.Among(m.Name, mention.UnboundedCalls)
	if used || !isExact(m, known.file) {
		return known.say(cases.ClaimMoved, "%s", problem)
	}
	return c.refute(m, "%s, and the line fits no release that the report can mean", problem).beside(known)
}

// fitsIfCREndsLines reports whether a line would be right as a compiler counts.
func fitsIfCREndsLines(m mention.Mention, f *file) bool {
	_, ok := placement(m, closeLines)(&file{path: f.path, data: []byte(textfile.WithLF(string(f.data)))})
	return ok
}

// fitsIfCutShort reports whether a line would be right with one or two more digits,
// which a terminal may have wrapped or a paste lost.
func fitsIfCutShort(m mention.Mention, f *file) bool {
	return slices.ContainsFunc([]int{10, 100}, func(scale int) bool {
		whole := m
		whole.Line, whole.Last = m.Line*scale, (m.Line+1)*scale-1
		_, ok := placement(whole, closeLines)(f)
		return ok
	})
}

func slackFor(m mention.Mention, f *file) int {
	if m.Name == "" || m.Line > len(f.allLines()) {
		return min(farLines, closeLines+len(f.allLines())/5)
	}
	return farLines
}

// related reports whether the function at a cited line and the named one call
// each other, so that a compiler or a writer may have taken one for the other.
func related(f *file, m mention.Mention, inner string) bool {
	_, calls := callIn(m.Name, inner)(f)
	_, called := callIn(inner, m.Name)(f)
	return calls || called
}

// isExact reports whether the reporter must have seen a file as it is. Generated
// files are made again, and examples are edited into reproducers. By the time of
// a stack trace, headers are inlined and scripts are bundled.
func isExact(m mention.Mention, f *file) bool {
	language := symbols.LanguageOf(f.path)
	if m.Kind == cases.FrameClaim && (language == symbols.JavaScript || isHeader(f.path)) {
		return false
	}
	return language != symbols.Unknown && symbols.RoleOfFile(f.path, f.data) == symbols.Source
}

func isHeader(name string) bool { return ident.Among(path.Ext(name), ".h .hh .hpp") }
