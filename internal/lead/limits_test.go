package lead_test

import (
	"encoding/pem"
	"fmt"
	"maps"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/internal/config"
	"docket/internal/gitstore/gittest"
	"docket/internal/lead"
	"docket/internal/ledger/ledgertest"
	"docket/internal/testkit"
)

// undoneFixes returns a history that starts with one commit, in which so many fixes
// are made and then undone. Each makes a lead.
func undoneFixes(fixes int) []gittest.Commit {
	part := func(n int, check string) gittest.Files {
		return gittest.Files{fmt.Sprint(n%45, "/part", n, ".c"): strings.ReplaceAll(reader("", check), "frame", fmt.Sprint("part", n))}
	}
	start := gittest.Commit{Message: "Start", Files: gittest.Files{}}
	var guarded, tidied []gittest.Commit
	for i := range fixes {
		maps.Copy(start.Files, part(i, ""))
		guarded = append(guarded, gittest.Commit{Message: fixTitle, Files: part(i, lengthCheck)})
		tidied = append(tidied, gittest.Commit{Message: "Tidy", Files: part(i, "")})
	}
	return slices.Concat([]gittest.Commit{start}, guarded, tidied)
}

func TestAPassKeepsOnlySoManyFixesAndLeads(t *testing.T) {
	const fixes = 2010
	testkit.UnderCap(t, 400, func() {
		repo := gittest.New(t)
		repo.AddAll(undoneFixes(fixes)...)
		l := ledgertest.SQLite(t, time.Now)
		outcome, leads := pass(t, l, repo, "")
		history, err := lead.Read(t.Context(), l.Reader)
		if err != nil {
			t.Fatal(err)
		}
		if len(history.Fixes) != 1000 || len(leads) != 2000 || outcome.Dropped != fixes-2000 {
			t.Errorf("%d fixes and %d leads are kept, and %d leads dropped", len(history.Fixes), len(leads), outcome.Dropped)
		}
	})
}

func TestALaterPassOpensTenLeads(t *testing.T) {
	t.Parallel()
	repo, l, commits := gittest.New(t), ledgertest.SQLite(t, time.Now), undoneFixes(11)
	repo.Add(commits[0])
	pass(t, l, repo, "")
	repo.AddAll(commits[1:]...)
	if outcome, _ := pass(t, l, repo, ""); len(outcome.Opened) != 10 || len(outcome.Held) != 1 {
		t.Errorf("opened %v, and held %v", outcome.Opened, outcome.Held)
	}
}

func TestAFirstPassFiltersARemovalOverAYearOld(t *testing.T) {
	t.Parallel()
	const year = 365 * 24 * time.Hour
	removed := time.Date(2021, time.March, 1, 0, 0, 0, 0, time.UTC)
	for age, want := range map[time.Duration]int{year: 0, year + time.Second: 1} {
		repo := gittest.New(t)
		repo.AddAll(
			gittest.Commit{Message: "Start", Files: gittest.Files{"frame.c": reader(ownerCheck, "")}},
			gittest.Commit{Message: fixTitle, Files: gittest.Files{"frame.c": reader(ownerCheck, lengthCheck)}},
			gittest.Commit{Message: "Tidy", Files: gittest.Files{"frame.c": reader("", lengthCheck)}, When: removed},
			gittest.Commit{Message: "Describe", Files: gittest.Files{"README": "A reader.\n"}, When: removed.Add(age)},
		)
		if outcome, leads := pass(t, ledgertest.SQLite(t, time.Now), repo, ""); len(leads) != 1 || len(outcome.Filtered) != want {
			t.Errorf("after %v, %d of %d leads are filtered", age, len(outcome.Filtered), len(leads))
		}
	}
}

func TestAParentIsClonedOnceADay(t *testing.T) {
	t.Parallel()
	parent, l, began := gittest.New(t), ledgertest.SQLite(t, time.Now), time.Now()
	parent.Commit("Start", gittest.Files{"frame.c": reader("", "")})
	child := parent.Clone()
	parent.Commit(fixTitle, gittest.Files{"frame.c": reader("", lengthCheck)})
	server := httptest.NewTLSServer(&cgi.Handler{
		Path: filepath.Join(parent.Git("--exec-path"), "git-http-backend"),
		Env:  []string{"GIT_PROJECT_ROOT=" + parent.Dir, "GIT_HTTP_EXPORT_ALL=1"},
	})
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		after   time.Duration
		checked int
	}{{0, 1}, {24*time.Hour - time.Second, 0}, {24 * time.Hour, 1}} {
		outcome, err := lead.Pass(t.Context(), l, lead.Options{
			Dir: child.Dir, Settings: config.History{Parent: server.URL + "/.git"}, Now: began.Add(step.after),
			Getenv: func(name string) string { return map[string]string{"GIT_SSL_CAINFO": authority}[name] },
		})
		if err != nil || outcome.ParentFixes != step.checked {
			t.Fatalf("after %v: %+v, %v", step.after, outcome, err)
		}
	}
}
