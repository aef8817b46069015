package disclosure

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/outbox"
)

// storeCases returns a ledger with the cases of two advisories, of a draft that has been
// sent as a third, and of a report tracked by hand.
func storeCases(t *testing.T, ids []string) (*ledger.Ledger, []*cases.Case) {
	t.Helper()
	l, err := ledger.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "ledger.db"), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	known := []*cases.Case{
		{Ref: ids[0], Disclosure: &cases.Disclosure{File: "b.md", GHSA: ids[0], Stage: cases.StageTriage}},
		{Ref: ids[1], Disclosure: &cases.Disclosure{File: "d.md", GHSA: ids[1], Stage: cases.StagePublished}},
		{Ref: "c", Disclosure: &cases.Disclosure{File: "c.md", Stage: cases.StageUnsent}},
		{Ref: "e", Disclosure: &cases.Disclosure{File: "e.md", Stage: cases.StageTriage, ByHand: true}},
	}
	err = l.Update(t.Context(), func(tx *ledger.Tx) error {
		for _, c := range known {
			c.Kind, c.State, c.Disclosure.Repo = cases.KindDisclosure, cases.Waiting, "acme/gateway"
			if err := tx.Save(t.Context(), c, cases.Logged(cases.EventCreated, "")); err != nil {
				return err
			}
		}
		sent, err := outbox.PrivateReport(known[2], github.Repo{Owner: "acme", Name: "gateway"}, "report", github.Report{Summary: "A flaw"})
		if err != nil {
			return err
		}
		sent.Result = pageOf("acme/gateway", ids[2])
		return tx.Propose(t.Context(), sent)
	})
	if err != nil {
		t.Fatal(err)
	}
	return l, known
}

// TestCheckOfOneAgreesWithCheckOfAll has files edited, renamed, copied and removed at
// random, and requires of each name the statuses that it has among all.
func TestCheckOfOneAgreesWithCheckOfAll(t *testing.T) {
	ids := []string{"GHSA-2345-6789-cfgh", "GHSA-2345-6789-cfgj", "GHSA-2345-6789-cfgm"}
	files := []string{"a.md", "b.md", "c.md", "d.md", "e.md", "f.md"}
	l, known := storeCases(t, ids)
	names := slices.Concat(ids, files)
	for _, c := range known {
		names = append(names, c.ID.String(), c.Ref)
	}

	dir, random := t.TempDir(), rand.New(rand.NewPCG(7, 7))
	tracker := &Tracker{Ledger: l, Place: Place{Workspace: dir, Folder: dir}, Zone: time.UTC}
	gather := func(names ...string) *Report {
		sheets, err := tracker.pendingSheets()
		report := &Report{}
		if err == nil {
			err = tracker.gather(t.Context(), report, sheets, known, names)
		}
		if err != nil {
			t.Fatal(err)
		}
		return report
	}
	for range 150 {
		file, id := filepath.Join(dir, files[random.IntN(len(files))]), ids[random.IntN(len(ids))]
		fields := []string{
			"state: triage\nghsa: " + id, "state: triage\nGHSA_ID: " + strings.ToUpper(id), "state: closed\nghsa: " + id,
			"state: triage\nghsa: \"\\x47" + id[1:] + `"`, "state: triage\nurl: " + pageOf("acme/gateway", "%47"+id[1:]),
			"summary: A flaw", "summary: A gap in the fix of " + id, "contact: security@example.org", "state: lost\nghsa: " + id,
		}
		var err error
		if pick := random.IntN(len(fields) + 3); pick >= len(fields) {
			err = os.RemoveAll(file)
		} else {
			err = os.WriteFile(file, fmt.Appendf(nil, "---\nrepo: acme/gateway\n%s\n---\n", fields[pick]), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		all := gather()
		for _, name := range names {
			want := Report{Statuses: only{name}.among(slices.Clone(all.Statuses))}
			if len(want.Statuses) == 0 {
				want.Problems = all.Problems
			}
			got := gather(name)
			if !slices.EqualFunc(got.Statuses, want.Statuses, func(a, b *Status) bool { return reflect.DeepEqual(a, b) }) || !slices.Equal(got.Problems, want.Problems) {
				t.Fatalf("%s has %d statuses and the problems %q; want %d and %q, as among all", name, len(got.Statuses), got.Problems, len(want.Statuses), want.Problems)
			}
		}
	}
}

// FuzzSheet puts text into a file, and requires that its words still give away what it tracks.
func FuzzSheet(f *testing.F) {
	const file = "---\nstate: triage\nrepo: acme/gateway\nghsa: GHSA-2345-6789-cfgh\n---\n"
	for _, text := range []string{"\t", "\n ", "\r", "\ufeff", "\u0085", "\u2028", "''"} {
		f.Add(text, uint(strings.Index(file, "6789")))
		f.Add(text, uint(strings.Index(file, "gateway")))
	}
	f.Fuzz(func(t *testing.T, text string, at uint) {
		at %= uint(len(file))
		doc, err := splitDocument("a.md", []byte(file[:at]+text+file[at:]))
		if err != nil {
			return
		}
		s := newSheet("a.md", doc, time.UTC)
		e, err := s.entry()
		if err != nil {
			return
		}
		if (e.ghsa != "" && !slices.Contains(idsIn(s.words), e.ghsa)) || (e.repo.Name != "" && !strings.Contains(s.words, strings.ToLower(e.repo.String()))) {
			t.Fatalf("%q does not give away %s and %s", s.words, e.ghsa, e.repo)
		}
	})
}
