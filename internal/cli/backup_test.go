package cli_test

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"docket/internal/github/githubtest"
	"docket/internal/ledger/ledgertest"
)

// twin returns an office with the same settings, and no ledger.
func (o *office) twin() *office {
	twin := newOffice(o.t, o.read("docket.yml"))
	config := twin.env["DOCKET_CONFIG"]
	twin.env = maps.Clone(o.env)
	twin.env["DOCKET_CONFIG"], twin.env["DOCKET_DATABASE_URL"] = config, ""
	twin.write("feed.jsonl", o.read("feed.jsonl"))
	return twin
}

// contents is all that commands show of a ledger with three cases.
func (o *office) contents() (text string) {
	for _, args := range [][]string{{"inbox", "--state", "all", "gateway"}, {"outbox", "--all"}, {"show", "D-1"}, {"show", "D-2"}, {"show", "D-3"}} {
		text += o.run(0, append(args, "--json")...).stdout
	}
	return text
}

func TestRestoredLedgerRepeatsNothing(t *testing.T) {
	t.Parallel()
	for name, restore := range map[string]func(o *office, backup string){
		"sqlite": func(o *office, backup string) { o.run(0, "restore", backup) },
		"postgres": func(o *office, backup string) {
			o.env["DOCKET_DATABASE_URL"] = ledgertest.PostgresURL(o.t)
			o.run(0, "restore", backup)
			// And there and back again.
			o.run(0, "backup", "again.db")
			o.env["DOCKET_DATABASE_URL"] = ledgertest.PostgresURL(o.t)
			o.run(0, "restore", "again.db")
		},
		"in place": func(o *office, backup string) {
			content, err := os.ReadFile(backup)
			if err != nil {
				o.t.Fatal(err)
			}
			o.write(".docket/ledger.db", string(content))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t, mirrorSettings)
			hub, repo := hooked(o)
			o.write("feed.jsonl", plainFeed(3))
			o.run(0, "run")
			hub.Inject(githubtest.Fault{Method: http.MethodPost, Effect: githubtest.Status(http.StatusForbidden)})
			o.run(1, "decide", "D-1", "out", "not used")
			hub.ClearFaults()
			o.run(0, "backup", "kept/backup.db")
			before := o.contents()
			o.run(0, "outbox", "send") // which the backup does not know
			comments := len(repo.Comments(1))

			restored := o.twin()
			restore(restored, filepath.Join(o.dir, "kept", "backup.db"))
			if after := restored.contents(); after != before {
				t.Fatalf("restored\n%s\nfrom\n%s", after, before)
			}
			hub.ClearRequests()
			restored.run(0, "decide", "D-2", "out", "not used either")
			restored.run(0, "run")
			wantText(t, restored.run(0, "outbox").stderr, "docket outbox resume")
			wantText(t, restored.run(2, "outbox", "send").stderr, "docket outbox resume")
			if writes := hub.Writes(); len(writes) > 0 {
				t.Fatalf("a paused ledger wrote %v", writes)
			}

			restored.run(0, "outbox", "resume")
			if first, second := len(repo.Comments(1)), len(repo.Comments(2)); comments != 1 || first != 1 || second != 1 {
				t.Errorf("the issues have %d and %d comments, want one each", first, second)
			}
			wantText(t, restored.run(0, "outbox").stderr, "no effect waits")
			wantText(t, restored.run(2, "outbox", "resume").stderr, "not paused")
		})
	}
}

func TestBackupAndRestoreDestroyNothing(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "watch: {feeds: [feed.jsonl]}")
	o.write("feed.jsonl", plainFeed(3))
	wantText(t, o.run(2, "backup", "backup.db").stderr, "no cases yet")
	o.run(0, "run")
	before := o.contents()

	o.run(0, "backup", "backup.db")
	o.run(0, "backup", "backup.db")
	if info, err := os.Stat(filepath.Join(o.dir, "backup.db")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is not private: %v", err)
	}
	wantText(t, o.run(2, "backup", "docket.yml").stderr, "not replaced")
	wantText(t, o.run(2, "backup", ".docket/ledger.db").stderr, "in use")
	atRest := o.read(".docket/ledger.db")
	wantText(t, o.run(2, "backup", o.write("another.db", atRest)).stderr, "not replaced")
	if left, _ := filepath.Glob(filepath.Join(o.dir, "another*")); len(left) != 1 || o.read("another.db") != atRest {
		t.Errorf("another ledger was changed, or these are left: %v", left)
	}
	wantText(t, o.run(2, "restore", "backup.db").stderr, "not empty")
	if left, _ := filepath.Glob(filepath.Join(o.dir, "*backup*")); len(left) != 1 || o.contents() != before {
		t.Errorf("the ledger changed, or these are left: %v", left)
	}

	empty, backup := o.twin(), o.read("backup.db")
	for _, content := range []string{"", "notes", backup[:len(backup)/2], o.read(".docket/ledger.db")} {
		wantText(t, empty.run(2, "restore", empty.write("bad.db", content)).stderr, "bad.db")
	}
	empty.run(2, "restore", "missing.db")
	if _, err := os.Stat(filepath.Join(empty.dir, ".docket")); err == nil {
		t.Error("a refused restore made a ledger")
	}
}
