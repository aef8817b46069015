package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/vuln"
)

// feedOverlap is how far a read reaches back before the time it is given,
// since a change can become visible some time after its timestamp.
const feedOverlap = 6 * time.Hour

// An AdvisoryFeed reads the advisories that GitHub has reviewed for its global
// database. The unreviewed ones, copies of NVD's records, are left out.
type AdvisoryFeed struct {
	client *Client
}

// Advisories returns the global advisory database as a feed. It needs no token.
func (c *Client) Advisories() *AdvisoryFeed { return &AdvisoryFeed{c} }

// Name returns the feed's name in a configuration.
func (*AdvisoryFeed) Name() string { return string(vuln.GHSA) }

// Read yields the advisories that changed since a time, withdrawn ones
// included, or all of them for the zero time. It goes from old to new and each
// page moves Covered on, so a read that a rate limit ends is not lost.
func (f *AdvisoryFeed) Read(ctx context.Context, since time.Time) iter.Seq2[vuln.Batch, error] {
	return func(yield func(vuln.Batch, error) bool) {
		read := feedRead{end: f.client.now(), seen: make(map[advisoryVersion]bool)}
		// GitHub does not promise that the plain list has the withdrawn ones.
		// They come first, so that what a later batch covers includes them.
		for _, withdrawn := range []bool{true, false} {
			for p, err := range pages[jsontext.Value](ctx, f.client, feedRequest(since, withdrawn)) {
				if err != nil {
					yield(vuln.Batch{}, err)
					return
				}
				batch, reached := read.batch(p)
				if !withdrawn && reached.After(since) {
					batch.Covered = reached
				}
				if !yield(batch, nil) {
					return
				}
			}
		}
	}
}

func feedRequest(since time.Time, withdrawn bool) request {
	query := filters(map[string]string{"type": "reviewed", "sort": "updated", "direction": "asc"})
	if !since.IsZero() {
		query.Set("modified", ">="+timestamp(since.Add(-feedOverlap)))
	}
	if withdrawn {
		query.Set("is_withdrawn", "true")
	}
	return request{action: "read GitHub's advisory database", path: []string{"advisories"}, query: query}
}

// A feedRead is the state of one pass over the feed.
type feedRead struct {
	// end is when the pass began, by the slower of our clock and the server's.
	// What changes later may be missed, so no batch covers it.
	end  time.Time
	seen map[advisoryVersion]bool // of withdrawn advisories, which both lists may have
	done int64
}

type advisoryVersion struct {
	id       string
	modified int64
}

// batch converts a page, and returns the time up to which its list has been read.
func (r *feedRead) batch(p page[jsontext.Value]) (batch vuln.Batch, reached time.Time) {
	if p.date.Before(r.end) {
		r.end = p.date
	}
	for _, raw := range p.Value {
		r.done++
		advisory, err := decodeGlobal(raw)
		if err != nil {
			where := cmp.Or(advisory.ID, fmt.Sprintf("advisory %d", r.done))
			batch.Problems = append(batch.Problems, vuln.Problem{Where: "ghsa: " + where, Cause: err.Error()})
			continue
		}
		// The next page may have more from the same second.
		reached = advisory.Updated.Add(-time.Second)
		record := advisory.record()
		if record.Rejected {
			version := advisoryVersion{record.ID, record.Modified.Unix()}
			if r.seen[version] {
				continue
			}
			r.seen[version] = true
		}
		batch.Records = append(batch.Records, record)
	}
	batch.Done = r.done
	if p.last || reached.After(r.end) {
		reached = r.end
	}
	return batch, reached
}

// A globalAdvisory is an entry of the global database.
type globalAdvisory struct {
	ID          string `json:"ghsa_id"`
	CVE         string `json:"cve_id"`
	URL         string `json:"html_url"`
	Summary     string `json:"summary"`
	Description string `json:"description"`
	Rating      string `json:"severity"`
	Scores      Scores `json:"cvss_severities"`
	// OldScore is all that older Enterprise Servers give.
	OldScore    Score `json:"cvss"`
	Identifiers []struct {
		Value string `json:"value"`
	} `json:"identifiers"`
	CWEs []struct {
		ID string `json:"cwe_id"`
	} `json:"cwes"`
	Vulnerabilities []Vulnerability `json:"vulnerabilities"`
	References      []string        `json:"references"`
	Published       time.Time       `json:"published_at"`
	Updated         time.Time       `json:"updated_at"`
	Withdrawn       time.Time       `json:"withdrawn_at"`
}

// decodeGlobal returns, with an error, the fields that came before the fault.
func decodeGlobal(raw []byte) (globalAdvisory, error) {
	var advisory globalAdvisory
	if err := decode(raw, &advisory); err != nil {
		return advisory, err
	}
	if strings.TrimSpace(advisory.ID) == "" {
		return advisory, errors.New("it has no id")
	}
	return advisory, nil
}

func (a globalAdvisory) record() vuln.Record {
	a.Scores.V3 = cmp.Or(a.Scores.V3, a.OldScore)
	r := vuln.Record{
		ID:          vuln.CanonicalID(a.ID),
		Format:      vuln.GHSA,
		Summary:     strings.TrimSpace(a.Summary),
		Description: strings.TrimSpace(a.Description),
		References:  appendNew(nil, append([]string{a.URL}, a.References...)...),
		CVSS:        a.Scores.CVSS(),
		Severity:    severityOf(a.Scores.CVSS(), a.Rating),
		Published:   a.Published,
		Modified:    slices.MaxFunc([]time.Time{a.Published, a.Updated, a.Withdrawn}, time.Time.Compare),
		Rejected:    !a.Withdrawn.IsZero(),
	}
	r.Aliases = appendNew(nil, vuln.CanonicalID(a.CVE))
	for _, identifier := range a.Identifiers {
		if alias := vuln.CanonicalID(identifier.Value); alias != r.ID {
			r.Aliases = appendNew(r.Aliases, alias)
		}
	}
	for _, v := range a.Vulnerabilities {
		r.Products = appendNew(r.Products, v.Package.Name)
	}
	var cwes []string
	for _, cwe := range a.CWEs {
		cwes = append(cwes, cwe.ID)
	}
	r.CWEs = parseCWEs(cwes)
	return r
}

// appendNew appends the items that are neither empty nor in the list.
func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
