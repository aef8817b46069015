package fold_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/internal/cases"
	"docket/internal/packet/fold"
)

// copyOf makes a finding from "id verdict [lineage signature location...]".
func copyOf(spec string) *cases.Finding {
	words := strings.Fields(spec)
	f := &cases.Finding{ID: words[0], Repro: cases.Reproduction{Status: cases.Reproduced}}
	if len(words) > 2 {
		f.Lineage, f.Signature, f.Locations = strings.Trim(words[2], "-"), strings.Trim(words[3], "-"), words[4:]
	}
	switch verdict, target, _ := strings.Cut(words[1], ":"); verdict {
	case "patched":
		f.Patch.Status = cases.PatchVerified
	case "bypassed":
		f.Patch = cases.Patch{Status: cases.PatchVerified, Reattack: cases.ReattackBypassed}
	case "untried":
		f.Repro.Status = cases.NotAttempted
	case "failed":
		f.Repro.Status, f.Chain = cases.FailedToReproduce, true
	case "false":
		f.Dismissal = cases.FalsePositive
	case "dup":
		f.Dismissal, f.DuplicateOf = cases.DuplicateEntry, target
	}
	return f
}

// foldAll folds a campaign that is given newest pass first.
func foldAll(campaign [][]string) (*fold.Fold, []*fold.Bug) {
	f := fold.New()
	for i, specs := range campaign {
		var findings []*cases.Finding
		for n, spec := range specs {
			findings = append(findings, copyOf(spec))
			findings[n].File = fmt.Sprint(i, "/", n)
		}
		f.Add(len(campaign)-i, i > 0, findings)
	}
	return f, f.Finish()
}

func TestRulings(t *testing.T) {
	for _, test := range []struct{ name, campaign, want, remark string }{
		{"carried forward", "| a open", "a open new", ""},
		{"same id", "a open | a open", "a open still open", ""},
		{"same likeness keeps the first id", "b patched l s x:1 | a open l s y:2 x:1", "a resolved resolved", ""},
		{"a moved line is listed twice", "b open l s x:2 | a open l s x:1", "b open new; a open still open", ""},
		{"lineage alone", "b patched l - x:1 | a open l - x:1", "b resolved resolved; a open still open", ""},
		{"one folder never merges", "| a open l s x:1, b open l s x:1", "a open new; b open new", ""},
		{"likeness does not chain", "c open l s x:1 | b open l s x:1 y:1 | a open l s y:1", "b open still open; a open still open", ""},
		{"a stale copy does not return", "| a patched | a open", "a resolved resolved", ""},
		{"inconclusive copies are walked past", "a untried | a failed | a open", "a open still open", fold.ReproPending},
		{"a false positive closes", "a false | a open", "a dismissed", "ruled false positive in pass 2"},
		{"a resolved ancestor is not revived", "a untried | a patched | a open", "a unconfirmed", "Possible regression"},
		{"regression", "a open | a patched", "a open regressed", "Regression"},
		{"a bypassed patch is open", "| a bypassed", "a open new", ""},
		{"a duplicate hides no other id", "b dup:a l s x:1 | a open l s x:1", "b dismissed; a open still open", ""},
		{"a duplicate of nothing stays open", "a dup:z | a open", "a open still open", "no confirmed finding"},
		{"a duplicate of a confirmed bug closes", "a dup:b, b open | a open", "a dismissed; b open new", "ruled duplicate"},
		{"one id in two files", "a open, a untried", "a open new; a unconfirmed", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			var campaign [][]string
			for folder := range strings.SplitSeq(test.campaign, "|") {
				campaign = append(campaign, strings.FieldsFunc(strings.TrimSpace(folder), func(r rune) bool { return r == ',' }))
			}
			_, bugs := foldAll(campaign)
			var got []string
			for _, bug := range bugs {
				p := bug.Finding.Progression
				got = append(got, strings.TrimSpace(fmt.Sprint(bug.FirstID, " ", p.Standing, " ", p.Change)))
			}
			if joined := strings.Join(got, "; "); joined != test.want {
				t.Errorf("got %q, want %q", joined, test.want)
			}
			remarks := strings.Join(bugs[0].Finding.Remarks, " ")
			if !strings.Contains(remarks, test.remark) || test.remark == "" && remarks != "" {
				t.Errorf("remarks %q, want %q", remarks, test.remark)
			}
		})
	}
}

// A sighting is a copy as the reference fold sees it.
type sighting struct {
	file, id, verdict, lineage, signature string
	locations                             []string
}

func (s sighting) open() bool      { return s.verdict == "open" || s.verdict == "bypassed" }
func (s sighting) duplicate() bool { return strings.HasPrefix(s.verdict, "dup") }
func (s sighting) decisive() bool  { return s.open() || s.verdict == "patched" || s.verdict == "false" }

func (s sighting) resembles(other sighting) bool {
	return s.lineage != "-" && s.signature != "-" && s.lineage == other.lineage && s.signature == other.signature &&
		slices.ContainsFunc(s.locations, func(l string) bool { return slices.Contains(other.locations, l) })
}

// naive groups the copies by comparing each with every other, newest first.
func naive(campaign [][]string) [][]sighting {
	var groups [][]sighting
	for i, specs := range campaign {
		newer := slices.Clone(groups)
		var folder []sighting
		for n, spec := range specs {
			w := strings.Fields(spec)
			folder = append(folder, sighting{fmt.Sprint(i, "/", n), w[0], w[1], w[2], w[3], w[4:]})
		}
		var late []func()
		for _, s := range folder {
			g := slices.IndexFunc(newer, func(g []sighting) bool {
				return slices.ContainsFunc(g, func(o sighting) bool { return o.id == s.id })
			})
			if g < 0 {
				g = slices.IndexFunc(newer, func(g []sighting) bool { return !g[0].duplicate() && g[0].resembles(s) })
			}
			switch {
			case g < 0:
				groups = append(groups, []sighting{s})
			case s.open():
				groups[g] = append(groups[g], s)
			default:
				late = append(late, func() { groups[g] = append(groups[g], s) })
			}
		}
		for _, add := range late {
			add()
		}
	}
	return groups
}

func campaigns() *rapid.Generator[[][]string] {
	pick := func(t *rapid.T, words string) string { return rapid.SampledFrom(strings.Fields(words)).Draw(t, "") }
	spec := rapid.Custom(func(t *rapid.T) string {
		return strings.Join([]string{
			pick(t, "a b c d e f g h"), pick(t, "open open patched bypassed untried failed false dup:a dup:b dup:z"),
			pick(t, "l l m -"), pick(t, "s s t -"), pick(t, "x:1 x:2 y:1"), pick(t, "x:1 x:2 y:1 z:9"),
		}, " ")
	})
	return rapid.SliceOfN(rapid.SliceOfNDistinct(spec, 0, 6, func(s string) byte { return s[0] }), 1, 6)
}

func TestAgainstNaiveFold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		campaign := campaigns().Draw(t, "campaign")
		folded, bugs := foldAll(campaign)
		groups := naive(campaign)
		if len(bugs) != len(groups) {
			t.Fatalf("%d bugs, want %d", len(bugs), len(groups))
		}
		older, open := 0, 0
		for i, group := range groups {
			older += len(group) - 1
			for _, s := range group {
				if folded.Find(s.id) != bugs[i] {
					t.Fatalf("%s is merged into another bug", s.file)
				}
			}
			if checkOpen(t, folded, bugs[i], group) {
				open++
			}
		}
		if folded.Older() != older {
			t.Fatalf("%d older copies, want %d", folded.Older(), older)
		}
		if trend := folded.Trend(); len(trend) > 0 && trend[len(trend)-1].Open != open {
			t.Fatalf("the trend ends at %d open, want %d", trend[len(trend)-1].Open, open)
		}
	})
}

// checkOpen requires a bug to be open exactly if its last verdict says so, unless
// it is a duplicate of one with a verdict of its own.
func checkOpen(t *rapid.T, folded *fold.Fold, bug *fold.Bug, group []sighting) bool {
	p := bug.Finding.Progression
	last := slices.IndexFunc(group, sighting.decisive)
	want, got := last >= 0 && group[last].open(), p.Standing == cases.StandingOpen
	if want && !got && group[0].duplicate() {
		original := folded.Original(strings.TrimPrefix(group[0].verdict, "dup:"))
		if original != nil && original.Finding.Standing != cases.StandingUnconfirmed && p.Reversed {
			return false
		}
	}
	if got != want || got && bug.Finding.File != group[last].file {
		t.Fatalf("%v is %s, shown as %s", group, p.Standing, bug.Finding.File)
	}
	return got
}
