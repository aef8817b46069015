package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/internal/gitstore"
	"docket/internal/gitstore/gittest"
	"docket/internal/history"
	"docket/internal/lineage"
)

const vault = "programs/vault/src/lib.rs"

// program returns a Rust file whose one function holds the statements.
func program(statements ...string) string {
	return "pub fn withdraw(amount: u64) -> Result<()> {\n    " + strings.Join(append(statements, "pay(amount)"), "\n    ") + "\n}\n"
}

func collect(t *testing.T, repo *gittest.Repo, adjust ...func(*history.Options)) *history.Report {
	t.Helper()
	opts := history.Options{Repo: repo.Dir, Limits: history.DefaultLimits()}
	for _, f := range adjust {
		f(&opts)
	}
	report, err := history.Collect(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// wantText requires each part of a text, or its absence if it starts with "!".
func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, ok := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == ok {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// section returns the rows of history.md under a heading or label.
func section(report *history.Report, name string) string {
	_, text, _ := strings.Cut(report.Markdown(), name)
	if strings.HasPrefix(name, "##") {
		_, text, _ = strings.Cut(text, "```text")
	} else {
		text, _, _ = strings.Cut(text, "\n--- ")
	}
	text, _, _ = strings.Cut(text, "\n```")
	return text + "\n"
}

func TestSections(t *testing.T) {
	t.Parallel()
	const signer, limit, loose = "require!(user.is_signer);", "require!(amount < balance);", "require!(amount <= balance);"
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{vault: program(signer), "README.md": "A vault\n"})
	quiet := repo.Commit("Use a prefix", gittest.Files{vault: program(signer, limit)})
	loosened := repo.Commit("Allow all of it", gittest.Files{vault: program(signer, loose)})
	removed := repo.Commit("Simplify", gittest.Files{vault: program(loose)})
	revert := repo.Commit("Revert \"Simplify\"\n\nA security matter.\nThis reverts commit "+removed+".", gittest.Files{vault: program(signer, loose)})
	repo.Commit("Reformat", gittest.Files{vault: program("// "+limit, "require!(\n        user.is_signer\n    );", loose)})
	repo.Add(gittest.Commit{Message: "Move", Rename: map[string]string{vault: "programs/vault/src/pay.rs"}})
	repo.Commit("Fix the README", gittest.Files{"README.md": "The vault\n"})

	r := collect(t, repo)
	for name, want := range map[string]string{
		"## R0":   "\nshallow: false\ncommits in the pin ancestry touching the target paths: 7\nT3 no none\nT4 no none\n",
		"## R1":   "\n" + revert[:10] + " 2020-01-05 Revert \"Simplify\"\n",
		"## R2":   "\n" + revert[:10] + " 2020-01-05 Revert \"Simplify\"  -> reverts " + removed[:10] + "\n",
		"--- R3a": " ---\n" + removed[:10] + " 2020-01-04 REMOVED x1 " + vault + ": require!(user.is_signer)    # Simplify\n",
		"--- R3b": " ---\n" + quiet[:10] + " 2020-01-02 ADDED-QUIET x1 " + vault + ": require!(amount < balance)    # Use a prefix\n",
		"--- R3c": " ---\n" + revert[:10] + " 2020-01-05 ADDED x1 " + vault + ": require!(user.is_signer)    # Revert \"Simplify\"\n",
		"--- R3d": " ---\n" + loosened[:10] + " 2020-01-03 CHANGED x1 " + vault +
			": require!(amount < balance)  =>  require!(amount <= balance)  (loosened)    # Allow all of it\n",
	} {
		if got := section(r, name); !strings.HasSuffix(got, want) || strings.Count(got, "\n") != strings.Count(want, "\n") {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	wantText(t, section(r, "## R4"), "\n7 "+vault+"\n1 programs/vault/src/pay.rs\n--- functions ---\n", " withdraw\n")
	wantText(t, section(r, "--- first commits"), "2020-01-01 Start\n"+quiet[:10], "!Simplify")
	wantText(t, section(r, "## R5")+section(r, "## R8"), "NOT FOUND (no --parent given)", "NOT FOUND (no --program-id given)")
	if len(r.Diffs) != 3 {
		t.Fatalf("saved %d diffs, want those of the removed, quiet and changed rows", len(r.Diffs))
	}
	wantText(t, r.Diffs[0].Name+r.Diffs[0].Content, "diffs/target-"+removed[:10]+".diffcommit "+removed, "\n-    "+signer+"\n")

	r = collect(t, repo, func(o *history.Options) { o.Pin, o.Keywords, o.FixCeiling = loosened, "drain|use a (pre|suf)fix$", 1 })
	wantText(t, r.Markdown(), quiet[:10]+" 2020-01-02 ADDED x1", "!Simplify", "oracle|drain|")
	r = collect(t, repo, func(o *history.Options) { o.Limits = history.Limits{Cap: 1} })
	wantText(t, section(r, "## R3"), "!ADDED x", "!ADDED-QUIET x", "REMOVED x1")
	wantText(t, section(r, "--- first commits"), "Start\nTRUNCATED (+2 more rows; raise --cap)\n")
}

func TestLongListsStartWithTheBest(t *testing.T) {
	t.Parallel()
	commits := []gittest.Commit{
		{Message: "Start", Files: gittest.Files{vault: program()}},
		{Message: "Fix CVE-2020-1234", Files: gittest.Files{vault: program("require!(user.is_signer);")}},
	}
	for i := range 80 {
		commits = append(commits, gittest.Commit{Message: "Fix a typo", Files: gittest.Files{"programs/a.rs": fmt.Sprintln("//", i)}})
	}
	repo := gittest.New(t)
	ids := repo.AddAll(commits...)
	r := collect(t, repo)
	if len(r.Announced) != 81 || r.Announced[0].ID.String() != ids[1] {
		t.Errorf("%d rows start with %+v", len(r.Announced), r.Announced[0])
	}
	wantText(t, section(r, "## R1"), "TRUNCATED (+21 more rows; raise --cap)")
}

func TestDefaultScope(t *testing.T) {
	t.Parallel()
	for tree, want := range map[string]string{
		"programs/a/lib.rs sdk/a.rs app/a.ts app/b.ts":           "programs/a/lib.rs",
		"src/a.rs tests/a.rs programs/run.sh":                    "src/a.rs tests/a.rs",
		"Cargo.toml src/a.rs web/a.js web/b.js":                  "src/a.rs",
		"a.go a_test.go vendor/x/a.go a.pb.go tool.py README.md": "a.go tool.py",
		"lib/a.c lib/a.h tests/a.c bindings/a.rs":                "lib/a.c lib/a.h bindings/a.rs",
	} {
		var files []gitstore.Entry
		for path := range strings.FieldsSeq(tree) {
			files = append(files, gitstore.Entry{Path: path})
		}
		scope, err := lineage.DefaultScope(files)
		got := slices.DeleteFunc(strings.Fields(tree), func(path string) bool { return !scope.Match(path) })
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("of %s, the scope holds %v, %v; want %s", tree, got, err, want)
		}
	}
}

func TestGeneratedNoticeHidesNoChange(t *testing.T) {
	t.Parallel()
	const notice, checked = "// Code generated by a tool. DO NOT EDIT.\n", "package a\n\nfunc f(n int) error {\n\tif n > maxSize {\n\t\treturn errTooLarge\n\t}\n\treturn nil\n}\n"
	const unchecked = "package a\n\nfunc f(n int) error {\n\treturn nil\n}\n"
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"own.go": checked, "table.go": notice + checked})
	repo.Commit("Tidy", gittest.Files{"own.go": notice + unchecked, "table.go": notice + unchecked})
	r := collect(t, repo, func(*history.Options) {})
	wantText(t, r.Markdown(), "REMOVED x1 own.go: if n > maxSize", "!table.go")
}

func TestTriggersAndReports(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	files := gittest.Files{
		"docs/about.md": "Children fork off.\r\nThis is FORKED from an AMM.\r\n",
		vault:           "declare_id!(\"Vau1t\");\nsecurity_txt! {\n  source_code: \"https://Example.test/acme/amm/\",\n}\n",
	}
	for i := range 21 {
		files[fmt.Sprintf("Audits/%02d.md", i)] = "finding"
	}
	repo.Add(gittest.Commit{Message: "Start", Files: files, Links: gittest.Files{"incident.md": "/etc/passwd"}})
	for _, audit := range []string{"audit_1", "audit_2"} {
		if err := os.Mkdir(filepath.Join(repo.Dir, audit), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(repo.Dir, "audit_1", "REPORT.md"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	out := func(audit string) func(*history.Options) {
		return func(o *history.Options) { o.Out = filepath.Join(repo.Dir, audit, "bootstrap") }
	}
	r := collect(t, repo, out("audit_2"))
	wantText(t, r.Markdown(), "T3 yes readme-phrase,security_txt-source_code\nT4 yes prior-audit-dir,in-tree-report\n",
		"docs/about.md:2:This is FORKED from an AMM.\n", "!fork off", vault+":1:declare_id!", "parent detected, not cloned",
		"1. pinned tree: incident.md [-] -> -: skipped: symbolic link", "2. pinned tree: Audits/20.md [markdown] -> inputs/tree2-20.md: copied",
		"\nAudits/00.md\n", "!pinned tree: Audits/01.md")

	repo.Git("remote", "add", "origin", "user:SECRET@example.test:acme/amm.git")
	r = collect(t, repo, out("audit_1"))
	wantText(t, r.Markdown(), "T3 yes readme-phrase\nT4 yes in-tree-report\n", "remote.origin.url ***@example.test:acme/amm.git", "!SECRET")
}

func TestOutsideTextStaysText(t *testing.T) {
	t.Parallel()
	const odd = "programs/it's\n```\n## R9\x1b.rs"
	body := strings.Repeat("line\n", 25)
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{odd: program("require!(user.is_signer);")})
	id := repo.Commit("fix\t\x1b[2J ``` https://u:SECRET@example.test/a\n\n"+body, gittest.Files{odd: program(strings.Repeat("log(\"\x1b\");\n", 500))})
	r := collect(t, repo)
	wantText(t, r.Markdown(), `programs/it's\n`+"```"+`\n## R9?.rs: require!`, `# fix\t?[2J`, "````text", "!\n## R9")
	wantText(t, r.Diffs[0].Content, "TRUNCATED (5 more message lines; ", "--no-patch "+id, " more lines; ", id+` -- 'programs/it'\''s\n`)
	files, err := r.Files()
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		wantText(t, string(file.Content), "!\x1b", "!SECRET")
	}
}

func TestMissingBlobIsListed(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{vault: program("require!(user.is_signer);"), "programs/a.rs": "// lost\n"})
	repo.Commit("Tidy", gittest.Files{vault: program(), "programs/a.rs": "// kept\n"})
	lost := repo.Git("rev-parse", "HEAD~:programs/a.rs")
	if err := os.Remove(filepath.Join(repo.Dir, ".git", "objects", lost[:2], lost[2:])); err != nil {
		t.Fatal(err)
	}
	r := collect(t, repo)
	wantText(t, r.Markdown(), "--- objects that could not be read ---", " programs/a.rs: ", lost, "REMOVED x1")
	wantText(t, strings.Join(r.Problems(), "\n"), "R0 lists 2")
}

func TestShallowCloneIsNoted(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{vault: program()})
	repo.Commit("Check", gittest.Files{vault: program("require!(user.is_signer);")})
	wantText(t, collect(t, repo.Clone("--depth=1")).Markdown(), "shallow: true", "This is a shallow clone", "!ADDED-QUIET x")
}
