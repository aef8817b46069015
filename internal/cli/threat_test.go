package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/desk/threatmodel"
	"docket/internal/gitstore/gittest"
	"docket/internal/threat"
)

const (
	threatFile = "audit_1/threat-model.md"
	bankPath   = "src/Bank.sol"
	bankCheck  = "        require(balances[msg.sender] >= amount, \"low\");\n"
	bankSweep  = "    function sweep(address to) external onlyOwner {\n        token.safeTransfer(to, fees);\n    }\n"
	bankSource = `contract Bank {
    mapping(address => uint256) public balances;
    function withdraw(uint256 amount) external {
        uint256 fee = amount / feeDivisor;
        fees += fee;
` + bankCheck + `        balances[msg.sender] -= amount;
        (bool ok, ) = msg.sender.call{value: amount - fee}("");
        emit Withdrawn(msg.sender, amount);
    }
` + bankSweep + "}\n"
)

// bankRepository returns a contract whose last commit fixes it, and that commit.
func bankRepository(t *testing.T) (*gittest.Repo, string) {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit("Add the bank", gittest.Files{bankPath: strings.Replace(bankSource, bankCheck, "", 1)})
	return repo, repo.Commit("Fix security vulnerability CVE-2026-1111: withdraw lacked a balance check", gittest.Files{bankPath: bankSource})
}

func (o *office) threatModel(status int, repo string, args ...string) output {
	o.t.Helper()
	return o.run(status, append([]string{"threat-model", "--repo", repo}, args...)...)
}

func TestThreatModelDrafts(t *testing.T) {
	t.Parallel()
	repo, fix := bankRepository(t)
	o := newOffice(t, "")
	wantText(t, o.threatModel(0, repo.Dir).stdout, "mode auto; triggers: none")
	wantNoText(t, o.read(threatFile), "target@")

	o.write("list.csv", "id,title,component,description\nH-01,Reentrancy,withdraw,secret details\nH-02,Other,elsewhere,none\n")
	o.write("design.md", "# Design\n\nOnly the owner should call `sweep`.\n")
	args := []string{"--prior", "--vulns", "list.csv", "--design-doc", "design.md"}
	wantText(t, o.threatModel(0, repo.Dir, args...).stdout, "mode bootstrap; triggers: T1 asked for; T2")
	first := o.read(threatFile)
	wantText(t, first, "target@"+fix[:10]+" CVE-2026-1111", "H-01 (", "UNMAPPED — H-02", "```mermaid", "affects `Bank.sweep` — verify by comparing it with `onlyOwner`")
	wantNoText(t, first, "secret details")
	wantText(t, o.read("audit_1/bootstrap/history.md"), fix[:10])
	o.threatModel(0, repo.Dir, "--check")
	if info, err := os.Stat(filepath.Join(o.dir, threatFile)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the model is not private: %v, %v", info, err)
	}

	wantText(t, o.threatModel(0, repo.Dir, args...).stdout, "added: none", "retired: none")
	if second := o.read(threatFile); second != first {
		t.Errorf("a refresh changed the model:\n%s\nwas:\n%s", second, first)
	}
	wantText(t, o.threatModel(2, repo.Dir).stderr, "was drafted with --")
	if _, err := os.Stat(filepath.Join(o.dir, ".docket")); err == nil {
		t.Error("a ledger was made")
	}
}

func TestThreatModelKeepsEdits(t *testing.T) {
	t.Parallel()
	repo, _ := bankRepository(t)
	o := newOffice(t, "")
	o.threatModel(0, repo.Dir, "--bootstrap")
	edited := strings.NewReplacer(
		"value is taken, minted or locked", "savings are lost, see `src/Bank.sol:7`",
		"## 5. Notes & Unknowns\n", "## 5. Notes & Unknowns\n\nA paragraph of my own.\n",
	).Replace(o.read(threatFile))
	edited = regexp.MustCompile(`(?m)^\| CPI callee .*\n`).ReplaceAllString(edited, "")
	o.write(threatFile, edited)
	o.write("earlier.md", edited)

	repo.Commit("Drop the sweep", gittest.Files{bankPath: "// Bank.\n\n" + strings.Replace(bankSource, bankSweep, "    function poke() external { n++; }\n", 1)})
	wantText(t, o.threatModel(1, repo.Dir, "--check", "--pin", "HEAD").stdout, "at the pin that code is at src/Bank.sol:9")
	changes := decodeLines[threatmodel.Result](t, o.threatModel(0, repo.Dir, "--json").stdout)[0].Changes
	if len(changes.Added) == 0 || len(changes.Retired) == 0 || len(changes.Recited) == 0 {
		t.Errorf("changes are %+v", changes)
	}
	refreshed := o.read(threatFile)
	wantText(t, refreshed, "savings are lost, see `src/Bank.sol:9`", "A paragraph of my own.", "retired seed row `onlyOwner`")
	wantNoText(t, refreshed, "| CPI callee")
	o.threatModel(0, repo.Dir, "--check", "--seed", "earlier.md")

	wantText(t, o.threatModel(2, repo.Dir, "--seed", "earlier.md").stderr, "may hold edits")
	o.threatModel(0, repo.Dir, "--seed", "earlier.md", "--out", "audit_2")
	wantText(t, o.read("audit_2/threat-model.md"), "savings are lost", "| seed |", "| Audit # | 2 |")

	o.write(threatFile, "my notes\n")
	o.threatModel(2, repo.Dir)
	if o.read(threatFile) != "my notes\n" {
		t.Error("a person's file was replaced")
	}
}

func TestThreatModelInterview(t *testing.T) {
	t.Parallel()
	repo, _ := bankRepository(t)
	o := newOffice(t, "")
	questions := decodeLines[threat.Question](t, o.threatModel(0, repo.Dir, "--bootstrap", "--questions", "--json").stdout)
	template := o.threatModel(0, repo.Dir, "--questions").stdout
	o.write("answers.yml", strings.Replace(template, questions[0].ID+`: ""`, questions[0].ID+": sometimes", 1))
	wantText(t, o.threatModel(2, repo.Dir, "--answers", "answers.yml").stderr, "is not one of")
	o.write("answers.yml", strings.Replace(template, questions[0].ID+`: ""`, questions[0].ID+": semi trusted", 1))
	o.threatModel(0, repo.Dir, "--answers", "answers.yml")
	wantText(t, o.read(threatFile), "Semi-trusted (owner-stated)", "| Mode | bootstrap → interview |", "| owner |")

	o.stdin = "\nit should be a | multisig\n"
	asked := o.threatModel(0, repo.Dir, "--interview").stderr
	wantText(t, asked, "1/")
	wantNoText(t, asked, "trusted: LP / depositor")
	o.threatModel(0, repo.Dir)
	wantText(t, o.read(threatFile), "Semi-trusted (owner-stated)", "owner-stated, unverified — `it should be a ¦ multisig`", "| Mode | bootstrap → interview |")
	o.threatModel(0, repo.Dir, "--check")
}

func TestThreatModelOfAForkInAPlainFolder(t *testing.T) {
	t.Parallel()
	parent, fix := bankRepository(t)
	o := newOffice(t, "")
	o.write("client/"+bankPath, strings.Replace(bankSource, bankCheck, "", 1))
	o.write("client/README.md", "A fork of the bank.\n")
	wantText(t, o.run(0, "threat-model", "client").stdout, "T3 readme-phrase")
	wantText(t, o.read(threatFile), "parent detected, not cloned", "none (plain folder")
	o.threatModel(0, "client", "--parent", parent.Dir)
	wantText(t, o.read(threatFile), "parent@"+fix[:10], "**Inherited code**", "1 missing")
	o.threatModel(0, "client", "--check")
	o.run(0, "threat-model", "client", "--check")
	o.threatModel(1, "client", "--parent", "nowhere", "--out", "other")
	o.threatModel(2, "client", "--out", "client")
	o.threatModel(3, "nowhere", "--out", "third")
}

func TestThreatModelKeepsOutsideTextAsText(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.write("client/app.py", "@app.route('/\"]; click n1 | <img src=x> `AG-9` should ✗ a.go:9')\ndef f():\n    pass\n")
	o.threatModel(0, "client")
	_, diagram, _ := strings.Cut(o.read(threatFile), "```mermaid")
	diagram, _, _ = strings.Cut(diagram, "```")
	wantText(t, diagram, "/#34;#93;#59; click")
	wantNoText(t, diagram, "<img")
	o.threatModel(0, "client", "--check")
}

func TestThreatModelOfNoCodePassesItsCheck(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.write("client/notes.txt", "nothing\n")
	o.threatModel(0, "client")
	wantText(t, o.read(threatFile), "UNKNOWN — how the code is reached")
	o.threatModel(0, "client", "--check")
}

func TestDeskServesTheLatestThreatModel(t *testing.T) {
	t.Parallel()
	repo, _ := bankRepository(t)
	o := newOffice(t, "")
	workspace, err := config.Load(t.Context(), config.Options{Dir: o.dir, Getenv: func(name string) string { return o.env[name] }})
	if err != nil {
		t.Fatal(err)
	}
	d, err := desk.Open(t.Context(), workspace, desk.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	if model, err := d.ThreatModel(desk.Person{}); model != nil || err != nil {
		t.Errorf("before a draft: %v, %v", model, err)
	}
	o.threatModel(0, repo.Dir, "--out", "audit_9")
	o.threatModel(0, repo.Dir, "--out", "audit_10")
	model, err := d.ThreatModel(desk.Person{})
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, model.Markdown, "| Audit # | 10 |")
	wantNoText(t, model.Markdown, "<!--")
	if model, _ := d.ThreatModel(desk.Person{PublicOnly: true}); model != nil {
		t.Error("the model is shown to one who sees only public text")
	}
}

func TestThreatModelOfOtherCodeIsNotMergedIn(t *testing.T) {
	t.Parallel()
	bank, _ := bankRepository(t)
	other := gittest.New(t)
	other.Commit("Add a program", gittest.Files{"main.go": "package main\n\nfunc main() {}\n"})
	renamed := filepath.Join(t.TempDir(), "program")
	if err := os.Rename(other.Dir, renamed); err != nil {
		t.Fatal(err)
	}
	o := newOffice(t, "")
	o.threatModel(0, bank.Dir)
	first := o.read(threatFile)
	wantText(t, o.threatModel(2, renamed).stderr, "choose another --out")
	if o.read(threatFile) != first {
		t.Error("the model was changed")
	}
	o.threatModel(0, renamed, "--seed", threatFile)
}
