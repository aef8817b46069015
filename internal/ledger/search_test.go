package ledger_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

func TestSearch(t *testing.T) {
	long := strings.Repeat("語", 2000)
	var endless strings.Builder
	for i := range 100_000 {
		fmt.Fprint(&endless, "w", i, " ")
	}
	each(t, func(t *testing.T, l *ledger.Ledger) {
		save(t, l, flaw("A", "Path traversal in the deserializer, 1e5x"))
		save(t, l, flaw("B", "traversal of a path; ÜBER Привет"), note("seen in staging\x00"))
		save(t, l, flaw("C", "nul\x00byte \xff it's \"NEAR(x) AND y\" a:* <-> %_"))
		save(t, l, flaw("E", strings.Repeat("filler ", 20_000)+"filler last words "+long+" "+endless.String()))
		for text, want := range map[string]string{
			"PATH traversal": "A B", `"path traversal"`: "A", `"path trav"*`: "A", `"ath traversal"`: "",
			"deserial*": "A", "deserial": "", "path -staging": "A", `-"path traversal" -filler`: "B C",
			"staging": "B", "d-2": "B", "über привет": "B", "uber": "", "1e5x": "A", "1e5": "",
			"nul\x00byte": "C", "it's": "C", `NEAR(x) AND "y`: "C", "path OR nul": "", "x' | 'path": "",
			`"filler last words"`: "E", `"words last"`: "", long: "E",
			"path kind:cve state:open owner:none": "A B", "path kind:issue": "", "path owner:someone": "",
		} {
			if got := search(t, l, text); got != want {
				t.Errorf("%.40q finds %q, want %q", text, got, want)
			}
		}
	})
}

// A model is the ledger as a plain map, changed by seeded chance.
type model struct {
	*rand.Rand
	byID  map[cases.ID]*cases.Case
	added int
}

func pick[T any](m *model, options ...T) T { return options[m.IntN(len(options))] }

func (m *model) word() string { return pick(m, "red", "reddish", "green", "blue") }

func (m *model) change(t *testing.T, tx *ledger.Tx) error {
	m.added++
	c := &cases.Case{Kind: pick(m, cases.KindCVE, cases.KindLead), Ref: fmt.Sprint("R", m.added)}
	if ids := slices.Sorted(maps.Keys(m.byID)); len(ids) > 0 && m.IntN(3) > 0 {
		c = m.byID[pick(m, ids...)]
		if other := m.byID[pick(m, ids...)]; other != c && other.Kind == c.Kind && m.IntN(3) == 0 {
			delete(m.byID, other.ID)
			return tx.Merge(t.Context(), c, other)
		}
	}
	c.State, c.Severity, c.Score = pick(m, cases.States()...), vuln.Severity(m.IntN(6)), pick(m, 0, 7.5, 10)
	c.Exploited, c.Overdue, c.Confidential = m.IntN(3) == 0, m.IntN(3) == 0, m.IntN(3) == 0
	c.Likelihood, c.Owner, c.Body = pick(m, 0, 0.5, 1), pick(m, "", "Maintainer", "auditor"), m.word()+" "+m.word()+" "+m.word()
	err := tx.Save(t.Context(), c)
	m.byID[c.ID] = c
	return err
}

func (m *model) query() (q cases.Query, _ error) {
	q.PublicOnly, q.Limit, q.Offset = m.IntN(2) == 0, m.IntN(4), m.IntN(3)
	var filters []string
	for range m.IntN(3) {
		filters = append(filters, pick(m, m.word(), "-"+m.word(), m.word()+"*", m.word()+"/"+m.word(), "-"+m.word()+"/re*", "kind:lead",
			"state:open", "state:closed", "severity:low", "severity:high", "owner:MAINTAINER", "owner:none", "is:kev", "is:overdue"))
	}
	err := q.Refine(strings.Join(filters, " "))
	return q, err
}

func matches(q cases.Query, c *cases.Case) bool {
	has := func(term cases.Term) bool {
		phrase := " " + strings.Join(term.Words, " ")
		return strings.Contains(" "+c.Body+" ", phrase+" ") || (term.Prefix && strings.Contains(" "+c.Body, phrase))
	}
	return !slices.Contains([]bool{
		q.State != "" && q.State != c.State, q.Kind != "" && q.Kind != c.Kind, c.Severity < q.MinSeverity,
		q.Owner != "" && !strings.EqualFold(q.Owner, c.Owner), q.Unowned && c.Owner != "",
		q.Exploited && !c.Exploited, q.Overdue && !c.Overdue, q.PublicOnly && c.Confidential,
		slices.ContainsFunc(q.Excluded, has), slices.ContainsFunc(q.Terms, func(term cases.Term) bool { return !has(term) }),
	}, true)
}

func urgency(c *cases.Case) []float64 {
	first := map[bool]float64{true: -1}
	severity := cmp.Or(float64(c.Severity), float64(vuln.Low)+0.5)
	return []float64{float64(slices.Index(cases.States(), c.State)), first[c.Overdue], first[c.Exploited], -severity, -c.Score, -c.Likelihood, float64(c.ID)}
}

func (m *model) check(t *testing.T, r ledger.Reader, q cases.Query) {
	t.Helper()
	want := slices.SortedFunc(maps.Values(m.byID), func(a, b *cases.Case) int { return slices.Compare(urgency(a), urgency(b)) })
	want = slices.DeleteFunc(want, func(c *cases.Case) bool { return !matches(q, c) })
	total := len(want)
	want = want[min(q.Offset, total):min(q.Offset+cmp.Or(q.Limit, total), total)]
	page := must(r.List(t.Context(), q))
	if page.Total != total || !slices.EqualFunc(page.Cases, want, func(a, b *cases.Case) bool { return a.ID == b.ID }) {
		t.Fatalf("%+v gives %d of %d, want %d of %d in another order", q, len(page.Cases), page.Total, len(want), total)
	}
}

func TestListsFollowAModel(t *testing.T) {
	each(t, func(t *testing.T, l *ledger.Ledger) {
		m := &model{Rand: rand.New(rand.NewPCG(1, 2)), byID: map[cases.ID]*cases.Case{}}
		for range 40 {
			update(t, l, func(tx *ledger.Tx) error {
				for range 5 {
					if err := m.change(t, tx); err != nil {
						return err
					}
				}
				m.check(t, tx.Reader, cases.Query{Limit: 1, Kind: cases.KindCVE})
				return nil
			})
			for range 10 {
				m.check(t, l.Reader, must(m.query()))
			}
			for _, state := range cases.States() {
				m.check(t, l.Reader, cases.Query{State: state, Offset: 1000, PublicOnly: m.IntN(2) == 0})
			}
		}
	})
}
