package desk

import (
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/scope"
	"docket/internal/vuln"
)

// A Judgement is what a scope profile makes of one record.
type Judgement struct {
	ID      string `json:"id,omitempty"`
	Profile string `json:"profile"`
	scope.Verdict
}

// Judge classifies a record by the shape of its flaw. It stores nothing.
func Judge(profile *scope.Profile, r *vuln.Record) Judgement {
	return Judgement{ID: r.ID, Profile: profile.Name(), Verdict: profile.Judge(r)}
}

// JudgeText is [Judge] for a flaw that has no record.
func JudgeText(profile *scope.Profile, description string, cwes []string) (Judgement, error) {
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
	return Judge(profile, r), nil
}
