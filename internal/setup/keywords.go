package setup

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"
	"unicode"
)

// maxDependencies is how many dependencies get a keyword.
const maxDependencies = 6

var (
	//go:embed words/common.txt
	commonWords string
	//go:embed words/exposed.txt
	exposedPackages string
)

// A vocabulary knows which names make good keywords.
type vocabulary struct {
	common  map[string]bool
	exposed map[ecosystem][]exposedPackage
}

// An exposedPackage is a well-known one that handles untrusted input.
type exposedPackage struct {
	name    string // a final * stands for any ending
	keyword string // what advisories call it; "" for its name
}

func loadVocabulary() vocabulary {
	v := vocabulary{common: map[string]bool{}, exposed: map[ecosystem][]exposedPackage{}}
	for _, word := range wordsOf(commonWords) {
		v.common[word] = true
	}
	var current ecosystem
	for _, word := range wordsOf(exposedPackages) {
		if heading, ok := strings.CutSuffix(word, ":"); ok {
			current = ecosystem(heading)
			continue
		}
		name, keyword, _ := strings.Cut(word, "=")
		v.exposed[current] = append(v.exposed[current], exposedPackage{name, strings.ReplaceAll(keyword, "+", " ")})
	}
	return v
}

func wordsOf(list string) []string {
	var words []string
	for line := range strings.Lines(list) {
		if !strings.HasPrefix(line, "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return words
}

// keywords returns the project's own names, and then its chief dependencies.
func (v vocabulary) keywords(origin remote, names []string, manifests []manifest) []string {
	var keywords []string
	for _, keyword := range v.ownKeywords(origin, names, manifests) {
		keywords = addKeyword(keywords, keyword)
	}
	limit := len(keywords) + maxDependencies
	for _, keyword := range v.rankDependencies(manifests) {
		if len(keywords) < limit {
			keywords = addKeyword(keywords, keyword)
		}
	}
	return keywords
}

// ownKeywords is more lenient than with a dependency, since a missed record about
// the project itself costs most. Common words pass when there are three of them,
// or two that name the owner as well.
func (v vocabulary) ownKeywords(origin remote, names []string, manifests []manifest) []string {
	owner, repoName, hasRemote := strings.Cut(origin.repo, "/")
	keywords := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		words := len(partsOf(name))
		return v.isGeneric(name) && words < 3 && (words < 2 || !strings.EqualFold(name, owner))
	})
	for _, m := range manifests {
		for _, p := range v.exposed[m.ecosystem] {
			if p.keyword != "" && slices.Contains(m.names, p.name) {
				keywords = append(keywords, p.keyword)
			}
		}
	}
	// Advisories put the owner before a name that means little by itself.
	if hasRemote && v.isGeneric(repoName) {
		keywords = append(keywords, origin.repo)
		if phrase := owner + " " + repoName; !v.isGeneric(phrase) {
			keywords = append(keywords, phrase)
		}
	}
	return keywords
}

// addKeyword adds one, unless an earlier one already matches wherever it would.
func addKeyword(keywords []string, keyword string) []string {
	spaced := func(name string) string { return " " + strings.Join(partsOf(name), " ") + " " }
	covers := func(earlier string) bool {
		// Only hyphens, underscores and spaces stand for one another in a match.
		return strings.Contains(spaced(keyword), spaced(earlier)) &&
			(!strings.ContainsAny(earlier, "/.@") || strings.Contains(strings.ToLower(keyword), strings.ToLower(earlier)))
	}
	if slices.ContainsFunc(keywords, covers) {
		return keywords
	}
	return append(keywords, keyword)
}

func (v vocabulary) bestName(names []string) string {
	for _, name := range names {
		if !v.isGeneric(name) && !strings.Contains(name, "/") {
			return name
		}
	}
	return names[0]
}

// isGeneric reports whether name would match ordinary prose, as "core" and
// "content-type" do. A name with its owner in it never does.
func (v vocabulary) isGeneric(name string) bool {
	return !strings.Contains(name, "/") && !slices.ContainsFunc(partsOf(name), func(part string) bool {
		const shortest = 3
		stem := strings.TrimRight(part, "0123456789")
		return len(part) >= shortest && len(stem) > 1 && !v.common[part] && !v.common[strings.TrimSuffix(part, "s")]
	})
}

func partsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// rankDependencies returns keywords for the dependencies that meet untrusted
// input: the well-known ones, and then those whose name says so. The rest, which
// color a terminal or format a date, are left out.
func (v vocabulary) rankDependencies(manifests []manifest) []string {
	type ranked struct {
		keyword string
		rank    int
	}
	var (
		known  []ranked
		others []string
	)
	for _, m := range manifests {
		for _, name := range m.dependencies {
			table := v.exposed[m.ecosystem]
			switch i := slices.IndexFunc(table, func(p exposedPackage) bool { return p.matches(name) }); {
			case i >= 0:
				known = append(known, ranked{cmp.Or(table[i].keyword, name), i})
			case soundsExposed(name) && !v.isGeneric(name):
				others = append(others, name)
			}
		}
	}
	slices.SortStableFunc(known, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	keywords := make([]string, len(known))
	for i, k := range known {
		keywords[i] = k.keyword
	}
	return append(keywords, others...)
}

func (p exposedPackage) matches(name string) bool {
	name = strings.ToLower(name)
	if prefix, ok := strings.CutSuffix(p.name, "*"); ok {
		return strings.HasPrefix(name, prefix)
	}
	return name == p.name
}

// soundsExposed reports whether a package's name speaks of a protocol, a format
// or a security task, and not of tests or tooling.
func soundsExposed(name string) bool {
	parts := partsOf(path.Base(name))
	hasAffix := func(affixes string) bool {
		for affix := range strings.FieldsSeq(affixes) {
			if slices.ContainsFunc(parts, func(part string) bool {
				return strings.HasPrefix(part, affix) || strings.HasSuffix(part, affix)
			}) {
				return true
			}
		}
		return false
	}
	return hasAffix(`auth oauth crypt html http jose jwt ldap markdown multipart oidc openid pdf proxy rpc saml
		sanitize socket sql ssh ssl tls upload xml yaml zip`) && !hasAffix("test mock fake stub lint types loader plugin")
}
