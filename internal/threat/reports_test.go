package threat

import (
	"slices"
	"testing"

	"docket/internal/rank"
)

func TestFindings(t *testing.T) {
	for name, findings := range map[string][]Finding{
		"report":     FindingsInText("# Audit\nERC-20 tokens\n## [H-01] Swap\nRounding favours the caller.\n3.2 OS-AMM-ADV-00 | Other\n"),
		"table":      FindingsInCSV("id,title\nH-01,Rounding\n\nOS-AMM-ADV-00,Other\n"),
		"semicolons": FindingsInCSV("Findings\nTitle;ID\nRounding, twice; H-01\nOther;OS-AMM-ADV-00\n"),
		"no header":  FindingsInCSV("H-01,Rounding\nOS-AMM-ADV-00,Other\n"),
		"list":       FindingsInJSON(`[{"ID": "H-01", "title": "Rounding"}, {"id": "OS-AMM-ADV-00"}]`),
	} {
		var ids []string
		for _, f := range findings {
			ids = append(ids, f.ID)
		}
		if !slices.Equal(ids, []string{"H-01", "OS-AMM-ADV-00"}) {
			t.Fatalf("%s: ids are %q", name, ids)
		}
		if class := classOfText(findings[0].Text); class != rank.Arithmetic {
			t.Errorf("%s: class is %s", name, class)
		}
	}
}
