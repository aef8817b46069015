package lead_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/internal/gitstore/gittest"
	"docket/internal/lead"
	"docket/internal/ledger/ledgertest"
	"docket/internal/testkit"
)

func TestAPassKeepsOnlySoManyFixesAndLeads(t *testing.T) {
	const fixes = 2010 // each is undone later, which makes a lead
	part := func(n int, check string) gittest.Files {
		return gittest.Files{fmt.Sprint(n%45, "/part", n, ".c"): strings.ReplaceAll(reader("", check), "frame", fmt.Sprint("part", n))}
	}
	testkit.UnderCap(t, 400, func() {
		start := gittest.Commit{Message: "Start", Files: gittest.Files{}}
		var guarded, tidied []gittest.Commit
		for i := range fixes {
			maps.Copy(start.Files, part(i, ""))
			guarded = append(guarded, gittest.Commit{Message: fixTitle, Files: part(i, lengthCheck)})
			tidied = append(tidied, gittest.Commit{Message: "Tidy", Files: part(i, "")})
		}
		repo := gittest.New(t)
		repo.AddAll(slices.Concat([]gittest.Commit{start}, guarded, tidied)...)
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
