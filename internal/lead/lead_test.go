package lead_test

import (
	"os"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/gitstore/gittest"
	"docket/internal/lead"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
)

const (
	ownerCheck  = "\tif (conn->owner != current_uid())\n\t\treturn -EPERM;\n"
	lengthCheck = "\tif (length > room)\n\t\treturn -EINVAL;\n"
	fixTitle    = "Fix a buffer overflow in read_frame (CVE-2024-1234)"
)

func reader(first, second string) string {
	return "int read_frame(struct conn *conn, char *out, size_t room)\n{\n" + first +
		"\tsize_t length = peek_length(conn->input);\n\tconn->frames_seen += 1;\n" + second +
		"\tmemcpy(out, conn->input + HEADER, length);\n\tconn->input += HEADER + length;\n\treturn log_frame(conn, length);\n}\n"
}

// pass returns the outcome of one pass, and all leads after it.
func pass(t *testing.T, l *ledger.Ledger, repo *gittest.Repo, parent string) (*lead.Outcome, []*cases.Case) {
	t.Helper()
	outcome, err := lead.Pass(t.Context(), l, lead.Options{Dir: repo.Dir, Settings: config.History{Parent: parent}, Now: time.Now()})
	if err != nil {
		t.Fatal(err)
	}
	page, err := l.List(t.Context(), cases.Query{Kind: cases.KindLead})
	if err != nil {
		t.Fatal(err)
	}
	return outcome, page.Cases
}

func TestRestoredGuardIsSeenInARenamedFile(t *testing.T) {
	ledgertest.Each(t, time.Now, func(t *testing.T, open func() *ledger.Ledger) {
		l, repo := open(), gittest.New(t)
		repo.Commit("Start", gittest.Files{"frame.c": reader(ownerCheck, "")})
		repo.Commit(fixTitle, gittest.Files{"frame.c": reader(ownerCheck, lengthCheck)})
		repo.Commit("Tidy", gittest.Files{"frame.c": reader("", lengthCheck)})
		pass(t, l, repo, "")
		repo.Add(gittest.Commit{Message: "Move", Rename: map[string]string{"frame.c": "net/input.c"}})
		if _, leads := pass(t, l, repo, ""); len(leads) != 1 || leads[0].Lead.Type != cases.GuardRemoved || leads[0].Lead.Mended {
			t.Fatalf("after the move the leads are %+v", leads)
		}
		repo.Commit("Put it back", gittest.Files{"net/input.c": reader(ownerCheck, lengthCheck)})
		if _, leads := pass(t, l, repo, ""); len(leads) != 1 || !leads[0].Lead.Mended {
			t.Errorf("with the guard back the leads are %+v", leads)
		}
	})
}

func TestFixDroppedWhileTheParentWasAwayIsMissing(t *testing.T) {
	ledgertest.Each(t, time.Now, func(t *testing.T, open func() *ledger.Ledger) {
		l, parent := open(), gittest.New(t)
		start := parent.Commit("Start", gittest.Files{"frame.c": reader("", "")})
		parent.Commit(fixTitle, gittest.Files{"frame.c": reader("", lengthCheck)})
		child, away := parent.Clone(), t.TempDir()+"/parent"
		pass(t, l, child, parent.Dir)

		child.Git("update-ref", "HEAD", start)
		if err := os.Rename(parent.Dir, away); err != nil {
			t.Fatal(err)
		}
		if outcome, leads := pass(t, l, child, parent.Dir); outcome.ParentErr == nil || len(leads) != 0 {
			t.Fatalf("without the parent: %+v, %+v", outcome, leads)
		}
		if err := os.Rename(away, parent.Dir); err != nil {
			t.Fatal(err)
		}
		if _, leads := pass(t, l, child, parent.Dir); len(leads) != 1 || leads[0].Lead.Type != cases.FixMissing {
			t.Errorf("with the parent back the leads are %+v", leads)
		}
	})
}

func TestLeadsDoNotDependOnWhenThePassesRan(t *testing.T) {
	for _, tc := range []struct{ name, path, subject string }{
		{"UTF-8", "frame.c", fixTitle},
		{"a path in Latin-1", "entr\xe9e.c", fixTitle},
		{"a subject in Latin-1", "frame.c", fixTitle + " de l'entr\xe9e"},
	} {
		for passAfterFix := range 2 {
			l, repo := ledgertest.SQLite(t, time.Now), gittest.New(t)
			want := func(step string, mended bool) {
				t.Helper()
				if _, leads := pass(t, l, repo, ""); len(leads) != 1 || leads[0].Lead.Type != cases.FixUndone || leads[0].Lead.Mended != mended {
					t.Errorf("%s, %d passes after the fix: after %s the leads are %+v", tc.name, passAfterFix, step, leads)
				}
			}
			repo.Commit("Start", gittest.Files{tc.path: reader("", "")})
			pass(t, l, repo, "")
			fix := repo.Commit(tc.subject, gittest.Files{tc.path: reader("", lengthCheck)})
			for range passAfterFix {
				pass(t, l, repo, "")
			}
			repo.Commit("Tidy", gittest.Files{tc.path: reader("", "")})
			want("the undoing", false)
			repo.Git("update-ref", "HEAD", repo.Git("commit-tree", "HEAD^{tree}", "-p", fix, "-m", "Tidy up"))
			want("its rewording", false)
			repo.Git("update-ref", "HEAD", fix)
			want("its removal", true)
		}
	}
}

func TestLandingARevertedFixAgainIsNoLead(t *testing.T) {
	l, repo := ledgertest.SQLite(t, time.Now), gittest.New(t)
	repo.Commit("Start", gittest.Files{"frame.c": reader("", "")})
	repo.Commit(fixTitle, gittest.Files{"frame.c": reader("", lengthCheck)})
	pass(t, l, repo, "")
	repo.Commit(`Revert "`+fixTitle+`" (#12)`, gittest.Files{"frame.c": reader("", "")})
	pass(t, l, repo, "")
	repo.Commit(`Reapply "`+fixTitle+`"`, gittest.Files{"frame.c": reader("", lengthCheck)})
	if _, leads := pass(t, l, repo, ""); len(leads) != 1 || !leads[0].Lead.Mended {
		t.Errorf("pass by pass the leads are %+v", leads)
	}
	if _, leads := pass(t, ledgertest.SQLite(t, time.Now), repo, ""); len(leads) != 0 {
		t.Errorf("a first pass has the leads %+v", leads)
	}
}
