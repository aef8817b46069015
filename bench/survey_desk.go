package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/ledger"
)

type search struct{ feature, query string }

func searches() []search {
	return []search{
		{"search: a rare word", "sendmail"},
		{"search: a common word", "vulnerability"},
		{"search: a phrase", `"allows remote attackers"`},
		{"search: a prefix, less a word", "inject* -sql"},
		{"search: all without a word", "-sql"},
		{"search: a field", "owner:none"},
	}
}

func triage() []change {
	return []change{
		{"add a note", "note {id} seen", "note?{seen}&text=seen", `cases/{id}/note {"text": "seen"}`},
		{"assign", "assign {id} me", "assign?{seen}&owner=me", `cases/{id}/assign {"owner": "me"}`},
		{"set a due time", "due {id} 3d", "due?{seen}&due=3d", `cases/{id}/due {"due": "3d"}`},
		{"decide", "decide {id} out unused", "decide?{seen}&outcome=out&out=unused", `cases/{id}/decide {"disposition": "out unused"}`},
		{
			"justify", "justify {id} component_not_present", "justify?{seen}&ground=component_not_present",
			`cases/{id}/justify {"ground": "component_not_present"}`,
		},
		{"reopen", "reopen {id}", "reopen?{seen}", "cases/{id}/reopen {}"},
	}
}

// A third is one of the parts of the desk's ledger: a case's id, modulo 3.
type third int

const (
	openThird third = iota
	filteredThird
	decidedThird
)

// pageSize is how many cases the inbox shows at once.
const pageSize = 50

// timeDesk times the work on a large ledger.
func (v *visit) timeDesk(ctx context.Context) {
	v.writeFeed(ctx, v.cases)
	v.configure("watch: {feeds: [feed.jsonl], limit: 0}")
	v.once(ctx, "`run` that makes every case", "run")
	v.once(ctx, "`run` with nothing new", "run")
	v.step(func() error { return v.workThrough(ctx) })
	v.configure("") // or the server would read the feed again

	open, filtered := v.spread(openThird, 4*v.repeats), v.spread(filteredThird, 3*v.repeats)
	errands := []errand{
		v.errand(&open, v.repeats, triage()...),
		v.errand(&filtered, v.repeats, change{feature: "confirm what was filtered", form: "uphold?{seen}"}),
	}
	v.timeDeskCommands(ctx, open)
	v.timeCommands(ctx, errands...)
	v.serve(ctx, func(s *server) {
		s.timeDeskPages(ctx, open)
		s.timeRequests(ctx, errands...)
		s.timeUndo(ctx, open)
		s.timeDecidingAPage(ctx)
	})
	v.connect(ctx, func(a agent) { a.timeDeskTools(ctx, open) })
	v.timeOpinions(ctx)
	v.timeNotifications(ctx)
	v.timeBackup(ctx)
}

func (v *visit) timeDeskCommands(ctx context.Context, open []string) {
	v.command(ctx, "inbox", "inbox")
	for _, s := range searches() {
		v.command(ctx, s.feature, "inbox", "--state", "all", "--", s.query)
	}
	v.commands(ctx, "one case", func(n int) []string { return []string{"show", open[n]} })
	v.commands(ctx, "decide 50 cases", func(n int) []string {
		return slices.Concat([]string{"decide"}, v.spread(decidedThird, pageSize), []string{"invalid", fmt.Sprint("cli", n)})
	})
	v.command(ctx, "outbox", "outbox")
	v.command(ctx, "export all", "export")
	v.command(ctx, "export all as CSV", "export", "--format", "csv")
	v.command(ctx, "export all as OpenVEX", "export", "--format", "openvex")
	v.command(ctx, "replay the decisions under a profile", "scope", "--replay", "--profile", "tool-arguments")
	v.command(ctx, "`doctor`", "doctor")
}

func (s *server) timeDeskPages(ctx context.Context, open []string) {
	s.noteStart("serve", s.startup)
	s.note("memory of an idle `serve`", noDoor, megabytes(memoryOf(s.cmd.Process.Pid, "VmRSS")))
	const list = apiRoot + "cases"
	s.get(ctx, "inbox", "/")
	s.get(ctx, "inbox", list)
	s.get(ctx, "the last page of all", fmt.Sprint("/?state=all&page=", s.cases/pageSize))
	s.get(ctx, "the last page of all", fmt.Sprint(list, "?state=all&offset=", s.cases-pageSize))
	for _, path := range []string{"/", list} {
		for _, search := range searches() {
			s.get(ctx, search.feature, path+"?state=all&q="+url.QueryEscape(search.query))
		}
	}
	s.gets(ctx, "one case", func(n int) string { return "/cases/" + open[n] })
	s.gets(ctx, "one case", func(n int) string { return list + "/" + open[n] })
	s.get(ctx, "outbox", "/outbox")
	s.get(ctx, "outbox", apiRoot+"outbox")
	s.get(ctx, "export all", apiRoot+"export")
	s.get(ctx, "export all as CSV", "/export?state=all&format=csv")
	s.get(ctx, "what was filtered", "/filtered")
	s.get(ctx, "overview", "/overview")
	s.get(ctx, "overview", apiRoot+"counts")
	s.get(ctx, "sources", apiRoot+"sources")
	s.get(ctx, "metrics", "/metrics")
}

func (s *server) timeUndo(ctx context.Context, open []string) {
	s.measure("undo", webDoor, func(n int) (cost, error) {
		if _, err := s.timeForm(ctx, "decide?{seen}&outcome=fixed", open[n]); err != nil {
			return cost{}, err
		}
		return s.timeForm(ctx, "undo?{seen}", open[n])
	})
}

// timeDecidingAPage decides the same cases over and over, for another reason each time.
func (s *server) timeDecidingAPage(ctx context.Context) {
	const feature = "decide 50 cases"
	page := s.spread(decidedThird, pageSize)
	s.measure(feature, webDoor, func(n int) (cost, error) {
		return s.timeForm(ctx, fmt.Sprint("decide?{seen}&outcome=invalid&invalid=web", n), page...)
	})
	s.measure(feature, apiDoor, func(n int) (cost, error) {
		body := fmt.Sprintf(`{"disposition": "invalid api%d", "cases": [{"id": "%s"}]}`, n, strings.Join(page, `"}, {"id": "`))
		return s.timeRequest(ctx, http.MethodPost, apiRoot+"decisions", body)
	})
}

func (a agent) timeDeskTools(ctx context.Context, open []string) {
	a.noteStart("mcp", a.startup)
	a.call(ctx, "inbox", "search", arguments{})
	for _, s := range searches() {
		a.call(ctx, s.feature, "search", arguments{"query": s.query, "state": "all"})
	}
	a.calls(ctx, "one case", "show", func(n int) arguments { return arguments{"case": open[n]} })
	a.calls(ctx, "propose a decision", "propose", func(n int) arguments {
		return arguments{"case": open[n], "disposition": "in", "reasoning": "It is reachable."}
	})
}

// timeBackup ends in the workspace that it restores to.
func (v *visit) timeBackup(ctx context.Context) {
	backup := filepath.Join(v.dir, "backup.db")
	v.once(ctx, "back up", "backup", backup)
	v.newWorkspace(ctx)
	v.once(ctx, "restore", "restore", backup)
	v.once(ctx, "resume sending", "outbox", "resume")
}

// spread names so many cases of a third, from all over the ledger.
func (v *visit) spread(of third, count int) []string {
	names := make([]string, count)
	for n := range names {
		names[n] = cases.ID(3*(1+n*((v.cases/3-1)/count)) + int(of)).String()
	}
	return names
}

// workThrough filters a third of the cases and decides another, so that every
// page has its full load.
func (v *visit) workThrough(ctx context.Context) error {
	const batch = 1000
	open, location := ledger.OpenSQLite, filepath.Join(v.dir, ".docket", config.LedgerFile)
	if v.ledgerURL != "" {
		open, location = ledger.OpenPostgres, v.ledgerURL
	}
	l, err := open(ctx, location, time.Now)
	if err != nil {
		return err
	}
	defer l.Close()
	for from := 1; from <= v.cases && err == nil; from += batch {
		err = l.Update(ctx, func(tx *ledger.Tx) error {
			for id := from; id < from+batch && id <= v.cases; id++ {
				if err := workOn(ctx, tx, cases.ID(id)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return err
}

func workOn(ctx context.Context, tx *ledger.Tx, id cases.ID) error {
	if third(id%3) == openThird {
		return nil
	}
	c, err := tx.Case(ctx, id)
	if err != nil {
		return err
	}
	if third(id%3) == filteredThird {
		c.State = cases.Filtered
		return tx.Save(ctx, c, cases.Logged(cases.EventFiltered, "for the benchmark"))
	}
	return tx.Save(ctx, c, c.Decide(cases.Disposition{Outcome: cases.Fixed}, "maintainer", tx.Now()))
}
