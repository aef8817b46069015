package packet_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/packet"
)

func TestFollowSkipsOnlyAnUnchangedWorkspace(t *testing.T) {
	const id = "0f0e0d0c-0b0a-4908-8706-050403020100"
	ctx, root, then := t.Context(), t.TempDir(), time.Now().Add(-time.Hour)
	im := packet.Importer{Ledger: ledgertest.SQLite(t, time.Now), Workspace: &config.Workspace{Root: root}}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	put := func(name, content string) {
		path := filepath.Join(root, name)
		check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600), os.Chtimes(path, then, then)))
	}
	finding := func(title string) string { return `{"id":"` + id + `","title":"` + title + `","severity":"HIGH"}` }
	want := func(title, account string, problems int) *cases.Case {
		t.Helper()
		outcome, err := im.Follow(ctx)
		check(err)
		c, err := im.Ledger.Find(ctx, id, false)
		check(err)
		if c.Title != title || outcome.Account != account || len(outcome.Problems) != problems {
			t.Errorf("the case is %q after %+v, want %q after %q with %d problems", c.Title, outcome.Reading, title, account, problems)
		}
		return c
	}

	put("workspace/findings/a.json", finding("one"))
	put("workspace/findings/b.json", "{")
	c := want("one", "1 finding: 1 new", 1)
	// Reading the workspace again would put the title right.
	c.Title = "unread"
	check(im.Ledger.Update(ctx, func(tx *ledger.Tx) error { return tx.Save(ctx, c) }))
	want("unread", "1 finding: 1 unchanged", 1)

	put("workspace/findings/a.json", finding("two"))
	want("two", "1 finding: 1 changed", 1)
	put("workspace/.mantis_state.json", `{"pass_number": 2}`)
	want("two", "1 finding: 1 changed", 1)

	put("copy/findings/a.json", finding("three"))
	_, err := im.Import(ctx, filepath.Join(root, "copy"), nil)
	check(err)
	want("two", "1 finding: 1 changed", 1)
}

func TestTheLedgersPacketKeepsTheWarningsAndRedactsDecisions(t *testing.T) {
	ctx, root := t.Context(), t.TempDir()
	im := packet.Importer{Ledger: ledgertest.SQLite(t, time.Now), Workspace: &config.Workspace{Root: root}}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.CopyFS(filepath.Join(root, "workspace"), fstest.MapFS{
		"findings/a.json": {Data: []byte(`{"id": "a", "title": "A flaw", "severity": "HIGH"}`)},
		".mantis_state.json": {Data: []byte(`{"pass_number": 2, "active_snapshot": {"snapshot_id": "live:1"},
			"vcs_info": {"vcs_type": "git", "branch": "main", "commit_hash": "abc", "dirty": true}}`)},
	}))
	_, err := im.Follow(ctx)
	check(err)
	c, err := im.Ledger.Find(ctx, "a", false)
	check(err)
	c.Decide(cases.Disposition{Outcome: cases.Invalid, Clause: "unused"}, "maintainer", time.Now())
	c.Decision.Justification = &cases.Justification{Ground: cases.Grounds()[0], Impact: "It runs on vault.corp.internal", By: "maintainer@example.org"}
	check(im.Ledger.Update(ctx, func(tx *ledger.Tx) error { return tx.Save(ctx, c) }))

	var collection packet.Collection
	check(collection.AddCases(ctx, im.Ledger.Reader, packet.Cut{}))
	p, err := packet.Compile(&collection, packet.Options{})
	check(err)
	if p.Target != "Git branch main at commit abc (dirty)" || p.Snapshot != "live:1" || len(p.Banners) != 2 {
		t.Errorf("the packet is of %q and %q, under %v", p.Target, p.Snapshot, p.Banners)
	}
	if j := p.Entries[0].Decision.Justification; j.Impact != "It runs on <REDACTED_INTERNAL_HOST>" || j.By != "<REDACTED_PII>" {
		t.Errorf("the justification is %+v", j)
	}
}
