package similar_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/similar"
	"docket/internal/testkit"
)

func store(t *testing.T, l *ledger.Ledger, list ...*cases.Case) {
	t.Helper()
	err := l.Update(t.Context(), func(tx *ledger.Tx) error {
		for i, c := range list {
			c.Kind, c.State, c.Ref = cases.KindReport, cases.Open, fmt.Sprint("case", i)
			if err := tx.Save(t.Context(), c); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyTheStartOfAHugeTextIsLookedUp(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		l := ledgertest.SQLite(t, time.Now)
		store(t, l, &cases.Case{Title: "Zeppelin mooring overflows"}, &cases.Case{Title: "Submarine ballast leaks"})
		body := strings.Repeat(" ", 31<<10) + "zeppelin mooring" + strings.Repeat(" ", 2<<10) + strings.Repeat("submarine ballast ", 1<<20)
		matches, err := similar.Find(t.Context(), l, similar.Subject{Body: body})
		if err != nil || len(matches) != 1 || matches[0].Case.ID != 1 {
			t.Errorf("found %+v, %v; want only the case of the first 32 KiB", matches, err)
		}
	})
}

func TestFind(t *testing.T) {
	ledgertest.Each(t, time.Now, func(t *testing.T, open func() *ledger.Ledger) {
		l := open()
		store(t, l,
			&cases.Case{Title: "Stored XSS in the comment preview", Body: "A comment can hold a script."},
			&cases.Case{Title: "SQL injection in the comment search", Body: "The search term is not quoted."},
			&cases.Case{Title: "Memory corruption", Body: "See the trace.", Report: &cases.Report{Code: []string{"parse_chunk", "lib/chunks.c"}}},
			&cases.Case{Title: "Session tokens are predictable", Body: "They are seeded by the clock.", Confidential: true},
			&cases.Case{Title: "Open redirect in example.com/gateway"},
		)
		for name, test := range map[string]struct {
			subject similar.Subject
			want    cases.ID
			code    []string
		}{
			"other words":  {subject: similar.Subject{Body: "Cross-site scripting when previewing comments"}, want: 1},
			"shared code":  {subject: similar.Subject{Body: "chunks.c:88 reads too far", Code: []string{"parse_chunk"}}, want: 3, code: []string{"chunks.c", "parse_chunk"}},
			"confidential": {subject: similar.Subject{Body: "I can predict a session token"}, want: 4},
			"public only":  {subject: similar.Subject{Body: "I can predict a session token", PublicOnly: true}},
			"itself":       {subject: similar.Subject{Body: "Session tokens are predictable", Self: 4}},
			"nothing":      {subject: similar.Subject{Body: "This is a vulnerability: https://example.org/comment"}},
			"module":       {subject: similar.Subject{Body: "A flaw in example.com/gateway"}, want: 5},
			"module host":  {subject: similar.Subject{Body: "A flaw in example.com/mailer"}},
			"query syntax": {subject: similar.Subject{Body: `" OR NEAR( * & ! ':* ` + strings.Repeat("é", 40_000)}},
		} {
			matches, err := similar.Find(t.Context(), l, test.subject)
			switch {
			case err != nil:
				t.Errorf("%s: %v", name, err)
			case test.want == 0 && len(matches) == 0:
			case len(matches) == 0 || matches[0].Case.ID != test.want || !slices.Equal(matches[0].Code, test.code):
				t.Errorf("%s: got %+v, want %s sharing %v", name, matches, test.want, test.code)
			}
		}
	})
}

func TestDuplicateNeedsAClearLead(t *testing.T) {
	ledgertest.Each(t, time.Now, func(t *testing.T, open func() *ledger.Ledger) {
		l := open()
		subject := similar.Subject{Body: "The gateway follows a redirect from the login page to any address, which helps phishing"}
		for _, step := range []struct {
			title string
			want  bool
		}{{"Gateway redirect on signup", true}, {"Gateway redirect on logout", false}} {
			err := l.Update(t.Context(), func(tx *ledger.Tx) error {
				return tx.Save(t.Context(), &cases.Case{Kind: cases.KindReport, State: cases.Open, Ref: step.title, Title: step.title})
			})
			if err != nil {
				t.Fatal(err)
			}
			matches, err := similar.Find(t.Context(), l, subject)
			if err != nil || len(matches) == 0 || matches[0].Duplicate != step.want {
				t.Errorf("with %q: got %+v, %v, want a first match with Duplicate %t", step.title, matches, err, step.want)
			}
		}
	})
}

func TestOnlyALongTextHasSeveralDuplicates(t *testing.T) {
	const short = "Path traversal in the gateway"
	long := []byte(short)
	for i := range 30 {
		long = fmt.Append(long, " detail", i)
	}
	for body, want := range map[string]bool{short: false, string(long): true} {
		ledgertest.Each(t, time.Now, func(t *testing.T, open func() *ledger.Ledger) {
			l := open()
			store(t, l, &cases.Case{Body: body}, &cases.Case{Body: body})
			matches, err := similar.Find(t.Context(), l, similar.Subject{Body: body})
			if err != nil || len(matches) != 2 || matches[0].Duplicate != want || matches[1].Duplicate != want {
				t.Errorf("%q: got %+v, %v, want two matches with Duplicate %t", body, matches, err, want)
			}
		})
	}
}
