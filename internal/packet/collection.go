// Package packet turns findings into a review packet, and into cases.
//
// A [Collection] gathers findings from a workspace, from SARIF files or from the
// ledger. [Compile] makes of it the one model that package render writes in every
// format, and [Store] mirrors it in the ledger.
package packet

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"strconv"
	"sync"

	"docket/internal/cases"
	"docket/internal/packet/fold"
	"docket/internal/packet/workspace"
)

// A Collection holds each bug once, with an account of all that was read. Its
// zero value is empty.
type Collection struct {
	// Beside names the files that are imported together with this collection's.
	// [Store] takes them for scans of other parts, unless they share a result.
	Beside []string

	// folder holds the workspace, and root is where the names of sources start.
	folder, root string
	// review is nil without a workspace.
	review  *workspace.State
	trend   []fold.Point
	entries []*Entry
	sources []*source
	// byID holds at least the findings that chains name.
	byID map[string]*Entry
	// scanned holds the results of scanners by key.
	scanned map[string]*Entry

	totals   Totals
	scope    []string
	failures []string
	oddities []workspace.Remark
	// date is that of the newest thing read, if any has one.
	date string
}

// A source is a workspace, or one scanner's view of one category.
type source struct {
	name string
	// digest tells one scan, or one pass of a review, from the next.
	digest string
	// file holds a scan.
	file string
	// A workspace is edited in place, while a scan that was seen holds nothing new.
	editable bool
	// failed means that a finding's absence says nothing.
	failed bool
}

func (c *Collection) fail(name, why string) { c.failures = append(c.failures, name+": "+why) }

// An Entry is one bug.
type Entry struct {
	// ShortID, such as F-7K2M9QXA, derives from the id under which the bug was
	// first seen.
	ShortID string  `json:"short_id"`
	Section Section `json:"section,omitempty"`
	State   State   `json:"state,omitempty"`
	*cases.Finding

	Parts []Part `json:"constituents,omitempty"`
	// Cautions qualify the patch.
	Cautions []string `json:"cautions,omitempty"`
	// DiffAltered is set if redaction changed the diff, which then does not apply.
	DiffAltered bool `json:"diff_altered,omitzero"`

	// Case is zero unless the ledger has the finding.
	Case     cases.ID        `json:"case,omitzero"`
	Owner    string          `json:"owner,omitempty"`
	Decision *cases.Decision `json:"decision,omitzero"`
}

// A Part is a finding that an exploit chain uses.
type Part struct {
	ID      string `json:"id"`
	ShortID string `json:"short_id,omitempty"`
	Status  string `json:"status"`
}

// shortID has 40 bits, in an alphabet without look-alikes.
func shortID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return "F-" + crockford().EncodeToString(sum[:5])
}

var crockford = sync.OnceValue(func() *base32.Encoding { return base32.NewEncoding("0123456789ABCDEFGHJKMNPQRSTVWXYZ") })

// freeName returns name, with a number added if it is taken.
func freeName(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = name + "-" + strconv.Itoa(n)
	}
	return free
}

// separateIDs settles a collision of short ids in favour of the older finding.
func separateIDs(entries []*Entry) {
	byAge := slices.Clone(entries)
	slices.SortStableFunc(byAge, func(a, b *Entry) int {
		return cmp.Compare(a.FirstPass, b.FirstPass)
	})
	taken := make(map[string]bool, len(entries))
	for _, e := range byAge {
		e.ShortID = freeName(e.ShortID, func(id string) bool { return taken[id] })
		taken[e.ShortID] = true
	}
}
