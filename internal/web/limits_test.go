package web_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/gitstore/gittest"
)

func TestTheHistoryPageLists50Fixes(t *testing.T) {
	t.Parallel()
	s, repo := newSite(t, sampleSettings, nil), gittest.New(t)
	repo.AddAll(slices.Repeat([]gittest.Commit{{Message: "Work"}}, 51)...)
	s.check(os.Rename(filepath.Join(repo.Dir, ".git"), filepath.Join(s.dir, ".git")))
	s.signIn(cases.Viewer, true).studied().want(http.StatusOK, "the top 50 of 51 commits")
}

func TestALinkLastsAnHourAndASignIn7Days(t *testing.T) {
	t.Parallel()
	const week = 7 * 24 * time.Hour
	s := newSite(t, sampleSettings, nil)
	v, early, late := s.signIn(cases.Viewer, false), s.link("early", cases.Viewer, false), s.link("late", cases.Viewer, false)
	s.at(time.Hour - time.Minute)
	s.stranger().get(early).want(http.StatusOK)
	s.at(time.Hour)
	s.stranger().get(late).want(http.StatusUnauthorized)
	s.at(week - time.Minute)
	v.get("/").want(http.StatusOK)
	s.at(week)
	v.get("/").want(http.StatusUnauthorized)
}

func TestListsAndDecisionsReachTheirLimits(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	refs := s.addFlaws(501)
	bot := s.bearer(s.grant(desk.Token, "bot", cases.Triager, false))
	for query, want := range map[string]int{"": 50, "?limit=500": 500} {
		if got := decoded[cases.Listing](t, bot.get("/api/v1/cases"+query)).Cases; len(got) != want {
			t.Errorf("%q lists %d cases, want %d", query, len(got), want)
		}
	}
	bot.do("decide", s.handles(refs[:200]...), "outcome", "in").want(http.StatusOK)
	s.wantState(cases.Waiting, refs[199])

	all := `{"id":"` + strings.Join(refs[:500], `"},{"id":"`) + `"}`
	s.contract().program(cases.Triager, false).post("/decisions", `{"disposition":"fixed","cases":[`+all+`]}`).want(http.StatusOK)
	s.wantState(cases.Closed, refs[499])
}
