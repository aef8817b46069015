package guard

import (
	"bytes"
	"slices"

	"docket/internal/patch"
	"docket/internal/symbols"
)

// A Scanner finds guards. It keeps its buffers between files, and serves one
// goroutine at a time.
type Scanner struct {
	set           *Set
	vocabularies  map[symbols.Language]*vocabulary
	differ        patch.Differ
	edits         []patch.Edit
	regions       []region
	before, after reader
}

// NewScanner returns a scanner for the set's rules.
func (s *Set) NewScanner() *Scanner {
	return &Scanner{set: s, vocabularies: map[symbols.Language]*vocabulary{}}
}

// vocabulary returns nil for a file of no known language.
func (s *Scanner) vocabulary(path string) *vocabulary {
	lang := symbols.LanguageOf(path)
	if lang != symbols.Unknown && s.vocabularies[lang] == nil {
		s.vocabularies[lang] = &vocabulary{s.set.rules[lang](), map[string]*meaning{}}
	}
	return s.vocabularies[lang]
}

// List returns the guards of a file, in order.
func (s *Scanner) List(path string, content []byte) []Guard {
	v := s.vocabulary(path)
	if v == nil {
		return nil
	}
	r := &s.after
	r.open(v, content)
	r.seek(0)
	r.advance(len(content))
	var guards []Guard
	for _, seen := range r.appendGuards(nil) {
		if seen.Weight > 0 {
			r.describe(seen, path)
			guards = append(guards, seen.Guard)
		}
	}
	return guards
}

// Compare reads one change to the file at path. An absent side is empty. For a
// file of no known language it counts lines only.
func (s *Scanner) Compare(path string, before, after []byte) FileChange {
	edits := s.differ.Diff(before, after)
	s.edits = edits
	change := FileChange{Path: path}
	change.Added, change.Removed = patch.Count(edits)
	v := s.vocabulary(path)
	if v == nil || len(edits) == 0 {
		return change
	}
	s.before.open(v, before)
	s.after.open(v, after)
	change.Functions = s.touchedFunctions(edits)

	var sightings []*sighting
	s.regions = s.appendRegions(s.regions[:0], edits)
	for rest := s.regions; len(rest) > 0; {
		var g region
		g, rest = s.read(rest)
		n := len(sightings)
		sightings = s.before.appendGuards(sightings)
		old := len(sightings)
		sightings = s.after.appendGuards(sightings)
		for i := n; i < len(sightings); i++ {
			seen := sightings[i]
			seen.site, seen.isNew, seen.bulk = g.old.start, i >= old, g.old.changed
			if seen.isNew {
				seen.bulk = g.new.changed
			}
		}
		// Within the region first, so that what remains has the right line.
		sightings = sightings[:n+len(cancel(sightings[n:]))]
	}
	change.sightings = cancel(sightings)
	slices.SortFunc(change.sightings, func(a, b *sighting) int { return a.shown.from - b.shown.from })
	for _, seen := range change.sightings {
		if seen.isNew {
			s.after.describe(seen, path)
		} else {
			s.before.describe(seen, path)
		}
	}
	return change
}

// Edits returns the changed lines that the last call of [Scanner.Compare]
// found. They are valid until the next.
func (s *Scanner) Edits() []patch.Edit { return s.edits }

// read makes both readers hold the first region. A comment or string that runs
// past its end on either side widens it, perhaps over the regions after it.
func (s *Scanner) read(regions []region) (read region, rest []region) {
	g, rest := regions[0], regions[1:]
	lead := max(s.before.lead(g.old.start), s.after.lead(g.new.start))
	s.before.seek(g.old.start - lead)
	s.after.seek(g.new.start - lead)
	for {
		over := max(s.before.advance(g.old.end), s.after.advance(g.new.end))
		switch {
		case over == 0:
			return g, rest
		case len(rest) > 0 && g.old.end+over >= rest[0].old.start:
			g, rest = g.join(rest[0]), rest[1:]
		default:
			g.old.end += over
			g.new.end += over
		}
	}
}

func (s *Scanner) touchedFunctions(edits []patch.Edit) []string {
	var names []string
	for _, e := range edits {
		r, span := &s.after, e.New
		if span.Lines == 0 {
			r, span = &s.before, e.Old
		}
		text := bytes.TrimLeft(r.src[span.Start:span.End], "\r\n")
		name := r.locator.FunctionAt(span.End - len(text))
		if name != nil && (len(names) == 0 || names[len(names)-1] != string(name)) {
			names = append(names, string(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
