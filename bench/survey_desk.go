package main

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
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

// timeDesk times the work on a ledger whose cases are a third each filtered, decided and open.
func (v *visit) timeDesk(ctx context.Context) error {
	v.step(func() error { return v.writeFeed(ctx, v.cases) })
	v.configure("watch: {feeds: [feed.jsonl], limit: 0}")
	v.once(ctx, "`run` that makes every case", "run")
	v.once(ctx, "`run` with nothing new", "run")
	v.step(func() error { return v.workThrough(ctx) })
	v.configure("") // or the server would read the feed again

	v.command(ctx, "`--version`", "--version")
	v.command(ctx, "inbox", "inbox")
	for _, s := range searches() {
		v.command(ctx, s.feature, "inbox", "--state", "all", "--", s.query)
	}
	v.commands(ctx, "one case", func(n int) []string { return []string{"show", v.openCases(0)(n)} })
	v.commands(ctx, "add a note", func(n int) []string { return []string{"note", v.openCases(0)(n), "seen"} })
	v.commands(ctx, "decide", func(n int) []string { return []string{"decide", v.openCases(0)(n), "out", "not ours"} })
	v.command(ctx, "outbox", "outbox")
	v.command(ctx, "export all", "export")
	v.command(ctx, "`doctor`", "doctor")
	v.once(ctx, "back up", "backup", "backup.db")

	v.serve(ctx, func(s *server) { s.timeDesk(ctx) })
	v.connect(ctx, func(a agent) {
		a.call(ctx, "inbox", "search", arguments{})
		for _, s := range searches() {
			a.call(ctx, s.feature, "search", arguments{"query": s.query, "state": "all"})
		}
		a.calls(ctx, "one case", "show", func(n int) arguments { return arguments{"case": v.openCases(3)(n)} })
		a.calls(ctx, "propose a decision", "propose", func(n int) arguments {
			return arguments{"case": v.openCases(3)(n), "disposition": "in", "reasoning": "It is reachable."}
		})
	})
	return nil
}

func (s *server) timeDesk(ctx context.Context) {
	time.Sleep(time.Second) // for its first pass
	s.note("memory of an idle `serve`", noDoor, megabytes(memoryOf(s.cmd.Process.Pid, "VmRSS")))
	const list = apiRoot + "cases"
	s.get(ctx, "inbox", "/")
	s.get(ctx, "inbox", list)
	s.get(ctx, "the last page of all", fmt.Sprint("/?state=all&page=", s.cases/50))
	s.get(ctx, "the last page of all", fmt.Sprint(list, "?state=all&offset=", s.cases-50))
	for _, path := range []string{"/", list} {
		for _, search := range searches() {
			s.get(ctx, search.feature, path+"?state=all&q="+url.QueryEscape(search.query))
		}
	}
	onPage, byProgram := s.openCases(1), s.openCases(2)
	s.gets(ctx, "one case", func(n int) string { return "/cases/" + onPage(n) })
	s.gets(ctx, "one case", func(n int) string { return list + "/" + byProgram(n) })
	s.submit(ctx, "add a note", maxCalls, onPage, "note", url.Values{"text": {"seen"}})
	s.post(ctx, "add a note", maxCalls, byProgram, "note", `{"text": "seen"}`)
	s.submit(ctx, "decide", maxCalls, onPage, "decide", url.Values{"outcome": {"fixed"}})
	s.post(ctx, "decide", maxCalls, byProgram, "decide", `{"disposition": "fixed"}`)
	s.get(ctx, "outbox", "/outbox")
	s.get(ctx, "outbox", apiRoot+"outbox")
	s.get(ctx, "export all", apiRoot+"export")
	s.get(ctx, "what was filtered", "/filtered")
	s.get(ctx, "overview", "/overview")
	s.get(ctx, "overview", apiRoot+"counts")
	s.get(ctx, "metrics", "/metrics")
}

// openCases names open cases from all over the ledger. Lanes share none.
func (v *visit) openCases(lane int) func(n int) string {
	return func(n int) string { return cases.ID(3 * (1 + lane + n*(v.cases/3/maxCalls))).String() }
}

// workThrough filters a third of the cases and decides another, so that every
// page has its full load.
func (v *visit) workThrough(ctx context.Context) error {
	const batch = 1000
	open, location := ledger.OpenSQLite, filepath.Join(v.dir, ".docket", config.LedgerFile)
	if v.database != "" {
		open, location = ledger.OpenPostgres, v.database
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
	if id%3 == 0 {
		return nil
	}
	c, err := tx.Case(ctx, id)
	if err != nil {
		return err
	}
	if id%3 == 1 {
		c.State = cases.Filtered
		return tx.Save(ctx, c, cases.Logged(cases.EventFiltered, "for the benchmark"))
	}
	return tx.Save(ctx, c, c.Decide(cases.Disposition{Outcome: cases.Fixed}, "maintainer", tx.Now()))
}
