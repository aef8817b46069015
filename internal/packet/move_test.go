package packet_test

import (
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

func TestDecisionsMoveWithTheirWorkspace(t *testing.T) {
	const (
		flaw     = `{"id": "1", "title": "SQL injection", "severity": "HIGH", "code_paths": ["shop/cart.py:9"]}`
		stranger = `{"id": "1", "title": "SQL injection", "severity": "HIGH", "code_paths": ["blog/post.py:9"]}`
		bare     = `{"id": "1", "title": "SQL injection", "severity": "HIGH"}`
		longID   = `{"id": "0f0e0d0c-0b0a-4908-8706-050403020100", "title": "SQL injection", "severity": "HIGH"}`
	)
	remove := func(old, _ string) error { return os.RemoveAll(old) }
	for name, test := range map[string]struct {
		before, after string
		leave         func(old, next string) error
		same          bool
	}{
		"a move":              {flaw, flaw, remove, true},
		"a move with long id": {longID, longID, remove, true},
		"a move that leaves a link": {flaw, flaw, func(old, next string) error {
			_ = os.RemoveAll(old) // the link fails if this does
			return os.Symlink(next, old)
		}, true},
		"a copy":                     {flaw, flaw, func(_, _ string) error { return nil }, false},
		"another workspace":          {flaw, stranger, remove, false},
		"a title and nothing beside": {bare, bare, remove, false},
	} {
		t.Run(name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			ctx := t.Context()
			root, err := filepath.EvalSymlinks(t.TempDir())
			check(err)
			old, next := filepath.Join(root, "old"), t.TempDir()
			im := packet.Importer{Ledger: ledgertest.SQLite(t, time.Now), Workspace: &config.Workspace{Root: root}}
			check(os.CopyFS(old, fstest.MapFS{"findings/a.json": {Data: []byte(test.before)}, "findings/b.json": {Data: []byte("{")}}))
			_, err = im.Import(ctx, old, nil)
			check(err)
			c, err := im.Ledger.Find(ctx, "D-1", false)
			check(err)
			c.Decide(cases.Disposition{Outcome: cases.Invalid, Clause: "unused"}, "maintainer", time.Now())
			check(im.Ledger.Update(ctx, func(tx *ledger.Tx) error { return tx.Save(ctx, c) }))
			check(os.CopyFS(next, fstest.MapFS{"findings/a.json": {Data: []byte(test.after)}}))
			check(test.leave(old, next))

			var direct packet.Collection
			_, _, err = direct.Gather(ctx, im.Workspace, []string{next})
			check(err)
			check(direct.AddDecisions(ctx, im.Ledger.Reader, packet.Cut{}))
			p, err := packet.Compile(&direct, packet.Options{})
			check(err)
			if decided := p.Entries[0].Decision != nil; decided != test.same {
				t.Errorf("before an import, the packet shows a decision: %t", decided)
			}

			for _, want := range []string{map[bool]string{true: "1 changed", false: "1 new"}[test.same], "1 unchanged"} {
				outcome, err := im.Import(ctx, next, nil)
				check(err)
				if outcome.Account != "1 finding: "+want {
					t.Errorf("the import gives %q, want %s", outcome.Account, want)
				}
			}
			if c, err = im.Ledger.Find(ctx, "D-1", false); err != nil || c.Decision == nil {
				t.Errorf("the first case lost its decision: %v", err)
			}
			var stored packet.Collection
			check(stored.AddCases(ctx, im.Ledger.Reader, packet.Cut{}))
			if p, err = packet.Compile(&stored, packet.Options{}); err != nil || (len(p.Failures) == 0) != test.same {
				t.Errorf("the ledger's packet has the failures %q, %v", p.Failures, err)
			}
		})
	}
}
