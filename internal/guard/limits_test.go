package guard

import (
	"strings"
	"testing"

	"docket/internal/testkit"
)

func TestCodePastALimitIsNoGuard(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		s := Builtin().NewScanner()
		for _, tt := range []struct {
			name, before, repeated, after string
			within, past                  int
		}{
			{"a long condition", "if (len > size", " + 1", ") return -1;", 97, 98},
			{"a late exit", "if (a != b) {", " ;", " return -1; }", 78, 79},
		} {
			for count, want := range map[int]int{tt.within: 1, tt.past: 0, 200_000: 0} {
				code := "int g(void) {\n" + tt.before + strings.Repeat(tt.repeated, count) + tt.after + "\n}\n"
				if got := s.List("a.c", []byte(code)); len(got) != want {
					t.Errorf("%s of %d steps gives %d guards, want %d", tt.name, count, len(got), want)
				}
			}
		}
	})
}

func TestAConditionIsLookedFor24LinesAboveAnAddedExit(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		for above, want := range map[int]int{24: 1, 25: 0, 200_000: 0} {
			diff := " int g(void) {\n   if (a != b) {\n" + strings.Repeat("     // a remark\n", above-1) + "+    return -1;\n   }\n }"
			if got := compareSides(Builtin().NewScanner(), "a.c", diff).Rows(); len(got) != want {
				t.Errorf("a condition %d lines above gives the rows %q, want %d", above, summary(got), want)
			}
		}
	})
}
