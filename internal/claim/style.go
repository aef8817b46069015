package claim

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"

	"docket/internal/claim/ident"
	"docket/internal/gitstore"
	"docket/internal/symbols"
)

// A style is how the project names things.
type style struct {
	// prefixes are those that mark a name as the project's own.
	prefixes []string
	// vocabulary holds the traceable names in its shipped code, sorted.
	vocabulary []string
	// defined counts its C functions by their prefix.
	defined map[string]int
	// functions holds their names.
	functions map[string]bool
}

// commonPrefixes start names in any project.
const commonPrefixes = "get set is has add new test parse read write create make check init do on to from handle process load update validate with try as into find build run"

// houseStyle reads the shipped code at the subject.
func (c *checker) houseStyle() *style {
	if c.style != nil {
		return c.style
	}
	vocabulary, functions, defined, total := map[string]bool{}, map[string]bool{}, map[string]int{}, 0
	for _, f := range c.parseShipped(c.subjects[0].Tree) {
		for at, word := range ident.All(f.data) {
			if ident.Traceable(f.data, at, word) && !vocabulary[string(word)] {
				vocabulary[string(word)] = true
			}
		}
		// Only C has no other way to mark a name as its own.
		if symbols.LanguageOf(f.path) == symbols.C {
			for _, function := range f.allFunctions() {
				defined[ident.Prefix(function.Name)]++
				functions[function.Name] = true
				total++
			}
		}
	}
	c.style = &style{vocabulary: slices.Sorted(maps.Keys(vocabulary)), defined: defined, functions: functions}
	for prefix, n := range defined {
		dominant := n >= 3 && n*8 >= total && len(prefix) > 1 && !ident.Among(prefix, commonPrefixes)
		if dominant || c.isOurs(prefix) {
			c.style.prefixes = append(c.style.prefixes, prefix)
		}
	}
	return c.style
}

// parseShipped returns the shipped code of a tree, with its C parsed on all cores.
func (s *source) parseShipped(tree gitstore.ID) []*file {
	var (
		files   []*file
		parsing sync.WaitGroup
	)
	for _, entry := range s.list(tree).shipped.entries {
		if f := s.open(entry); f != nil {
			if files = append(files, f); symbols.LanguageOf(f.path) == symbols.C {
				parsing.Go(func() { f.allFunctions() })
			}
		}
	}
	parsing.Wait()
	return files
}

// owns reports whether a name is written as only this project would: with its
// prefix, or as one of a family of constants such as PREFIXOPT_.
func (s *style) owns(name string) bool {
	first := ident.Prefix(name)
	return slices.Contains(s.prefixes, first) ||
		slices.ContainsFunc(s.prefixes, func(prefix string) bool { return strings.HasPrefix(first, prefix) }) && s.hasFamily(name)
}

// hasFamily reports whether several names start as this one does.
func (s *style) hasFamily(name string) bool {
	const several = 2
	return s.startsSome(ident.Head(name), several)
}

// extendsSeries reports whether many names share the first two words of this one,
// as the flags PREFIX_PARSE_ do.
func (s *style) extendsSeries(name string) bool {
	const many = 5
	start := twoWords(name)
	return start != "" && s.startsSome(start, many)
}

// definesSeries reports whether several of the project's functions share the first
// two words of a name.
func (s *style) definesSeries(name string) bool {
	const several = 3
	start, n := twoWords(name), 0
	for function := range s.functions {
		if start != "" && strings.HasPrefix(function, start) {
			n++
		}
	}
	return n >= several
}

// twoWords returns the first two words of a name, if it has more and underscores part them.
func twoWords(name string) string {
	first := ident.Head(name)
	if second := ident.Head(name[len(first):]); strings.HasSuffix(second, "_") {
		return first + second
	}
	return ""
}

// startsSome reports whether at least n names have a start.
func (s *style) startsSome(start string, n int) bool {
	i, _ := slices.BinarySearch(s.vocabulary, start)
	return i+n <= len(s.vocabulary) && strings.HasPrefix(s.vocabulary[i+n-1], start)
}

// hasModule reports whether a name starts as many of the project's functions do.
func (s *style) hasModule(name string) bool {
	const many = 5
	prefix := ident.Prefix(name)
	return len(prefix) > 2 && s.defined[prefix] >= many && !ident.Among(prefix, commonPrefixes) && s.hasFamily(name)
}

// borrows reports whether a file calls another library's functions of a prefix.
func (s *style) borrows(f *file, prefix string) bool {
	if !bytes.Contains(f.data, []byte(prefix)) {
		return false
	}
	for at, word := range ident.All(f.data) {
		if bytes.HasPrefix(f.data[at+len(word):], []byte("(")) && ident.IsLower(word[0]) && ident.Prefix(string(word)) == prefix && !s.functions[string(word)] {
			return true
		}
	}
	return false
}

// meant returns the real name that a writer may have meant: one that differs by
// a slip, or only by the project's prefix.
func (s *style) meant(name string) string {
	bare := func(name string) string {
		if _, rest, _ := strings.Cut(name, "_"); s.owns(name) && ident.Compound(rest) {
			return rest
		}
		return name
	}
	want := bare(name)
	for _, known := range s.vocabulary {
		if ident.IsSlip(name, known) || strings.HasSuffix(known, want) && bare(known) == want {
			return known
		}
	}
	return ""
}
