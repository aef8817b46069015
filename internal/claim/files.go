package claim

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/gitstore"
	"docket/internal/symbols"
)

// checkAbsentFile checks a path that the subject lacks.
func (c *checker) checkAbsentFile(m mention.Mention) verdict {
	subject := c.subjects[0]
	rest, rooted := c.rooted(m.Path)
	// The folder with the project's name may be one inside the repository.
	if inner := path.Join(path.Base(strings.TrimSuffix(m.Path, rest)), rest); rooted && c.inOurFolders(inner) {
		rest = inner
	}
	inTree := c.inOurFolders(rest)
	bare := !strings.Contains(m.Path, "/")
	if !inTree && !rooted && (!bare || c.Written[ident.KeyOf(strings.TrimSuffix(m.Path, path.Ext(m.Path)))]) {
		return say(cases.ClaimUncheckable, "not a file of this project")
	}
	if s, ok := c.search(c.subjects, fixedPaths(c.list(subject.Tree).namesakes(rest)), placement(m, farLines)); ok {
		return s.say(cases.ClaimMoved, "the file is %s in %s", s.file.path, s.at.name)
	}
	if bare && (m.Kind == cases.FrameClaim || !m.Firm) && !c.houseStyle().owns(m.Name) {
		return say(cases.ClaimUncheckable, "not in %s; it may be another project's or the reporter's", subject.name)
	}
	if home, ok := c.home(m.Name); ok && ident.Compound(m.Name) && len(c.everCalled(rest)) > 0 {
		return home.say(cases.ClaimMoved, "at %s in %s, which no longer has that file", home, home.at.name)
	}
	for _, t := range c.everCalled(rest) {
		// If the file only changed folders, what is said of it can still be checked.
		if now := c.list(subject.Tree).namesakes(rest); t.path == rest && len(now) == 1 && now[0] != m.Path && m.Name != "" {
			m.Path = now[0]
			return c.checkPlace(m)
		}
		if s, ok := c.traced(t, anyFile); ok {
			m.Firm = m.Firm && inTree && fit(rest, t.path) > 1 && !c.aboutOthers(m)
			return c.elsewhen(m, s)
		}
	}
	switch {
	case c.isGenerated(rest):
		return say(cases.ClaimUncheckable, "never committed, but a build may make it")
	case !inTree && (!bare || !c.houseStyle().owns(m.Name) && !c.joinsSeries(rest)), !isShippedCode(rest), c.looksForeign(m, rest):
		return say(cases.ClaimUncheckable, "never in this repository; it may be another project's or the reporter's")
	}
	return c.refute(m, "no commit ever had a file of this name")
}

// inOurFolders reports whether a path lies in a folder that has files of its kind.
func (c *checker) inOurFolders(cited string) bool {
	folder, kind := path.Dir(cited), path.Ext(cited)
	return folder != "." && slices.ContainsFunc(c.list(c.subjects[0].Tree).entries, func(entry gitstore.Entry) bool {
		return strings.HasSuffix(entry.Path, kind) && (path.Dir(entry.Path) == folder || strings.Count(folder, "/") > 1 && strings.HasSuffix(path.Dir(entry.Path), "/"+folder))
	})
}

// joinsSeries reports whether a file's name starts and ends as many of ours do,
// as in print-*.c.
func (c *checker) joinsSeries(name string) bool {
	const many = 10
	start, n := name[:strings.IndexAny(name, "-_")+1], 0
	for _, entry := range c.list(c.subjects[0].Tree).shipped.entries {
		if strings.HasPrefix(path.Base(entry.Path), start) && path.Ext(entry.Path) == path.Ext(name) {
			n++
		}
	}
	return start != "" && n >= many
}

// isGenerated reports whether the tree has a template for a file, or speaks of it.
func (c *checker) isGenerated(cited string) bool {
	name := path.Base(cited)
	stem, _, _ := strings.Cut(name, ".")
	l := c.list(c.subjects[0].Tree)
	for _, entry := range l.entries {
		base := path.Base(entry.Path)
		if strings.HasPrefix(base, stem+".") && !ident.Among(path.Ext(base), ".md .txt .rst") && (path.Dir(entry.Path) == path.Dir(cited) || strings.HasPrefix(base, name)) {
			return true
		}
		if base == ".gitignore" || base == "CMakeLists.txt" || base == "meson.build" || strings.HasPrefix(base, "Makefile") {
			if f := c.open(entry); f != nil && ident.LineWith(f.data, name) > 0 {
				return true
			}
		}
	}
	return symbols.RoleOf(cited) == symbols.Generated
}

// reportersFile matches the names that people give the files of a reproducer.
var reportersFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)poc|repro|test|mock|fake|evil|malicious|exploit|harness|fuzz|crash|demo|^my|^main$`)
})

// looksForeign reports whether an unknown file may be another project's or the
// reporter's, which have folders named lib and src too.
func (c *checker) looksForeign(m mention.Mention, cited string) bool {
	name := path.Base(cited)
	stem := strings.TrimSuffix(name, path.Ext(name))
	_, defined := c.home(m.Name)
	// Reproducers are built inside the tree, and applications borrow its prefix.
	if reportersFile().MatchString(stem) || m.Kind == cases.FrameClaim && !defined && (m.Name == "" || !ident.IsUpper(m.Name[0])) {
		return true
	}
	if defined && ident.Compound(m.Name) && !c.aboutOthers(m) || c.houseStyle().owns(m.Name) || c.houseStyle().owns(stem) {
		return false
	}
	if _, rooted := c.rooted(m.Path); !rooted && m.Kind == cases.FrameClaim || c.aboutOthers(m) || c.Written[ident.KeyOf(stem)] {
		return true
	}
	if mention.SpeaksOfReproducing(strings.ReplaceAll(stem, "_", " ")) {
		return true
	}
	// A library starts the names of its files as it does those of its functions,
	// which the project then uses and does not define.
	prefix, style := ident.Prefix(stem), c.houseStyle()
	if prefix != "" && (mention.NamesProject(prefix) || len(style.defined) > 0 && style.defined[prefix] == 0 && style.hasFamily(stem)) {
		return true
	}
	return c.aboutOthers(mention.Mention{Projects: c.Projects}) && c.breaksPattern(cited)
}

// breaksPattern reports whether most files in a path's folder share a prefix that
// it lacks.
func (c *checker) breaksPattern(cited string) bool {
	prefixes, total := map[string]int{}, 0
	for _, entry := range c.list(c.subjects[0].Tree).entries {
		if path.Dir(entry.Path) == path.Dir(cited) && path.Ext(entry.Path) == path.Ext(cited) {
			prefixes[ident.Prefix(path.Base(entry.Path))]++
			total++
		}
	}
	for prefix, n := range prefixes {
		if prefix != "" && n*2 > total {
			return prefix != ident.Prefix(path.Base(cited))
		}
	}
	return false
}
