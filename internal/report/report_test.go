package report_test

import (
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/report"
)

func TestLateDeliveryChangesNothing(t *testing.T) {
	ledgertest.Each(t, time.Now, func(t *testing.T, open func() *ledger.Ledger) {
		l := open()
		job := &report.Reports{Ledger: l, Settings: &config.Reports{FirstResponseDays: 3, EmbargoDays: 90}}
		start := time.Now()
		for _, step := range []struct {
			text    string
			state   github.AdvisoryState
			minute  time.Duration
			changed bool
		}{
			{"first", github.AdvisoryTriage, 0, true},
			{"second", github.AdvisoryTriage, 1, true},
			{"third", github.AdvisoryPublished, 2, true},
			{"first", github.AdvisoryTriage, 0, false},
			{"third", github.AdvisoryPublished, 2, false},
		} {
			a := github.Advisory{ID: "GHSA-2222-2222-2222", Description: step.text, State: step.state, Updated: start.Add(step.minute * time.Minute)}
			err := l.Update(t.Context(), func(tx *ledger.Tx) error {
				changed, err := job.Take(t.Context(), tx, report.Sighting{Repo: github.Repo{Owner: "acme", Name: "gateway"}, Advisory: a})
				if changed != step.changed {
					t.Errorf("%+v: changed is %t", step, changed)
				}
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		c, err := l.Case(t.Context(), 1)
		if err != nil {
			t.Fatal(err)
		}
		if c.Body != "third" || c.Report.First.Body != "first" || c.State != cases.Closed || !c.Confidential {
			t.Errorf("got %+v, first seen as %+v", c, c.Report.First)
		}
	})
}

func TestAffectedRange(t *testing.T) {
	for _, test := range []struct {
		tags          []string
		patched, want string
	}{
		{nil, "2.0", ""},
		{[]string{"nightly"}, "", ""},
		{[]string{"v1.2.0"}, "", "= 1.2.0"},
		{[]string{"tool-7_9_1", "tool-8_0_0"}, "", ">= 7.9.1, <= 8.0.0"},
		{[]string{"v1.2.0", "v1.3.0"}, "1.3.1", ">= 1.2.0, < 1.3.1"},
	} {
		if got := report.AffectedRange(&cases.Brief{History: []cases.CodeHistory{{Releases: test.tags}}}, test.patched); got != test.want {
			t.Errorf("%v, patched in %q: got %q, want %q", test.tags, test.patched, got, test.want)
		}
	}
}

func FuzzParseDelivery(f *testing.F) {
	f.Add([]byte(`{"repository":{"full_name":"acme/gateway"},"repository_advisory":{"ghsa_id":"GHSA-2222-2222-2222","summary":null}}`))
	f.Add([]byte(`{"repository_advisory":null}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		if s, err := report.ParseDelivery(payload); err == nil && (s.Advisory.ID == "" || s.Repo.Name == "") {
			t.Errorf("took %+v", s)
		}
	})
}
