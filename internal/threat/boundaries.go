package threat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"docket/internal/threat/document"
	"docket/internal/threat/surface"
)

// A crossing is one that the document lists.
type crossing struct {
	*surface.Crossing
	id, key, title string
}

// cargo says what crosses.
func (c crossing) cargo() string { return c.What + ": " + some(c.Names, 8, ", ", document.Quote) }

// chooseCrossings numbers the crossings. Past the cap it keeps the calls out and
// those that an earlier draft had, with or without a check alike.
func (d *drafter) chooseCrossings() []crossing {
	var all []crossing
	seen := map[string]int{}
	for _, c := range d.Surface.Crossings {
		first := c.Entries[0]
		subject, title := first.Group, fmt.Sprintf("%s → %s", profileOf(first).name, groupsOf(c.Entries))
		if c.Kind == surface.Call {
			subject, title = "", groupsOf(c.Entries)+" → outside"
			if first.Kind == surface.Instruction {
				subject = c.Names[0]
			}
		}
		key := fmt.Sprint("crossing ", c.At.Path, subject, c.What, len(c.Checks) > 0)
		seen[key]++
		all = append(all, crossing{Crossing: c, key: fmt.Sprint(key, seen[key]), title: title})
	}
	byNeed := slices.Clone(all)
	need := func(c crossing) int {
		switch {
		case d.ids.Knows(c.key):
			return 0
		case c.Kind == surface.Call:
			return 1
		case c.Entries[0].Kind != surface.Parser:
			return 2
		}
		return 3
	}
	slices.SortStableFunc(byNeed, func(a, b crossing) int { return cmp.Compare(need(a), need(b)) })
	taken, kept := map[bool]int{}, map[string]bool{}
	for _, c := range byNeed {
		taken[len(c.Checks) > 0]++
		kept[c.key] = taken[len(c.Checks) > 0] <= d.Cap || need(c) == 0
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(c crossing) bool { return !kept[c.key] })
	for i, c := range chosen {
		chosen[i].id = d.ids.ID("TB", c.key, c.title, c.cargo())
	}
	d.cut(len(all)-len(chosen), "crossing")
	return chosen
}

// cut records that a list leaves out some rows.
func (d *drafter) cut(n int, noun string) {
	if n > 0 {
		d.cuts = append(d.cuts, english.Plural(n, noun, ""))
	}
}

// groupsOf names the surfaces of some entry points.
func groupsOf(entries []*surface.Entry) string {
	return some(surface.Groups(entries), 3, ", ", document.Quote)
}

func (d *drafter) writeBoundaries() {
	d.begin(document.Boundaries, "Where data or control changes hands. "+document.Unvalidated+" means that no check was recognised, not that there is none. CPI stands for any call out.")
	for _, c := range d.crossings {
		validated := document.Unvalidated
		if len(c.Checks) > 0 {
			validated = some(c.Checks, 4, "<br>", func(check surface.Check) string { return document.Quote(check.Text) + " " + cite(check.Place) })
		}
		d.doc.Add(document.Boundaries, document.Row, c.key, c.id, c.title, string(c.Kind), cite(c.At),
			c.cargo(), validated)
	}
	d.doc.Add(document.Boundaries, document.Prose, "", "")
	d.doc.Add(document.Boundaries, document.Diagram, "diagram", d.diagram())
}
