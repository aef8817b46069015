package scope

import (
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/vuln"
)

// A Judgement is what a scope profile makes of one record.
type Judgement struct {
	ID      string `json:"id,omitempty"`
	Profile string `json:"profile"`
	Verdict
}

// Judgement is [Profile.Judge] with the names of the record and the profile.
func (p *Profile) Judgement(r *vuln.Record) Judgement {
	return Judgement{ID: r.ID, Profile: p.Name(), Verdict: p.Judge(r)}
}

// JudgeText is [Profile.Judgement] for a flaw that has no record.
func (p *Profile) JudgeText(description string, cwes []string) (Judgement, error) {
	if strings.TrimSpace(description) == "" {
		return Judgement{}, cases.Refuse("the description is empty")
	}
	r := &vuln.Record{Description: description}
	for _, text := range cwes {
		cwe, ok := vuln.ParseCWE(text)
		if !ok {
			return Judgement{}, cases.Refuse("%.40q is not a weakness such as CWE-78", text)
		}
		r.CWEs = append(r.CWEs, cwe)
	}
	slices.Sort(r.CWEs)
	r.CWEs = slices.Compact(r.CWEs)
	return p.Judgement(r), nil
}
