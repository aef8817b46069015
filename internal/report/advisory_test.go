package report

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/vuln"
)

func TestAmendmentKeepsWhatTheAdvisoryHas(t *testing.T) {
	server := github.Vulnerability{Package: github.Package{Ecosystem: "go", Name: "server"}, Affected: "< 2"}
	client := github.Vulnerability{Package: github.Package{Ecosystem: "npm", Name: "client"}, Affected: "< 3"}
	finder := github.Credit{Login: "Finder", Type: "finder"}
	advisory := github.Advisory{Vulnerabilities: []github.Vulnerability{server, client}, Credits: []github.Credit{finder}}
	patched := client
	patched.Patched = "3.0"
	for name, test := range map[string]struct {
		amendment Amendment
		want      github.AdvisoryUpdate
	}{
		"a severity alone": {Amendment{Severity: vuln.High}, github.AdvisoryUpdate{Severity: vuln.High}},
		"a known credit":   {Amendment{Credits: []string{"finder"}}, github.AdvisoryUpdate{}},
		"a new credit": {
			Amendment{Credits: []string{"reporter"}},
			github.AdvisoryUpdate{Credits: []github.Credit{finder, {Login: "reporter", Type: "reporter"}}},
		},
		"the second package": {
			Amendment{Affected: cases.Affected{Package: "client", Patched: "3.0"}},
			github.AdvisoryUpdate{Vulnerabilities: []github.Vulnerability{server, patched}},
		},
	} {
		if diff := cmp.Diff(test.want, test.amendment.applyTo(advisory)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestDueTimeFollowsTheEmbargoUnlessAPersonSetIt(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, time.March, n, 0, 0, 0, 0, time.UTC) }
	for due, want := range map[time.Time]time.Time{day(3): day(30), day(5): day(5)} {
		c := &cases.Case{Due: due, Report: &cases.Report{RespondBy: day(3), Embargo: day(20)}}
		if SetEmbargo(c, day(25), cases.Docket); !c.Due.Equal(due) {
			t.Errorf("before a response, an embargo moved %s to %s", due, c.Due)
		}
		Responded(c, day(2))
		if SetEmbargo(c, day(30), cases.Docket); !c.Due.Equal(want) {
			t.Errorf("from %s it is due at %s, want %s", due, c.Due, want)
		}
		if events := Responded(c, day(4)); events != nil || !c.Report.Responded.Equal(day(2)) {
			t.Errorf("a second response counts as the first: %+v", c.Report)
		}
	}
}
