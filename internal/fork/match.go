package fork

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"docket/internal/filetree"
)

// A File is a file as it was before a fix and after it. An absent side is empty.
type File struct {
	Path          string
	OldPath       string // if the fix moved it
	Before, After []byte
}

// A Place is some lines of a file. They are outside text.
type Place struct {
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	Function string   `json:"function,omitempty"`
	Text     []string `json:"text,omitempty"`
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.Path, p.Line) }

// A Form says what a tree holds at a place that a fix changed.
type Form string

// The forms.
const (
	OldForm   Form = "old"
	FixedForm Form = "fixed"
	OtherForm Form = "other"  // the code around it is there, and it is like neither
	NoForm    Form = "absent" // the code around it was not found
)

// A Site is one place that a fix changed, on both sides.
type Site struct {
	Form Form `json:"form"`
	// Before and After are the parent's code before the fix and after it.
	Before Place `json:"before"`
	After  Place `json:"after"`
	// Fork is nil for [NoForm].
	Fork *Place `json:"fork,omitzero"`
}

// A Match is what the code alone says of a fix.
type Match struct {
	Status  Status   `json:"status"`
	Reasons []string `json:"reasons"`
	// Sites holds those that decided first.
	Sites []Site `json:"sites,omitempty"`
	// Plain is set if nearly all of the fix was found in just its old form, which
	// outweighs what history says.
	Plain bool `json:"-"`
}

// Thresholds, set on replayed fixes.
const (
	homeLikeness    = 0.40 // finds a site in a file of the same name
	foreignLikeness = 0.60 // finds it in another
	foreignSupport  = 0.25
	sureLikeness    = 0.80 // ends the search
	oldLean         = -0.5
	fixedLean       = 0.25
	maxSites        = 64
	maxCandidates   = 3
)

// A parsedFix is the files of a fix and its sites, largest first, ready for any tree.
type parsedFix struct {
	files []File
	sites []*site
}

func parseFix(files []File) parsedFix {
	var sites []*site
	for _, file := range files {
		sites = append(sites, newFileChange(file).sites...)
	}
	slices.SortStableFunc(sites, func(a, b *site) int { return cmp.Compare(b.weight, a.weight) })
	return parsedFix{files, sites}
}

// Match finds the places that a fix changed, and tells which form they are nearer.
func (m *Matcher) Match(ctx context.Context, fix []File) (Match, error) {
	return m.match(ctx, parseFix(fix))
}

func (m *Matcher) match(ctx context.Context, fix parsedFix) (Match, error) {
	sites := fix.sites
	if len(sites) == 0 {
		return Match{Status: NotApplicable, Reasons: []string{"it changes no code in scope, apart from comments and layout"}}, nil
	}
	t, err := m.weighSites(ctx, fix.files, sites[:min(len(sites), maxSites)])
	if err != nil {
		return Match{}, err
	}
	match := t.match()
	if match.Status == NotApplicable && slices.ContainsFunc(fix.files, func(f File) bool { return m.isUnread(f.Path) }) {
		match.Status, match.Reasons = Unsure, []string{"a file that it changed could not be read here"}
	}
	if len(sites) > maxSites {
		match.Reasons = append(match.Reasons, fmt.Sprintf("only the largest %d of its %d changes were looked for", maxSites, len(sites)))
	}
	return match, nil
}

func (m *Matcher) weighSites(ctx context.Context, fix []File, sites []*site) (t tally, err error) {
	here, sightings := m.newSearch(), make([]sighting, len(sites))
	for i, s := range sites {
		if sightings[i], err = here.find(ctx, s); err != nil {
			return t, err
		}
	}
	mixed := slices.ContainsFunc(sightings, func(seen sighting) bool { return seen.lean <= oldLean })
	before := map[string][]byte{}
	for _, file := range fix {
		before[cmp.Or(file.OldPath, file.Path)] = file.Before
	}
	unfixed := NewMatcher(filetree.FromMap(before), nil).newSearch()
	for i, s := range sites {
		// Code that the fix only moved or copied looks fixed in the unfixed parent too.
		if mixed && sightings[i].lean >= fixedLean {
			if seen, err := unfixed.find(ctx, s); err != nil {
				return t, err
			} else if seen.lean >= fixedLean {
				continue
			}
		}
		t.add(s, sightings[i])
	}
	return t, nil
}

func (m *Matcher) newSearch() search { return search{m, map[pairKey]*pairing{}} }

type pairKey struct {
	change *fileChange
	path   string
}

// A search looks for the sites of one fix.
type search struct {
	*Matcher
	pairings map[pairKey]*pairing
}

// find returns a sighting without a pairing if the code around the site is not there.
func (s search) find(ctx context.Context, target *site) (sighting, error) {
	before, after := target.change.before, target.change.after
	homes := slices.Compact([]string{after.path, before.path})
	best := s.bestOf(target, homes, sighting{})
	if best.likeness >= sureLikeness || s.StayHome && s.file(after.path) != nil {
		return target.judge(best), ctx.Err()
	}
	others, err := s.similar(ctx, after.path, maxCandidates,
		form{before.symbols, target.old}.tokens(surroundings), form{after.symbols, target.new}.tokens(surroundings))
	others = slices.DeleteFunc(others, func(file string) bool { return slices.Contains(homes, file) })
	return target.judge(s.bestOf(target, others, best)), err
}

// bestOf returns the best sighting in some files, or one that none of them beats.
func (s search) bestOf(target *site, paths []string, best sighting) sighting {
	for _, name := range paths {
		key := pairKey{target.change, name}
		if s.pairings[key] == nil {
			file := s.file(name)
			if file == nil {
				continue
			}
			s.pairings[key] = pair(target.change, file)
		}
		home := stem(name) == stem(target.change.after.path) || stem(name) == stem(target.change.before.path)
		spots := target.spots(s.pairings[key])
		if !slices.ContainsFunc(spots, func(at spot) bool { return at.mayBeat(best) && (home || at.support >= foreignSupport) }) {
			continue
		}
		seen := target.sight(s.pairings[key], spots)
		found := home && seen.likeness >= homeLikeness || seen.likeness >= foreignLikeness && seen.support >= foreignSupport
		if found && seen.rating() > best.rating() {
			best = seen
		}
	}
	return best
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// A tally weighs the sites of a fix by their forms.
type tally struct {
	sites                     []Site
	old, fixed, other, absent float64
	plain                     float64 // the part of old that leaves no doubt
}

func (t *tally) add(s *site, seen sighting) {
	shown := Site{Form: NoForm, Before: s.change.before.place(s.old), After: s.change.after.place(s.new)}
	switch {
	case seen.pairing == nil:
		// A whole file that the fix added or deleted has no surroundings to miss.
		if len(s.change.before.symbols) > 0 && len(s.change.after.symbols) > 0 {
			t.absent += s.weight
		}
	case seen.lean <= oldLean:
		shown.Form = OldForm
		t.old += s.weight
		if seen.lean < -0.9 && seen.likeness >= sureLikeness {
			t.plain += s.weight
		}
	case seen.lean >= fixedLean:
		shown.Form = FixedForm
		t.fixed += s.weight
	default:
		shown.Form = OtherForm
		t.other += s.weight
	}
	if seen.pairing != nil {
		shown.Fork = new(seen.file.place(seen.at))
	}
	t.sites = append(t.sites, shown)
}

func (t *tally) status() Status {
	found := t.old + t.fixed + t.other
	all := found + t.absent
	switch {
	case found == 0 || found < all/8:
		return NotApplicable
	case t.old > 3*t.fixed && t.old >= t.other && t.old >= all/5:
		return Missing
	case t.fixed > t.old && t.fixed >= t.other/2:
		return Present
	}
	return Unsure
}

func (t *tally) match() Match {
	m := Match{Status: t.status(), Sites: t.sites}
	m.Plain = m.Status == Missing && t.plain >= 0.7*(t.old+t.fixed+t.other+t.absent)
	order := []Form{OldForm, OtherForm, FixedForm, NoForm}
	if m.Status == Present {
		order = []Form{FixedForm, OldForm, OtherForm, NoForm}
	}
	slices.SortStableFunc(m.Sites, func(a, b Site) int { return slices.Index(order, a.Form) - slices.Index(order, b.Form) })
	for start := 0; start < len(m.Sites); {
		end := start
		for end < len(m.Sites) && m.Sites[end].Form == m.Sites[start].Form {
			end++
		}
		m.Reasons = append(m.Reasons, describe(m.Sites[start], end-start, len(m.Sites)))
		start = end
	}
	return m
}

// describe speaks of n sites of one form, by the first of them.
func describe(first Site, n, total int) string {
	share := fmt.Sprintf("%d of its %d changes", n, total)
	if total == 1 {
		share = "its one change"
	}
	switch first.Form {
	case OldForm:
		return fmt.Sprintf("%s: the old form is at %s (fixed at %s)", share, first.Fork, first.After)
	case FixedForm:
		return fmt.Sprintf("%s: the fixed form is at %s (from %s)", share, first.Fork, first.After)
	case OtherForm:
		return fmt.Sprintf("%s: the code at %s is like neither form (fixed at %s)", share, first.Fork, first.After)
	default:
		return fmt.Sprintf("%s: nothing resembles the code around %s", share, first.After)
	}
}
