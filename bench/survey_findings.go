package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
)

// timeFindings times a review of 20 passes, as files and then as cases.
func (v *visit) timeFindings(ctx context.Context) {
	const passes = 20
	v.step(func() error { return writeReview(filepath.Join(v.dir, "workspace"), v.findings, passes) })
	v.measure("`find` and `cat` on the files", noDoor, func(int) (cost, error) {
		return v.time(ctx, "find", "workspace", "-name", "*.json", "-exec", "cat", "{}", "+")
	})
	v.command(ctx, "packet of the files: Markdown", "packet")
	v.command(ctx, "packet of the files: HTML", "packet", "--format", "html")
	v.command(ctx, "packet of the files: SARIF", "packet", "--format", "sarif", "--output", "scan.sarif")
	v.command(ctx, "packet of the files: all six formats", "packet", "--format", "all")
	v.command(ctx, "packet of that SARIF", "packet", "scan.sarif", "--output", "-")

	v.once(ctx, "`run` that imports them", "run")
	v.command(ctx, "`run` with nothing new", "run")
	v.command(ctx, "packet of the ledger", "packet", "--ledger", "--output", "-")
	v.command(ctx, "one finding's packet", "packet", "--ledger", "--finding", "D-1", "--output", "-")
	v.configure("confidential: {allow: [mcp]}")
	v.serve(ctx, func(s *server) {
		s.get(ctx, "packet of the ledger", "/packets/html")
		s.get(ctx, "packet of the ledger", apiRoot+"packets/markdown")
		s.get(ctx, "one finding's packet", apiRoot+"packets/markdown?finding=D-1")
		s.get(ctx, "list of packets", "/packets")
	})
	v.connect(ctx, func(a agent) {
		a.call(ctx, "one finding's packet", "packet", arguments{"finding": "D-1"})
	})

	scan := filepath.Join(v.dir, "scan.sarif")
	v.newWorkspace(ctx)
	v.once(ctx, "import that SARIF", "import", scan)
}

// writeReview writes a review in which a fifth of each pass repeats the one before,
// so that most files hold a bug that the packet must show in full.
func writeReview(dir string, findings, passes int) error {
	random := rand.New(rand.NewPCG(1, 2))
	perPass := findings / passes
	for pass := 1; pass <= passes; pass++ {
		folder := filepath.Join(dir, "archive", fmt.Sprint("findings_pass_", pass))
		if pass == passes {
			folder = filepath.Join(dir, "findings")
		}
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		for i := range perPass {
			bug := (pass-1)*perPass*4/5 + i
			content, err := json.Marshal(madeUpFinding(random, bug, pass))
			if err == nil {
				err = os.WriteFile(filepath.Join(folder, fmt.Sprint(bug, ".json")), content, 0o600)
			}
			if err != nil {
				return err
			}
		}
	}
	return os.WriteFile(filepath.Join(dir, ".mantis_state.json"), fmt.Appendf(nil, `{"pass_number": %d}`, passes), 0o600)
}

func madeUpFinding(random *rand.Rand, bug, pass int) map[string]any {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	words := strings.Fields("the handler passes a request's path to `open` without any check, so an attacker who " +
		"controls the header (see parser.Read) can reach files outside of its root. Input is copied into the buffer")
	prose := func(n int) string {
		var b strings.Builder
		for range n {
			b.WriteString(pick(words...) + " ")
		}
		return b.String()
	}
	file, rating := fmt.Sprintf("src/part%d/file%d.go", bug%97, bug), random.IntN(4)
	f := map[string]any{
		"id": fmt.Sprintf("%08x-0000-4000-8000-%012x", bug, pass*(bug%2)), "lineage_id": fmt.Sprint("lineage-", bug),
		"signature": fmt.Sprintf("%016x", bug), "code_paths": []string{file + ":42"}, "cwe": "CWE-22",
		"title": prose(9), "description": prose(70), "impact": prose(25), "mitigation": prose(25), "reasoning": prose(40),
		"status": pick("VALID", "VALID", "VALID", "VALID", "VALID", "FALSE_POSITIVE"), "severity": "HIGH",
		"priority": []string{"LOW", "MEDIUM", "HIGH", "CRITICAL"}[rating], "mantis_risk_score": []float64{2, 4.5, 7, 9}[rating],
		"repro_status":    pick("reproduced", "reproduced", "reproduced", "not_attempted"),
		"repro_file_path": "poc/run.py", "run_command": "python3 poc/run.py", "repro_output": prose(20) + "\n" + prose(20),
		"history": []map[string]any{{"stage": "researcher", "action": "created", "details": prose(12), "pass_number": pass}},
	}
	if random.IntN(3) == 0 {
		f["patch_status"] = pick("VERIFIED_SECURE", "VERIFICATION_FAILED", "VERIFICATION_INCOMPLETE")
		f["patch_diff"] = "--- a/" + file + "\n+++ b/" + file + "\n@@ -42 +42 @@\n-\treturn os.Open(name)\n+\treturn root.Open(name)\n"
	}
	return f
}
