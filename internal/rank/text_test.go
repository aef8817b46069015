package rank

import (
	"math"
	"slices"
	"strings"
	"testing"

	"docket/internal/gitstore"
	"docket/internal/patch"
)

func TestTerms(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"prefix fixture dossier":    "",
		"a ReDoS, then a DoS":       "redos,dos",
		"sanitizeHTML(is_admin)":    "sanitize,html,admin",
		"USE-AFTER-FREE":            "use after free,free",
		"CVE-2031-1 and CVE-2031-2": "cve 20",
	} {
		f := newWordFinder()
		find(f, text)
		var got []string
		for _, found := range f.take() {
			got = append(got, f.lexicon.entries[found].shown)
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%q holds %q, want %q", text, got, want)
		}
	}
}

func TestNoTermIsListedTwice(t *testing.T) {
	t.Parallel()
	l := vocabulary()
	reached := make([]bool, len(l.entries))
	for _, n := range l.trie {
		reached[n.ends] = true
	}
	for i, e := range l.entries {
		if !reached[i] {
			t.Errorf("%q of %s is hidden by a later term", e.shown, e.topic.name)
		}
	}
}

func TestWeightsNameTopicsOfTheLexicon(t *testing.T) {
	t.Parallel()
	known := map[string]bool{}
	for _, names := range wordFeatures() {
		for _, f := range names {
			known[f.tier], known[f.topic] = true, true
		}
	}
	for name := range weights() {
		if strings.ContainsAny(name, "#@") && !strings.HasPrefix(name, "guard/") && !known[name] {
			t.Errorf("%s has a weight and no topic: train the weights again", name)
		}
	}
}

func TestReferences(t *testing.T) {
	t.Parallel()
	got := slices.Collect(references("see #12, https://forge.test/a/b/pull/34 and 0a1b2c3d; not 56, defaced, x0a1b2c3d or 0a1b2c"))
	if want := []string{"#12", "#34", "0a1b2c3d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzJudge(f *testing.F) {
	f.Add("Fix #1 and 0a1b2c3d (#2)\n\nReported-by: reporter", "if a {\n}\n", "## Security\n- CVE-2031-1000\n#[cfg(test)]\nmod t {\n")
	f.Add("[", "", "/")
	f.Fuzz(func(t *testing.T, message, before, after string) {
		r, c := newReader(), &Commit{Commit: &gitstore.Commit{Message: message, ID: parseID(t)}}
		d := diff{"a.rs", []byte(before), []byte(after), patch.Diff([]byte(before), []byte(after))}
		for p := range partCount {
			c.evidence.add(r.readFile(p, d, nil))
		}
		c.gather(r, gitstore.Changeset{}, nil)
		relate([]*Commit{c})
		c.score(&featureList{})
		Tie([]*Commit{c}, []Advisory{{Names: []string{"CVE-2031-1000"}, References: []string{before}}}, nil)
		if math.IsNaN(c.Score) || len(c.Reasons()) == 0 || c.Class() == "" {
			t.Errorf("score %v, reasons %q, class %q", c.Score, c.Reasons(), c.Class())
		}
	})
}

func parseID(t *testing.T) gitstore.ID {
	t.Helper()
	id, err := gitstore.ParseID(strings.Repeat("0a1b2c3d", 5))
	if err != nil {
		t.Fatal(err)
	}
	return id
}
