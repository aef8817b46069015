// Package vuln describes published vulnerabilities in one form, whichever
// feed they came from.
package vuln

import (
	"strings"
	"time"
)

// A Format names the schema that a record was read from.
type Format string

// The formats that docket reads.
const (
	NVD   Format = "nvd"
	CVE5  Format = "cve5"
	GHSA  Format = "ghsa"
	OSV   Format = "osv"
	Plain Format = "plain"
)

// A Record is one source's account of one vulnerability. Its text is outside
// text: decoded, but not made safe for any destination.
type Record struct {
	// ID and Aliases are in the form that CanonicalID gives.
	ID      string   `json:"id"`
	Aliases []string `json:"aliases,omitempty"`
	Format  Format   `json:"format"`

	// Summary is a one-line title, where the source has one.
	Summary     string `json:"summary,omitempty"`
	Description string `json:"description,omitempty"`
	// CWEs is sorted and has no repeats.
	CWEs []CWE `json:"cwes,omitempty"`
	// Products names the affected products and packages, without versions.
	Products   []string `json:"products,omitempty"`
	References []string `json:"references,omitempty"`

	CVSS CVSS `json:"cvss,omitzero"`
	// Severity follows from CVSS, or else from the source's own word for it.
	Severity Severity `json:"severity,omitzero"`

	Published time.Time `json:"published,omitzero"`
	Modified  time.Time `json:"modified,omitzero"`
	// Rejected is set for a rejected CVE and for a withdrawn advisory.
	Rejected bool `json:"rejected,omitzero"`
	Disputed bool `json:"disputed,omitzero"`
	// Exploited is set where the record itself carries its KEV entry.
	Exploited Exploited `json:"exploited,omitzero"`
}

// Names returns the record's id followed by its aliases.
func (r *Record) Names() []string {
	return append([]string{r.ID}, r.Aliases...)
}

// CVSS is a base score with the vector that it came from.
type CVSS struct {
	Version string  `json:"version"`
	Vector  string  `json:"vector,omitempty"`
	Score   float64 `json:"score"`
}

// Exploited is an entry of CISA's Known Exploited Vulnerabilities catalog.
type Exploited struct {
	ID         string    `json:"id"`
	Added      time.Time `json:"added,omitzero"`
	Action     string    `json:"action,omitempty"`
	Ransomware bool      `json:"ransomware,omitzero"`
}

// EPSS is the forecast that a CVE is exploited within 30 days.
type EPSS struct {
	ID          string  `json:"id"`
	Probability float64 `json:"probability"`
	Percentile  float64 `json:"percentile"`
}

// IsCVE reports whether a canonical id is a CVE id.
func IsCVE(id string) bool { return strings.HasPrefix(id, "CVE-") }

// CanonicalID spells an id as its issuer does, however it was typed: the
// prefix in upper case, and the rest of a GHSA id in lower case.
func CanonicalID(id string) string {
	prefix, rest, found := strings.Cut(strings.TrimSpace(id), "-")
	if !found {
		return prefix
	}
	switch upper := strings.ToUpper(prefix); upper {
	case "GHSA":
		return upper + "-" + strings.ToLower(rest)
	case "CVE", "GO", "PYSEC", "RUSTSEC", "OSV":
		return upper + "-" + rest
	}
	return prefix + "-" + rest
}
