package packet_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/packet"
)

func TestOneFindingsPacketIsThatCutFromAllFindings(t *testing.T) {
	ctx, root, now := t.Context(), t.TempDir(), time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)
	im := packet.Importer{Ledger: ledgertest.SQLite(t, func() time.Time { return now }), Workspace: &config.Workspace{Root: root}}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.CopyFS(filepath.Join(root, "workspace"), fstest.MapFS{
		"findings/a.json":                {Data: []byte(`{"id": "a", "title": "Decided", "severity": "HIGH", "repro_status": "reproduced"}`)},
		"findings/b.json":                {Data: []byte(`{"id": "b", "title": "Dismissed", "status": "FALSE_POSITIVE"}`)},
		"findings/c.json":                {Data: []byte(`{"id": "c", "title": "A chain", "severity": "LOW", "constituent_findings": ["a", "d"]}`)},
		"archive/findings_pass_1/d.json": {Data: []byte(`{"id": "d", "title": "Older", "severity": "MEDIUM"}`)},
		".mantis_state.json":             {Data: []byte(`{"pass_number": 3, "vcs_info": {"vcs_type": "git", "commit_hash": "abc", "dirty": true}}`)},
	}))
	check(os.WriteFile(filepath.Join(root, "scan.sarif"), []byte(`{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}},
		"results": [{"ruleId": "R1", "level": "error", "message": {"text": "Scanned"}}]}]}`), 0o600))
	for _, name := range []string{"workspace", "scan.sarif"} {
		_, err := im.Import(ctx, filepath.Join(root, name), nil)
		check(err)
	}
	now = now.AddDate(0, 0, 5)
	decided, err := im.Ledger.Find(ctx, "a", false)
	check(err)
	check(im.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		return tx.Save(ctx, decided, decided.Decide(cases.Disposition{Outcome: cases.Invalid, Clause: "unused"}, "maintainer", now))
	}))

	// compile reads what a cut needs, and returns the packet of one finding or its refusal.
	compile := func(fromFiles bool, read packet.Cut, name string) string {
		var c packet.Collection
		if fromFiles {
			_, _, err := c.Gather(ctx, im.Workspace, []string{filepath.Join(root, "scan.sarif")})
			check(err)
			check(c.AddDecisions(ctx, im.Ledger.Reader, read))
		} else {
			check(c.AddCases(ctx, im.Ledger.Reader, read))
		}
		p, err := packet.Compile(&c, packet.Options{Cut: packet.Cut{Only: name}})
		text, _ := json.Marshal(p, json.Deterministic(true))
		return fmt.Sprint(string(text), err)
	}
	names := []string{"a", "A", "b", "c", "d", "D-99", "F-0"}
	for c, err := range im.Ledger.Each(ctx, cases.Query{}) {
		check(err)
		names = append(names, c.ID.String(), strings.ToLower(c.Ref))
	}
	for _, fromFiles := range []bool{false, true} {
		for _, name := range names {
			if got, want := compile(fromFiles, packet.Cut{Only: name}, name), compile(fromFiles, packet.Cut{}, name); got != want {
				t.Errorf("from files: %t, the packet of %s is\n%s\nwant\n%s", fromFiles, name, got, want)
			}
		}
		if chain := compile(fromFiles, packet.Cut{Only: "c"}, "c"); !strings.Contains(chain, string(packet.Settled)+`"}`) {
			t.Errorf("the chain does not say that its part was decided: %s", chain)
		}
	}
}

func TestTheLedgersPacketOfACaseAndOfAnEmptyReview(t *testing.T) {
	ctx, root := t.Context(), t.TempDir()
	im := packet.Importer{Ledger: ledgertest.SQLite(t, time.Now), Workspace: &config.Workspace{Root: root}}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.CopyFS(root, fstest.MapFS{
		"empty/.mantis_state.json": {Data: []byte(`{"pass_number": 1, "vcs_info": {"vcs_type": "git", "commit_hash": "abc", "dirty": true}}`)},
		"scan.sarif": {Data: []byte(`{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}},
			"results": [{"ruleId": "R1", "message": {"text": "Scanned"}}]}]}`)},
		"other/findings/a.json": {Data: []byte(`{"id": "D-1", "title": "Named like a case"}`)},
	}))
	importAndCompile := func(cut packet.Cut, names ...string) *packet.Packet {
		t.Helper()
		for _, name := range names {
			_, err := im.Import(ctx, filepath.Join(root, name), nil)
			check(err)
		}
		var c packet.Collection
		check(c.AddCases(ctx, im.Ledger.Reader, cut))
		p, err := packet.Compile(&c, packet.Options{Cut: cut})
		check(err)
		return p
	}
	if p := importAndCompile(packet.Cut{}, "empty", "scan.sarif"); len(p.Banners) != 1 {
		t.Errorf("a review that found nothing has the warnings %v, want that of its dirty tree", p.Banners)
	}
	if e := importAndCompile(packet.Cut{Only: "D-1"}, "other").Entries[0]; e.Case != 1 {
		t.Errorf("D-1 gives %s, whose source calls it so", e.Case)
	}
}
