package cli_test

import (
	"os"
	"strings"
	"testing"

	"docket/internal/cases"
	"docket/internal/gitstore/gittest"
)

func TestCheck(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Tag("v1.0.0", repo.Commit("Start", gittest.Files{"lib/parse.c": "int parse_header(char *in)\n{\n  return in[9]; /* \x1b[2J */\n}\n"}))
	o := &office{t: t, dir: t.TempDir()}
	o.write("report.eml", "Subject: Overflow\nDate: 1 Jan 2021 00:00 +0000\n\nIn version 1.0.0, parse_header() at lib/parse.c:3 and decode_body() in lib/parse.c.\n")

	got := map[string]cases.ClaimStatus{}
	for _, claim := range decodeLines[cases.Claim](t, o.run(0, "check", "report.eml", "--repo", repo.Dir, "--json").stdout) {
		got[claim.Text] = claim.Status
	}
	if len(got) != 3 || got["parse_header() in lib/parse.c:3"] != cases.ClaimConfirmed || got["decode_body() in lib/parse.c"] != cases.ClaimContradicted {
		t.Errorf("claims = %v", got)
	}

	text := o.run(0, "check", "report.eml", "--repo", repo.Dir).stdout
	for _, want := range []string{"1 contradicted, 2 confirmed", `>    3 |   return in[9]; /* \x1b[2J */`, "released in  v1.0.0", "Missing: reproducer, impact"} {
		if !strings.Contains(text, want) {
			t.Errorf("the brief lacks %q:\n%s", want, text)
		}
	}

	o.stdin = "See lib/parse.c."
	briefs := decodeLines[cases.Brief](t, o.run(0, "check", "-", "--repo", repo.Dir, "--pin", "v1.0.0", "--filed", "1 March 2021", "--json", "--brief").stdout)
	if len(briefs) != 1 || briefs[0].Revision.Reason != "pinned" || len(briefs[0].History) != 1 {
		t.Errorf("briefs = %+v", briefs)
	}

	o.run(2, "check", "absent.md", "--repo", repo.Dir)
	o.run(3, "check", "report.eml", "--repo", repo.Dir, "--pin", "nothing")
	o.run(2, "check", "report.eml", "--repo", repo.Dir, "--filed", "01/03/2021")
	o.run(3, "check", "report.eml", "--repo", t.TempDir())
	if left, err := os.ReadDir(o.dir); err != nil || len(left) != 1 {
		t.Errorf("check left %v behind (%v)", left, err)
	}
}
