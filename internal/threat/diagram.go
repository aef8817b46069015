package threat

import (
	"fmt"
	"slices"
	"strings"

	"docket/internal/threat/document"
	"docket/internal/threat/surface"
)

// diagram draws each actor, the entry points open to it, and what lies behind them.
func (d *drafter) diagram() string {
	const maxActors = 12
	var outside, inside, edges []string
	nodes := map[string]string{}
	node := func(group *[]string, open, label, closing string) string {
		if nodes[open+label] == "" {
			nodes[open+label] = fmt.Sprintf("n%d", len(nodes)+1)
			*group = append(*group, fmt.Sprintf(`    %s%s"%s"%s`, nodes[open+label], open, label, closing))
		}
		return nodes[open+label]
	}
	edge := func(from, arrow, to string) {
		if line := fmt.Sprintf("  %s %s %s", from, arrow, to); !slices.Contains(edges, line) {
			edges = append(edges, line)
		}
	}
	for _, a := range d.actors[:min(len(d.actors), maxActors)] {
		who := node(&outside, "([", label(document.Plain(a.name)), "])")
		door := node(&inside, "[", some(a.entries, 4, "<br>", func(e *surface.Entry) string { return label(e.Name) }), "]")
		open := 0
		for _, c := range d.crossings {
			switch reaches := slices.ContainsFunc(c.Entries, func(e *surface.Entry) bool { return profileOf(e).name == a.name }); {
			case reaches && c.Kind == surface.Call:
				edge(door, "-.->", node(&outside, "[[", label(c.What), "]]"))
			case reaches && len(c.Checks) == 0:
				open++
			}
		}
		if open > 0 {
			edge(who, fmt.Sprintf(`==>|"%d unvalidated"|`, open), door)
		} else {
			edge(who, "-->", door)
		}
		for _, e := range a.entries[:min(len(a.entries), 4)] {
			if e.Asset != "" {
				edge(door, "-->", node(&inside, "[(", label(e.Asset), ")]"))
			}
		}
	}
	lines := slices.Concat([]string{"```mermaid", "flowchart LR", `  subgraph outside["Outside"]`}, outside,
		[]string{"  end", `  subgraph inside["This code"]`}, inside, []string{"  end"}, edges, []string{"```"})
	return strings.Join(lines, "\n")
}

// label spells outside text for a quoted Mermaid label. All but letters, digits
// and a few signs become entity codes, so no markup, directive or link survives.
func label(text string) string {
	const maxRunes = 60
	var out strings.Builder
	for i, r := range []rune(document.Plain(document.Quote(text))) {
		switch {
		case i == maxRunes:
			return out.String() + "…"
		case r >= 'a' && r <= 'z', r >= 'A' && r <= 'Z', r >= '0' && r <= '9', strings.ContainsRune(" _.,/", r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
