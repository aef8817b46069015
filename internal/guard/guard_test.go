package guard

import (
	"fmt"
	"slices"
	"testing"

	"docket/internal/symbols"
)

func TestEveryBuiltinPackCompiles(t *testing.T) {
	set := Builtin()
	for _, lang := range symbols.Languages() {
		if len(set.rules[lang]().patterns) == 0 {
			t.Errorf("%s has no patterns", lang)
		}
	}
}

// summary gives what the tables compare of each row.
func summary(rows []Row) []string {
	var lines []string
	for _, r := range rows {
		what := string(r.Kind)
		if r.Kind == Changed {
			what = string(r.Direction)
		}
		lines = append(lines, fmt.Sprintf("%s %s %s:%d %s", what, r.Class, r.Function, r.Line, r.Text))
	}
	return lines
}

func TestAddedCheck(t *testing.T) {
	got := summary(Builtin().NewScanner().Compare("a.c", []byte("int f(void)\n{\n  copy();\n}\n"),
		[]byte("int f(void)\n{\n  if(len > size)\n    return -1;\n  copy();\n}\n")).Rows())
	if want := []string{"added bounds f:3 if(len > size) return -1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
