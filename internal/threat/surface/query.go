package surface

import (
	"cmp"
	"slices"
	"strings"
)

// Reaching returns the entry points whose code lies in some functions of a file,
// or else those that call them. Without such a function, it returns those that
// are handled in the file, or else call into it. Direct is false for callers.
func (m *Map) Reaching(path string, functions []string) (entries []*Entry, direct bool) {
	f := m.code.byPath[path]
	if f == nil {
		return nil, false
	}
	var callers, inFile, callersOfFile []*Entry
	for _, fn := range slices.Concat(f.functions, f.closures) {
		for _, e := range m.reachers[fn] {
			own, named := slices.Contains(e.own, fn), slices.Contains(functions, fn.Name)
			switch {
			case own && (named || slices.Contains(functions, e.accounts)):
				entries = appendNew(entries, e)
			case e.Kind == Command && !own && m.hasRemote:
			case named:
				callers = appendNew(callers, e)
			case own && e.At.Path != path || own && !e.Kind.OnChain():
				inFile = appendNew(inFile, e)
			case !own:
				callersOfFile = appendNew(callersOfFile, e)
			}
		}
	}
	switch {
	case len(entries) > 0:
		return entries, true
	case len(callers) > 0:
		return callers, false
	case len(inFile) > 0:
		return inFile, true
	}
	return callersOfFile, false
}

// Has reports whether a file was read.
func (m *Map) Has(path string) bool { return m.code.byPath[path] != nil }

// Defines returns the files that define a function, or nothing if so many do
// that the name says little.
func (m *Map) Defines(name string) []string {
	const maxNamesakes = 3
	var paths []string
	for _, fn := range m.code.byName[name] {
		paths = appendNew(paths, fn.file.path)
	}
	if len(paths) > maxNamesakes {
		return nil
	}
	return paths
}

// A Twin is a function that makes nearly the same calls as another.
type Twin struct {
	Place
	Name, Of string
	likeness float64
}

// Twins returns the functions of the same shape as some in a file, most alike
// first. A fix to one is often owed to the other.
func (m *Map) Twins(path string, functions []string) []Twin {
	const leastCalls, leastLikeness, commonCall = 4, 0.6, 300
	f := m.code.byPath[path]
	if f == nil {
		return nil
	}
	var twins []Twin
	for _, fn := range f.functions {
		names := fn.called()
		if !slices.Contains(functions, fn.Name) || len(names) < leastCalls {
			continue
		}
		shared, common := map[*function]int{}, 0
		for _, name := range names {
			if callers := m.code.callers[name]; len(callers) > commonCall {
				common++
			} else {
				for _, other := range callers {
					shared[other]++
				}
			}
		}
		for other, n := range shared {
			if n < leastCalls || other.file.lang != f.lang || slices.Contains(functions, other.Name) && other.file == f {
				continue
			}
			if likeness := float64(n) / float64(max(len(names)+len(other.called())-n-2*common, n)); likeness >= leastLikeness {
				twins = append(twins, Twin{other.place(), other.Name, fn.Name, likeness})
			}
		}
	}
	slices.SortFunc(twins, func(a, b Twin) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Of, b.Of))
	})
	return twins
}

// called returns the names that a function calls, each once.
func (fn *function) called() []string {
	names := make([]string, len(fn.calls))
	for i, c := range fn.calls {
		names[i] = c.name
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Named returns the file whose path ends in a name, if only one does.
func (m *Map) Named(name string) []string {
	var paths []string
	for _, f := range m.code.files {
		if f.path == name || strings.HasSuffix(f.path, "/"+name) {
			paths = append(paths, f.path)
		}
	}
	if len(paths) > 1 {
		return nil
	}
	return paths
}

// Handler returns the file and the name of the function that handles an entry point.
func (e *Entry) Handler() (path, function string) {
	if len(e.own) == 0 {
		return e.At.Path, ""
	}
	return e.own[0].file.path, e.own[0].Name
}
