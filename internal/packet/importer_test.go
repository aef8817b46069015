package packet_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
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
