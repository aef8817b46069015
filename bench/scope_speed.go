package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// pythonBaseline is the plain way to classify NVD files: load each whole, and
// try one pattern and one set of CWEs on every record.
const pythonBaseline = `
import gzip, json, re, sys
sink = re.compile(r"\b(spawn|exec|eval|argv|shell|stdio|pickle|sql)\b|metachar|subprocess|deserializ|interpolat|template injection", re.I)
wanted = {"CWE-%d" % n for n in (77, 78, 88, 94, 95, 116, 150, 502, 1336)}
for path in sys.argv[1:]:
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
        for item in json.load(file)["vulnerabilities"]:
            cve = item["cve"]
            text = next(d["value"] for d in cve["descriptions"] if d["lang"] == "en")
            cwes = {d["value"] for w in cve.get("weaknesses", []) for d in w["description"]}
            print(cve["id"], bool(sink.search(text) or cwes & wanted))
`

func scopeSpeedCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "scope-speed NVD_FILE...",
		Short: "Time docket scope beside a plain Python script",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			files, err := absolute(args)
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			return withRig(ctx, func(r *rig) error {
				baseline, err := median(3, func(int) (cost, error) {
					return r.time(ctx, "python3", append([]string{"-c", pythonBaseline}, files...)...)
				})
				if err != nil {
					return err
				}
				fmt.Printf("%-16s %s\n", "python", baseline)
				for _, profile := range []string{"tool-arguments", "project"} {
					ours, err := median(5, func(int) (cost, error) {
						return r.time(ctx, r.docket, append([]string{"scope", "--json", "--profile", profile}, files...)...)
					})
					if err != nil {
						return err
					}
					fmt.Printf("%-16s %s  %.1f times as fast\n", profile, ours, baseline.wall.Seconds()/ours.wall.Seconds())
				}
				return nil
			})
		},
	}
}
