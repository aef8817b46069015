package yamlfile_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/internal/testkit"
	"docket/internal/yamlfile"
)

func TestAFileIsReadUpToALimitAndRefusedPastIt(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		for _, tt := range []struct {
			limit int
			of    string
			text  func(n int) string
		}{
			{64, "levels", func(n int) string { return "a: " + strings.Repeat("[", n-1) + "x" + strings.Repeat("]", n-1) }},
			{50_000, "values", func(n int) string { return "a: [" + strings.Repeat("x,", n-1) + "]" }},
			{1024, "bytes", func(n int) string { return "a:\n  " + strings.Repeat("k", n-1) + ": x" }},
			{2000, "keys", func(n int) string {
				var text strings.Builder
				for i := range n {
					fmt.Fprintf(&text, "key%d: x\n", i)
				}
				return text.String()
			}},
			{8, "MiB", func(n int) string {
				return "a: &a " + strings.Repeat("x", 1<<19-1) + "\nb: [" + strings.Repeat("*a,", 2*n-1) + "]"
			}},
		} {
			if err := yamlfile.DecodeLoose("f.yml", []byte(tt.text(tt.limit)), new(shape)); err != nil {
				t.Errorf("%d %s: %v", tt.limit, tt.of, err)
			}
			err := yamlfile.DecodeLoose("f.yml", []byte(tt.text(tt.limit+1)), new(shape))
			if err == nil || !strings.Contains(err.Error(), fmt.Sprint(tt.limit, " ", tt.of)) {
				t.Errorf("past %d %s: %v", tt.limit, tt.of, err)
			}
		}
	})
}
