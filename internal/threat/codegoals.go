package threat

import (
	"cmp"
	"fmt"
	"slices"

	"docket/internal/rank"
	"docket/internal/threat/document"
	"docket/internal/threat/surface"
)

// crossingGoals gives a goal to each sort of open crossing that none has reached.
func (d *drafter) crossingGoals(reached map[string]bool) []*goal {
	var goals []*goal
	byKey := map[string]*goal{}
	for _, c := range d.crossings {
		if len(c.Checks) > 0 || reached[c.id] {
			continue
		}
		key := fmt.Sprint("code goal ", c.What, c.Class, c.privileged())
		if byKey[key] == nil {
			byKey[key] = &goal{key: key, class: c.Class, asset: c.Asset}
			goals = append(goals, byKey[key])
		}
		g := byKey[key]
		g.crossings, g.entries, g.leads = append(g.crossings, c), append(g.entries, c.Entries...), append(g.leads, crossingLead(c))
	}
	var open, privileged []*goal
	for _, g := range goals {
		first := g.crossings[0]
		if g.text = first.wish(groupsOf(g.entries)); first.privileged() {
			g.text += ", with a privileged key or by misleading its holder"
			privileged = append(privileged, g)
		} else {
			open = append(open, g)
		}
	}
	return append(open, privileged...)
}

// privileged reports whether only keyholders and administrators reach a crossing.
func (c crossing) privileged() bool {
	return !slices.ContainsFunc(c.Entries, func(e *surface.Entry) bool { return e.Role != surface.Keyholder && e.Role != surface.Administrator })
}

// wish words the goal of an open crossing, and of those like it on some surfaces.
func (c crossing) wish(surfaces string) string {
	switch kind := c.Entries[0].Kind; {
	case c.Kind == surface.Call && kind == surface.Instruction:
		return "Put a program of their own in the place of one that is called by " + surfaces
	case c.Kind == surface.Call:
		return fmt.Sprintf("%s, where %s", sentence(wish(c.Class, kind.OnChain()), surfaces), c.What)
	case c.Kind == surface.Account:
		return fmt.Sprintf("Pass a wrong, forged or duplicate account to %s, among the %s", surfaces, c.What)
	case c.Class == rank.Authorization:
		return "Make a call that was meant for someone else to " + surfaces
	case kind.OnChain():
		return "Pass zero, the largest value or an inconsistent set as the arguments of " + surfaces
	}
	return sentence(wish(c.Class, false), "the parsers in "+surfaces)
}

// calleeGoals returns the goal of misbehaving as a callee, if on-chain code has any.
func (d *drafter) calleeGoals() []*goal {
	g := &goal{key: "callee goal", class: rank.Economic}
	for _, c := range d.crossings {
		if c.Kind == surface.Call && c.Entries[0].Kind.OnChain() && !c.privileged() {
			g.entries, g.asset, g.leads = append(g.entries, c.Entries...), cmp.Or(g.asset, c.Asset), append(g.leads, crossingLead(c))
		}
	}
	if len(g.entries) == 0 {
		return nil
	}
	g.entries = slices.DeleteFunc(g.entries, func(e *surface.Entry) bool { return e.Role == surface.Keyholder })
	g.text = "Bring a token that takes a fee, runs a hook, freezes or can be taken back, so that recorded amounts and true balances differ in " + groupsOf(g.entries)
	return []*goal{g}
}

// actorGoals gives a goal to each line between actors that the code draws.
func (d *drafter) actorGoals() []*goal {
	var goals []*goal
	for _, a := range d.actors {
		g := &goal{key: "actor goal " + a.name, class: rank.Authorization, asset: a.entries[0].Asset, entries: a.entries}
		calls := some(a.entries, maxSurfaces, ", ", entryName)
		switch {
		case a.role == surface.Keyholder:
			g.text = fmt.Sprintf("Obtain or get around %s, and so call %s", document.Quote(a.key), calls)
		case a.role == surface.Administrator:
			g.text = "Call, without being an administrator, " + calls
		case a.role == surface.User:
			g.text = "Name another user's object, while signed in as themselves, in " + calls
		case a.role == surface.Depositor, a.role == surface.Anyone && a.entries[0].Kind.OnChain():
			g.class, g.text = rank.Economic, "End with more value than they brought, by rounding, donation or the order of calls to "+calls
		case a.role == surface.Supplier:
			g.class, g.text = rank.DenialOfService, "Exhaust time or memory with long or deeply nested input to "+calls
		default:
			continue
		}
		goals = append(goals, g)
	}
	return goals
}
