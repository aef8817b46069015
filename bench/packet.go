package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
)

func packetCommands() []*cobra.Command {
	var findings, passes, runs int
	var scales []int
	var formats []string
	cmd := &cobra.Command{
		Use:   "packet [SARIF...]",
		Short: "Time the packet of a generated review at each scale, and of SARIF files",
		RunE: func(cmd *cobra.Command, args []string) error {
			scans, err := absolute(args)
			if err != nil {
				return err
			}
			return withRig(cmd.Context(), func(r *rig) error {
				for _, scale := range scales {
					if err := timeReview(cmd.Context(), r, findings*scale, passes, runs, formats); err != nil {
						return err
					}
				}
				if len(scans) == 0 {
					return nil
				}
				fmt.Printf("%d SARIF files\n", len(scans))
				return timeDocket(cmd.Context(), r, "packet", runs, append([]string{"packet"}, scans...)...)
			})
		},
	}
	cmd.Flags().IntVar(&findings, "findings", 10_000, "finding files at scale 1")
	cmd.Flags().IntVar(&passes, "passes", 20, "passes that they are spread over")
	cmd.Flags().IntVar(&runs, "runs", 3, "runs to take the median of")
	cmd.Flags().IntSliceVar(&scales, "scales", []int{1, 10}, "multiples of the findings")
	cmd.Flags().StringSliceVar(&formats, "formats", []string{"markdown", "html", "sarif", "csv", "json"}, "formats to time")
	return []*cobra.Command{cmd}
}

func timeReview(ctx context.Context, r *rig, findings, passes, runs int, formats []string) error {
	dir := filepath.Join(r.dir, fmt.Sprint("review-", findings))
	size, err := writeReview(filepath.Join(dir, "workspace"), findings, passes)
	if err != nil {
		return err
	}
	fmt.Printf("%d findings over %d passes, %d MB\n", findings, passes, size>>20)
	floor, err := median(runs, func(int) (cost, error) {
		return r.time(ctx, "find", dir, "-name", "*.json", "-exec", "cat", "{}", "+")
	})
	if err != nil {
		return err
	}
	fmt.Printf("  %-10s %s\n", "find, cat", floor)
	for _, format := range formats {
		if err := timeDocket(ctx, r, format, runs, "-C", dir, "packet", "--format", format); err != nil {
			return err
		}
	}
	return os.RemoveAll(dir)
}

func timeDocket(ctx context.Context, r *rig, label string, runs int, args ...string) error {
	c, err := median(runs, func(int) (cost, error) { return r.time(ctx, r.docket, args...) })
	if err == nil {
		fmt.Printf("  %-10s %s\n", label, c)
	}
	return err
}

// writeReview writes a review in which a fifth of each pass repeats the one before,
// so that most files hold a bug that the packet must show in full.
func writeReview(dir string, findings, passes int) (size int, err error) {
	random := rand.New(rand.NewPCG(1, 2))
	perPass := findings / passes
	for pass := 1; pass <= passes; pass++ {
		folder := filepath.Join(dir, "archive", fmt.Sprint("findings_pass_", pass))
		if pass == passes {
			folder = filepath.Join(dir, "findings")
		}
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return 0, err
		}
		for i := range perPass {
			bug := (pass-1)*perPass*4/5 + i
			content, err := json.Marshal(madeUpFinding(random, bug, pass))
			if err == nil {
				err = os.WriteFile(filepath.Join(folder, fmt.Sprint(bug, ".json")), content, 0o600)
			}
			if err != nil {
				return 0, err
			}
			size += len(content)
		}
	}
	return size, os.WriteFile(filepath.Join(dir, ".mantis_state.json"), fmt.Appendf(nil, `{"pass_number": %d}`, passes), 0o600)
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
