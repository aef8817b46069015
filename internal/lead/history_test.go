package lead_test

import (
	"slices"
	"testing"

	"docket/internal/fork"
	"docket/internal/lead"
)

func TestUnder(t *testing.T) {
	history := &lead.History{
		Fixes: []lead.Fix{{Score: 1, Files: []lead.File{{Path: "lib/a.c"}}}, {Score: 2, Files: []lead.File{{Path: "library/a.c"}}}},
		Fork:  &lead.Fork{Findings: []fork.Finding{{Score: 3, Match: fork.Match{Sites: []fork.Site{{}, {Fork: &fork.Place{Path: "lib/b.c"}}}}}}},
	}
	for path, want := range map[string][]float64{"": {1, 2, 3}, "./lib/": {1, 3}, "library/a.c": {2}, "li": nil} {
		var got []float64
		part := history.Under(path)
		for _, fix := range part.Fixes {
			got = append(got, fix.Score)
		}
		for _, finding := range part.Fork.Findings {
			got = append(got, finding.Score)
		}
		if !slices.Equal(got, want) {
			t.Errorf("under %q: got %v, want %v", path, got, want)
		}
	}
}
