package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path"
	"path/filepath"
	"strings"
)

// timeRepository times all that reads git, in a workspace that is a clone.
func (v *visit) timeRepository(ctx context.Context) {
	for _, args := range [][]string{
		{"clone", "--quiet", "--no-checkout", "--shared", v.repository, "clone"},
		{"-C", "clone", "remote", "remove", "origin"},
	} {
		v.step(func() error { return v.program(ctx, "git", args...).Run() })
	}
	v.step(func() error {
		count, err := v.program(ctx, "git", "-C", "clone", "rev-list", "--count", "HEAD").Output()
		v.note("commits", noDoor, strings.TrimSpace(string(count)))
		return err
	})
	v.dir = filepath.Join(v.dir, "clone")
	v.setenv("DOCKET_CONFIG", filepath.Join(v.dir, "docket.yml"))
	v.configure("confidential: {allow: [mcp]}")
	fact, release, err := v.writeReports(ctx)
	v.step(func() error { return err })

	out := func(n int) string { return fmt.Sprint(v.dir, "-history-", n) }
	v.commands(ctx, "`history`", func(n int) []string { return []string{"history", "--offline", "--out", out(n)} })
	v.command(ctx, "rank the fixes", "fixes")
	v.command(ctx, "`fork`: a release against `HEAD`", "fork", "--pin", release, "--parent", ".")
	v.once(ctx, "draft a threat model from history", "threat-model", "--bootstrap", "--auto", "--offline", "--out", "audit_1")
	v.command(ctx, "refresh that model", "threat-model", "--auto", "--offline", "--out", "audit_1")
	v.command(ctx, "check that model", "threat-model", "--check", "audit_1/threat-model.md")
	v.command(ctx, "check a sound report", "check", "sound.md")
	v.command(ctx, "check an invented report", "check", "invented.md")
	v.once(ctx, "first `run`, which finds the leads", "run")
	v.command(ctx, "`run` with no new commit", "run")
	v.once(ctx, "import a report", "import", "invented.md")
	id := strings.Join(v.listed(ctx, "inbox", "--kind", "report"), "")
	v.command(ctx, "its brief", "show", id)

	v.serve(ctx, func(s *server) {
		s.get(ctx, "rank the fixes", "/history")
		s.get(ctx, "download that model", "/history/threat-model.md")
		s.get(ctx, "its brief", "/cases/"+id+"/brief")
	})
	v.connect(ctx, func(a agent) {
		a.call(ctx, "rank a folder's fixes", "history", arguments{"path": path.Dir(fact.file)})
		a.call(ctx, "check a sound report", "check", arguments{"file": "sound.md"})
		a.call(ctx, "check an invented report", "check", arguments{"file": "invented.md"})
	})
}

// writeReports writes sound.md, on a real function of a recent release, and
// invented.md, which only a search of the whole history can contradict.
func (v *visit) writeReports(ctx context.Context) (_ codeFact, release string, _ error) {
	t := claimTrial{}
	if err := t.open(ctx, v.dir, ""); err != nil {
		return codeFact{}, "", err
	}
	defer t.repo.Close()
	releases, err := t.recentReleases(ctx)
	if err != nil {
		return codeFact{}, "", err
	}
	random, chosen := rand.New(rand.NewPCG(1, 0)), releases[len(releases)/2]
	facts, err := t.twoFacts(ctx, chosen, random)
	if err != nil {
		return codeFact{}, "", err
	}
	invented := facts[0]
	plantings()["invented function"](&invented, facts[1])
	plantings()["invented quote"](&invented, facts[1])
	v.write("sound.md", facts[0].report(random))
	v.write("invented.md", invented.report(random))
	return facts[0], chosen.ID.String(), nil
}
