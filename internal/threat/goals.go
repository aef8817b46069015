package threat

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"docket/internal/escape"
	"docket/internal/rank"
	"docket/internal/redact"
	"docket/internal/threat/document"
	"docket/internal/threat/surface"
)

const (
	// maxSurfaces is how many surfaces a goal names before it names their shared code.
	maxSurfaces = 3
	maxLeads    = 4
	maxCited    = 8
)

// A goal is what an attacker wants on one surface, by one class of weakness, of one asset.
type goal struct {
	key, text, asset string
	class            rank.Class
	entries          []*surface.Entry
	crossings        []crossing
	evidence         []Evidence
	leads            []Lead
}

// wish words a goal so that it still stands once each instance is patched.
func wish(class rank.Class, onChain bool) string {
	switch {
	case !onChain:
	case class == rank.Authorization:
		return "get a false account, or a caller without the right, accepted by"
	case class == rank.Concurrency:
		return "call back in, while state is half updated, during"
	case class == rank.DenialOfService:
		return "lock funds, or make others' calls fail, in"
	}
	return cmp.Or(map[rank.Class]string{
		rank.Arithmetic:         "gain from an overflow, a truncation or the direction of rounding in",
		rank.Authentication:     "be taken for someone else, or keep a credential past its end, in",
		rank.Authorization:      "read or change what they have no right to through",
		rank.Concurrency:        "win a race between a check and its use in",
		rank.CrossSiteScripting: "run a script in another user's browser through",
		rank.Cryptography:       "forge or predict a protected value, or weaken its protection, in",
		rank.DenialOfService:    "stop or stall the service with crafted input to",
		rank.Deserialization:    "have objects of their choice built by",
		rank.Economic:           "take more value than they are owed from",
		rank.InformationLeak:    "learn secrets or other users' data from",
		rank.Injection:          "have their text run as a command, a query or a header through",
		rank.MemorySafety:       "read or write out of bounds through",
		rank.PathTraversal:      "reach a file outside the intended folder through",
		rank.RequestForgery:     "have a request or a redirect made on their behalf through",
		rank.RequestSmuggling:   "have one message read in two ways by",
		rank.Validation:         "have a value or a state that was not foreseen accepted by",
	}[class], "break an assumption that earlier changes had to restore in")
}

// findGoals returns the goals with evidence, in the order of review, and then
// those that rest on the code alone.
func (d *drafter) findGoals() []*goal {
	goals := d.evidenceGoals()
	reached := map[string]bool{}
	for _, g := range goals {
		for _, c := range g.crossings {
			reached[c.id] = true
		}
	}
	goals = slices.Concat(goals, d.crossingGoals(reached), d.actorGoals(), d.calleeGoals())
	if len(goals) == 0 || len(goals[len(goals)-1].evidence) > 0 {
		goals = append(goals, &goal{key: "goal unknown", class: rank.Unknown, text: "Reach the code by a way that this draft did not find"})
	}
	return goals
}

// evidenceGoals clusters the evidence by surface, class and asset.
func (d *drafter) evidenceGoals() []*goal {
	var goals []*goal
	byKey := map[string]*goal{}
	evidence := slices.Clone(d.Evidence)
	slices.SortStableFunc(evidence, func(a, b Evidence) int { return cmp.Compare(b.Weight, a.Weight) })
	for _, ev := range evidence {
		ev.Sites = d.today(ev.Sites)
		entries, name := d.surfaceOf(ev)
		if len(entries) == 0 {
			d.unmapped = append(d.unmapped, ev)
			continue
		}
		class := cmp.Or(ev.Class, rank.Unknown)
		asset := d.assetOf(class, entries[0])
		key := fmt.Sprint("goal ", name, class, asset)
		g := byKey[key]
		if g == nil {
			g = &goal{key: key, class: class, asset: asset, text: sentence(wish(class, entries[0].Kind.OnChain()), name)}
			goals, byKey[key] = append(goals, g), g
		}
		g.evidence, g.entries = append(g.evidence, ev), append(g.entries, entries...)
	}
	slices.SortStableFunc(goals, func(a, b *goal) int { return cmp.Compare(b.weight(), a.weight()) })
	shown, total := 0, len(goals)
	goals = slices.DeleteFunc(goals, func(g *goal) bool {
		shown++
		return shown > max(d.Cap/2, 1) && !d.ids.Knows(g.key)
	})
	d.cut(total-len(goals), "evidenced goal")
	for _, g := range goals {
		d.connect(g)
	}
	return goals
}

// weight is that of the best evidence: more for a weakness that recurs, and less
// for one that has no name.
func (g *goal) weight() float64 {
	if g.class == rank.Unknown {
		return g.evidence[0].Weight * 2 / 3
	}
	return g.evidence[0].Weight + 4*float64(min(len(g.evidence), 6))
}

// today moves the sites whose files are gone to where their code is now.
func (d *drafter) today(sites []Site) []Site {
	sites = slices.Clone(sites)
	for i, site := range sites {
		candidates := []string{site.Path, site.MovedTo}
		for _, name := range site.Functions {
			if files := d.Surface.Defines(name); len(files) == 1 && path.Ext(files[0]) == path.Ext(site.Path) && strings.Contains(surface.Snake(name), "_") {
				candidates = append(candidates, files[0])
			}
		}
		if at := slices.IndexFunc(candidates, d.Surface.Has); at >= 0 {
			sites[i].Path = candidates[at]
		}
	}
	return sites
}

// assetOf returns the asset that a class of weakness threatens at an entry point,
// and adds it to the inventory if that lacks it.
func (d *drafter) assetOf(class rank.Class, e *surface.Entry) string {
	asset, ok := surface.Exposed(class)
	if !ok || e.Kind.OnChain() {
		return e.Asset
	}
	if !slices.ContainsFunc(d.assets, func(a surface.Asset) bool { return a.Name == asset.Name }) {
		asset.At = e.At
		d.assets = append(d.assets, asset)
	}
	return asset.Name
}

func sentence(wish, object string) string { return strings.ToUpper(wish[:1]) + wish[1:] + " " + object }

// surfaceOf returns the entry points that evidence bears on, and a name for them.
func (d *drafter) surfaceOf(ev Evidence) ([]*surface.Entry, string) {
	var own, callers []*surface.Entry
	var shared string
	for _, site := range ev.Sites {
		switch entries, direct := d.Surface.Reaching(site.Path, site.Functions); {
		case len(entries) == 0:
		case direct && len(own) > 0 && entries[0].Kind != surface.Instruction:
		case direct && len(callers) == 0:
			own = append(own, entries...)
		case len(own) == 0 && len(callers) == 0:
			callers, shared = entries, site.Path
		}
	}
	if len(own) == 0 && len(callers) == 0 {
		return nil, ""
	}
	entries := slices.Concat(own, callers)
	groups := surface.Groups(entries)
	slices.Sort(groups)
	switch kind := entries[0].Kind; {
	case shared != "" && (len(groups) > 1 || !kind.OnChain()):
		return entries, "the shared code in " + document.Quote(shared)
	case !kind.OnChain():
		return entries, fmt.Sprintf("the %ss in %s", kind, document.Quote(entries[0].Group))
	}
	return entries, some(groups, maxSurfaces, ", ", document.Quote)
}

// connect gives a goal the open crossings of its class on its surface, and its leads.
func (d *drafter) connect(g *goal) {
	var elsewhere []Lead
	for _, c := range d.crossings {
		switch {
		case c.Class != g.class || len(c.Checks) > 0:
		case slices.ContainsFunc(c.Entries, func(e *surface.Entry) bool { return slices.Contains(g.entries, e) }):
			g.crossings = append(g.crossings, c)
		case c.Kind == surface.Call:
			elsewhere = append(elsewhere, crossingLead(c))
		}
	}
	for _, ev := range g.evidence {
		g.leads = append(g.leads, ev.Leads...)
	}
	for _, ev := range g.evidence[:min(len(g.evidence), maxCited)] {
		for _, site := range ev.Sites[:min(len(ev.Sites), maxSurfaces)] {
			for _, twin := range d.twinsOf(site, g) {
				changedToo := func(s Site) bool { return slices.Contains(s.Functions, twin.Name) }
				if !slices.ContainsFunc(ev.Sites, changedToo) && !slices.Contains(ev.Changed, twin.Name) {
					g.leads = append(g.leads, Lead{twin.Place, fmt.Sprintf("%s makes nearly the same calls as %s, and %s names only the latter",
						document.Quote(twin.Name), document.Quote(twin.Of), ev.ID)})
				}
			}
		}
	}
	g.leads = append(g.leads, elsewhere[:min(len(elsewhere), 2)]...)
}

// twinsOf returns the two likest twins of a site, if it is in the language of a goal's surface.
func (d *drafter) twinsOf(site Site, g *goal) []surface.Twin {
	if path.Ext(site.Path) != path.Ext(g.entries[0].At.Path) {
		return nil
	}
	twins := d.Surface.Twins(site.Path, site.Functions)
	return twins[:min(len(twins), 2)]
}

func crossingLead(c crossing) Lead {
	return Lead{c.At, fmt.Sprintf("%s: %s", c.What, some(c.Names, 3, ", ", document.Quote))}
}

func (d *drafter) writeGoals(goals []*goal) {
	d.begin(document.Goals, "Goals with evidence come first. That is the order of review, and no ranking of harm. An earlier \"fixed\" is a claim until it is derived again at this commit.")
	var leads [][2]string
	for _, g := range goals {
		id := d.ids.ID("AG", g.key, g.text)
		d.doc.Add(document.Goals, document.Row, g.key, id, g.text, assetName(g.asset), g.enabledBy(), string(g.class), g.cited())
		var places []surface.Place
		for _, lead := range g.leads {
			if !slices.Contains(places, lead.Place) && len(places) < maxLeads {
				places = append(places, lead.Place)
				leads = append(leads, [2]string{id + lead.Path + lead.Why, fmt.Sprintf("%s: %s — %s", id, cite(lead.Place), lead.Why)})
			}
		}
	}
	d.doc.Say(document.Goals, fmt.Sprintf("**Leads** are code of the same shape, up to %d for a goal. They are where to look, and are not evidence.", maxLeads))
	for _, lead := range leads {
		d.doc.Add(document.Goals, document.Bullet, "lead "+lead[0], lead[1])
	}
}

func (g *goal) enabledBy() string {
	var parts []string
	for _, e := range g.entries {
		if name := profileOf(e).name; !slices.Contains(parts, name) && len(parts) < maxSurfaces {
			parts = append(parts, name)
		}
	}
	if len(parts) == 0 {
		return document.Unknown
	}
	text := fmt.Sprintf("%s, at %s %s", strings.Join(parts, "; "), entryName(g.entries[0]), cite(g.entries[0].At))
	if len(g.crossings) > 0 {
		text += "<br>" + some(g.crossings, len(g.crossings), ", ", func(c crossing) string { return c.id })
	}
	return text
}

func (g *goal) cited() string { return some(g.evidence, maxCited, "<br>", Evidence.cited) }

func (ev Evidence) cited() string {
	id := ev.ID
	if strings.Contains(id, "://") {
		id = document.QuoteWhole(id)
	}
	const maxSubject = 72
	remark := ev.Remark
	if ev.Subject != "" {
		remark += ": " + document.Quote(escape.Truncate(redact.Secrets(ev.Subject), maxSubject))
	}
	return fmt.Sprintf("%s (%s)", strings.Join(append([]string{id}, ev.Aliases...), " "), remark)
}
