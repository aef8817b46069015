package feed

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/vuln"
)

// osvMembers leaves out "upstream" and "related": those name other flaws.
type osvMembers struct {
	SchemaVersion scalar                 `json:"schema_version"`
	Summary       string                 `json:"summary"`
	Details       string                 `json:"details"`
	Aliases       oneOrMany[string]      `json:"aliases"`
	Modified      date                   `json:"modified"`
	Withdrawn     scalar                 `json:"withdrawn"`
	Severity      oneOrMany[osvSeverity] `json:"severity"`
	Specific      osvSpecific            `json:"database_specific"`
}

type osvAffected struct {
	Package struct {
		Name scalar `json:"name"`
	} `json:"package"`
	Severity oneOrMany[osvSeverity] `json:"severity"`
}

// An osvSeverity is a CVSS vector or a word, bare or as an object's score.
type osvSeverity struct {
	Score scalar `json:"score"`
}

func (s *osvSeverity) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return s.Score.UnmarshalJSONFrom(dec)
	}
	type object osvSeverity
	return json.UnmarshalDecode(dec, (*object)(s))
}

// osvSpecific has no schema, so a member of another shape is no fault.
type osvSpecific struct {
	CWEs     ifReadable[cweList] `json:"cwe_ids"`
	Severity ifReadable[string]  `json:"severity"`
}

// ifReadable holds the zero value where the JSON is no T.
type ifReadable[T any] struct{ value T }

func (r *ifReadable[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	text, err := dec.ReadValue()
	var value T
	if err == nil && json.Unmarshal(text, &value) == nil {
		r.value = value
	}
	return err
}

// isOSV asks for more than the id and date that the schema requires, since the
// stubs in an index have those too and must not replace whole records.
func (doc *document) isOSV() bool {
	return doc.Summary != "" || doc.Details != "" || doc.SchemaVersion != "" || doc.Affected != nil || doc.Withdrawn.isSet()
}

func (b *builder) fromOSV(doc *document) {
	b.identify(vuln.OSV, doc.ID)
	// The text is Markdown, in whose code samples an HTML entity is meant as typed.
	b.Summary, b.Description = cleanText(doc.Summary), cleanText(doc.Details)
	b.CWEs = slices.Concat(doc.Specific.CWEs.value.ids, doc.CWEs.ids)
	b.Rejected = doc.Withdrawn.isSet()
	if !b.textOnly {
		b.addOSVDetails(doc)
	}
}

// addOSVDetails adds the members that a plain record may borrow from OSV.
func (b *builder) addOSVDetails(doc *document) {
	b.Published, b.Modified = b.parseDate(doc.Published), b.parseDate(doc.Modified)
	b.addAliases(doc.Aliases)
	b.addReferences(doc.References)
	b.Severity, _ = vuln.ParseSeverity(doc.Specific.Severity.value)
	b.offerSeverities(doc.Severity, true)
	for _, affected := range doc.Affected {
		b.addProduct("", string(affected.Package.Name))
		b.offerSeverities(affected.Severity, false)
	}
}

// addAliases sorts the aliases, so that their order is no change to a record.
func (b *builder) addAliases(aliases []string) {
	for _, entry := range aliases {
		for alias := range strings.SplitSeq(entry, ",") {
			// A placeholder would join every record that has it into one case.
			if alias = vuln.CanonicalID(cleanName(alias)); alias != b.ID && checkID(alias) == nil {
				b.Aliases = append(b.Aliases, alias)
			}
		}
	}
	slices.Sort(b.Aliases)
	b.Aliases = slices.Compact(b.Aliases)
}

func (b *builder) offerSeverities(severities []osvSeverity, primary bool) {
	for _, s := range severities {
		if rating, ok := vuln.ParseSeverity(string(s.Score)); ok {
			b.Severity = max(b.Severity, rating)
		} else if scored, ok := ScoreVector(string(s.Score)); ok {
			b.offerScore(scored, primary)
		}
	}
}
