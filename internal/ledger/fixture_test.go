package ledger_test

import (
	"bytes"
	"database/sql"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

// Each file in testdata is a ledger that docket wrote in some format. None is
// ever changed once it is released. To add one for a new format:
//
//	go test ./internal/cli -run OneLedgerHoldsEveryKind -fixture "$PWD/internal/ledger/testdata/format-N.db"
func TestEveryFormatOpensWhole(t *testing.T) {
	files := must(filepath.Glob(filepath.Join("testdata", "format-*.db")))
	if len(files) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "ledger.db")
			if err := os.WriteFile(path, must(os.ReadFile(file)), 0o600); err != nil {
				t.Fatal(err)
			}
			old := must(ledger.OpenSQLite(t.Context(), path, clock))
			defer old.Close()
			wantWhole(t, old)
			each(t, func(t *testing.T, moved *ledger.Ledger) {
				if err := old.CopyTo(t.Context(), moved); err != nil {
					t.Fatal(err)
				}
				wantWhole(t, moved)
			})
		})
	}
}

func wantWhole(t *testing.T, l *ledger.Ledger) {
	t.Helper()
	ctx := t.Context()
	all, tally := must(l.List(ctx, cases.Query{})).Cases, must(l.Tally(ctx, false))
	if kinds := slices.Collect(maps.Keys(tally)); len(kinds) < 7 || tally.Count("", "") != len(all) {
		t.Errorf("%d cases, but the tallies say %v", len(all), tally)
	}
	for _, c := range all {
		if log := must(l.Log(ctx, c.ID)); len(log) != c.Version || log[len(log)-1].State != c.State {
			t.Errorf("%s is %s at version %d, but its log is %v", c.Ref, c.State, c.Version, log)
		}
	}
	for stored, err := range l.EachJSON(ctx, cases.Query{}) {
		// An export passes it on as it is, so it must be what this docket would write.
		if today := must(json.Marshal(must(stored.Case()), json.Deterministic(true))); err != nil || !bytes.Equal(stored, today) {
			t.Errorf("a case is stored as %s, but would now be %s: %v", stored, today, err)
		}
	}
	merged := must(l.Find(ctx, "GHSA-2345-6789-cfgh", false))
	if merged.Ref != "CVE-2099-1001" || merged.Decision == nil || merged.Decision.Justification == nil {
		t.Errorf("the merged case is %+v", merged)
	}
	if got := search(t, l, "zeppelin"); got != "acme/gateway#2" {
		t.Errorf("a word of a note finds %q", got)
	}
	update(t, l, func(tx *ledger.Tx) error {
		wantLossless[cases.Case](t, tx.SQL(), `SELECT doc FROM cases WHERE merged_into IS NULL`)
		wantLossless[cases.Case](t, tx.SQL(), `SELECT doc FROM cases WHERE merged_into IS NOT NULL`)
		wantLossless[cases.Effect](t, tx.SQL(), `SELECT doc FROM effects`)
		wantLossless[vuln.Record](t, tx.SQL(), `SELECT doc FROM records`)
		wantLossless[cases.Source](t, tx.SQL(), `SELECT doc FROM marks WHERE topic = 'source'`)
		return nil
	})
}

// wantLossless requires some documents, and that each comes out of a T as it went in.
func wantLossless[T any](t *testing.T, tx *sql.Tx, query string) {
	t.Helper()
	rows, err := tx.QueryContext(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	n := 0
	for ; rows.Next(); n++ {
		var doc string
		var value T
		if err := rows.Scan(&doc); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(doc), &value); err != nil {
			t.Fatalf("%v in %s", err, doc)
		}
		again := leaves(must(json.Marshal(value)))
		for pointer, was := range leaves([]byte(doc)) {
			if again[pointer] != was {
				t.Errorf("%T%s was %s, and is now %q", value, pointer, was, again[pointer])
			}
		}
	}
	if rows.Err() != nil || n == 0 {
		t.Errorf("%s gave %d documents: %v", query, n, rows.Err())
	}
}

// leaves returns the values of a document by their place,
// so that a later format is free to add to them.
func leaves(doc []byte) map[jsontext.Pointer]string {
	found := map[jsontext.Pointer]string{}
	decoder := jsontext.NewDecoder(bytes.NewReader(doc))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return found
		}
		// A member's value overwrites its name, which has the same pointer.
		if kind := token.Kind(); kind != '}' && kind != ']' {
			found[decoder.StackPointer()] = token.String()
		}
	}
}
