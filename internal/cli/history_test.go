package cli_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/internal/gitstore/gittest"
)

// auditOffice returns an office in a checkout whose second commit drops a guard.
func auditOffice(t *testing.T, files gittest.Files) (*office, *gittest.Repo) {
	t.Helper()
	repo := gittest.New(t)
	files["programs/lib.rs"] = "fn pay() {\n    require!(user.is_signer);\n    send();\n}\n"
	repo.Commit("Start", files)
	repo.Commit("Tidy", gittest.Files{"programs/lib.rs": "fn pay() {\n    send();\n}\n"})
	repo.Checkout()
	return &office{t: t, dir: repo.Dir, env: map[string]string{"HOME": t.TempDir(), "PATH": os.Getenv("PATH")}}, repo
}

func TestHistoryWritesItsRunDirectory(t *testing.T) {
	t.Parallel()
	o, repo := auditOffice(t, gittest.Files{"ids.txt": "CVE-2020-1234\n"})
	wantText(t, o.run(0, "history", "--detect").stdout, "T3 no none\nT4 no none\n")
	if status := repo.Git("status", "--porcelain", "--ignored"); status != "" {
		t.Errorf("--detect wrote %s", status)
	}
	out := o.run(0, "history", "--offline", "--vulns", "ids.txt", "--vulns", "=absent.md", "--vulns", "https://u:SECRET@127.0.0.1/a")
	wantText(t, out.stdout, "2 commits in scope", "audit_1/bootstrap/history.md")
	wantText(t, out.stderr, "absent.md: missing or unreadable")
	wantText(t, o.read("audit_1/bootstrap/history.md"), "REMOVED x1 programs/lib.rs: require!(user.is_signer)    # Tidy")
	wantText(t, o.read("audit_1/bootstrap/history.json"), `"tag":"REMOVED"`, `"function":"pay"`)
	wantText(t, o.read("audit_1/bootstrap/inputs/v1-ids.txt"), "CVE-2020-1234")
	wantText(t, o.read("audit_1/bootstrap/inputs.tsv"), "n\tsource\tformat\tsha256\tstored_as\tstatus\n1\tids.txt\ttext\t",
		"2\t'=absent.md\t-\t-\t-\tmissing", "3\thttps://***@127.0.0.1/a\turl\t-\t-\trecorded, not fetched (offline)\n")
	if status := repo.Git("status", "--porcelain", "--ignored"); status != "!! audit_1/" {
		t.Errorf("the run left %q, want only a folder that git ignores", status)
	}

	wantText(t, o.run(0, "history", "--json").stdout, `"removed":1`, `"inputs":0`)
	if _, err := os.Stat(filepath.Join(o.dir, "audit_1/bootstrap/inputs/v1-ids.txt")); err == nil {
		t.Error("a rerun kept a file of the run before")
	}
}

func TestHistoryExitStatus(t *testing.T) {
	t.Parallel()
	o, repo := auditOffice(t, gittest.Files{})
	for status, lines := range map[int][]string{
		2: {
			"--cap 10001", "--small -1", "--cap many", "--pin=-x", "--pin=", "--import nothing", "--keywords (", "--keywords a|",
			"--parent ssh://127.0.0.1/a", "--vulns http://127.0.0.1/a", "--paths :(bogus)a", "--out programs", "--out a/../b",
			"--pack absent.yml", "--config absent.yml", "extra",
		},
		3: {"--repo programs", "--repo absent", "--pin nothing", "--detect --pin nothing", "--repo " + gittest.New(t).Dir},
	} {
		for _, line := range lines {
			o.run(status, append([]string{"history"}, strings.Fields(line)...)...)
		}
	}
	if status := repo.Git("status", "--porcelain", "--ignored"); status != "" {
		t.Errorf("refused runs left %s", status)
	}
	repo.Git("config", "remote.origin.promisor", "true")
	wantText(t, o.run(3, "history").stderr, "partial clone")
	o.write(".git/config", "[broken")
	o.run(3, "history")
}

func TestHistorySettings(t *testing.T) {
	t.Parallel()
	o, _ := auditOffice(t, gittest.Files{"docket.yml": "history: {paths: [nothing], keywords: tidy}\n"})
	wantText(t, o.run(0, "history").stderr, "going on without the workspace's settings")
	wantText(t, o.read("audit_1/bootstrap/history.md"), "REMOVED x1")
	wantText(t, o.run(0, "history", "--config", "docket.yml").stderr, "no commit touches nothing")
	wantText(t, o.run(0, "history", "--config", "docket.yml", "--repo", ".", "--json").stdout, `"keyword_commits":1`)
	o.write("docket.yml", "{{{")
	o.run(0, "history", "--repo", ".")
}

func TestHistoryReadsOnlyTheAuditorsStore(t *testing.T) {
	t.Parallel()
	o, repo := auditOffice(t, gittest.Files{})
	db, err := sql.Open("sqlite", filepath.Join(o.dir, "audit.db"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.ExecContext(t.Context(), `
		CREATE TABLE protocol_profile (program_id, protocol_class, trust_assumptions_json, oracle_set, admin_set, notes);
		CREATE TABLE invariants (inv_id INTEGER PRIMARY KEY, program_id, protocol_class, statement, source_fn, cited_line, status);
		CREATE TABLE fp_rulings (ruling_id INTEGER PRIMARY KEY, program_id, code_signature, ruling, rationale, ruled_by, ruled_at, scope);
		INSERT INTO invariants (program_id, statement) VALUES ('P', 'k never falls')`)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	args := []string{"history", "--out", "run", "--program-id", "P", "--audit-mem-db", "audit.db"}
	o.run(0, args...)
	wantText(t, o.read("run/history.md")+o.read("run/audit-mem-warm.json"), "saved: audit-mem-warm.json", "k never falls", `"open_fp_rulings": []`)
	repo.Git("add", "audit.db")
	o.run(0, args...)
	wantText(t, o.read("run/history.md"), "NOT FOUND (the store is skipped: tracked by the target")
}

func TestHistoryRunsNothingOfTheTarget(t *testing.T) {
	t.Parallel()
	const attributes = "* diff=trap filter=trap merge=trap\n*.rs -diff binary\n"
	o, repo := auditOffice(t, gittest.Files{".gitattributes": attributes, "audits/a.pdf": "%PDF-1.4"})
	o.write("incident_1/INCIDENTS.json", `{"schema": "auditor-incidents/1", "incidents": []}`)
	collect := func() string {
		t.Helper()
		if out, err := o.command("history", "--parent", ".").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return o.read("audit_1/bootstrap/history.md")
	}
	repo.Git("remote", "add", "origin", "../parent")
	want := collect()
	repo.Git("replace", "HEAD", "HEAD~")

	sprung := filepath.Join(t.TempDir(), "sprung")
	plant := func(name string) string {
		path := o.write(name, fmt.Sprintf("#!/bin/sh\necho \"$0 $*\" >> '%s'\n", sprung))
		if err := os.Chmod(path, 0o700); err != nil {
			t.Fatal(err)
		}
		return path
	}
	trap := plant("trap")
	for name := range strings.FieldsSeq("git pdftotext bin/git bin/pdftotext .git/hooks/post-index-change .git/hooks/reference-transaction .git/hooks/post-checkout") {
		plant(name)
	}
	o.write(".git/info/attributes", attributes)
	o.write(".git/info/grafts", repo.Git("rev-parse", "HEAD")+"\n")
	included := o.write(".git/included", "")
	for key := range strings.FieldsSeq(`core.fsmonitor core.pager core.editor core.askPass core.sshCommand core.gitProxy core.alternateRefsCommand
		pager.log pager.ls-files pager.config diff.external diff.trap.command diff.trap.textconv filter.trap.clean filter.trap.smudge
		filter.trap.process merge.trap.driver gpg.program gpg.ssh.program gpg.x509.program gpg.ssh.defaultKeyCommand credential.helper
		sequence.editor interactive.diffFilter uploadpack.packObjectsHook remote.origin.uploadpack remote.origin.receivepack
		difftool.trap.cmd mergetool.trap.cmd trailer.trap.cmd tar.trap.command browser.trap.cmd man.trap.cmd`) {
		repo.Git("config", "--file", included, key, trap)
	}
	o.write(".git/config", o.read(".git/config")+o.read(".git/included")+
		fmt.Sprintf("[alias]\nls-files = !%s\n[log]\nshowSignature = true\n[include]\npath = included\n", trap))

	o.env["PATH"] = strings.Join([]string{".", "bin", filepath.Join(o.dir, "bin"), os.Getenv("PATH")}, string(filepath.ListSeparator))
	if got := collect(); got != want {
		t.Errorf("the target's settings changed the report to:\n%s", got)
	}
	if ran, err := os.ReadFile(sprung); err == nil {
		t.Fatalf("the target's programs ran:\n%s", ran)
	}
	_ = exec.CommandContext(t.Context(), "git", "-C", o.dir, "status").Run() // it fails, since the trap speaks no protocol
	if _, err := os.Stat(sprung); err != nil {
		t.Error("plain git does not spring the trap either")
	}
}
