package cli_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"docket/internal/gitstore/gittest"
)

func TestWhatIsTypedIsTakenUpToALimitAndRefusedPastIt(t *testing.T) {
	t.Parallel()
	letters := func(n int) string { return strings.Repeat("a", n) }
	for _, tt := range []struct {
		// The value follows the command, or is its input if that ends in "-".
		command string
		limit   int
		value   func(int) string
		want    string
	}{
		{"note D-1 -", 64 << 10, letters, "64 KiB"},
		{"note D-1 -", 1 << 20, func(n int) string { return "a" + strings.Repeat("\n", n-1) }, "1 MiB"},
		{"reply D-1 -", 65_000, func(n int) string { return strings.Repeat("é", n) }, "65000 characters"},
		{"decide D-1 out", 500, letters, "500 bytes"},
		{"assign D-1", 100, letters, "100 bytes"},
		{"token create", 100, letters, "100 bytes"},
		{"inbox", 64, func(n int) string { return numbered("w%d ", n) }, "64 words"},
		{"history --keywords", 200, letters, "200 characters"},
		{"history --paths", 1024, letters, "1024 bytes"},
		{"history --cap", 10_000, strconv.Itoa, "10000"},
	} {
		t.Run(tt.command+" "+tt.want, func(t *testing.T) {
			t.Parallel()
			tr, args := triageIn(newOffice(t, ""), ""), strings.Fields(tt.command)
			if args[0] == "history" {
				tr.office, _ = auditOffice(t, gittest.Files{})
			} else {
				tr.file("It stops.")
				tr.run(0, "run")
			}
			with := func(n int) []string {
				if slices.Contains(args, "-") {
					tr.stdin = tt.value(n)
					return args
				}
				return append(args, tt.value(n))
			}
			tr.wantLimit(tt.want, with(tt.limit+1)...)
			tr.cheaply(with(tt.limit)...)
		})
	}
}

func TestAnEndlessListOfAdvisoriesIsRefusedCheaply(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "project: {name: gateway}")
	o.stdin = strings.Repeat("a", 4<<20+1)
	o.wantLimit("4 MiB", "disclosures", "add")
}
