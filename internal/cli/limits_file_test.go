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
		{"many phrases", "profile.yml", spelled("lists: {l: [", numbered("w%d, ", 1000), "]}\nin: [{name: s, words: [", numbered("$l|x%d, ", 101), "]}]"), byProfile, "100000 phrases"},
		{"huge guard pack", "pack.yml", huge("name: x\n"), "fixes --pack pack.yml", "1 MiB"},
		{"aliases in a guard pack", "pack.yml", spelled(laughs()), "fixes --pack pack.yml", "50000 values"},

		{"gzip bomb", "feed.json.gz", gzipBomb, "scope feed.json.gz", "unpacks to far more"},
		{"zip bomb", "feed.zip", zipBomb, "scope feed.zip", "unpacks to far more"},
		{"endless record", "feed.json", huge(record), "scope feed.json", "16 MiB"},
		{"deep record", "feed.json", nested(record+`","x":`, "}"), "scope feed.json", "64 levels"},
		{"record of nulls", "feed.json", spelled(record, `","affected":[`, strings.Repeat("null,", 3<<20), "null]}"), "scope feed.json", "200,000 objects"},
		{"endless EPSS row", "epss.csv", huge("cve,epss\nCVE-2099-1001,0."), "scope epss.csv", "64 KiB"},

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
			o := officeFor(t, tt.command)
			tt.content(o, tt.file)
			o.wantLimit(tt.want, strings.Fields(tt.command)...)
		})
	}
}

func TestAFileIsReadUpToALimitAndRefusedPastIt(t *testing.T) {
	t.Parallel()
	const (
		record    = `{"id":"CVE-2099-1001","description":"A flaw.","x":`
		byProfile = "scope feed.json --profile profile.yml"
	)
	bytesOf := func(start, end string) func(int) excess {
		return func(n int) excess { return sized(start, n, end) }
	}
	// times repeats a text, for all of a count but what the start and the end hold.
	times := func(start, text, end string, held int) func(int) excess {
		return func(n int) excess { return spelled(start, strings.Repeat(text, n-held), end) }
	}
	for _, tt := range []struct {
		name, file    string
		limit         int
		content       func(int) excess
		command, want string
	}{
		{"settings", "docket.yml", 1 << 20, bytesOf("project: {}\n#", "\n"), "inbox", "1 MiB"},
		{"shapes", "profile.yml", 500, func(n int) excess { return spelled("in:\n", numbered("- {name: s%d, words: [x]}\n", n)) }, byProfile, "500 shapes"},
		{"words of a pattern", "profile.yml", 12, times("in: [{name: s, words: [", "word ", "]}]", 0), byProfile, "12 words"},
		{"gaps", "profile.yml", 2, times("in: [{name: s, words: [a", " ... b", "]}]", 0), byProfile, "2 times"},
		{"word", "profile.yml", 64, times("in: [{name: s, words: [", "a", "]}]", 0), byProfile, "64 letters"},
		{"record", "feed.json", 16 << 20, bytesOf(record+`"`, `"}`), "scope feed.json", "16 MiB"},
		{"levels of a record", "feed.json", 64, func(n int) excess {
			return spelled(record, strings.Repeat("[", n-1), strings.Repeat("]", n-1), "}")
		}, "scope feed.json", "64 levels"},
		{"parts of a record", "feed.json", 200_000, times(record+"[", "[],", "0]}", 1), "scope feed.json", "200,000 objects"},
		{"id", "feed.json", 128, times(`{"description":"x","id":"`, "A", `"}`, 0), "scope feed.json", "128 bytes"},
		{"EPSS row", "epss.csv", 64 << 10, func(n int) excess {
			const header = "cve,epss,remark\n"
			return sized(header+"CVE-2099-1001,0.5,", len(header)+n, "\n")
		}, "scope feed.json epss.csv", "64 KiB"},
		{"finding", "workspace/findings/one.json", 16 << 20, bytesOf(`{"id":"one","title":"A crash","x":"`, `"}`), "import workspace", "16 MiB"},
		{"disclosure", "disclosures/one.md", 1 << 20, bytesOf("---\nrepo: acme/gateway\ncontact: a@example.org\nstate: triage\n---\n", "\n"), "disclosures", "1 MiB"},
		{"report", "report.md", 32 << 20, bytesOf("# A crash\n", "\n"), "check report.md", "32 MiB"},
		{"parts of a mail", "report.eml", 16, times("", "Content-Type: message/rfc822\n\n", "Subject: A crash\n\nIt stops.\n", 0), "check report.eml", "16 deep"},
		{"design", "design.md", 8 << 20, bytesOf("# Design\n", "\n"), "threat-model --auto --design-doc design.md", "8 MiB"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			o, args := officeFor(t, tt.command), strings.Fields(tt.command)
			tt.content(tt.limit+1)(o, tt.file)
			o.wantLimit(tt.want, args...)
			tt.content(tt.limit)(o, tt.file)
			o.cheaply(args...)
		})
	}
}

// officeFor returns a workspace with a feed, which is a repository if a command needs one.
func officeFor(t *testing.T, command string) *office {
	t.Helper()
	o := newOffice(t, "project: {name: gateway}")
	o.write("feed.json", plainFeed(1))
	if verb, _, _ := strings.Cut(command, " "); slices.Contains([]string{"fixes", "check", "threat-model"}, verb) {
		repo := gittest.New(t)
		repo.Commit("Start", gittest.Files{"main.go": "package main\n"})
		o.dir = repo.Dir
	}
	return o
}

// sized writes a file of exactly so many bytes.
func sized(start string, bytes int, end string) excess {
	return spelled(start, strings.Repeat("a", bytes-len(start)-len(end)), end)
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
		{"long report", "report.md", spelled(strings.Repeat("It stops.\n", 1<<20)), "check report.md", "first 256 KiB"},
		{"many claims", "report.md", spelled(numbered("See main%d.go:1.\n", 10_000)), "check report.md", "first 300 claims"},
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
