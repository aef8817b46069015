package cli_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/internal/gitstore/gittest"
)

func TestAFilePastALimitIsRefusedCheaply(t *testing.T) {
	t.Parallel()
	const (
		sarif     = `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"scan"}},"results":[`
		record    = `{"id":"CVE-2099-1001","description":"`
		byProfile = "scope feed.json --profile profile.yml"
		finding   = "workspace/findings/one"
	)
	for _, tt := range []struct {
		name, file    string
		content       excess
		command, want string
	}{
		{"huge settings", "docket.yml", huge("project: {}\n"), "run", "1 MiB"},
		{"deep settings", "docket.yml", nested("project: ", ""), "run", "64 levels"},
		{"aliases in settings", "docket.yml", spelled(laughs()), "run", "50000 values"},
		{"many keys in settings", "docket.yml", spelled(numbered("key%d: 1\n", 2001)), "run", "2000 keys"},
		{"long keys in settings", "docket.yml", spelled(strings.Repeat("k", 1025), ": 1"), "run", "1024 bytes"},
		{"long aliases in settings", "docket.yml", spelled("a: &a ", strings.Repeat("a", 1<<19), "\nb: [", strings.Repeat("*a, ", 20), "]"), "run", "8 MiB"},
		{"many patterns in settings", "docket.yml", manyPatterns, "run", "200000 files"},
		{"huge key of an App", "key.pem", withApp(huge("-----BEGIN")), "run", "64 KiB"},

		{"huge profile", "profile.yml", huge("name: x\n"), byProfile, "1 MiB"},
		{"deep profile", "profile.yml", nested("name: ", ""), byProfile, "64 levels"},
		{"aliases in a profile", "profile.yml", spelled(laughs()), byProfile, "50000 values"},
		{"many shapes", "profile.yml", spelled("in:\n", numbered("- {name: s%d, words: [x]}\n", 501)), byProfile, "500 shapes"},
		{"many phrases", "profile.yml", spelled("lists: {l: [", numbered("w%d, ", 1000), "]}\nin: [{name: s, words: [", numbered("$l|x%d, ", 101), "]}]"), byProfile, "100000 phrases"},
		{"long pattern", "profile.yml", spelled("in: [{name: s, words: [", numbered("w%d ", 13), "]}]"), byProfile, "12 words"},
		{"many gaps", "profile.yml", spelled("in: [{name: s, words: [a ... b ... c ... d]}]"), byProfile, "2 times"},
		{"long word", "profile.yml", spelled("in: [{name: s, words: [", strings.Repeat("a", 65), "]}]"), byProfile, "64 letters"},
		{"huge guard pack", "pack.yml", huge("name: x\n"), "fixes --pack pack.yml", "1 MiB"},
		{"aliases in a guard pack", "pack.yml", spelled(laughs()), "fixes --pack pack.yml", "50000 values"},

		{"gzip bomb", "feed.json.gz", gzipBomb, "scope feed.json.gz", "unpacks to far more"},
		{"zip bomb", "feed.zip", zipBomb, "scope feed.zip", "unpacks to far more"},
		{"huge record", "feed.json", padded(record, 17, `"}`), "scope feed.json", "16 MiB"},
		{"endless record", "feed.json", huge(record), "scope feed.json", "16 MiB"},
		{"deep record", "feed.json", nested(record+`","x":`, "}"), "scope feed.json", "64 levels"},
		{"crowded record", "feed.json", spelled(record, `","x":[`, strings.Repeat("[],", 200_000), "[]]}"), "scope feed.json", "200,000 objects"},
		{"record of nulls", "feed.json", spelled(record, `","affected":[`, strings.Repeat("null,", 3<<20), "null]}"), "scope feed.json", "200,000 objects"},
		{"endless EPSS row", "epss.csv", huge("cve,epss\nCVE-2099-1001,0."), "scope epss.csv", "64 KiB"},
		{"long id", "feed.json", spelled(`{"description":"x","id":"`, strings.Repeat("A", 129), `"}`), "scope feed.json", "128 bytes"},

		{"huge SARIF", "scan.sarif", huge(sarif), "import scan.sarif", "512 MiB"},
		{"huge SARIF in a packet", "scan.sarif", huge(sarif), "packet scan.sarif", "512 MiB"},
		{"deep SARIF", "scan.sarif", nested(sarif, "]}]}"), "import scan.sarif", "depth"},
		{"huge finding", finding + ".json", huge(`{"id":"`), "import workspace", "16 MiB"},
		{"deep finding", finding + ".json", nested(`{"id":"one","title":"x","x":`, "}"), "import workspace", "depth"},
		{"aliases in a finding", finding + ".md", spelled("---\n", laughs(), "---\n# One\n"), "import workspace", "50000 values"},
		{"huge disclosure", "disclosures/one.md", huge("---\nrepo: acme/gateway\n---\n"), "disclosures", "1 MiB"},
		{"deep disclosure", "disclosures/one.md", nested("---\nrepo: ", "\n---\n"), "disclosures", "64 levels"},
		{"aliases in a disclosure", "disclosures/one.md", spelled("---\n", laughs(), "---\n"), "disclosures", "50000 values"},
		{"huge report", "report.md", huge("# A crash\n"), "import report.md", "32 MiB"},
		{"huge mail", "report.eml", huge("Subject: A crash\n\n"), "check report.eml", "32 MiB"},
		{"deep mail", "report.eml", spelled(strings.Repeat("Content-Type: message/rfc822\n\n", 100_000)), "check report.eml", "16 deep"},
		{"huge advisories", "vulns.md", huge("CVE-2099-1001\n"), "fixes --vulns vulns.md", "50 MiB"},
		{"deep advisories", "vulns.json", nested("", ""), "fixes --vulns vulns.json", "depth"},
		{"huge design", "design.md", huge("# Design\n"), "threat-model --auto --design-doc design.md", "8 MiB"},
		{"huge answers", "answers.yml", huge("a: b\n"), "threat-model --answers answers.yml", "1 MiB"},
		{"huge draft", "disclosures/one.md", huge("---\nrepo: acme/gateway\n---\n"), "disclosures submit disclosures/one.md --yes", "1 MiB"},
		{"huge threat model", "model.md", huge("# Threat model\n"), "threat-model --check model.md", "8 MiB"},
		{"endless pending record", "pending.jsonl", huge(`{"event":"`), "import pending.jsonl", "8 MiB"},
		{"deep pending record", "pending.jsonl", nested(`{"assessment":{},"event":`, "}\n"), "import pending.jsonl", "pending.jsonl:1: skipped"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t, "project: {name: gateway}")
			o.write("feed.json", plainFeed(1))
			if verb, _, _ := strings.Cut(tt.command, " "); slices.Contains([]string{"fixes", "check", "threat-model"}, verb) {
				repo := gittest.New(t)
				repo.Commit("Start", gittest.Files{"main.go": "package main\n"})
				o.dir = repo.Dir
			}
			tt.content(o, tt.file)
			o.wantLimit(tt.want, strings.Fields(tt.command)...)
		})
	}
}

// manyPatterns writes settings that look through one large folder again and again.
func manyPatterns(o *office, name string) {
	for i := range 1000 {
		o.write(fmt.Sprint("feeds/", i), "")
	}
	o.write(name, "watch: {feeds: ["+numbered("'feeds/*.%d', ", 201)+"]}")
}

// withApp has the file be the key of a GitHub App.
func withApp(content excess) excess {
	return func(o *office, name string) {
		content(o, name)
		o.write("docket.yml", "intake: {repos: [acme/gateway]}")
		o.env["DOCKET_GITHUB_APP_ID"], o.env["DOCKET_GITHUB_APP_PRIVATE_KEY_FILE"] = "1", filepath.Join(o.dir, name)
	}
}

func TestWhatIsReadInPartSaysSo(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name, file    string
		content       excess
		command, want string
	}{
		{"many problems", "feed.json", spelled(strings.Repeat("{\"id\":\"x\"}\n", 100_000)), "scope feed.json --json", "99000 more problems"},
		{"huge manifest", "package.json", huge("{"), "init", "1 MiB"},
		{"long report", "report.md", spelled(strings.Repeat("It stops.\n", 1<<20)), "check report.md", "256 KiB"},
		{"many claims", "report.md", spelled(numbered("See main%d.go:1.\n", 10_000)), "check report.md", "300"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			o, repo := newOffice(t, "project: {name: gateway}"), gittest.New(t)
			repo.Commit("Start", gittest.Files{"main.go": "package main\n"})
			o.dir = repo.Dir
			delete(o.env, "DOCKET_CONFIG")
			tt.content(o, tt.file)
			if status, printed := o.capped(memoryCap, strings.Fields(tt.command)...); status < 0 || status > 1 || !strings.Contains(printed, tt.want) {
				t.Errorf("exit status %d, and this should name %q:\n%.600s", status, tt.want, printed)
			}
		})
	}
}
