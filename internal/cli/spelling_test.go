package cli_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"docket/internal/gitstore/gittest"
)

const (
	composed   = "The café opens any path"
	decomposed = "The cafe\u0301 opens\u00a0any path"
)

func TestRespelledTextMakesNoSecondCase(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"report.md":  "# §\n",
		"scan.sarif": `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"scan"}},"results":[{"ruleId":"path","message":{"text":"§"}}]}]}`,
	} {
		o := newOffice(t, "project: {name: gateway}")
		for _, text := range []string{composed, decomposed} {
			o.run(0, "import", o.write(name, strings.ReplaceAll(content, "§", text)))
		}
		if rows := o.inbox("all"); len(rows) != 1 {
			t.Errorf("%s made %d cases", name, len(rows))
		}
	}
}

func TestAccentsMatchHoweverTheyAreStored(t *testing.T) {
	t.Parallel()
	for _, spelling := range [][2]string{{composed, decomposed}, {decomposed, composed}} {
		o := newOffice(t, "watch: {profile: profile.yml, feeds: [feed.json], keywords: ["+spelling[0]+"]}")
		o.write("profile.yml", "in: [{name: path, words: ["+spelling[0]+"]}]")
		o.write("feed.json", `{"id":"CVE-2099-1001","description":"`+spelling[1]+`"}`)
		o.run(0, "run")
		o.wantRefs("open", "CVE-2099-1001")
		wantText(t, o.run(0, "inbox", spelling[0]).stdout, "CVE-2099-1001")
	}
}

func TestKeywordsAreReadAsTheyAreTyped(t *testing.T) {
	t.Parallel()
	fullWidth := func(word string) string { return strings.Map(func(r rune) rune { return r - '!' + '！' }, word) }
	for _, tt := range []struct{ file, content, keyword, command, want string }{
		{"feed.json", `{"cveMetadata":{"cveId":"CVE-2099-1001","state":"§"}}`, "rejected", "scope feed.json", "rejected"},
		{"workspace/findings/one.md", "---\npriority: §\n---\n# One\n", "critical", "packet -f json -o -", `"critical"`},
		{"workspace/.mantis_state.json", `{"vcs_info":{"vcs_type":"§","branch":"main"}}`, "git", "packet -f json -o -", "Git branch main"},
		{
			"scan.sarif", `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"scan"}},"results":[{"level":"§","message":{"text":"x"}}]}]}`,
			"error", "packet scan.sarif -f json -o -", `"severity":"high"`,
		},
		{"disclosures/one.md", "---\nrepo: acme/gateway\nchannel: email\nsubmitted_at: 2026-01-02\nstate: §\n---\n", "draft", "disclosures --json", `"state":"draft"`},
	} {
		for _, typed := range []string{tt.keyword, " " + strings.ToUpper(tt.keyword) + ". ", fullWidth(tt.keyword)} {
			o := newOffice(t, "project: {name: gateway}")
			o.write("workspace/findings/.keep", "")
			o.write(tt.file, strings.ReplaceAll(tt.content, "§", typed))
			wantText(t, o.run(0, strings.Fields(tt.command)...).stdout, tt.want)
		}
	}
}

func TestPendingRecordsAreReadAsTheyAreTyped(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "project: {name: gateway}")
	o.run(0, "import", o.write("pending.jsonl", `{"id":"a","status":"Pending.","queued_at":"2026-01-02",`+
		`"event":{"type":" ＰＲ ","repo":"acme/gateway","number":7,"title":"x","created_at":"2026-01-02 04:00:00+0100"},`+
		`"assessment":{"verdict":"ａｃｃｅｐｔ","confidence":1}}`))
	wantText(t, o.run(0, "show", "D-1", "--json").stdout, `"kind":"pr"`, `"opened":"2026-01-02T03:00:00Z"`, `"verdict":"accept"`)
}

func TestAdvisoriesNameTheirFixHoweverTheyWereSaved(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	fix := repo.Commit("Start", gittest.Files{"main.go": "package main\n"})
	repo.Commit("Go on", gittest.Files{"more.go": "package main\n"})
	for name, content := range map[string]string{
		"old-mac.csv": "id,fix\rCVE-2099-1001,§\rCVE-2099-1002,none\r",
		"pasted.md":   "## CVE-2099-1001\nFixed\u00a0in\u00a0§\u00a0today\n## CVE-2099-1002\n",
		"page.html":   "<h2>CVE-2099-1001</h2>\n<p>Fixed&nbsp;in&nbsp;§&nbsp;today</p>\n<h2>CVE-2099-1002</h2>",
	} {
		o := newOffice(t, "project: {name: gateway}")
		got := o.run(0, "fixes", "--repo", repo.Dir, "--json", "--vulns", o.write(name, strings.ReplaceAll(content, "§", fix))).stdout
		wantText(t, got, "CVE-2099-1001 refers to this commit")
		wantNoText(t, got, "CVE-2099-1002")
	}
}

func TestStandardInputIsDecodedLikeAFile(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "project: {name: gateway}")
	o.run(0, "import", o.write("report.md", "# A crash\n"))
	o.stdin = "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"
	o.run(0, "note", "D-1", "-")
	wantText(t, o.run(0, "show", "D-1", "--json").stdout, `"é\nb"`)
}

// savings are the ways in which editors save one text.
func savings(text string) []string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return []string{"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), wide}
}

func TestARepositorysProseIsReadHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	policies := savings("# Denial of service\n\nMemory exhaustion by uploads\nis out of scope.\n")
	models := savings("# Goals\n|\u00a0AG-1\u00a0| Exhaust memory by uploads |\n")
	for i, readme := range savings("# Gateway\nA fork\u00a0of another.\n") {
		o, _ := auditOffice(t, gittest.Files{"SECURITY.md": policies[i], "threat-model.md": models[i], "README.md": readme})
		brief := o.run(0, "check", o.write("report.md", "# Denial of service\nUploads exhaust memory.\n")).stdout
		wantText(t, brief, "SECURITY.md:3, Denial of service", "by uploads is out of scope", "AG-1: Exhaust memory")
		o.run(0, "history", "--out", "run")
		wantText(t, o.read("run/history.md"), "README.md:2:A fork of another.")
	}
}

func TestTheIntentIsReadHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	for _, saved := range savings("Plugins live\nelsewhere.\n") {
		tr := triageIn(newOffice(t, ""), "")
		tr.repo.SetFile(".github/triage-intent.yml", "repo_context_files: [scope.md]").SetFile("scope.md", saved)
		tr.file("It stops.")
		tr.run(0, "run")
		wantText(t, tr.lastPrompt(), "scope.md:\nPlugins live\nelsewhere.")
	}
	tr := triageIn(newOffice(t, ""), "")
	tr.repo.SetFile(".github/TRIAGE_INTENT.md", "\ufeff\r\n")
	tr.file("It stops.")
	tr.run(0, "run")
	wantText(t, tr.lastPrompt(), "has stated no intent")
}
