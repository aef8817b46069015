package cases_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"docket/internal/cases"
	"docket/internal/vuln"
)

func now() time.Time { return time.Date(2031, 3, 24, 9, 0, 0, 0, time.UTC) }

func refused(err error) bool {
	_, ok := errors.AsType[*cases.RefusedError](err)
	return ok
}

func TestParseID(t *testing.T) {
	for text, want := range map[string]bool{"D-42": true, "d42": true, "42": true, "D-0": false, "-42": false, "D-": false, "D-2147483648": false} {
		if id, ok := cases.ParseID(text); ok != want || (ok && id != 42) {
			t.Errorf("ParseID(%q) = %v, %v", text, id, ok)
		}
	}
}

func TestParseDisposition(t *testing.T) {
	for line, want := range map[string]string{
		"in":                   "in-scope-and-scheduled",
		" In Scope\r\n":        "in-scope-and-scheduled",
		"defer 30d":            "in-scope-and-deferred-until-2031-04-23",
		"defer until 2031/5/1": "in-scope-and-deferred-until-2031-05-01",
		"out: route  auth":     "out-of-scope-because-route auth",
		"out because it is":    "out-of-scope-because-it is",
		"dup D-7":              "duplicate-of-D-7",
		"invalid no such code": "invalid-because-no such code",
		"risk tomorrow":        "risk-accepted-until-2031-03-25",
		"info":                 "needs-info",
		"FIXED":                "fixed",
	} {
		if d, err := cases.ParseDisposition(line, now()); err != nil || d.String() != want {
			t.Errorf("%q = %q, %v; want %q", line, d, err, want)
		}
	}
	for _, line := range []string{
		"", "inside", "out", "out ...", "out-of-scope-because-<clause>", "dup", "defer", "defer soon",
		"defer 0001-01-01", "fixed today", "out " + strings.Repeat("x", 501),
	} {
		if d, err := cases.ParseDisposition(line, now()); !refused(err) {
			t.Errorf("%q = %q, %v; want a refusal", line, d, err)
		}
	}
}

func TestParseDeadline(t *testing.T) {
	for text, want := range map[string]string{
		"4h":                     "2031-03-24 13:00 UTC",
		"2 weeks":                "2031-04-07 23:59 UTC",
		"march 30, 2031":         "2031-03-30 23:59 UTC",
		"2031-04-01 10:30 UTC":   "2031-04-01 10:30 UTC",
		"2031-04-01t10:30+02:00": "2031-04-01 08:30 UTC",
	} {
		if due, err := cases.ParseDeadline(text, now()); err != nil || cases.FormatTime(due) != want {
			t.Errorf("%q = %v, %v; want %s", text, due, err, want)
		}
	}
	for _, text := range []string{"01/03/2031", "2031-02-30", "1000y", "25:00", ""} {
		if due, err := cases.ParseDeadline(text, now()); !refused(err) {
			t.Errorf("%q = %v, %v; want a refusal", text, due, err)
		}
	}
}

func TestRefine(t *testing.T) {
	term := func(words ...string) []cases.Term { return []cases.Term{{Words: words}} }
	for search, want := range map[string]cases.Query{
		`"Path Traversal" -php`:                 {Terms: term("path", "traversal"), Excluded: term("php")},
		"deserial*":                             {Terms: []cases.Term{{Words: []string{"deserial"}, Prefix: true}}},
		"https://host":                          {Terms: term("https", "host")},
		"--force":                               {Terms: term("force")},
		"cwe:78 -cwe:CWE-79":                    {Terms: term("cwe", "78"), Excluded: term("cwe", "79")},
		"State:held kind:sent severity:high":    {State: cases.Held, Kind: cases.KindDisclosure, MinSeverity: vuln.High},
		`owner:"on call" is:kev is:overdue`:     {Owner: "on call", Exploited: true, Overdue: true},
		"owner:maintainer owner:none state:all": {Unowned: true},
	} {
		var got cases.Query
		err := got.Refine(search)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", search, err, diff)
		}
	}
	for _, search := range []string{"state:done", "-state:closed", "kind:x", "severity:x", "is:x", "cwe:x", "***", strings.Repeat("a ", 65)} {
		if err := new(cases.Query).Refine(search); !refused(err) {
			t.Errorf("%q: %v; want a refusal", search, err)
		}
	}
}

func checkRoundTrips(t interface{ Fatalf(string, ...any) }, d cases.Disposition) {
	var stored cases.Disposition
	if err := stored.UnmarshalText([]byte(d.String())); err != nil || stored != d {
		t.Fatalf("%#v loads as %#v, %v", d, stored, err)
	}
	if typed, err := cases.ParseDisposition(d.String(), time.Time{}); err != nil || typed != d {
		t.Fatalf("%#v parses as %#v, %v", d, typed, err)
	}
}

func drawDisposition(t *rapid.T) cases.Disposition {
	line := rapid.StringMatching(`in|info|fixed|(defer|risk) [1-9]d|dup D-[123]|(out|invalid) [-:]?[a-zé]{1,5}( because| -)?`).Draw(t, "line")
	d, err := cases.ParseDisposition(line, now())
	if err != nil {
		t.Skip("the reason is missing")
	}
	return d
}

func TestDispositionsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkRoundTrips(t, drawDisposition(t)) })
}

func drawCase(t *rapid.T, id cases.ID) *cases.Case {
	c := &cases.Case{ID: id, Ref: "ref of " + id.String(), Confidential: rapid.Bool().Draw(t, "confidential")}
	c.State = rapid.SampledFrom([]cases.State{cases.Open, cases.Held, cases.Filtered}).Draw(t, "state")
	if rapid.Bool().Draw(t, "decided") {
		if d := drawDisposition(t); d.Clause != id.String() {
			c.Decide(d, "maintainer", now())
		}
	}
	if days := rapid.IntRange(0, 9).Draw(t, "due"); days > 0 {
		c.SetDue(now().AddDate(0, 0, days), "maintainer")
	}
	return c
}

func TestWakeActsOnceAndOnTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawCase(t, 1)
		at, next := now().AddDate(0, 0, rapid.IntRange(0, 10).Draw(t, "days")), c.NextWake()
		due := !next.IsZero() && !next.After(at)
		if events := c.Wake(at); due != (len(events) > 0) || (due && (c.State != cases.Open || c.Decision != nil)) {
			t.Fatalf("due at %v, woken at %v: %v, %s", next, at, events, c.State)
		}
		if next := c.NextWake(); len(c.Wake(at)) > 0 || (!next.IsZero() && !next.After(at)) {
			t.Fatalf("wakes again at %v", next)
		}
	})
}

func TestAbsorbLosesNothingInEitherOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawCase(t, 1), drawCase(t, 2)
		ab, ba := *a, *b
		ab.Absorb(b)
		ba.Absorb(a)
		if ab.State != ba.State || !ab.Due.Equal(ba.Due) || !ab.NextWake().Equal(ba.NextWake()) {
			t.Fatalf("the order matters:\n%+v\n%+v", ab, ba)
		}
		if !slices.Contains(ab.Names(), b.Ref) || ab.Confidential != (a.Confidential || b.Confidential) {
			t.Fatalf("lost a name or the flag: %+v", ab)
		}
		if d := ab.Decision; d != nil && (d.Disposition.State() != ab.State || d.Disposition.Clause == "D-1" || d.Disposition.Clause == "D-2") {
			t.Fatalf("%s as %s", ab.State, d.Disposition)
		}
	})
}

func TestConflictingDecisionsReopen(t *testing.T) {
	a, b := &cases.Case{ID: 1, Ref: "A", Body: "one\ntwo"}, &cases.Case{ID: 2, Ref: "B"}
	event := a.Decide(cases.Disposition{Outcome: cases.OutOfScope, Clause: "not ours"}, "maintainer", now())
	if want := "out-of-scope-because-not ours\n> one\n> two"; event.Text != want {
		t.Errorf("logged %q, want %q", event.Text, want)
	}
	b.Decide(cases.Disposition{Outcome: cases.Scheduled}, "maintainer", now())
	if a.Absorb(b); a.State != cases.Open || a.Decision != nil {
		t.Errorf("merged to %s, %v", a.State, a.Decision)
	}
}

func FuzzParseDisposition(f *testing.F) {
	for _, line := range []string{"in", "defer 30d", "out--x", "dup: D-7", "risk 1 Jan 2032"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if d, err := cases.ParseDisposition(line, now()); err == nil {
			checkRoundTrips(t, d)
		} else if !refused(err) {
			t.Fatal(err)
		}
	})
}

func FuzzParseDate(f *testing.F) {
	for _, text := range []string{"999y", "2031.3.1", "1 March 2031", "00010101"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		date, err := cases.ParseDate(text, now())
		if err != nil {
			return
		}
		if again, err := cases.ParseDate(date.Format(time.DateOnly), now()); err != nil || date.IsZero() || !again.Equal(date) {
			t.Fatalf("%v reads back as %v, %v", date, again, err)
		}
	})
}

func FuzzRefine(f *testing.F) {
	for _, search := range []string{`"a b* -c`, "-cwe:78 owner:none", "İ\x00' & |"} {
		f.Add(search)
	}
	f.Fuzz(func(t *testing.T, search string) {
		var q cases.Query
		if q.Refine(search) != nil {
			return
		}
		for _, term := range slices.Concat(q.Terms, q.Excluded) {
			if len(term.Words) == 0 || !slices.Equal(term.Words, cases.Words(strings.Join(term.Words, " "))) {
				t.Fatalf("%q are not plain words", term.Words)
			}
		}
	})
}
