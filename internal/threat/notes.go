package threat

import (
	"fmt"
	"strings"

	"docket/internal/threat/document"
	"docket/internal/threat/surface"
)

func (d *drafter) writeNotes() {
	d.begin(document.Notes, "What the draft could not settle, and what it was told without proof.")
	d.noteInherited()
	d.noteUnknowns()
	for _, design := range d.Designs {
		d.noteDesign(design)
	}
	shown := d.unmapped[:min(len(d.unmapped), max(d.Cap/4, 1))]
	for _, ev := range shown {
		where := "it names no code that is in scope"
		if len(ev.Sites) > 0 {
			where = "no entry point is seen to reach " + document.Quote(ev.Sites[0].Path)
			if !d.Surface.Has(ev.Sites[0].Path) {
				where = document.Quote(ev.Sites[0].Path) + " is not in scope at this commit"
			}
		}
		d.note("unmapped "+ev.ID, "%s — %s: %s", document.Unmapped, ev.cited(), where)
	}
	d.cut(len(d.unmapped)-len(shown), "unmapped item")
	if len(d.cuts) > 0 {
		d.note("cuts", "TRUNCATED — not listed: %s. Raise `--cap`, or narrow `--paths`.", strings.Join(d.cuts, ", "))
	}
}

func (d *drafter) note(key, format string, args ...any) {
	d.doc.Add(document.Notes, document.Bullet, "note "+key, fmt.Sprintf(format, args...))
}

// unknown notes what needs a person. Its place may be nil.
func (d *drafter) unknown(what string, at *surface.Place) {
	where := ""
	if at != nil {
		where = " @ " + cite(*at)
	}
	d.note(what, "%s — %s%s — needs manual review", document.Unknown, what, where)
}

func (d *drafter) noteInherited() {
	const start = "**Inherited code** — "
	switch in := d.Inherited; {
	case in == nil:
	case in.Checked:
		point, fixes := "at a commit that is UNKNOWN (`--import` helps to find it)", "No fix of the parent was found that applies here, which does not show that there is none."
		if in.Point != "" {
			point = "at parent@" + in.Point
		}
		if in.Missing+in.Unsure+in.Present > 0 {
			fixes = fmt.Sprintf("Of the parent's fixes and guard changes that apply here: %d missing, %d unsure, %d present; each is a lead to verify.", in.Missing, in.Unsure, in.Present)
		}
		d.note("inherited", "%sthis code left %s %s. %s A flaw that the parent had then is here too, unless it was fixed; an audit of the parent does not cover what changed since.",
			start, document.Quote(in.Parent), point, fixes)
	case in.Parent != "":
		d.note("inherited", "%s%s is named as the parent, and was not read. Which of its fixes this code lacks is %s.", start, document.Quote(in.Parent), document.Unknown)
	default:
		where := ""
		if in.Sign != nil {
			where = " at " + cite(*in.Sign)
		}
		d.note("inherited", "%sthe tree speaks of a parent, or of a source that is none of its remotes%s. If it is a fork, run again with `--parent`.", start, where)
	}
}

func (d *drafter) noteUnknowns() {
	if len(d.Surface.Entries) == 0 {
		d.unknown("how the code is reached: no instruction, contract function, route, handler, command or parser was recognised", nil)
	}
	for _, program := range d.Surface.Programs {
		d.unknown("who holds the upgrade authority of "+document.Quote(program.Text)+", and whether the deployed program is this code", &program.Place)
	}
	for _, a := range d.actors {
		first := a.entries[0]
		switch {
		case a.role == surface.Keyholder:
			d.unknown("who holds "+document.Quote(a.key)+", and whether a multisig or a timelock stands before it", &first.Gate.Place)
		case a.role == surface.Anyone && !first.Kind.OnChain():
			d.unknown("which of the network client's entry points are public by design, and which are covered by middleware", &first.At)
		case a.role == surface.Supplier:
			d.unknown("which parsers are given input from outside", &first.At)
		}
	}
	if d.Surface.ClientsSkipped {
		d.note("clients", "Out of scope — the commands and parsers of the clients beside the on-chain code. `--paths` brings them in.")
	}
	if len(d.Surface.Unread) > 0 {
		d.unknown("what is in the files that could not be read: "+some(d.Surface.Unread, 5, ", ", document.Quote), nil)
	}
}
