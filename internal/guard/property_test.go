package guard

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/internal/symbols"
)

// statements holds samples for each file, with · wherever a line may be broken.
var statements = map[string][]string{
	"a.c": {
		"if(·len > size ||·!p)·return -1;", "if(·!authorized(·user)) {·warn();·goto fail;·}", "verify_peer(·a,·b);",
		"if(result)·return result;", "copy(a,·\"/* b\");", "while(·i < len)·step();", "x = y;",
	},
	"a.rs": {
		"require!(·a.is_signer,·E::No);", "let a = b·.checked_add(·c)?;", "if amount > 0·&& open {·return Err(e);·}",
		"require_keys_eq!(·a.key(),·b);", "work(·a);",
	},
	"a.go": {"if len(a) > max ||·b {·return err·}", "mu.Lock()", "if err := validate(·a); err != nil {·panic(err)·}", "work(·a)"},
	"a.py": {"if (·size > limit·or b·):\n        raise E()", "assert (·a < b)", "x = safe_load(·y)", "work(·a)"},
}

// program draws a file's name and the statements of its one function.
func program(t *rapid.T) (path string, draw func(label string) []string) {
	path = rapid.SampledFrom(slices.Sorted(maps.Keys(statements))).Draw(t, "path")
	return path, func(label string) []string {
		return rapid.SliceOfN(rapid.SampledFrom(statements[path]), 0, 12).Draw(t, label)
	}
}

// layOut writes statements with random line breaks and comments.
func layOut(t *rapid.T, path string, body []string) []byte {
	gaps := []string{" ", "\n        ", " // if(len > size) return -1;\n        ", " /* verify(a); */ "}
	if path == "a.py" {
		gaps = []string{" ", "\n        ", " # assert a\n        "}
	}
	var text []byte
	for _, statement := range body {
		text = append(text, "    "...)
		for i, piece := range strings.Split(statement, "·") {
			if i > 0 {
				text = append(text, rapid.SampledFrom(gaps).Draw(t, "gap")...)
			}
			text = append(text, piece...)
		}
		text = append(text, '\n')
	}
	return text
}

func TestLayoutCommentsAndOrderMakeNoRows(t *testing.T) {
	s := Builtin().NewScanner()
	rapid.Check(t, func(t *rapid.T) {
		path, draw := program(t)
		body := draw("body")
		before := layOut(t, path, body)
		if rapid.Bool().Draw(t, "shuffle") {
			body = rapid.Permutation(body).Draw(t, "order")
		}
		after := layOut(t, path, body)
		if rows := s.Compare(path, before, after).Rows(); len(rows) > 0 {
			t.Fatalf("got %q from\n%s\nto\n%s", summary(rows), before, after)
		}
	})
}

// balance returns by how much the rows raise the number of each guard.
func balance(rows []Row) map[string]int {
	counts := map[string]int{}
	for _, r := range rows {
		switch r.Kind {
		case Added:
			counts[r.Key] += r.Count
		case Removed:
			counts[r.Key] -= r.Count
		case Changed:
			counts[r.Key] += r.Count
			counts[r.Before.Key] -= r.Count
		}
	}
	return counts
}

func TestRowsAreTheDifferenceOfTheListsEitherWay(t *testing.T) {
	s := Builtin().NewScanner()
	rapid.Check(t, func(t *rapid.T) {
		path, draw := program(t)
		a, b := layOut(t, path, draw("a")), layOut(t, path, draw("b"))
		for _, pair := range [][2][]byte{{a, b}, {b, a}} {
			want := map[string]int{}
			for side, sign := range []int{-1, 1} {
				for _, g := range s.List(path, pair[side]) {
					want[g.Key] += sign
				}
			}
			maps.DeleteFunc(want, func(_ string, n int) bool { return n == 0 })
			if got := balance(s.Compare(path, pair[0], pair[1]).Rows()); !maps.Equal(got, want) {
				t.Fatalf("got %v, want %v from\n%s\nto\n%s", got, want, pair[0], pair[1])
			}
		}
	})
}

func FuzzCompare(f *testing.F) {
	for _, tc := range changes {
		before, after := sides(tc.diff)
		f.Add(uint8(symbols.LanguageOf(tc.path)-1), before, after)
	}
	s, languages := Builtin().NewScanner(), symbols.Languages()
	f.Fuzz(func(t *testing.T, n uint8, before, after []byte) {
		path := "a" + languages[int(n)%len(languages)].Extensions()[0]
		for _, r := range s.Compare(path, before, after).Rows() {
			if r.Line < 1 || r.Weight < MinWeight || r.Weight > MaxWeight || r.Text == "" || strings.Contains(r.Text, "\n") {
				t.Fatalf("malformed row %+v", r)
			}
		}
	})
}
