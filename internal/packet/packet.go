package packet

import (
	"docket/internal/cases"
	"docket/internal/packet/fold"
	"docket/internal/packet/scrub"
	"docket/internal/vuln"
)

// A Packet is the model that every format is written from. Its text is redacted,
// but not escaped.
type Packet struct {
	Project string `json:"project,omitempty"`
	Repo    string `json:"repo,omitempty"`
	Date    string `json:"date,omitempty"`
	Pass    int    `json:"pass"`
	// Reviewed is set if the findings come from a review, and not only from scanners.
	Reviewed     bool   `json:"reviewed"`
	Target       string `json:"target_version"`
	Snapshot     string `json:"snapshot_id,omitempty"`
	Pinned       bool   `json:"snapshot_pinned"`
	SnapshotNote string `json:"snapshot_note,omitempty"`
	Cut          Cut    `json:"cut,omitzero"`

	Banners []Banner `json:"banners"`
	// Scope lists what was read, Gaps what the packet says nothing about, and
	// Failures what could not be read or did not finish.
	Scope    []string `json:"scope"`
	Gaps     []string `json:"not_covered"`
	Failures []string `json:"failures"`
	Oddities []Oddity `json:"oddities"`

	Totals     Totals       `json:"totals"`
	Risk       []RiskRow    `json:"risk"`
	Trend      []fold.Point `json:"trend"`
	Redactions scrub.Counts `json:"redactions"`
	RetryCap   int          `json:"retry_cap"`

	// Entries holds every listed finding, worst first.
	Entries []*Entry `json:"findings"`
	// Resolved holds the resolved findings of all passes, listed or not, and
	// Reversed those that were confirmed and later dismissed.
	Resolved []Brief     `json:"resolved"`
	Reversed []Brief     `json:"reversed"`
	Excluded []Exclusion `json:"excluded"`
}

// A Cut is a packet for one kind of reader. Its zero value is the whole.
type Cut struct {
	// Executive leaves out where each flaw is and how it is triggered.
	Executive bool `json:"executive,omitzero"`
	// Only names the one finding to show, by its short id, its id or its case.
	Only string `json:"only,omitempty"`
}

// A Banner is a warning that qualifies the whole packet.
type Banner struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// An Oddity is one way in which readable files break their schema.
type Oddity struct {
	Text  string   `json:"text"`
	Files []string `json:"files"`
}

// Totals accounts for everything read: Read is the sum of the others.
type Totals struct {
	// Read counts a workspace's files, scanners' results, and cases.
	Read            int `json:"read"`
	Listed          int `json:"listed"`
	ResolvedEarlier int `json:"resolved_earlier"`
	Excluded        int `json:"excluded"`
	OlderCopies     int `json:"older_copies"`
	NotFindings     int `json:"not_findings"`
	Unreadable      int `json:"unreadable"`
}

// A RiskRow counts the listed findings of one rating.
type RiskRow struct {
	Rating vuln.Severity `json:"rating"`
	Total  int           `json:"total"`
	States map[State]int `json:"states"`
}

// A Brief names a finding without its detail.
type Brief struct {
	ShortID string        `json:"short_id"`
	Title   string        `json:"title"`
	Rating  vuln.Severity `json:"rating"`
	Pass    int           `json:"pass"`
	Change  cases.Change  `json:"change,omitempty"`
	// Verified tells a verified patch from a proposed mitigation.
	Verified bool     `json:"verified,omitzero"`
	Remarks  []string `json:"remarks,omitempty"`
}

// An Exclusion holds the findings that their reporter dismissed for one reason.
type Exclusion struct {
	Reason   cases.Dismissal `json:"reason"`
	ShortIDs []string        `json:"short_ids"`
}

// A Section is the one part of the packet that shows a finding in full.
type Section string

// The sections.
const (
	SectionVerified    Section = "category-1"
	SectionProposed    Section = "category-2"
	SectionUnpatched   Section = "category-3"
	SectionChains      Section = "chains"
	SectionUnconfirmed Section = "unconfirmed"
	SectionLow         Section = "low-priority"
)

// A State says what a listed finding is waiting for.
type State string

// The states.
const (
	Unpatched   State = "no working patch"
	Proposed    State = "patch proposed"
	Verified    State = "patch verified"
	Unconfirmed State = "unconfirmed"
	// Settled means that a person closed the finding, or accepted its risk.
	Settled State = "closed or accepted"
)

// States lists them, most pressing first.
func States() []State { return []State{Unpatched, Proposed, Verified, Unconfirmed, Settled} }

// In returns the entries of a section, worst first.
func (p *Packet) In(section Section) []*Entry {
	return p.where(func(e *Entry) bool { return e.Section == section })
}

// Capped returns the unresolved entries that the review has stopped trying to reproduce.
func (p *Packet) Capped() []*Entry {
	return p.where(func(e *Entry) bool {
		return e.Attempts >= p.RetryCap && e.Standing != cases.StandingResolved
	})
}

// TopRisks returns the n worst entries in the body that nobody has settled.
func (p *Packet) TopRisks(n int) []*Entry {
	top := p.where(func(e *Entry) bool { return e.State != Settled && e.Priority != vuln.Low })
	return top[:min(n, len(top))]
}

// Changed returns the short ids of the confirmed findings with a change.
func (p *Packet) Changed(change cases.Change) []string {
	var ids []string
	if change == cases.ChangeResolved {
		for _, brief := range p.Resolved {
			if brief.Change == change {
				ids = append(ids, brief.ShortID)
			}
		}
		return ids
	}
	for _, e := range p.where(func(e *Entry) bool { return e.Change == change }) {
		ids = append(ids, e.ShortID)
	}
	return ids
}

// Tally counts the listed findings in a state.
func (p *Packet) Tally(state State) int {
	n := 0
	for _, row := range p.Risk {
		n += row.States[state]
	}
	return n
}

func (p *Packet) where(keep func(*Entry) bool) []*Entry {
	var kept []*Entry
	for _, e := range p.Entries {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}
