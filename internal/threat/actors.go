package threat

import (
	"slices"

	"docket/internal/threat/document"
	"docket/internal/threat/surface"
)

// noGuard ends a "must NOT" cell that the code does not back. The interview looks for it.
const noGuard = "no guard found"

// An actor is the callers of one role, and of one key.
type actor struct {
	profile
	role    surface.Role
	key     string
	entries []*surface.Entry
}

// A profile is what is said of an actor.
type profile struct{ name, trust, mustNot, assumption string }

func profileOf(e *surface.Entry) profile {
	switch {
	case e.Role == surface.Anyone && e.Kind.OnChain():
		return profile{"Permissionless user", "Untrusted", "take value or change state that is not theirs", "chooses every account and argument, and the order of calls"}
	case e.Role == surface.Anyone:
		return profile{"Network client", "Untrusted", "read or change what belongs to a user", "no check on the caller was found at these; one can lie in middleware"}
	case e.Role == surface.Depositor:
		return profile{"LP / depositor", "Untrusted", "act on the tokens or the position of another", "proves only that the tokens or the position are theirs"}
	case e.Role == surface.Keyholder:
		return profile{"Holder of " + document.Quote(e.Key), document.Unknown, "use these calls to take or freeze users' funds", "the code checks the key or role, and cannot say who has it"}
	case e.Role == surface.User:
		return profile{"Signed-in user", "Semi-trusted", "reach another user's objects, or an administrator's functions", "the caller's identity is looked at; the right to each object is a further check"}
	case e.Role == surface.Administrator:
		return profile{"Administrator", document.Unknown, "run code or read files on the host", "the code checks the role, and cannot say how far it is trusted"}
	case e.Role == surface.Operator:
		return profile{"Operator", "Trusted", "be led by a crafted file or variable to harm the host", "runs the program with their own rights"}
	}
	return profile{"Author of parsed input", "Untrusted", "stop the process, corrupt its memory, or be read two ways", "controls every byte; who passes it in is not traced"}
}

// findActors groups the entry points by who may call them, the least trusted first.
func (d *drafter) findActors() []*actor {
	var actors []*actor
	byName := map[string]*actor{}
	for _, e := range d.Surface.Entries {
		p := profileOf(e)
		if byName[p.name] == nil {
			byName[p.name] = &actor{profile: p, role: e.Role, key: e.Key}
			actors = append(actors, byName[p.name])
		}
		byName[p.name].entries = append(byName[p.name].entries, e)
	}
	order := []surface.Role{surface.Anyone, surface.Depositor, surface.Supplier, surface.User, surface.Keyholder, surface.Administrator, surface.Operator}
	slices.SortStableFunc(actors, func(a, b *actor) int { return slices.Index(order, a.role) - slices.Index(order, b.role) })
	return actors
}

func (d *drafter) writeActors() {
	const listed = 20
	d.begin(document.Actors, "Who can reach the code. An entry point stands under the check that was found on its caller; `bootstrap/surface.json` lists them all.")
	row := func(p profile, can string) {
		d.doc.Add(document.Actors, document.Row, "actor "+p.name, p.name, p.trust, can, p.mustNot, p.assumption)
	}
	for _, a := range d.actors {
		p := a.profile
		if gate := a.entries[0].Gate; gate != nil {
			p.assumption += ": " + document.Quote(gate.Text) + " " + cite(gate.Place)
		}
		p.mustNot += " — " + d.restraint(a)
		row(p, some(a.entries, listed, "<br>", func(e *surface.Entry) string { return entryName(e) + " " + cite(e.At) }))
	}
	at := func(c surface.Check) string { return document.Quote(c.Text) + " " + cite(c.Place) }
	if programs := d.Surface.Programs; len(programs) > 0 {
		row(profile{"Upgrade authority", document.Unknown, "replace the code without notice — " + noGuard, "it is set on chain, and not in this code"},
			"replace "+some(programs, listed, "<br>", at))
	}
	if oracles := d.Surface.Oracles; len(oracles) > 0 {
		row(profile{"Oracle", "Trusted-external", "have a stale or moved price accepted — " + noGuard, "it reports a true and fresh price"},
			"set the price read by "+some(oracles, listed, "<br>", at))
	}
	callees := slices.DeleteFunc(slices.Clone(d.crossings), func(c crossing) bool { return c.Kind != surface.Call || !c.Entries[0].Kind.OnChain() })
	if len(callees) > 0 {
		row(profile{"CPI callee", "Trusted-external", "move another amount than was asked, or call back — " + noGuard, "it is the program that was meant, and behaves as a plain token does"},
			"run during "+some(callees, listed, "<br>", func(c crossing) string { return c.id + " " + cite(c.At) }))
	}
}

// restraint says what in the code keeps an actor from what it must not do.
func (d *drafter) restraint(a *actor) string {
	if a.role == surface.Depositor {
		return "guard at " + cite(a.entries[0].Gate.Place)
	}
	if a.role == surface.Supplier || a.role == surface.Anyone && a.entries[0].Kind.OnChain() {
		var ids []string
		for _, c := range d.crossings {
			if len(c.Checks) > 0 && slices.Contains(a.entries, c.Entries[0]) {
				ids = append(ids, c.id)
			}
		}
		if len(ids) > 0 {
			return "guards in " + some(ids, 6, ", ", same)
		}
	}
	return noGuard
}
