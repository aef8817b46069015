package packet

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"docket/internal/packet/workspace"
)

func banners(state *workspace.State, entries []*Entry, failures int) []Banner {
	var list []Banner
	if state.Halted {
		list = append(list, Banner{"WARNING — NON-AUTHORITATIVE RESULTS:",
			"The code was not frozen during this pass, and may have changed while it was read. " +
				"Every result is provisional, and an empty report proves nothing."})
	}
	if state.Dirty {
		list = append(list, Banner{"WARNING — DIRTY WORKING TREE:",
			"The code had uncommitted changes, so the commit alone will not recreate what was reviewed."})
	}
	elsewhere := func(e *Entry) bool {
		return e.Section != "" && e.Section != SectionUnconfirmed && e.Snapshot != state.Snapshot
	}
	if state.Snapshot != "" && slices.ContainsFunc(entries, elsewhere) {
		list = append(list, Banner{"WARNING — MIXED SNAPSHOTS:",
			"Some findings were discovered on a snapshot other than " + state.Snapshot + ", or record none. Their lines may have moved."})
	}
	if failures > 0 {
		list = append(list, Banner{"WARNING — INCOMPLETE INPUT:",
			english.Plural(failures, "source", "") + " failed or could not be read. Findings may be missing, so this is not a clean result."})
	}
	return list
}

// gaps says what a reader should not conclude from the packet.
func (p *Packet) gaps() []string {
	var gaps []string
	add := func(n int, text string) {
		if n > 0 {
			gaps = append(gaps, fmt.Sprintf(text, english.Plural(n, "finding", "")))
		}
	}
	carried := p.where(func(e *Entry) bool { return e.Archived })
	add(len(p.In(SectionUnconfirmed)), "Not confirmed by running the code: %s.")
	add(len(carried), "Carried from an earlier pass without a new look: %s.")
	add(len(p.Capped()), "No longer retried, having reached the retry cap: %s.")
	add(len(p.In(SectionChains)), "Exploit chains, reasoned from their parts and not run end to end: %s.")
	if n := p.Totals.NotFindings; n > 0 {
		gaps = append(gaps, "Found among the findings, but not in the form of one: "+english.Plural(n, "file", "")+".")
	}
	return append(gaps, "No source records which code was examined: the lack of a finding does not show that a part is sound.")
}

func staleSnapshot(state *workspace.State) string {
	if state.SnapshotPass == 0 || state.SnapshotPass == state.Pass {
		return ""
	}
	return fmt.Sprintf("The snapshot is stale: it was taken in pass %d, and this is pass %d.", state.SnapshotPass, state.Pass)
}
